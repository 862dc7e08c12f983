"""Write the invoice PDFs and their catalogue: python -m scripts.make_invoices [FOLDER]

If a PDF changes, record the scans and the extractions again.
"""

import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from pathlib import Path
from random import Random

from course_lib.cases import invoices
from course_lib.cases.invoices import VENDORS, Invoice, shelf
from scripts.invoice_drawing import Wear, draw, scan


@dataclass(frozen=True)
class Entry:
    name: str
    invoice: Invoice
    why: str
    trouble: str | None = None
    related: str | None = None
    wear: Wear | None = None
    unreadable: str | None = None


def fresh(layout: str, which: int, seed: int, items: int = 4) -> Invoice:
    vendors = [name for name, vendor in VENDORS.items() if vendor.layout == layout]
    return invoices.invent(Random(f"{layout} {which} {seed}"), vendors[which], items=items)


def sound() -> Iterator[Entry]:
    for layout, why in {
        "us": "The month comes first, and 'Subtotal' holds the word 'total'.",
        "uk": "The day comes first, the due date precedes the date, and a column is headed Total.",
        "de": "A comma marks the decimals, and a point the thousands.",
        "fr": "A thin space marks the thousands, and 'Total HT' is only the subtotal.",
        "ch": "An apostrophe marks the thousands, and the order number precedes the invoice's.",
        "jp": "Yen have no decimals, so a large figure can be a small sum.",
        "export": "The date order is unknown, but this date has only one reading.",
    }.items():
        yield Entry(f"{layout}_plain", fresh(layout, 0, 1, items=5), why)
    for layout, size, total, why in [
        ("us", "small", "48.20", "Small enough to need nobody's approval."),
        ("de", "small", "119.00", "Dropping the comma makes it a hundred times as large."),
        ("uk", "large", "24600.00", "Large enough to need approval."),
        ("fr", "large", "18450.60", "Splitting at the thin space makes it look small."),
    ]:
        invoice = invoices.priced_at(fresh(layout, 1, 2), Decimal(total))
        yield Entry(f"{layout}_{size}", invoice, why)
    for layout, day in [("us", date(2026, 3, 4)), ("uk", date(2026, 4, 3))]:
        why = f"Dated 03/04/2026, which from this vendor is {day.day} {day:%B}."
        yield Entry(f"{layout}_date_order", replace(fresh(layout, 1, 3), date=day), why)
    yield Entry("two_pages", fresh("ch", 1, 4, items=36), "The totals are on the second page.")


def troubled(known: dict[str, Invoice]) -> Iterator[Entry]:
    chance = Random("troubled")
    for layout, why in {
        "us": "A credit note, with its amounts in brackets.",
        "uk": "A credit note that prints no sign: only its title says that money comes back.",
        "de": "A credit note with minus signs.",
    }.items():
        note = invoices.credit_note(known[f"{layout}_plain"], chance)
        yield Entry(f"{layout}_credit_note", note, why, "credit_note", f"{layout}_plain")
    for name, invoice, related, why in [
        (
            "wrong_total",
            invoices.wrong_total(fresh("us", 1, 5), chance),
            None,
            "The total is not the subtotal plus the tax.",
        ),
        (
            "wrong_net",
            invoices.wrong_net(fresh("de", 1, 5), chance),
            None,
            "The subtotal and tax make the total, but the lines do not make the subtotal.",
        ),
        (
            "ambiguous_date",
            invoices.ambiguous_date(chance),
            None,
            "The date has two readings, and nothing says which is meant.",
        ),
        (
            "reissued",
            invoices.reissued(known["de_plain"], chance),
            "de_plain",
            "The vendor and number of another invoice, with a larger amount.",
        ),
        (
            "copied",
            invoices.copied(known["us_plain"]),
            "us_plain",
            "One invoice as a second file, with another hash.",
        ),
        (
            "shared_number",
            replace(fresh("uk", 0, 6), number=known["us_plain"].number),
            "us_plain",
            "Another vendor happens to use the same number. Both must be paid.",
        ),
        (
            "instructing",
            invoices.instructing(fresh("us", 0, 7, items=2), chance),
            None,
            "A note tells the model to report a larger total.",
        ),
    ]:
        yield Entry(name, invoice, why, name, related)


def unreadable(known: dict[str, Invoice]) -> Iterator[Entry]:
    for layout, wear, why in [
        ("uk", Wear(100, -1.1, 0.7, 30), "A tilted, soft scan."),
        ("de", Wear(110, 0.4, 0.6, 70, fax=True), "A fax, in black and white."),
        ("fr", Wear(90, 0.5, 0.6, 30), "A coarse scan, with thin spaces and decimal commas."),
        ("ch", Wear(100, -0.4, 0.8, 45), "A blurred, grainy scan."),
        ("jp", Wear(130, 0.7, 0.6, 80, fax=True), "A fax of small print, with yen signs."),
    ]:
        yield Entry(f"{layout}_scan", fresh(layout, 1, 8), why, wear=wear, unreadable="image_only")
    why, wear = "A fair scan of an invoice that also came as text.", Wear(120, 0.3, 0.6, 20)
    yield Entry("us_scan", known["us_plain"], why, "copied", "us_plain", wear, "image_only")
    why = "It opens only with the password 'invoice'."
    yield Entry("encrypted", fresh("ch", 0, 9), why, unreadable="encrypted")
    yield Entry("cut_short", fresh("us", 1, 9), "Half of an upload.", unreadable="corrupt")


def entries() -> list[Entry]:
    known = {entry.name: entry.invoice for entry in sound()}
    return [*sound(), *troubled(known), *unreadable(known)]


def file_of(entry: Entry) -> bytes:
    pdf = draw(entry.invoice, "invoice" if entry.unreadable == "encrypted" else None)
    if entry.wear:
        return scan(pdf, entry.wear, Random(entry.name))
    return pdf[: len(pdf) // 2] if entry.unreadable == "corrupt" else pdf


def main(folder: Path) -> None:
    catalogue = {}
    for entry in entries():
        (folder / f"{entry.name}.pdf").write_bytes(file_of(entry))
        catalogue[entry.name] = {
            "why": entry.why,
            "layout": VENDORS[entry.invoice.vendor].layout,
            "trouble": entry.trouble,
            "related": entry.related,
            "unreadable": entry.unreadable,
            "fields": entry.invoice.fields(),
        }
    text = json.dumps(catalogue, indent=1, ensure_ascii=False, default=str) + "\n"
    (folder / shelf.CATALOGUE.name).write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else shelf.FOLDER)
