"""count_instances: how many instances and postings come of a list of deliveries."""

from collections.abc import Sequence
from itertools import product
from random import Random
from typing import Any

from course_lib.checks import Case, Cases, Exercise, Fault, Faults, example, expect, require, show
from course_lib.checks.authoring.crossing import shorter, shrinking
from course_lib.checks.authoring.samples import VENDORS, lookalikes, token
from course_lib.checks.joined_keys import USUAL_GLUES, glues_of

INSTANCES, POSTINGS = "counts the instances", "counts the postings"
CONFLICTS = "a conflict starts nothing and changes nothing"
MOST_DELIVERIES = 1000  # by the brief

Delivery = dict[str, str]
# The deliveries that follow a first one, each given by the fields in which it differs from that;
# the instances and postings that come of them all; and what to tell whoever counts otherwise.
Episode = tuple[list[str], int, int, str]
EPISODES: list[Episode] = [
    (["id file number"], 2, 2, "Two invoices from one vendor are not counted as two."),
    (["", ""], 1, 1, "A redelivered event is counted again."),
    (["id"], 2, 1, "A second upload of a file is a new event, but no new invoice."),
    (["id file"], 2, 1, "A new scan is another file, but the same invoice."),
    (["id number"], 2, 2, "The file does not decide whether an invoice is new."),
    (["source file number"], 2, 2, "An id is only unique within its source."),
    (["id file vendor"], 2, 2, "An invoice number is only unique for its vendor."),
    (["source"], 2, 1, "An invoice is the same through whichever portal it comes."),
    (["id file number", ""], 2, 2, "A redelivery need not come next in line."),
    (["id", "id"], 2, 1, "The ledger remembers an event even if its invoice was a duplicate."),
]
CONFLICT = "A conflict adds to a count, though it starts nothing."
CONFLICTING: list[Episode] = [
    *(([fields, fields], 1, 1, CONFLICT) for fields in ["file number", "file", "vendor"]),
    (["number", "id number"], 2, 2, "An invoice that came only in a conflict counts as posted."),
    (["file number", "id"], 2, 1, "A conflict takes the place of the first delivery."),
]


def _deliveries(episode: Episode, serial: int, chance: Random) -> list[Delivery]:
    """Episodes with different serials share no event and no invoice. Odd ones count down."""
    options = {
        "source": chance.sample(["/leeds", "/lyon", "/graz"], 2),
        "id": [str(2 * serial), str(2 * serial + 1)],
        "file": [token(chance), token(chance)],
        "vendor": chance.sample(VENDORS, 2),
        "number": [f"INV-{2 * serial + 300}", f"INV-{2 * serial + 301}"],
    }
    changes = [fields.split() for fields in ["", *episode[0]]]
    pairs = {field: pair[::-1] if serial % 2 else pair for field, pair in options.items()}
    return [{field: pair[field in each] for field, pair in pairs.items()} for each in changes]


def _named(*pairs: Sequence[str]) -> list[Delivery]:
    """For each pair of texts, a delivery whose event and whose invoice both have that name."""
    return [{"source": a, "id": b, "file": b, "vendor": a, "number": b} for a, b in pairs]


def _all_different(mistake: str, names: Sequence[Sequence[str]]) -> Case:
    """Each name's delivery comes, comes again, and then comes as a new event."""
    first = _named(*names)
    anew = [each | {"source": "/again", "id": str(place)} for place, each in enumerate(first)]
    entries = {"deliveries": first + first + anew, "expected": (2 * len(first), len(first))}
    return example(INSTANCES, POSTINGS, **entries, names=list(names), mistake=mistake)


def cases(seed: int) -> Cases:
    chance = Random(seed)

    def case(episodes: list[Episode], mistake: str, odd: int = 0) -> Case:
        numbered = enumerate(episodes, 2 * chance.randrange(1, 150) + odd)
        queues = [_deliveries(episode, serial, chance) for serial, episode in numbered]
        turns = [queue for queue in queues for _ in queue]
        deliveries = [queue.pop(0) for queue in chance.sample(turns, len(turns))]
        counts = sum(episode[1] for episode in episodes), sum(episode[2] for episode in episodes)
        criteria = [CONFLICTS] if any(e in CONFLICTING for e in episodes) else [INSTANCES, POSTINGS]
        return example(*criteria, deliveries=deliveries, expected=counts, mistake=mistake)

    for episode, odd in product(EPISODES + CONFLICTING, [0, 1]):
        yield case([episode], episode[3], odd)
    yield _all_different("An empty list does not give (0, 0).", [])
    yield _all_different("Two fields are taken for each other.", [("12", "34"), ("34", "12")])
    vendor, number = chance.choice(VENDORS), str(chance.randrange(1000, 9000))
    yield _all_different("An empty text is treated differently from other texts.", [("", "")])
    for names in product(lookalikes(vendor), [number]), product([vendor], lookalikes(number)):
        yield _all_different("Texts are not compared exactly as they are.", list(names))
    many = _named(*((vendor, str(number)) for number in range(MOST_DELIVERIES - 2)))
    counts = len(many) + 1, len(many)
    late = {"deliveries": [*many, many[0], many[0] | {"id": "new"}], "expected": counts}
    yield example(INSTANCES, POSTINGS, **late, mistake="An early delivery is forgotten.")
    mistake = "Fields that are joined into one string can collide."
    yield example(INSTANCES, POSTINGS, expected=(2, 2), mistake=mistake)  # `observe` finds texts
    for size in 5, 40:
        mistake = "The counts go wrong when many invoices arrive among each other."
        yield case(chance.choices(EPISODES, k=size), mistake)
        mixed = chance.choices(EPISODES, k=min(size, 12)) + CONFLICTING * 2
        yield case(mixed, "The counts go wrong in a list with conflicts.")


def simpler(case: Case) -> Cases:
    names = case.get("names", [])
    halves = [names[: len(names) // 2], names[len(names) // 2 :]] if len(names) > 1 else []
    return (_all_different(case["mistake"], fewer) for fewer in [*halves, *shorter(names)])


def _glued(glue: str) -> list[Delivery]:
    return _named((f"1{glue}1", "1"), ("1", f"1{glue}1"))


def observe(answer: Any, case: Case) -> object:
    if "deliveries" in case:
        return answer(case["deliveries"])
    own = set().union(*glues_of(lambda *texts: answer(_named(texts))))
    doubled = [glue * times for glue in USUAL_GLUES for times in (1, 2)]
    return {glue: answer(_glued(glue)) for glue in [*doubled, *sorted(own)]}


def judge(case: Case, seen: Any) -> Faults:
    if "deliveries" not in case:
        require(isinstance(seen, dict) and seen.keys() >= {*USUAL_GLUES}, "the counts")
        for glue, counts in seen.items():
            yield from judge(case | {"deliveries": _glued(glue)}, counts)
        return
    given, due, mistake = expect(seen, tuple[int, int]), case["expected"], case["mistake"]
    mistake = "The two counts are the wrong way round." if given == due[::-1] else mistake
    for criterion, counted, happened in zip([INSTANCES, POSTINGS], given, due, strict=True):
        if counted != happened:
            evidence = f"With {describe(case)}\nyou returned {given}, not {due}."
            yield Fault(mistake, evidence, criterion if criterion in case["criteria"] else None)


def describe(case: Case) -> str:
    if "deliveries" not in case:
        return "deliveries whose texts hold punctuation and control characters"
    lines = [f"  {show(delivery)}" for delivery in case["deliveries"]] or ["  (none)"]
    more = [f"  and {len(lines) - 8} more"] if len(lines) > 8 else []
    return "\n".join(["the deliveries", *lines[:8], *more])


exercise = Exercise(
    name="count_instances",
    lesson="08_events_and_the_dedup_ledger",
    criteria=[INSTANCES, POSTINGS, CONFLICTS],
    cases=cases,
    inputs=["deliveries"],
    observe=observe,
    judge=judge,
    describe=describe,
    shrink=shrinking(simpler),
    hints=[
        "There are two questions here, asked in two places: is this event new, and is this "
        "invoice new? Which fields settle each?",
        "Go through the deliveries in order, and remember events and invoices separately. Only "
        "a delivery that starts an instance gets as far as the second question.",
    ],
)
