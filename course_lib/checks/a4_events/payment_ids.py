"""payment_ids: ids for the lines of a bank statement, which has none."""

import builtins
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import combinations
from random import Random
from string import punctuation
from typing import Any

from course_lib.checks import Case, Exercise, Fault, Mistake, expect, show

STABLE = "a payment has one id in every export"
APART = "different payments have different ids"
TWINS = "look-alike payments each count once"
FIELDS = "date", "payer", "reference", "cents"

Payment = tuple[str, str, str, int]
RENT: Payment = ("2026-03-02", "Acme", "INV-7", 500)
FEE: Payment = ("2026-03-02", "Borel", "INV-9", 120)
LATER: Payment = ("2026-03-03", "Corvo", "INV-4", 990)


def _case(criteria: list[str], *exports: list[Payment]) -> Case:
    return {"exports": exports, "criteria": criteria}


def cases(seed: int) -> Iterator[Case]:
    yield _case([STABLE, APART, TWINS], [RENT, FEE])
    yield _case([STABLE, TWINS], [RENT], [RENT])
    yield _case([STABLE], [RENT, LATER], [LATER])
    yield _case([STABLE], [RENT, FEE], [FEE, RENT])
    yield _case([STABLE], [FEE], [RENT, FEE])
    for place in range(4):
        other: Any = (*RENT[:place], LATER[place], *RENT[place + 1 :])
        yield _case([APART], [RENT], [other])
    for glue in ["::", "", " ", "\n", "\t", "\0", "\x1f", "||", ", ", " | ", *punctuation]:
        left, right = (RENT[0], f"A{glue}B", "C", 5), (RENT[0], "A", f"B{glue}C", 5)
        yield _case([APART], [left], [right])
    yield _case([APART], [(RENT[0], "A", "INV-1", 15)], [(RENT[0], "A", "INV-11", 5)])
    yield _case([TWINS], [RENT, RENT])
    yield _case([TWINS], [RENT], [RENT, RENT])
    yield _case([TWINS], [RENT, RENT, FEE], [RENT, FEE, RENT, RENT])
    chance = Random(seed)
    for criterion in [STABLE, APART, TWINS] * 2:
        pool = [
            (f"2026-03-0{chance.randint(1, 3)}", chance.choice(["Acme", "Borel"]), f"INV-{n}", 500)
            for n in chance.sample(range(1000), 6)
        ]
        pool += chance.choices(pool[:2], k=4) if criterion == TWINS else []
        exports = [chance.sample(pool, len(pool) - missing) for missing in (3, 1, 0)]
        yield _case([criterion], *exports[-1 if criterion == APART else 0 :])


@contextmanager
def _another_process(answer: Any, salt: int) -> Iterator[None]:
    """As after a restart: `hash` gives other numbers, and what the answer notes down is lost."""
    reachable = [*getattr(answer, "__globals__", {}).values()]
    reachable += getattr(answer, "__defaults__", None) or ()
    notes: list[Any] = [value for value in reachable if isinstance(value, dict | set | list)]
    before = [note.copy() for note in notes]
    real = builtins.hash
    builtins.hash = lambda value: real(value) ^ salt
    try:
        yield
    finally:
        builtins.hash = real
        for note, content in zip(notes, before, strict=True):
            if len(note) > len(content):
                note.clear()
                (note.extend if isinstance(note, list) else note.update)(content)


def observe(answer: Any, case: Case) -> list[object]:
    results = []
    for number, export in enumerate(case["exports"]):
        lines = [
            dict(zip(FIELDS, payment, strict=True)) | {"row": row, "exported": 1000 + 60 * number}
            for row, payment in enumerate(export, 1)
        ]
        with _another_process(answer, salt=number):
            result = answer(lines)
            results.append(list(result) if isinstance(result, Iterator) else result)
    return results


def judge(case: Case, observation: Any) -> Iterator[Fault]:
    exports, lines = [], []
    for number, (payments, result) in enumerate(zip(case["exports"], observation, strict=True), 1):
        ids = expect(result, list[str])
        if len(ids) != len(payments) or not all(ids):
            raise Mistake("There is not one non-empty id for each line.", f"You gave {show(ids)}.")
        exports.append(list(zip(payments, ids, strict=True)))
        lines += [f"export {number}: `{show(p)}` gets `{show(i, 160)}`" for p, i in exports[-1]]
    evidence = "\n".join(lines)
    owner: dict[str, Payment] = {}
    for payment, given in (pair for export in exports for pair in export):
        if owner.setdefault(given, payment) != payment:
            yield Fault("Two payments that differ get one id, so one is lost.", evidence)
            return
    if any(len(set(export)) < len(export) for export in exports):
        yield Fault("Two look-alike lines of one export get one id, so one is lost.", evidence)
        return
    for one, other in combinations(exports, 2):
        shared = Counter(payment for payment, _ in one) & Counter(payment for payment, _ in other)
        if len(set(one) & set(other)) < shared.total():
            yield Fault("A payment gets a new id in a later export, so it counts twice.", evidence)
            return


exercise = Exercise(
    name="payment_ids",
    lesson="08_events_and_the_dedup_ledger",
    criteria=[STABLE, APART, TWINS],
    cases=cases,
    observe=observe,
    judge=judge,
    describe=lambda case: f"exports of (date, payer, reference, cents) = {show(case['exports'])}",
    hints=[
        "Which fields describe the payment, and which only describe the export?",
        "Look-alikes cannot be told apart, and need not be. What matters is how many there are.",
        "Number each line among its own look-alikes, and encode that number and the fields in a "
        "form that could be read back in only one way. `hash()` changes with each restart.",
    ],
)
