"""What travels through the server."""

import json
from dataclasses import dataclass

LARGEST = 1_000_000  # characters; quoting can double them, and the server refuses 2 MiB


@dataclass(frozen=True)
class Message:
    """A signal's argument. Without `step` it answers the one approval that is open."""

    step: str | None = None
    by: str = ""
    sent_at: float | None = None


def pack(data: object) -> str:
    """JSON text, as the SDK's own encoding would reorder the keys of a handler's dicts."""
    text = json.dumps(data)
    if len(text) > LARGEST:
        raise ValueError(
            f"{len(text):,} characters of JSON are too many for Temporal; the most is "
            f"{LARGEST:,}. Store the data elsewhere, and pass a reference to it."
        )
    return text


def activity_name(step: str, action: str) -> str:
    """As in "charge", "charge.reconcile" and "charge.undo"."""
    return step if action == "run" else f"{step}.{action}"
