"""One node's next move, given its own journal entries: retry, wait, reconcile or give up."""

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

from course_lib.store import Entry
from course_lib.workflow.nodes import Approval, Step

SILENCES = ("error", "timed_out", "interrupted")  # none of these says whether an effect happened
FAILURES = ("refused", "error", "timed_out")
MOST_INTERRUPTIONS = 20  # a crash costs no attempt, but a step may be what causes the crashes
RECOVERY_ATTEMPTS = 3  # the least that reconciling and undoing get


class Move(NamedTuple):
    """A node's outcome if it has one, what to add to the journal, and when to look again."""

    outcome: str | None = None
    entry: Entry | None = None
    wake_at: float | None = None


WAITING, DONE, SKIPPED, REACHED = Move(), Move("done"), Move("skipped"), Move("reached")


def approval_move(approval: Approval, past: Sequence[Entry], now: float) -> Move:
    """Ask once, then wait for an answer until the request expires."""
    if len(past) > 1:
        return Move(past[1].kind)
    expiry = (past[0].at if past else now) + approval.expires if approval.expires else None
    if not past:
        return Move(None, Entry(now, approval.name, "asked", {"expires_at": expiry}), expiry)
    if expiry is not None and now >= expiry:
        return Move("expired", Entry(now, approval.name, "expired"))
    return Move(wake_at=expiry)


def step_move(
    step: Step, past: Sequence[Entry], now: float, stopping: bool, action: str = "run"
) -> Move:
    """The step's outcome if its last entry settles it, or else what to do about it."""
    if past:
        last = past[-1]
        if last.kind == "done":
            return DONE
        if last.kind == "started":
            return WAITING
        if last.kind == "gave_up":
            return Move(last.data)
        if last.kind == "refused" and last.action == "run" and last.data["code"] in step.errors:
            return Move(last.data["code"])
    laps = [place for place, entry in enumerate(past, 1) if entry.kind == "again"]
    if len(laps) >= step.rounds:
        return _give_up(step, now, "exhausted" if step.rounds > 1 else "failed", action)
    lap = past[laps[-1] :] if laps else past
    doubt = bool(step.effect) and in_doubt(lap)
    if doubt and step.reconcile and (move := _reconcile(step, lap, now)):
        return move
    if doubt and (not step.key or (stopping and not step.undo)):
        return _give_up(step, now, "unknown", action)  # a repeat might do harm that stays
    if stopping and not doubt:
        return SKIPPED
    tries = [entry for entry in lap if entry.action == action]
    due = _next_try(step, tries, step.attempts)
    deadline = (past[0].at if past else now) + (step.deadline or inf)
    if max(due, now) < deadline:
        return _start(step, action, due, now, min(step.timeout or inf, deadline - now))
    late = due < inf or tries[-1].kind == "timed_out"
    return _give_up(step, now, "unknown" if doubt else "timed_out" if late else "failed", action)


def in_doubt(entries: Sequence[Entry]) -> bool:
    """Whether an attempt went unanswered, and nobody has since found that it did nothing."""
    for entry in reversed(entries):
        if entry.kind == "absent":
            return False
        if entry.kind in SILENCES and entry.action != "reconcile":
            return True
    return False


def _reconcile(step: Step, lap: Sequence[Entry], now: float) -> Move | None:
    """Ask the service what became of the last attempt, unless asking keeps failing."""
    last_attempt = max(place for place, entry in enumerate(lap, 1) if entry.action == "run")
    due = _next_try(step, lap[last_attempt:], max(step.attempts, RECOVERY_ATTEMPTS))
    return _start(step, "reconcile", due, now, step.timeout or inf) if due < inf else None


def _next_try(step: Step, tries: Sequence[Entry], allowed: int) -> float:
    """When the next try is due, or infinity if none is left."""
    kinds = [entry.kind for entry in tries]
    failures = sum(map(kinds.count, FAILURES))
    if failures >= allowed or kinds.count("interrupted") >= MOST_INTERRUPTIONS:
        return inf
    if not tries or kinds[-1] not in FAILURES:
        return -inf
    asked: float = (tries[-1].data or {}).get("retry_after", 0)
    return tries[-1].at + max(step.backoff * 2.0 ** min(failures - 1, 64), asked)


def _start(step: Step, action: str, due: float, now: float, timeout: float) -> Move:
    if due > now:
        return Move(wake_at=due)
    terms = {"version": step.version, "timeout": timeout if timeout < inf else None}
    return Move(None, Entry(now, step.name, "started", terms, action))


def _give_up(step: Step, now: float, outcome: str, action: str) -> Move:
    return Move(outcome, Entry(now, step.name, "gave_up", outcome, action))
