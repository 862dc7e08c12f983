"""admit: a ledger that says True once for each event."""

from collections.abc import Iterator
from random import Random

from course_lib.checks import Case, expect, show
from course_lib.checks.a10_own_engine.records import Call, Flaw, Record, grouped, in_no_order
from course_lib.checks.a10_own_engine.samples import confusable_pairs
from course_lib.checks.a10_own_engine.stages import RESTART, RIVAL, move, scenes, stage

REPEATS = "admits an event once, in any process"
APART = "tells events apart"
CRASHES = "survives a crash"
RACES = "admits once when two processes race"


def cases(seed: int) -> Iterator[Case]:
    chance = Random(seed)
    one, other = (move("admit", "/shop", f"e{n}") for n in chance.sample(range(1000), 2))
    scene = scenes(chance)
    yield scene(REPEATS, one, one, other, one, other)
    yield scene(REPEATS, one, one | RESTART, other | {"elsewhere": True}, other)
    yield scene(APART, one, move("admit", "/bank", one["args"][1]), one)
    everything = [move("admit", *pair) for pair in confusable_pairs(chance)]
    yield scene(APART, *everything, *everything)
    many = [move("admit", "/shop", str(n)) for n in chance.sample(range(10**6), 1001)]
    yield scene(REPEATS, one, *many, one)
    yield scene(CRASHES, one, other, one, other, trouble="crash", times=2)
    for rival in one, other:
        yield scene(RACES, one, rival | RIVAL, one, other | RIVAL, other, trouble="race")


def admitted_once(record: Record, name: str) -> Iterator[Flaw]:
    """The ledger's rules, for the calls of the function with this name."""

    def rules(calls: list[Call]) -> Iterator[Flaw]:
        for call in calls:
            if call.how == "crash":
                continue
            new = expect(call.result, bool, f"the result of `{name}`")
            if new and call is not calls[0]:
                yield call.flaw(*_admitted_again(record, calls[0], call))
            if not new and call is calls[0]:
                yield call.flaw(*_turned_away(record, call))

    for deliveries in grouped(record.named(name), by=2):
        yield from in_no_order(deliveries, rules)


def _admitted_again(record: Record, first: Call, again: Call) -> tuple[str, str]:
    if first.rival is again or again.rival is first:
        return "Two processes that race both admit the event.", (
            "So did the other. Let one statement, or one `BEGIN IMMEDIATE`, both check and insert."
        )
    if first.process == again.process and any(each.end < again.start for each in record.requests):
        return "An event is forgotten once its job is finished.", "It had been admitted before."
    if first.process != again.process:
        return "Another process admits the event again.", (
            "An earlier process had admitted it. The two share nothing but `db`, not even `hash()`."
        )
    between = record.calls.index(again) - record.calls.index(first) - 1
    when = f"{between} calls earlier" if between > 1 else "before"
    return "A repeated event is admitted again.", f"It had been admitted {when}."


def _turned_away(record: Record, call: Call) -> tuple[str, str]:
    earlier = [each.args[:2] for each in record.named(call.name) if each.start < call.start]
    if not earlier or call.args[:2] in earlier or call.rival:
        return "A new event is turned away.", "No call had admitted it."
    seen = f"It is not {show(tuple(earlier[0]), 120)}." if len(earlier) == 1 else "It is new."
    if len(earlier) == 1 and earlier[0][1] == call.args[1] and earlier[0][0][:1] == "/":
        return "Events from two sources are taken for one.", seen
    advice = "Keep source and id as they are, each in a `TEXT` column of its own."
    return "Different events are taken for one.", f"{seen} {advice}"


exercise = stage(
    "admit",
    functions=["admit"],
    criteria=[REPEATS, APART, CRASHES, RACES],
    cases=cases,
    rules=lambda record: admitted_once(record, "admit"),
    hints=[
        "Which constraint makes the database itself refuse a second row for the same event?",
        "After `INSERT ... ON CONFLICT DO NOTHING`, the cursor's `rowcount` says whether it did.",
    ],
)
