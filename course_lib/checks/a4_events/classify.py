"""Is it the spec that refuses this event, or the accounts office?

Each case is a good event with a change or two, and each change is listed under the rule it breaks.
"""

from calendar import monthrange
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, product
from random import Random
from string import punctuation
from typing import Any, Literal

from course_lib.checks import Case, Cases, Fault, Faults, diagnose, example, function_exercise, show

ENVELOPE = "knows the spec's rules for attributes"
TIME = "holds the time to RFC 3339, and then to UTC"
NARROWER = "knows which attributes the profile takes"
DATA = "checks the data"

KIND = "com.example.invoice.received"
GONE = "(left out)"
VERDICTS = ["spec", "profile", "accepted"]  # the first that applies is the right one
RULES = {  # for each: the verdict on an event that breaks it, its criterion, and the reason
    "text": ("spec", ENVELOPE, "The spec requires a non-empty string."),
    "version": ("spec", ENVELOPE, 'The spec requires the string "1.0".'),
    "name": ("spec", ENVELOPE, "The spec allows only a to z and 0 to 9 in a name."),
    "form": ("spec", TIME, "The time should be RFC 3339, as in 2026-03-02T09:30:00.25+01:00."),
    "moment": ("spec", TIME, "There is no such date or time."),
    "utc": ("profile", TIME, 'The spec allows an offset, but the profile takes only "Z".'),
    "required": ("profile", NARROWER, "The spec can do without it, but the profile requires it."),
    "type": ("profile", NARROWER, "The spec allows any type, but the profile takes only one."),
    "extra": ("profile", NARROWER, "The spec allows this attribute, but the profile does not."),
    "data": ("profile", DATA, "The data must be a non-empty string `invoice` and `cents` alone."),
    "cents": ("profile", DATA, "`cents` must be an int above 0."),
    **{part: ("accepted", part, "It breaks no rule.") for part in (ENVELOPE, TIME, NARROWER, DATA)},
}
Row = tuple[str, list[str], list[Any]]  # a rule, some attributes, and values that break it there


def _attributes(data: dict[str, object]) -> Iterator[Row]:
    """A criterion in place of a rule marks values that look odd, but break no rule."""
    no_text = ["", 7, 0, 1.5, True, False, [], ["a"], {"a": 1}]
    yield "text", ["id", "source", "type"], [GONE, None, *no_text]
    yield "text", ["subject"], no_text
    yield ENVELOPE, ["id", "subject"], ["0", " ", "é", "x" * 300]
    yield "version", ["specversion"], [GONE, None, 1.0, [], "0.3", "1", "1.00", "1,0", "1.0 "]
    yield "name", ["traceParent", "", *(f"a{mark}" for mark in punctuation + " \nó٣²")], ["x"]
    yield "name", ["Zone", "data_base64", "x" * 30 + "X"], ["", 0]
    yield ENVELOPE, ["Zone"], [None]
    yield "required", ["subject", "time", "data"], [GONE, None]
    yield "type", ["type"], [KIND + ".v2", KIND.upper(), KIND[:-1], "x." + KIND, KIND + " ", " "]
    yield "type", ["type"], ["com.example.invoice.paid", KIND.replace(".", "-")]
    yield NARROWER, ["traceparent"], ["00-4b", "", 7, False, None]
    yield NARROWER, ["region"], [None]
    yield "extra", ["region"], ["eu", "", 0, False]
    yield "extra", ["2fa", "42", "x", "x" * 30, "trace", "tracestate", "datacontenttype"], ["a"]
    yield "extra", ["dataschema"], ["https://example.com/invoice"]
    yield "data", ["data"], ["INV-7", list(data), {}, "", 0, {"invoice": "7"}, {"cents": 5}]
    yield "data", ["data"], [data | {"Note": "a"}, data | {"note": None}, {"a": 1, "cents": 5}]
    yield "data", ["data"], [data | {"invoice": value} for value in [None, *no_text]]
    yield "cents", ["data"], [data | {"cents": n} for n in (0, -1, "500", 5.5, 500.0, True, None)]
    yield DATA, ["data"], [{"cents": 1, "invoice": " "}, data | {"cents": 10**30}]


def _times(chance: Random) -> Iterator[tuple[str, list[Any]]]:
    day, clock = f"{chance.randint(2024, 2032)}-03-{chance.randint(10, 31)}", "T09:30:00"
    start, full = day + clock, f"{day}{clock}.5+01:00"
    yield "utc", [start + end for end in ("+01:00", "+00:00", "-00:00", "+23:59", ".5-19:07")]
    yield "utc", [f"{start}{chance.choice('+-')}{n % 24:02}:{n:02}" for n in range(60)]
    yield "utc", ["0001-01-01T00:00:00+01:00", "9999-12-31T23:59:59-01:00"]  # beyond `datetime`
    offsets = "", "+01", "+10:60", "+24:00", "-24:00", "+01:00Z", "+01:00:00"
    yield "form", [start + offset for offset in offsets]
    yield "form", [start + end for end in (".5", ".Z", ",5Z", ".٥Z", "Z\n", "Z ", "ZZ")]
    yield "form", [day, f"{day}T09:30Z", f" {start}Z", f"1{start}Z", "20260302T093000Z"]
    yield "form", [1772443800, "", 0, [], False]
    for typo in "", " ", ",", "x", "٣":  # in place of each character in turn
        yield "form", [full[:at] + typo + full[at + 1 :] for at in range(len(full))]
    yield TIME, [f"{start}.{'9' * digits}Z" for digits in (1, 2, 6, 9, 40)]
    yield TIME, [f"{day}T23:59:59Z", f"{day}T00:00:00Z"]
    yield TIME, [f"{year:04}-03-02{clock}Z" for year in (1, 999, 1969, 9999)]
    never = [f"{day}T{time}" for time in ("25:00:00", "24:30:00", "09:60:00", "09:30:61")]
    never += [f"2026-{date}{clock}" for date in ("13-01", "00-01", "01-00")]
    months = [(chance.randint(2024, 2032), month) for month in range(1, 13)]
    for year, month in [(2026, 2), (2028, 2), (2000, 2), (2100, 2), (1900, 2), *months]:
        last = monthrange(year, month)[1]
        yield TIME, [f"{year}-{month:02}-{last}{clock}Z"]
        never.append(f"{year}-{month:02}-{last + 1}{clock}")
    yield "moment", [time + end for time in never for end in ("Z", ".5Z", "+02:00")]


def _case(chance: Random, *changes: tuple[str, str, object]) -> Case:
    """A good event, with each change made. A change is a rule, an attribute and its value."""
    changed = {name: value for _, name, value in changes}
    event = {
        "specversion": "1.0",
        "id": str(chance.randrange(1000)),
        "source": chance.choice(["/portal", "portal", "urn:mail:7"]),
        "type": KIND,
        "subject": chance.choice(["acme", "borel", "corvo"]),
        "time": f"2026-03-{chance.randint(10, 31)}T09:{chance.randint(10, 59)}:00Z",
        "data": {"invoice": f"INV-{chance.randrange(100)}", "cents": chance.randrange(1, 9999)},
    } | changed
    names = [name for name in chance.sample(list(event), len(event)) if event[name] != GONE]
    right, criterion, why = min((RULES[c[0]] for c in changes), key=lambda r: VERDICTS.index(r[0]))
    told = (f"no {show(n)}" if v == GONE else f"{show(n)}: {show(v)}" for n, v in changed.items())
    words = f"an otherwise good event with `{', '.join(told)}`"
    return example(criterion, event={n: event[n] for n in names}, right=right, why=why, words=words)


def cases(seed: int) -> Cases:
    chance = Random(seed)
    good = _case(chance, (DATA, "id", "88"))
    yield good | example(ENVELOPE, TIME, NARROWER, DATA, words=show(good["event"]))
    kinds = defaultdict(list)  # the changes, by rule and by attribute
    times = [(rule, ["time"], values) for rule, values in _times(chance)]
    for rule, names, values in [*_attributes(good["event"]["data"]), *times]:
        for name, value in product(names, values):
            yield _case(chance, (rule, name, value))
            if rule != NARROWER or value:  # a `traceparent` that is really there
                kinds[rule, name if name in good["event"] else ""].append((rule, name, value))
    for one, other in combinations(kinds.values(), 2):
        if (first := chance.choice(one))[1] != (second := chance.choice(other))[1]:
            yield _case(chance, first, second)


def judge(case: Case, verdict: str) -> Faults:
    if verdict != case["right"]:
        signs = {
            "A valid CloudEvent is said to break the spec.": verdict == "spec",
            "An event within the profile is refused.": case["right"] == "accepted",
            "An event that breaks the spec is blamed on the profile.": verdict == "profile",
            "An event that breaks the spec is accepted.": case["right"] == "spec",
        }
        yield Fault(diagnose(signs, "An event outside the profile is accepted."), case["why"])


exercise = function_exercise(
    "classify",
    lesson="09_the_front_door",
    criteria=[ENVELOPE, TIME, NARROWER, DATA],
    cases=cases,
    inputs=["event"],
    returns=Literal["accepted", "spec", "profile"],
    judge=judge,
    describe=lambda case: case["words"],
    hints=[
        "Write two small functions, one for each list of rules, and ask the spec's first.",
        "Drop the attributes that are None before anything else. Remember that `True` is an `int`.",
        "For the time, check the form with `re.fullmatch`, and ask `datetime` whether the first "
        "19 characters are a real moment. Neither test is enough alone.",
    ],
)
