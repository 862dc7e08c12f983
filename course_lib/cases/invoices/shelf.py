"""The committed PDFs, and what is truly on each."""

import json
from decimal import Decimal
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).with_name("documents")
CATALOGUE = FOLDER / "catalogue.json"


def catalogue() -> dict[str, dict[str, Any]]:
    """For each document's name: `why`, `layout`, `fields`, `trouble`, `related`, `unreadable`."""
    entries: dict[str, dict[str, Any]] = json.loads(CATALOGUE.read_text(encoding="utf-8"))
    for entry in entries.values():
        fields = entry["fields"]
        fields["lines"] = [Decimal(amount) for amount in fields["lines"]]
        fields |= {name: Decimal(fields[name]) for name in ("net", "tax", "total")}
    return entries


def document(name: str) -> bytes:
    """The bytes of one document, as an upload would bring them."""
    if name not in (names := catalogue()):
        raise KeyError(f"There is no document {name!r}. There are: {', '.join(names)}.")
    return (FOLDER / f"{name}.pdf").read_bytes()
