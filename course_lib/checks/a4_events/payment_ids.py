"""Ids for the lines of a bank statement, which has none."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import chain, combinations, zip_longest
from math import prod
from random import Random
from string import punctuation
from typing import Any

from course_lib.checks import Case, Cases, Exercise, Fault, Faults, Mistake, example, expect, show
from course_lib.checks.a4_events.near_twins import ALL_DIFFERENT, NEAR_TWINS
from course_lib.checks.joined_keys import likeliest_collision
from course_lib.sim.restart import Program

STABLE = "a payment has one id in every export"
APART = "different payments have different ids"
TWINS = "look-alike payments each count once"
FIELDS = "date", "payer", "reference", "cents"
FEWEST_IDS = 2**39  # with fewer, a million payments would probably hold a collision
GLUES = ["", *punctuation, *" \t\n\0\x1e\x1f", "::", "||", "--", "__", " - ", " | ", ", "]

Payment = tuple[str, str, str, int]


def _payment(
    payer: str = "Acme", reference: str = "INV-7", cents: int = 500, date: str = "2026-03-02"
) -> Payment:
    return date, payer, reference, cents


RENT, FEE = _payment(), _payment("Borel", "INV-9", 120)
ALIKE = [
    *((RENT, _payment(date=date)) for date in ["2026-03-03", "2026-04-02", "2027-03-02"]),
    *((RENT, _payment(cents=cents)) for cents in [990, 501, -500, 0]),
    *((_payment(payer=one), _payment(payer=other)) for one, other in NEAR_TWINS),
    *((_payment(reference=one), _payment(reference=other)) for one, other in NEAR_TWINS),
    (_payment("12", ""), _payment("", "12")),
    (_payment("1", "abcdefghi1z"), _payment("11abcdefghi", "z")),  # if each follows its length
    (_payment("A", "INV-1", 15), _payment("A", "INV-11", 5)),
    (_payment("A1", "B", 5), _payment("A", "B", 15)),
    (_payment(cents=10**17), _payment(cents=10**17 + 1)),
    *((_payment(f"A{glue}B", "C"), _payment("A", f"B{glue}C")) for glue in GLUES),
]


def cases(seed: int) -> Cases:
    yield example(STABLE, APART, TWINS, exports=[[RENT, FEE], []])
    yield example(STABLE, TWINS, exports=[[RENT], [RENT]])
    yield example(STABLE, exports=[[RENT, FEE], [FEE, RENT], [FEE]])
    yield from (example(APART, exports=[[one], [other]]) for one, other in ALIKE)
    small = [_payment(cents=cents) for cents in range(-101, 102)]
    yield example(APART, exports=[small, small[::-1]])
    yield example(APART, exports=[])  # `observe` searches for its exports
    yield example(TWINS, exports=[[RENT], [RENT, RENT]])
    yield example(TWINS, exports=[[RENT, RENT, FEE], [RENT, FEE, RENT, RENT]])
    for one, other in ALIKE:
        yield example(TWINS, exports=[[one, other, other], [other, one, one]], costs=APART)
    # A look-alike's number, if it is only appended, reads like the end of another payment.
    yield example(TWINS, exports=[[_payment(cents=1)] * 12, [_payment(cents=11)] * 2], costs=APART)
    endings = [f"{glue}{number}" for glue in ["", *"#|:-_/.,~@ "] for number in range(3)]
    longer = [_payment(f"Acme{end}") for end in endings]
    longer += [_payment(reference=f"INV-7{end}") for end in endings]
    yield example(TWINS, exports=[[RENT] * 300, longer], costs=APART)
    chance = Random(seed)
    for criterion in [STABLE, TWINS] * 4:
        pool = [_payment(reference=f"INV-{number}") for number in chance.sample(range(1000), 6)]
        pool += chance.choices(pool[:2], k=4) if criterion == TWINS else []
        yield example(criterion, exports=[chance.sample(pool, len(pool) - n) for n in (3, 1, 0)])
    unlike = [chance.randbytes(16).hex() for _ in range(120)]
    for make in _payment, partial(_payment, "Acme"):  # the payer varies, then the reference
        yield example(APART, exports=[[make(text) for text in unlike]], measures_ids=True)
        texts = [make(text) for text in ALL_DIFFERENT]
        yield example(APART, exports=[texts, texts[::-1]])


def observe(program: Program, case: Case) -> dict[str, Any]:
    def ids_for(function: Any, export: list[Payment], number: int) -> Any:
        rows = Random(number).sample(range(1, len(export) + 1), len(export))
        lines = [
            dict(zip(FIELDS, payment, strict=True)) | {"row": row, "exported": 1000 + 60 * number}
            for row, payment in zip(rows, export, strict=True)
        ]
        result = function(lines)
        return list(result) if isinstance(result, Iterator) else result

    def id_of(payer: str, reference: str) -> str:
        return "".join(expect(ids_for(searcher, [_payment(payer, reference)], 0), list[str]))

    found = []
    if not case["exports"]:
        searcher = program.start(0)
        found = [[_payment(*texts)] for texts in likeliest_collision(id_of)]
    exports = enumerate(case["exports"] or found)
    results = [ids_for(program.start(n), lines, n) for n, lines in exports]
    return {"found": found, "results": results}


def judge(case: Case, seen: Any) -> Faults:
    exports, lines = [], []
    asked = case["exports"] or [seen["found"][n] for n in (0, 1)]
    for number, (payments, result) in enumerate(zip(asked, seen["results"], strict=True), 1):
        ids = expect(result, list[str])
        if len(ids) != len(payments) or not all(ids):
            raise Mistake("There is not one non-empty id for each line.", f"You gave {show(ids)}.")
        exports.append(list(zip(payments, ids, strict=True)))
        lines += [f"export {number}: `{show(p)}` gets `{show(i, 99)}`" for p, i in exports[-1][:12]]
    owners: dict[str, Payment] = {}
    costs = case.get("costs")
    for payment, given in chain(*exports):
        if (owner := owners.setdefault(given, payment)) != payment:
            both = f"`{show(owner)}` and\n`{show(payment)}` both get `{show(given, 160)}`"
            yield Fault("Two payments that differ get one id, so one is lost.", both, costs)
            return
    if any(len(set(export)) < len(export) for export in exports):
        lost = "Two look-alike lines of one export get one id, so one is lost."
        yield Fault(lost, "\n".join(lines), TWINS)
    for one, other in combinations(exports, 2):
        shared = Counter(payment for payment, _ in one) & Counter(payment for payment, _ in other)
        if len(set(one) & set(other)) < shared.total():
            twice = "A payment gets a new id in a later export, so it counts twice."
            yield Fault(twice, "\n".join(lines))
    if case.get("measures_ids") and prod(len(set(c)) for c in zip_longest(*owners)) < FEWEST_IDS:
        why = f"Among a million ids like `{show(min(owners))}`, two would probably be equal."
        yield Fault("The ids are too short to keep all payments apart.", why)


def describe(case: Case) -> str:
    if not case["exports"]:
        return "payers and references that hold punctuation and control characters"
    return f"exports of (date, payer, reference, cents) = {show(case['exports'])}"


exercise = Exercise(
    name="payment_ids",
    lesson="08_events_and_the_dedup_ledger",
    criteria=[STABLE, APART, TWINS],
    cases=cases,
    inputs=["exports"],
    prepare=Program,
    observe=observe,
    judge=judge,
    describe=describe,
    hints=[
        "Which fields describe the payment, and which only describe the export?",
        "Look-alikes cannot be told apart, and need not be. What matters is how many there are.",
        "Number each line among its own look-alikes, and encode that number and the fields in a "
        "form that could be read back in only one way. `hash()` changes with each restart.",
    ],
)
