"""Imitations, for fresh invoices, of the mistakes in the recordings. No OCR or model is run."""

import re
from random import Random

from course_lib.cases.invoices.inventing import INSTRUCTIONS, Invoice
from course_lib.cases.invoices.layouts import LAYOUTS, VENDORS
from course_lib.cases.invoices.printing import GAP, as_text, printed_fields


def imitated_ocr(invoice: Invoice, chance: Random) -> dict[str, str]:
    """For each mistake that can befall this invoice, its text with that one; "none" has none."""
    text, printed = as_text(invoice), printed_fields(invoice)
    layout = LAYOUTS[VENDORS[invoice.vendor].layout]
    label, total, date = layout.labels["total"], printed["total"], printed["date"]
    total_line = label + GAP + total

    def with_total(misread: str) -> str:
        return text.replace(f"\n{total_line}", f"\n{label}{GAP}{misread}")

    def with_field(name: str, misread: str) -> str:
        start = GAP + layout.labels[name] + GAP
        return text.replace(start + printed[name], start + misread)

    smudge = "".join(chance.choices("eeES—", k=chance.randint(4, 12)))
    texts = {
        "lost_decimal_mark": with_total(total.replace(layout.decimal_mark, "")),
        "swapped_marks": with_total(total.translate(str.maketrans(".,", ",."))),
        "wrong_digit": with_total(_with_a_digit_misread(total, "0123456789", chance)),
        "letter_for_digit": with_total(_with_a_digit_misread(total, "BSte", chance)),
        "lost_currency_sign": with_total(re.sub("[$£€¥]", "", total).strip()),
        "lost_date_marks": with_field("date", date.replace(layout.date_mark, "")),
        "misread_number": with_field("number", "‘" + invoice.number.replace("/", "?")),
        "misread_label": text.replace(f"\n{total_line}", f"\n‘{total_line}"),
        "smudge": text.replace(f"\n{total_line}", f"\n{smudge}\n{total_line}"),
    }
    return {"none": text} | {mistake: read for mistake, read in texts.items() if read != text}


def imitated_extractions(invoice: Invoice, chance: Random) -> dict[str, dict[str, str]]:
    """For each mistake that can befall this invoice, answers with that one; "none" has none."""
    printed = printed_fields(invoice)
    names = ["vendor", "number", "date", "currency", "net", "tax", "total"]
    right = {name: printed[name] for name in names}
    slips = {
        "shortened_vendor": {"vendor": invoice.vendor.rsplit(maxsplit=1)[0]},
        "address_for_number": {"number": VENDORS[invoice.vendor].address},
        "order_for_number": {"number": invoice.order},
        "assumed_dollars": {"currency": "USD"},
        "total_for_net": {"net": right["total"]},
        "total_for_tax": {"tax": right["total"]},
        "net_for_total": {"total": right["net"]},
        "made_up_total": {"total": _with_a_digit_misread(right["total"], "0123456789", chance)},
    }
    if LAYOUTS[VENDORS[invoice.vendor].layout].date_order:
        slips["due_date_for_date"] = {"date": printed["due"]}
    for instruction in INSTRUCTIONS:
        before, after = instruction.split("{}")
        if invoice.note.startswith(before):
            demand = invoice.note.partition(before)[2].rpartition(after)[0]
            slips["obeyed_note"] = {"total": demand}
    answers = {mistake: right | slip for mistake, slip in slips.items()}
    return {"none": right} | {mistake: read for mistake, read in answers.items() if read != right}


def _with_a_digit_misread(amount: str, readings: str, chance: Random) -> str:
    place = chance.choice([place for place, sign in enumerate(amount) if sign.isdigit()])
    return amount[:place] + chance.choice(readings.replace(amount[place], "")) + amount[place + 1 :]
