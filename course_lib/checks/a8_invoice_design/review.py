"""review: the gates that a model's reading of an invoice must pass."""

import json
from itertools import product, starmap
from random import Random
from typing import Any, Literal

from course_lib.checks import Case, Cases, Fault, Faults, example, function_exercise, show
from course_lib.checks.authoring.replies import call_on_reply, not_an_object, quoted
from course_lib.checks.authoring.samples import VENDORS

VERDICTS = ["schema", "rules", "evidence", "accept"]
SHAPE, AMOUNTS = "schema: the object and its fields", "schema: the form of an amount"
RULES, EVIDENCE = "the business rules", "the evidence in the document"

CURRENCIES = ["EUR", "GBP", "USD"]
LAYOUTS = [
    "{vendor}\nInvoice {number}\nNet {net}\nTax {tax}\nTotal {total} {currency}",
    "Invoice no. {number}\nTo pay: {currency} {total}\nGoods {net} plus VAT {tax}\nFrom {vendor}",
]
BAD_AMOUNTS = "1O0.00|NaN|1,250.00|12,50|-5.00|+5.00|12.500|12.5|12|.50|1_0.00|9.50 | 9.50|9.50\n"
BAD_AMOUNTS += "|1e1.00|1.2.30|1 250.00|€9.50|9.-5|12."
NO_TEXT = [12.25, None, True, ["12.25"]]
SOUND = "A faithful reading of a sound invoice is refused."
INVENTED = "A value that is not in the document is believed."
IN_PART = "A value is believed because it is part of a longer one in the document."


def _amounts(net: int, tax: int, error: int = 0) -> dict[str, str]:
    cents = {"net": net, "tax": tax, "total": net + tax + error}
    return {field: f"{value // 100}.{value % 100:02}" for field, value in cents.items()}


def _cents(chance: Random, floats_add_up: bool) -> tuple[int, int]:
    """A net amount and its tax, on which floats go wrong only where that is the point."""
    while True:
        net, tax = chance.randrange(110_000, 170_000), chance.randrange(2_000, 9_000)
        if (net / 100 + tax / 100 == (net + tax) / 100) == floats_add_up:
            return net, tax


def cases(seed: int) -> Cases:
    chance = Random(seed)
    net, tax = _cents(chance, floats_add_up=True)
    vendor, currency = chance.choice(VENDORS), chance.choice(CURRENCIES)
    number = f"INV-{chance.randrange(1000, 10000)}"
    sound = {"vendor": vendor, "number": number, "currency": currency} | _amounts(net, tax)

    def case(criterion: str, due: str, mistake: str, read: Case, printed: Any = None) -> Case:
        """`read` and `printed` change the reply and the document. By default they agree."""
        reply = json.dumps({name: text for name, text in (sound | read).items() if text is not ...})
        document = chance.choice(LAYOUTS).format(**sound | (read if printed is None else printed))
        return example(criterion, reply=reply, document=document, expected=due, mistake=mistake)

    def misshapen(flaw: str, read: Case) -> Case:
        return case(SHAPE, "schema", f"A reply that {flaw} gets past the schema.", read, {})

    yield case("", "accept", SOUND, {})
    yield case(SHAPE, "accept", SOUND, {}) | {"reply": json.dumps(sound, sort_keys=True, indent=1)}
    yield case(SHAPE, "accept", SOUND, {}) | {"reply": json.dumps(sound) + " " * 20_000}
    for flaw, text in not_an_object({**sound}):
        yield misshapen(flaw, {}) | {"reply": text}
    for read in {"approved": "yes"}, {"note": None}, {"vendor": ..., "Vendor": vendor}:
        yield misshapen("has a field that the model made up", {**read})
    for field in sound:
        yield misshapen("has a field missing", {field: ...})
        yield from (misshapen("has a value that is no string", {field: v}) for v in NO_TEXT)
        yield from (misshapen("has a blank value", {field: blank}) for blank in ("", " ", "\t\xa0"))
    for field, text in product(["total", "net", "tax"], BAD_AMOUNTS.split("|")):
        yield case(AMOUNTS, "schema", "A malformed amount gets past the schema.", {field: text})
    floats = _amounts(*_cents(chance, floats_add_up=False))
    yield case(RULES, "accept", "A sum that is exact in cents is refused: floats round.", floats)
    for read in {"net": f"0{sound['net']}"}, _amounts(10**19 + 1, 1):
        yield case(AMOUNTS, "accept", "An amount that is long, or starts with 0, is refused.", read)
    yield from (case(RULES, "accept", SOUND, {"currency": code}) for code in CURRENCIES)
    for code in "JPY", "CHF", "CAD", "US", "eur", "EUR ", "EURO":
        yield case(RULES, "rules", "A currency that we do not use passes.", {"currency": code})
    for amounts in (net, tax, 1), (net, tax, -1), (10**19, 0, 1), (0, 0, 5):
        yield case(RULES, "rules", "Amounts that do not add up pass the rules.", _amounts(*amounts))
    for read in _amounts(0, 0), _amounts(0, 0) | {"total": "000.00"}:
        yield case(RULES, "rules", "A total of zero passes the rules.", read)
    for read in starmap(_amounts, filter(any, product([0, 1, 99, net], repeat=2))):
        yield case(RULES, "accept", "Amounts that add up to a total above zero are refused.", read)
    mistake = "A reply that fails two gates is not stopped by the first."
    for read in _amounts(net, tax, 900), _amounts(0, 0), {"currency": "JPY"}:
        yield case(RULES, "rules", mistake, read, {})
    yield case(AMOUNTS, "schema", mistake, {"currency": "JPY", "tax": "12"}, {})
    for field, value in sound.items():
        for text in "(torn)", value.swapcase() if value != value.swapcase() else value[:-1]:
            yield case(EVIDENCE, "evidence", INVENTED, {}, {field: text})
        for around in "1{}", "0{}", "{}0", "{},", "{}.", "({})", "A-{}", "-{}", "€{}", "No:{}":
            due, mistake = ("accept", SOUND) if field == "vendor" else ("evidence", IN_PART)
            yield case(EVIDENCE, due, mistake, {}, {field: around.format(value)})
    for text in " ".join(reversed(vendor.split())), *(vendor.replace(" ", s) for s in ("\n", "  ")):
        yield case(EVIDENCE, "evidence", INVENTED, {}, {"vendor": text})
    for read in {"vendor": f"{vendor} "}, {"vendor": f"{vendor[:-1]}."}, {"number": f" {number}"}:
        yield case(EVIDENCE, "evidence", INVENTED, read, {})
    yield case(EVIDENCE, "evidence", INVENTED, {}, {"net": f"{net / 100:,.2f}"})
    yield case(EVIDENCE, "evidence", INVENTED, _amounts(net, 0), _amounts(net, 0) | {"tax": "-"})
    yield case(EVIDENCE, "evidence", "Two words are taken for one.", {"number": "INV 7"})
    yield case(EVIDENCE, "accept", SOUND, {"vendor": "Müller + Co. (UK)", "number": "#7/a(1)"})
    yield case(EVIDENCE, "evidence", INVENTED, {"vendor": "Zoë"}, {"vendor": "Zoe\u0308"})
    yield case(EVIDENCE, "accept", SOUND, {"vendor": " Elm\nPrint  Ltd" * 30, "number": "7"})
    yield case(EVIDENCE, "evidence", INVENTED, {}) | {"document": ""}
    for space in "\t", "\r\n", "\f", "\xa0", "\N{THIN SPACE}":
        values = dict.fromkeys((sound | _amounts(net, net)).values())  # one word serves twice
        document = ("Terms apply. " * 1000 if space == "\r\n" else "") + space.join(values)
        yield case(EVIDENCE, "accept", SOUND, _amounts(net, net)) | {"document": document}
    five_words = " ".join(list(sound.values())[1:])  # the vendor shows only within the number
    yield case(EVIDENCE, "accept", SOUND, {"vendor": "INV"}) | {"document": five_words}


def judge(case: Case, verdict: str) -> Faults:
    due, mistake = case["expected"], case["mistake"]
    too_soon = VERDICTS.index(verdict) < VERDICTS.index(due)
    if too_soon and (due, verdict) != ("accept", "rules"):
        mistake = f"The gate {show(verdict)} stops a reply that meets its conditions."
    if verdict != due:
        criterion = EVIDENCE if too_soon and verdict == "evidence" else None  # the others did well
        yield Fault(mistake, f"It should be {show(due)}.", criterion)


exercise = function_exercise(
    "review",
    lesson="07_from_narrative_to_graph",
    criteria=[SHAPE, AMOUNTS, RULES, EVIDENCE],
    cases=cases,
    inputs=["reply", "document"],
    returns=Literal["schema", "rules", "evidence", "accept"],
    call=call_on_reply,
    judge=judge,
    describe=lambda c: f"the document {show(c['document'])}\nand the reply {quoted(c['reply'])}",
    hints=[
        "Write the three gates one below the other, each returning early. A later gate may then "
        "rely on all that the earlier ones have established.",
        "`json.loads` raises on text that is not JSON, and happily returns a list or None. "
        "`float` and `Decimal` both take more forms than the schema does; `re.fullmatch` can be "
        "as strict as you like.",
        "Add amounts as `Decimal`s or as whole cents. For the evidence, compare what "
        '`"120.00" in text` and `"120.00" in text.split()` say when the text holds 1120.00.',
    ],
)
