"""read_split: a model's split of a payment, checked against a schema and against what is owed."""

import json
from collections.abc import Iterator
from random import Random
from typing import Any

from course_lib.checks import Case, Cases, Faults, compare, example, expect, function_exercise, show
from course_lib.checks.authoring.replies import call_on_reply, not_an_object, quoted

SHAPE, TYPES = "schema: the object and its parts", "schema: no value is converted"
BOOKS, SUM = "rules: each part fits an open invoice", "rules: the parts add up to the payment"
# Model-labelled: the criterion that each recorded reply fails, if any.
RECORDED = [BOOKS, BOOKS, SUM, SUM, SHAPE, None, SUM, None]
HUGE = 10**25  # as a float, it equals its neighbours
ODD_DEBTS = {"471": 500, "INV-0": 0, "CN-1": -50, "INV-9": HUGE}


def _part(invoice: object, cents: object) -> Case:
    return {"invoice": invoice, "cents": cents}


def _odd_parts(name: str, cents: int) -> Iterator[tuple[str, str, int, list[Any]]]:
    """The criterion, the flaw, the cents that they seem to hold, and parts with only that flaw."""
    part = _part(name, cents)
    for odd in None, list(part), [name, cents]:
        yield SHAPE, "has a part that is no object", cents, [part, odd]
    yield SHAPE, "has a part with a third field", cents, [part | {"write_off": True}]
    yield SHAPE, "has a part with a third field", cents, [part | {"note": None}]
    yield SHAPE, "has a part with a field misnamed", cents, [{"invoice": name, "Cents": cents}]
    yield SHAPE, "has a part with a field missing", cents, [part, {"invoice": "471"}]
    yield SHAPE, "has a part with a field misnamed", cents, [{"invoice": name, "amount": cents}]
    yield TYPES, "gives cents as a string", cents, [_part(name, str(cents))]
    yield TYPES, "gives cents with a decimal point", cents, [_part(name, float(cents))]
    yield TYPES, "gives `true` for cents", 1, [_part(name, True)]
    for value in None, float("nan"), float("inf"):
        yield TYPES, "gives no number for cents", cents, [_part(name, value)]
    for other in 471, [name]:
        yield TYPES, "names an invoice by something other than a string", 1, [_part(other, 1)]
    for amount in cents, 1:
        yield BOOKS, "names an invoice that is not open", amount, [_part("INV-1", amount)]
    for spelling in name.lower(), f"{name} ":
        yield BOOKS, "spells an invoice differently from `owed`", 1, [_part(spelling, 1)]
    for second, seeming in (100, 100), (100, 200), (30, 100), (30, 30), (30, 130):
        yield BOOKS, "names an invoice twice", seeming, [_part(name, 100), _part(name, second)]
    for invoice, amount in (name, cents + 151), ("INV-0", 1), ("CN-1", 50), ("INV-9", HUGE + 1):
        yield BOOKS, "gives an invoice more than is owed on it", amount, [_part(invoice, amount)]
    yield BOOKS, "has a part of zero cents", 0, [_part(name, 0)]
    yield BOOKS, "has a negative part", -50, [_part(name, -50)]
    yield SUM, "shares out more than was paid", cents - 1, [part]
    yield SUM, "shares out less than was paid", cents + 1, [part]
    yield SUM, "shares out less than was paid", HUGE + 1, [_part("INV-9", HUGE)]
    yield BOOKS, "has a negative part", 0, [_part("CN-1", -50), _part("471", 50)]


def cases(seed: int) -> Cases:
    from course_lib.cases.payables import PAYMENTS, SPLIT_PAYMENT, recorded  # loads pydantic

    chance = Random(seed)
    names = [f"INV-{number}" for number in chance.sample(range(100, 1000), 150)]
    shares = {name: chance.randrange(200, 9000) for name in names}
    two = dict(list(shares.items())[:2])
    owed = {name: cents + 150 for name, cents in two.items()}
    parts = [_part(*share) for share in two.items()]

    def sound(criterion: str, what: str, split: Case, books: Case, name: str = "parts") -> Case:
        reply = json.dumps({name: [_part(*share) for share in split.items()]})
        given = {"reply": reply, "owed": books, "paid": sum(split.values())}
        return example(criterion, **given, expected=split, mistake=f"{what} is refused.")

    def flawed(criterion: str, flaw: str, reply: object, **changes: object) -> Case:
        text = reply if isinstance(reply, str) else json.dumps(reply)
        given = {"reply": text, "owed": owed, "paid": sum(two.values())} | changes
        mistake = f"A reply that {flaw} is not refused."
        return example(criterion, **given, expected=None, mistake=mistake)

    yield sound("", "A sound split, which is a part payment of each invoice,", two, owed)
    yield sound(SHAPE, 'A sound split under the name "invoices"', two, owed, "invoices")
    laid_out = f"\n{json.dumps({'parts': parts}, sort_keys=True, indent=1)}\n"
    yield sound(SHAPE, "JSON in another layout", two, owed) | {"reply": laid_out}
    yield sound(SHAPE, "A long reply", two, owed) | {"reply": laid_out + " " * 20_000}
    yield sound(SHAPE, "A split into many parts", shares, dict.fromkeys(shares, 9000))
    yield sound(BOOKS, "A part that is exactly what is owed on its invoice", owed, owed)
    yield sound(BOOKS, "A part of one cent", {names[0]: 1}, owed)
    odd_names = dict.fromkeys(['é "7"', "invoices", "parts", "", " a ", "a", "A", "{[", "1.5"], 5)
    yield sound(BOOKS, "An invoice with an unusual name", odd_names, odd_names, "invoices")
    yield sound(SUM, "A very large payment", {"A": HUGE + 1, "B": 2}, {"A": 2 * HUGE, "B": 9})
    yield sound(SUM, "A payment that leaves other invoices open", two, owed | {names[2]: 900})
    for name, other in ("parts", "invoices"), ("invoices", "parts"):
        for flaw, text in not_an_object({name: parts}, runaway=name == "parts"):
            yield flawed(SHAPE, flaw, text)
        for third in "split", name.title():
            yield flawed(SHAPE, "has its parts under a third name", {third: parts})
        for second in parts, None, []:
            yield flawed(SHAPE, 'has both "parts" and "invoices"', {name: parts, other: second})
        yield flawed(SHAPE, "has a field beside its parts", {name: parts, "approved": True})
        for odd, paid in (None, 1), (two, sum(two.values())), (parts[0], two[names[0]]), (7, 7):
            yield flawed(SHAPE, "has no list for its parts", {name: odd}, paid=paid)
        yield flawed(SUM, "shares out less than was paid", {name: []})
        in_full = {name: [_part(*debt) for debt in owed.items()]}
        yield flawed(SUM, "shares out less than was paid", in_full, paid=sum(owed.values()) + 1)
    yield flawed(BOOKS, "names an invoice that is not open", {"parts": parts}, owed={})
    yield flawed(SHAPE, "is a list, not an object", parts)
    books = owed | {names[2]: shares[names[2]] + 150} | ODD_DEBTS
    for criterion, flaw, seeming, bad in _odd_parts(names[2], shares[names[2]]):
        for name, place in ("parts", 2), ("invoices", 0):
            reply = {name: [*parts[:place], *bad[:1], *parts[place:], *bad[1:]]}
            yield flawed(criterion, flaw, reply, owed=books, paid=sum(two.values()) + seeming)
    replies = recorded(SPLIT_PAYMENT, PAYMENTS)
    for text, payment, fails in zip(replies, PAYMENTS, RECORDED, strict=True):
        due = None if fails else payment["owed"]  # the two sound ones pay in full
        given = {"reply": text, "owed": payment["owed"], "paid": payment["paid"], "expected": due}
        yield example(fails or SHAPE, **given, mistake="A recorded reply is misjudged.")


def judge(case: Case, result: Any) -> Faults:
    if result is not None and case["expected"] is not None:
        case = case | {"mistake": "The split that is returned is not the one in the reply."}
        result = expect(result, dict[str, int])
    yield from compare(case, result)


exercise = function_exercise(
    "read_split",
    lesson="13_model_and_agent_nodes",
    criteria=[SHAPE, TYPES, BOOKS, SUM],
    cases=cases,
    inputs=["reply", "owed", "paid"],
    call=call_on_reply,
    judge=judge,
    describe=lambda c: f"owed={show(c['owed'])}, paid={c['paid']} and reply={quoted(c['reply'])}",
    hints=[
        "Settle the shape first, so that the rules can rely on it. A `Schema` can have a field "
        "that is a list of another `Schema`.",
        "For the two names, you can try one schema and then another. By hand, mind that "
        "`isinstance(True, int)` is true.",
        "A dict keeps only one entry for an invoice that is named twice. Compare its size with the "
        "number of parts, then test each part against `owed`, then the sum.",
    ],
)
