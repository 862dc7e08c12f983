"""parse: from an invoice's text to its fields, in seven layouts."""

import datetime
from collections.abc import Callable, Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import product, starmap
from random import Random
from typing import Any

from course_lib.cases import invoices
from course_lib.cases.invoices import LAYOUTS, VENDORS, Invoice
from course_lib.cases.invoices.layouts import THIN_SPACE, Layout
from course_lib.cases.invoices.printing import GAP, printed_fields, printed_money
from course_lib.checks import Case, Cases, Exercise, Fault, Faults, Mistake, example, expect, show

NAMES, AMOUNTS, DATES = "kind, vendor, number and currency", "amounts", "dates"
CREDITS, AS_PRINTED = "credit notes", "reports what is printed, despite notes and wrong sums"
UNDECIDED, GIVES_UP = "dates of unknown order", "gives None for what it cannot parse"
PLAIN = [NAMES, AMOUNTS, DATES, GIVES_UP]
ABOUT = {"date": DATES} | dict.fromkeys(["lines", "net", "tax", "total"], AMOUNTS)
LABELLED = ["number", "date", "net", "tax", "total"]


def case(invoice: Invoice, *criteria: str, text: str = "", **changes: Any) -> Case:
    text = text or invoices.as_text(invoice)
    return example(*criteria, text=text, expected=invoice.fields() | changes)


def hopeless(why: str, text: str) -> Case:
    """A text for which the answer is None."""
    return example(GIVES_UP, text=text, expected=None, why=why)


def cases(seed: int) -> Cases:
    chance = Random(seed)
    for vendor in VENDORS:
        invoice = invoices.invent(chance, vendor)
        if _layout(invoice).date_order:  # so that day and month could be swapped
            invoice = replace(invoice, date=datetime.date(2026, *chance.sample(range(1, 13), 2)))
        yield case(invoice, *PLAIN)
    hard = ["uk", chance.choice(["de", "fr"])]  # a label is also a heading; the mark is a comma
    for layout in LAYOUTS:
        vendor = chance.choice([name for name in VENDORS if VENDORS[name].layout == layout])
        invoice = invoices.invent(chance, vendor, items=2)
        yield from _amounts(invoice, chance)
        yield from _dates(invoice, chance)
        if layout in hard:
            yield from _as_printed(invoice, chance)
            yield from starmap(hopeless, _spoiled(invoice))
    for text in ["", "\n", GAP, "Dear all,\nthe kitchen is closed on Friday."]:
        yield hopeless("It is no invoice.", text)
    for name in LABELLED:  # the rules leave open what these give, but not that they give something
        for cell in ["²", "9" * 5000, "١٢", "1e999999999", "²/²/²"]:
            odd = cell.replace("/", _layout(invoice).date_mark)
            yield example(GIVES_UP, text=_with(invoice, name, odd))


def _layout(invoice: Invoice) -> Layout:
    return LAYOUTS[VENDORS[invoice.vendor].layout]


def _rewritten(invoice: Invoice, name: str, change: Callable[[list[str]], list[str]]) -> str:
    """The text, with a change to the cells of the line that has this field's label."""
    label = _layout(invoice).labels[name]
    rows = [line.split(GAP) for line in invoices.as_text(invoice).split("\n")]
    return "\n".join(GAP.join(change(row) if label in row[:-1] else row) for row in rows)


def _with(invoice: Invoice, name: str, cell: str) -> str:
    return _rewritten(invoice, name, lambda row: [*row[:-1], cell])


def _labelled(invoice: Invoice, name: str, form: str) -> str:
    """The text, with the field's label put into that form."""
    label = _layout(invoice).labels[name]
    return _rewritten(invoice, name, lambda row: [form.format(label), row[-1]])


def _amounts(invoice: Invoice, chance: Random) -> Cases:
    for cents in [0, chance.randrange(10**8, 10**9), chance.randrange(10**23, 10**24)]:
        yield case(invoices.priced_at(invoice, Decimal(cents) / 100), AMOUNTS)
    minus = printed_money(invoice, -invoice.total)
    yield case(invoice, AMOUNTS, text=_with(invoice, "total", minus))
    yield case(invoice, AMOUNTS, text=_with(invoice, "total", "about 12 34"), total=Decimal(1234))
    mark = _layout(invoice).decimal_mark
    yield case(invoice, AMOUNTS, text=_with(invoice, "tax", f"1{mark}234"), tax=Decimal("1.234"))
    twins = replace(invoice, items=invoice.items[:1] * 2)
    yield case(twins, AMOUNTS, text=_with(twins, "tax", f"{mark}99"), tax=Decimal("0.99"))
    credit = invoices.credit_note(invoice, chance)
    yield case(credit, CREDITS)
    titles = [GAP + _layout(invoice).titles[kind] for kind in ["invoice", "credit_note"]]
    negated = {name: -getattr(invoice, name) for name in ["net", "tax", "total"]}
    lines, text = [-item.amount for item in invoice.items], invoices.as_text(invoice)
    text = text.replace(titles[0], titles[1], 1)
    yield case(invoice, CREDITS, text=text, kind="credit_note", lines=lines, **negated)


def _as_printed(invoice: Invoice, chance: Random) -> Cases:
    layout, printed = _layout(invoice), printed_fields(invoices.invent(chance, invoice.vendor))
    for spoil in [invoices.wrong_total, invoices.wrong_net, invoices.instructing]:
        yield case(spoil(invoice, chance), AS_PRINTED)
    notes = [f"{layout.labels['total']} last year: 1000", layout.titles["credit_note"]]
    notes += ["\n".join(layout.labels[name] + GAP + printed[name] for name in LABELLED)]
    notes += [GAP.join(["Bank", "Sort code", "Account", end]) for end in ["4711", "on request"]]
    for note in notes:
        yield case(replace(invoice, note=note), AS_PRINTED)
    total, net = layout.labels["total"], layout.labels["net"]
    for description in [f"{total} care", f"Spare {net}", f"Cable, 2 {THIN_SPACE}m\tlong"]:
        items = [replace(invoice.items[0], description=description), *invoice.items[1:]]
        yield case(replace(invoice, items=tuple(items)), AS_PRINTED)
    yield case(replace(invoice, items=()), AS_PRINTED)
    yield case(invoices.invent(chance, invoice.vendor, items=40), AS_PRINTED)
    yield case(replace(invoice, number="00 17/b"), AS_PRINTED)
    text, heading = invoices.as_text(invoice), GAP.join(layout.columns.values())
    yield case(invoice, AS_PRINTED, text=text.replace(heading, GAP.join("ABCD")))
    shipping = GAP.join(["Shipping", "1", "7", "7"])
    shipped = text.replace(f"\n{total}{GAP}", f"\n{shipping}\n{total}{GAP}")
    amounts = [*(item.amount for item in invoice.items), Decimal(7)]
    yield case(invoice, AS_PRINTED, text=shipped, lines=amounts)
    first, rest = text.split("\n", 1)
    last_cells = "\n".join(f"See{GAP}{layout.labels[name]}" for name in LABELLED)
    for lines in [last_cells, GAP.join("12345"), ""]:
        yield case(invoice, AS_PRINTED, text=f"{first}\n{lines}\n{rest}")
    forms = ["{} (1)", "(1) (2) (3) {}", "(1) {} (2) (3)"]
    for name, form in product(LABELLED, [form.replace(" ", GAP) for form in forms]):
        yield case(invoice, AS_PRINTED, text=_labelled(invoice, name, form))


def _dates(invoice: Invoice, chance: Random) -> Cases:
    layout = _layout(invoice)

    def dated(order: str, year: int, month: int, day: int, width: int = 2) -> str:
        parts = {"y": str(year), "m": f"{month:0{width}}", "d": f"{day:0{width}}"}
        return _with(invoice, "date", layout.date_mark.join(parts[letter] for letter in order))

    month, day = chance.sample(range(1, 10), 2)
    criterion = DATES if layout.date_order else UNDECIDED
    for order in [layout.date_order] if layout.date_order else ["dmy", "mdy"]:
        for date in [(2028, 2, 29), (2026, 12, 31), (2026, 12, 13), (1999, month, month)]:
            text = dated(order, *date, width=1)
            yield case(invoice, criterion, text=text, date=datetime.date(*date).isoformat())
        for date in [(2026, 2, 29), (2026, 4, 31), (2026, 13, 13), (2026, 0, 5), (10**19, 1, 1)]:
            yield hopeless("There is no such day.", dated(order, *date))
        yield example(criterion, text=dated(order, 26, 12, 31), guess="2026-12-31")
    if layout.date_order:
        why = "There is no such day, in this layout's order."
        yield hopeless(why, dated(layout.date_order, 2026, 25, 3))
    else:
        for pair in [(month, day), (day, month), (12, day), (month, 12)]:
            yield case(invoice, UNDECIDED, text=dated("dmy", 2026, *pair), date=None)


def _spoiled(invoice: Invoice) -> Iterator[tuple[str, str]]:
    """Texts that break one rule each, and why."""
    layout, text = _layout(invoice), invoices.as_text(invoice)
    first, rest = text.split("\n", 1)
    vendor, title = first.split(GAP)
    for name in ["Azure Interior", vendor.upper(), vendor + " II", vendor[:-1]]:
        yield "The vendor is not in `VENDORS`.", f"{name}{GAP}{title}\n{rest}"
    foreign = "FACTURE" if title != "FACTURE" else "Rechnung"
    for other in ["Quotation", foreign, f"Draft {title}", title.swapcase()]:
        yield "The title is none of the layout's.", f"{vendor}{GAP}{other}\n{rest}"
    for line in [vendor, f"{first}{GAP}{title}", f"Copy\n{first}", f"\n{first}"]:
        yield "The first line is not a vendor and a title.", f"{line}\n{rest}"
    yield "It has only its first line.", first
    recased = [(layout.labels[name].swapcase(), name) for name in ["date", "total"]]
    for form, name in [*product(["‘{}", "{}x"], LABELLED), *recased]:
        yield f"The label of `{name}` is misread.", _labelled(invoice, name, form)
    label, date = layout.labels["number"], printed_fields(invoice)["date"]
    unlabelled = text.replace(GAP + label + GAP, f"{GAP}?{GAP}")
    yield "The label of `number` is only in a note.", f"{unlabelled}\n{label}{GAP}17"
    mark, amount = layout.decimal_mark, printed_money(invoice, invoice.items[-1].amount)
    for name in ["net", "tax", "total"]:
        for cell in ["see over", f"1{mark}234{mark}50", mark]:
            yield f"The amount of `{name}` is no number.", _with(invoice, name, cell)
    for cell in ["NaN", f"1{mark}50{mark}"]:
        yield "The total is no number.", _with(invoice, "total", cell)
    net = f"\n{layout.labels['net']}{GAP}"
    yield "An item's amount is no number.", text.replace(amount + net, "free" + net)
    mark = layout.date_mark
    for cell in [date.replace(mark, ""), f"{date}{mark}1", date.rpartition(mark)[0], f"{date}x"]:
        yield "The date is not three numbers.", _with(invoice, "date", cell)
    for other in "./-".replace(mark, ""):
        cell = date.replace(mark, other)
        yield "The date has another layout's mark.", _with(invoice, "date", cell)


def judge(case: Case, observation: Any) -> Faults:
    if "expected" not in case:
        date = (expect(observation, dict[str, Any] | None) or {}).get("date")
        if "guess" in case and date == case["guess"]:
            raise Mistake("A century is added to a short year.", f"You returned {show(date)}.")
        return
    truth = case["expected"]
    if truth is None:
        if observation is not None:
            evidence = f"{case['why']} You returned {show(observation)}."
            raise Mistake("A text that breaks the rules is parsed all the same.", evidence)
        return
    if observation is None:
        evidence = "You returned None. If you catch exceptions, print one to see what went wrong."
        raise Mistake("A text that keeps the rules is not parsed.", evidence)
    found = expect(observation, dict[str, Any])
    if set(found) != set(truth):
        evidence = f"They are {', '.join(truth)}. You returned {show(list(found))}."
        raise Mistake("The result does not have the nine fields.", evidence)
    found["lines"] = expect(found["lines"], list, "the entry `lines`")
    for name, right in truth.items():
        if misconception := _misreading(name, found[name], right):
            evidence = f"For `{name}` you returned {show(found[name])}, and not {show(right)}."
            criterion = ABOUT.get(name, NAMES) if case["criteria"] == PLAIN else None
            yield Fault(misconception, f"{case['text']}\n\n{evidence}", criterion)


def _misreading(name: str, found: Any, right: Any) -> str | None:
    if name == "lines":
        if len(found) != len(right):
            return "The lines are not the items of the table, without its headings."
        slips = (_misreading("line", *pair) for pair in zip(found, right, strict=True))
        return next(filter(None, slips), None)
    if isinstance(right, Decimal) and not (isinstance(found, Decimal) and found.is_finite()):
        return "An amount is not a Decimal."
    if found == right:
        return None
    if isinstance(right, Decimal):
        if float(found) == float(right):
            return "An amount has passed through a float."
        if found == -right:
            return "The sign of an amount does not follow the title."
        if found.normalize().as_tuple().digits == right.normalize().as_tuple().digits:
            return "A decimal mark and a thousands mark are confused."
        return "An amount is not the one that is printed beside its label."
    if name != "date":
        return f"The {name} is misread."
    if right is None:
        return "A date that could be two different days is guessed."
    if found is None:
        return "The date is None, though it can be only one day."
    year, month, day = right.split("-")
    if found == f"{year}-{day}-{month}":
        return "Day and month are swapped."
    return "The date of issue is not given as YYYY-MM-DD."


exercise = Exercise(
    name="parse",
    lesson="14_invoice_posting",
    criteria=[NAMES, AMOUNTS, DATES, CREDITS, AS_PRINTED, UNDECIDED, GIVES_UP],
    cases=cases,
    inputs=["text"],
    observe=lambda answer, case: answer(case["text"]),
    judge=judge,
    describe=lambda case: f'the text """\n{case["text"]}"""',
    hints=[
        "Split the text into lines and each line into cells, once, and drop the lines after the "
        "total. Then write three small helpers: the cell for a label, an amount, a date.",
        "For a date, try each order that is allowed, let `datetime.date` refuse the impossible "
        "ones, and count the different dates that are left.",
        "Let the helpers raise, and catch that in one place. `Decimal` raises an ArithmeticError, "
        "not a ValueError, and so does `datetime.date` for a year of 20 digits.",
    ],
)
