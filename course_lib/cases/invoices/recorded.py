"""What Tesseract really read on the scans, and what a small model really answered."""

import json
from pathlib import Path
from typing import Any

from course_lib.cases.invoices.reading import tidy

SCANS = Path(__file__).parents[1] / "recordings" / "invoice_scans.json"
EXTRACTIONS = SCANS.with_name("invoice_extractions.json")


def recorded_ocr() -> dict[str, str]:
    """The text of each scan, by the document's name, spaced as `read_pdf` spaces it."""
    return {name: tidy(scan["text"]) for name, scan in _documents(SCANS).items()}


def recorded_extractions() -> dict[str, dict[str, str]]:
    """The model's answer for each field, untouched, by the document's name."""
    return {name: entry["answers"] for name, entry in _documents(EXTRACTIONS).items()}


def _documents(recording: Path) -> Any:
    return json.loads(recording.read_text(encoding="utf-8"))["documents"]
