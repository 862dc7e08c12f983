"""An invoice as rows of cells: what its PDF is drawn from, and what reading that PDF gives back."""

import datetime
from decimal import Decimal
from typing import Literal, NamedTuple

from course_lib.cases.invoices.inventing import Invoice
from course_lib.cases.invoices.layouts import LAYOUTS, SYMBOLS, VENDORS, Layout

CUSTOMER = ["Harrowlea Instruments", "Accounts Payable", "1 Orchard Square"]
GAP = "  "

Role = Literal["title", "address", "detail", "columns", "item", "sum", "total", "note"]


class Row(NamedTuple):
    role: Role
    cells: list[str]


def as_text(invoice: Invoice) -> str:
    """The text that `read_pdf` would find in this invoice's PDF."""
    return "\n".join(GAP.join(row.cells) for row in rows(invoice))


def rows(invoice: Invoice) -> list[Row]:
    vendor = VENDORS[invoice.vendor]
    layout = LAYOUTS[vendor.layout]
    labels, printed = layout.labels, printed_fields(invoice)
    rate = vendor.tax_rate.replace(".", layout.decimal_mark) + "%"
    return [
        Row("title", [invoice.vendor, layout.titles[invoice.kind]]),
        Row("address", [vendor.address]),
        *_details(printed, layout),
        *_table(invoice, layout),
        Row("sum", [labels["net"], printed["net"]]),
        Row("sum", [labels["tax"], rate, printed["tax"]]),
        Row("total", [labels["total"], printed["total"]]),
        *([Row("note", [invoice.note])] if invoice.note else []),
    ]


def printed_fields(invoice: Invoice) -> dict[str, str]:
    """Each field as this invoice's vendor writes it; but the currency as its code."""
    # A due date would give away the order of an ambiguous one.
    dated = LAYOUTS[VENDORS[invoice.vendor].layout].date_order
    due = invoice.date + datetime.timedelta(days=30)
    return {
        "vendor": invoice.vendor,
        "number": invoice.number,
        "date": printed_date(invoice, invoice.date),
        "due": printed_date(invoice, due) if dated else "30 DAYS",
        "order": invoice.order,
        "currency": invoice.currency,
        "net": printed_money(invoice, invoice.net),
        "tax": printed_money(invoice, invoice.tax),
        "total": printed_money(invoice, invoice.total),
    }


def printed_money(invoice: Invoice, amount: Decimal) -> str:
    """An amount as this invoice's vendor writes it."""
    layout, code = LAYOUTS[VENDORS[invoice.vendor].layout], invoice.currency
    marks = {ord(","): layout.group_mark, ord("."): layout.decimal_mark}
    digits = f"{abs(amount):,f}".translate(marks)
    money = layout.money.format(digits=digits, code=code, symbol=SYMBOLS.get(code, code))
    return layout.negative.format(money) if amount < 0 else money


def printed_date(invoice: Invoice, date: datetime.date) -> str:
    """A date as this invoice's vendor writes it."""
    layout = LAYOUTS[VENDORS[invoice.vendor].layout]
    parts = {"d": f"{date.day:02}", "m": f"{date.month:02}", "y": str(date.year)}
    # A vendor with no known order really does use both.
    order = layout.date_order or ("dmy" if invoice.order[-1] in "02468" else "mdy")
    return layout.date_mark.join(parts[letter] for letter in order)


def _details(printed: dict[str, str], layout: Layout) -> list[Row]:
    names = ["number", "date", "order", "due"]
    # Where the quantity leads, so do the due date and the customer's reference.
    if next(iter(layout.columns)) == "quantity":
        names.reverse()
    return [
        Row("detail", [addressee, layout.labels[name], printed[name]])
        for addressee, name in zip([layout.labels["customer"], *CUSTOMER], names, strict=True)
    ]


def _table(invoice: Invoice, layout: Layout) -> list[Row]:
    table = [Row("columns", list(layout.columns.values()))]
    for item in invoice.items:
        cells = {
            "description": item.description,
            "quantity": str(item.quantity),
            "price": printed_money(invoice, item.price),
            "amount": printed_money(invoice, item.amount),
        }
        table.append(Row("item", [cells[column] for column in layout.columns]))
    return table
