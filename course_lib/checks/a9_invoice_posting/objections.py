"""objections: business rules on parsed fields, and a model's second opinion on the total."""

from decimal import Decimal
from itertools import combinations
from random import Random
from typing import Any

from course_lib.cases import invoices
from course_lib.cases.invoices import PLACES, VENDORS, Invoice
from course_lib.cases.invoices.services import Fields
from course_lib.checks import Case, Cases, Fault, Faults, example, function_exercise, show

KINDS_AND_DATES, NUMBERS, SUMS = "credit notes and dates", "invoice numbers", "sums, to the cent"
OPINION, SEVERAL = "the model's second opinion", "several objections at once"
OBJECTIONS = {  # the criterion, and what it means to miss the objection
    "credit_note": (KINDS_AND_DATES, "A credit note passes for an invoice."),
    "date": (KINDS_AND_DATES, "An invoice with no known date passes."),
    "number": (NUMBERS, "A number that does not fit the vendor's numbering passes."),
    "net": (SUMS, "Lines that do not add up to the net pass."),
    "total": (SUMS, "A total that is not net plus tax passes."),
    "disputed": (OPINION, "A total that the model reads differently passes."),
}


def case(invoice: Invoice, *applying: str, says: Fields | None = None, **changes: Any) -> Case:
    """The invoice with some fields changed. The model reads the total rightly, unless it `says`."""
    fields = invoice.fields() | changes
    reading = invoices.imitated_extractions(invoice, Random(0))["none"]
    reading |= {} if "total" not in changes else {"total": str(fields["total"])}
    return example(fields=fields, reading=reading | dict(says or {}), expected=set(applying))


def cases(seed: int) -> Cases:
    chance = Random(seed)
    for vendor in VENDORS:
        yield case(invoices.invent(chance, vendor))
    vendors = ["Firnhalde Systems AG", "Seegrat Logistik AG", "Kirisawa Shoten K.K."]
    dotted, bare, in_yen = (invoices.invent(chance, vendor, items=3) for vendor in vendors)
    yield case(invoices.credit_note(dotted, chance), "credit_note")
    yield case(invoices.priced_at(bare, Decimal(0)), "credit_note", kind="credit_note")
    yield case(invoices.credit_note(bare, chance), kind="invoice", number=bare.number)
    yield case(bare, "date", date=None)
    yield from _numbers(dotted)
    yield case(bare, "number", number="INV-" + bare.number)
    yield from _sums(bare, chance)
    yield case(in_yen, "total", total=in_yen.total + 1)
    yield from _opinions(dotted, chance)
    yield from _opinions(in_yen, chance)
    for size in [2, 5]:
        for applying in combinations(OBJECTIONS, size):
            if not {"credit_note", "number"} <= set(applying):
                yield _several(invoices.invent(chance), applying, chance)


def _numbers(invoice: Invoice) -> Cases:
    right, (prefix, digits) = invoice.number, (invoice.number[:-6], invoice.number[-6:])
    wrong = [right[:-1], right + "7", right + "A", "‘" + right, right[:-1] + "S", invoice.order]
    wrong += [right + "\n", right + " ", f"{prefix}+{digits[1:]}", f"{prefix}1_{digits[2:]}"]
    wrong += [right.replace(".", ","), right.lower(), digits, "INV-" + digits, prefix * 2 + digits]
    wrong += [digits + prefix, f"{prefix}{digits[:3]}-{digits[3:]}", prefix, f"{prefix}0{digits}"]
    for number in wrong:
        yield case(invoice, "number", number=number)
    yield case(invoice, number=f"{prefix}00{digits[2:]}")


def _sums(invoice: Invoice, chance: Random) -> Cases:
    cent = Decimal(1).scaleb(-PLACES[invoice.currency])
    for slip in [cent, -cent, Decimal("0.001")]:
        yield case(invoice, "net", net=invoice.net + slip, total=invoice.total + slip)
        yield case(invoice, "total", total=invoice.total + slip)
    yield case(invoice, "total", tax=invoice.tax + cent)
    yield case(invoice, "total", tax=Decimal(0))
    yield case(invoice, "total", total=-invoice.total)
    yield case(invoice, "net", lines=[])
    yield case(invoice, "net", lines=[-invoice.net])
    yield case(invoice, lines=[invoice.net, cent, cent, -2 * cent])
    dimes = [Decimal("0.10"), Decimal("0.20"), Decimal("0.30"), Decimal("0.60"), Decimal("0.90")]
    yield case(invoice, lines=dimes[:2], net=dimes[2], tax=dimes[3], total=dimes[4])
    yield case(invoices.priced_at(invoice, Decimal(0)))
    huge = invoices.priced_at(invoice, chance.randrange(10**22, 10**23) * cent)
    yield case(huge, "total", total=huge.total + cent)
    yield case(huge, "net", lines=[huge.net + cent])


def _opinions(invoice: Invoice, chance: Random) -> Cases:
    whole = chance.choice([1203, 2407, 3105]) * 10
    invoice = invoices.priced_at(invoice, Decimal(whole))
    total = str(invoice.total)
    digits = total.replace(".", "")
    wrong = ["", "none", digits[1:], digits[:-1], "1" + total, total + "0", "0" + total]
    wrong += [digits[1] + digits[0] + digits[2:], f"{total} (incl. 8% VAT)", str(invoice.net)]
    for text in wrong:
        yield case(invoice, "disputed", says={"total": text})
    for text in [digits, f"about {total}", f"-{total}", " ".join(digits), ",".join(digits)]:
        yield case(invoice, says={"total": text})
    others = ["vendor", "number", "date", "currency", "net", "tax"]
    yield case(invoice, says=dict.fromkeys(others, "7"))
    yield case(invoice, says=dict.fromkeys(others, ""))
    yield case(invoices.priced_at(invoice, Decimal(0)), "disputed", says={"total": ""})


def _several(invoice: Invoice, applying: tuple[str, ...], chance: Random) -> Case:
    if "credit_note" in applying:
        invoice = invoices.credit_note(invoice, chance)
    net = invoice.net + (1 if "net" in applying else 0)
    changes = {"net": net, "total": net + invoice.tax + (2 if "total" in applying else 0)}
    wrong: dict[str, Any] = {"date": None, "number": invoice.order}
    changes |= {name: wrong[name] for name in applying if name in wrong}
    says = {"total": str(abs(changes["total"]) + 1)} if "disputed" in applying else None
    return case(invoice, *applying, says=says, **changes)


def judge(case: Case, found: set[str]) -> Faults:
    applying = case["expected"]
    for name in sorted(found - set(OBJECTIONS)):
        yield Fault("An objection is none of the six.", f"What is {show(name)}?")
    if len(applying) > 1:
        if found != applying:
            misconception = "Where several objections apply, the set is not all of them."
            yield Fault(misconception, f"These apply: {show(applying)}.", SEVERAL)
        return
    for name in applying - found:
        criterion, misconception = OBJECTIONS[name]
        yield Fault(misconception, f"{show(name)} applies.", criterion)
    for name in sorted((found - applying) & set(OBJECTIONS)):
        misconception = f"The objection {show(name)} is made where it does not apply."
        yield Fault(misconception, f"It should be {show(applying)}.", OBJECTIONS[name][0])


exercise = function_exercise(
    "objections",
    lesson="13_model_and_agent_nodes",
    criteria=[KINDS_AND_DATES, NUMBERS, SUMS, OPINION, SEVERAL],
    cases=cases,
    inputs=["fields", "reading"],
    returns=set[str],
    judge=judge,
    describe=lambda it: f"fields={show(it['fields'], 500)}\nand reading={show(it['reading'])}",
    hints=[
        "Test each row of the table by itself, and do not stop at the first that applies.",
        'Every `numbering` ends in `{}`, and one has a "." before it, which means something else '
        "in a regular expression.",
        "For the model's total, keep the digits of both texts and compare those. It need not be "
        "a number at all.",
    ],
)
