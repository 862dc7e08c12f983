"""What a sender is told."""

from typing import Any, NamedTuple

from pydantic import ValidationError


class Reply(NamedTuple):
    """An HTTP status, and the JSON that goes with it."""

    status: int
    json: dict[str, Any]


class Refused(Exception):
    """A stage says no. Only `detail` may quote the delivery, so it is kept out of the audit."""

    def __init__(self, status: int, stage: str, reason: str, detail: str = "") -> None:
        super().__init__(f"{reason}: {detail}" if detail else reason)
        self.status, self.stage, self.reason = status, stage, reason


def complaints(error: ValidationError) -> str:
    """What pydantic objects to, field by field, in one line of bounded length."""
    return "; ".join(
        ".".join(map(str, problem["loc"]))[:60]
        + ": "
        + problem["msg"].removeprefix("Value error, ")
        for problem in error.errors()[:5]
    )
