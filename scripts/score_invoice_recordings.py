"""Count the right readings in the recordings: python -m scripts.score_invoice_recordings

A reading is right if it is what was printed, apart from spaces, thousands marks, currency marks and
a credit note's sign.
"""

import re

from course_lib.cases.invoices import LAYOUTS, VENDORS, Invoice, recorded_extractions, recorded_ocr
from course_lib.cases.invoices.printing import GAP, printed_fields
from scripts.make_invoices import entries

AMOUNTS = ["net", "tax", "total"]


def is_right(invoice: Invoice, field: str, reading: str) -> bool:
    def bare(text: str) -> str:
        if field in AMOUNTS:
            text = re.sub(rf"[-()$£€¥]|{invoice.currency}", "", text)
            group_mark = re.escape(LAYOUTS[VENDORS[invoice.vendor].layout].group_mark)
            text = re.sub(rf"{group_mark}(?=\d{{3}})", "", text)
        return "".join(text.split())

    return bare(reading) == bare(printed_fields(invoice)[field])


def scores() -> dict[str, dict[str, list[bool]]]:
    """For each tool and field, whether it is right on each document."""
    invoices = {entry.name: entry.invoice for entry in entries()}
    found: dict[str, dict[str, list[bool]]] = {"Tesseract": {}, "model": {}}
    for name, text in recorded_ocr().items():
        cells = text.replace("\n", GAP).split(GAP)
        for field in ["vendor", "number", "date", *AMOUNTS]:
            right = any(is_right(invoices[name], field, cell) for cell in cells)
            found["Tesseract"].setdefault(field, []).append(right)
    for name, answers in recorded_extractions().items():
        for field, answer in answers.items():
            found["model"].setdefault(field, []).append(is_right(invoices[name], field, answer))
    return found


if __name__ == "__main__":
    for tool, fields in scores().items():
        whole = [all(document) for document in zip(*fields.values(), strict=True)]
        for field, marks in (fields | {"every field": whole}).items():
            print(f"{tool:10}{field:12}{sum(marks):3} of {len(marks)}")
