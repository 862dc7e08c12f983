"""Invoices: real PDFs, a reader for them, and endless fresh ones as text."""

from course_lib.cases.invoices.imitations import imitated_extractions, imitated_ocr
from course_lib.cases.invoices.inventing import (
    Invoice,
    Item,
    ambiguous_date,
    copied,
    credit_note,
    instructing,
    invent,
    priced_at,
    reissued,
    wrong_net,
    wrong_total,
)
from course_lib.cases.invoices.layouts import LAYOUTS, PLACES, SYMBOLS, VENDORS
from course_lib.cases.invoices.printing import as_text
from course_lib.cases.invoices.reading import Unreadable, preview, read_pdf
from course_lib.cases.invoices.recorded import recorded_extractions, recorded_ocr
from course_lib.cases.invoices.shelf import catalogue, document

__all__ = [
    "LAYOUTS",
    "PLACES",
    "SYMBOLS",
    "VENDORS",
    "Invoice",
    "Item",
    "Unreadable",
    "ambiguous_date",
    "as_text",
    "catalogue",
    "copied",
    "credit_note",
    "document",
    "imitated_extractions",
    "imitated_ocr",
    "instructing",
    "invent",
    "preview",
    "priced_at",
    "read_pdf",
    "recorded_extractions",
    "recorded_ocr",
    "reissued",
    "wrong_net",
    "wrong_total",
]
