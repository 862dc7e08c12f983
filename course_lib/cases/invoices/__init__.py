"""Invoices: real PDFs, a reader for them, fresh ones as text, and the services around them."""

from course_lib.cases.invoices.calls import FAULTS, Refused, Throttled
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
from course_lib.cases.invoices.policy import EXPIRY, THRESHOLDS
from course_lib.cases.invoices.printing import as_text
from course_lib.cases.invoices.reading import Unreadable, preview, read_pdf
from course_lib.cases.invoices.recorded import recorded_extractions, recorded_ocr
from course_lib.cases.invoices.services import MANAGERS, Services
from course_lib.cases.invoices.shelf import catalogue, document
from course_lib.cases.invoices.uploads import Upload, joined, process, receive, scenario

__all__ = [
    "FAULTS",
    "Refused",
    "Throttled",
    "EXPIRY",
    "THRESHOLDS",
    "MANAGERS",
    "Services",
    "Upload",
    "joined",
    "process",
    "receive",
    "scenario",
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
