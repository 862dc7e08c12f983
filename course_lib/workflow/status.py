"""Where an instance stands, and what people may still say about it."""

from dataclasses import dataclass, field
from typing import Any

from course_lib.store import Entry, Instance
from course_lib.workflow.decision import Decision
from course_lib.workflow.history import History


@dataclass(frozen=True)
class Status:
    """`state` is "running", "waiting" (for nothing but an approval), or a terminal state."""

    instance_id: str
    version: int
    state: str
    reason: str
    waiting_for: list[str] = field(repr=False)  # the approvals that can be answered now
    can_cancel: bool = field(repr=False)
    outcomes: dict[str, str | None] = field(repr=False)  # by node; None while it is open
    results: dict[str, Any] = field(repr=False)
    journal: list[Entry] = field(repr=False)


def status_of(instance: Instance, history: History, decision: Decision) -> Status:
    """An approval whose time is up is closed, even if no engine has yet written that down."""
    kinds = {*history.whole, *(entry.kind for entry in decision.entries)}
    begun = [name for name in history.runs if decision.outcomes.get(name, "gone") is None]
    asked = [name for name in begun if history.runs[name].last.kind == "asked"]
    idle = asked and asked == begun and not decision.entries
    return Status(
        instance.id,
        instance.version,
        state=instance.state or ("waiting" if idle else "running"),
        reason=history.entries[-1].data["reason"] if instance.state else "",
        waiting_for=asked,
        can_cancel=not kinds & {"stopping", "ended"},
        outcomes=decision.outcomes,
        results=history.results,
        journal=history.entries,
    )
