"""Timestamps as RFC 3339 writes them. `datetime.fromisoformat` and pydantic take much else."""

import re
from datetime import datetime

PATTERN = re.compile(
    r"(?P<minute>\d{4}-\d\d-\d\dT\d\d:\d\d):(?P<second>[0-5]\d|60)(\.\d+)?"
    r"(?P<offset>Z|[+-]([01]\d|2[0-3]):[0-5]\d)",
    re.ASCII | re.IGNORECASE,
)
DAY = 24 * 60 * 60


def check_timestamp(text: str) -> str:
    """The text, if it is a real moment with an explicit offset from UTC. Otherwise ValueError."""
    parts = PATTERN.fullmatch(text)
    if not parts or parts["minute"][-5:-3] > "23":
        raise ValueError("should be RFC 3339 with an offset, such as 2026-03-02T09:30:00+01:00")
    try:
        minute = datetime.fromisoformat((parts["minute"] + parts["offset"]).upper())
    except ValueError:
        raise ValueError("there is no such date or time") from None
    if parts["second"] == "60" and (minute.timestamp() + 60) % DAY:
        raise ValueError("only the last minute of a UTC day can have a leap second")
    return text


def refuse_leap_second(text: str) -> str:
    """RFC 3339 allows 23:59:60, which a Python `datetime` cannot hold."""
    if text[17:19] == "60":
        raise ValueError("leap seconds are not accepted")
    return text
