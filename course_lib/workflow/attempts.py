"""One node's next move, given its own past: retry, wait, reconcile or give up.

Doubt about an effect is settled only by evidence: a result, or a look-up that finds nothing.
"""

from dataclasses import replace
from functools import lru_cache
from math import inf
from typing import NamedTuple

from course_lib.store import Entry
from course_lib.workflow.history import FAILURES, Past, Tries
from course_lib.workflow.nodes import Approval, Choice, Node, Step

MOST_INTERRUPTIONS = 20  # a crash costs no attempt, but a step may be what causes the crashes
RECOVERY_ATTEMPTS = 3  # the least that reconciling and undoing get
LONGEST_PAUSE = 365 * 24 * 3600  # a service that asks for a longer one is not tried again


class Move(NamedTuple):
    """A node's outcome if it has one, what to add to the journal, and when to look again."""

    outcome: str | None = None
    entry: Entry | None = None
    wake_at: float | None = None


WAITING, DONE, SKIPPED, REACHED = Move(), Move("done"), Move("skipped"), Move("reached")
_plain_step = lru_cache(Step)  # a choice is called like a step that has nothing but a name


def node_move(node: Node, past: Past | None, now: float, stopping: bool) -> Move:
    """The move of a node that has begun, or that nothing holds back."""
    if isinstance(node, Step):
        return step_move(node, past, now, stopping)
    if isinstance(node, Approval):
        return approval_move(node, past, now, stopping)
    if isinstance(node, Choice):
        if past and past.last.kind == "done":
            return Move(past.last.data if past.last.data in node.branches else node.default or "")
        move = step_move(_plain_step(node.name), past, now, stopping)
        return move._replace(outcome="failed") if move.outcome == "timed_out" else move
    return REACHED


def undo_move(step: Step, past: Past | None, now: float) -> Move:
    """An undo is tried like its step, but with no look-up, no rounds and no deadline."""
    tries, timeout = max(step.attempts, RECOVERY_ATTEMPTS), step.timeout or step.deadline
    undo = replace(step, attempts=tries, timeout=timeout, deadline=None, reconcile=None, rounds=1)
    return step_move(undo, past, now, stopping=False, action="undo")


def approval_move(approval: Approval, past: Past | None, now: float, stopping: bool) -> Move:
    """Ask once, then wait for an answer until the request expires."""
    if not past:
        expiry = now + approval.expires if approval.expires else None
        return Move(None, Entry(now, approval.name, "asked", {"expires_at": expiry}), expiry)
    if past.last.kind != "asked":
        return Move(past.last.kind)
    if stopping:
        return SKIPPED
    expiry = past.last.data["expires_at"]
    if expiry is not None and now >= expiry:
        return Move("expired", Entry(now, approval.name, "expired"))
    return Move(wake_at=expiry)


def step_move(
    step: Step, past: Past | None, now: float, stopping: bool, action: str = "run"
) -> Move:
    """The step's outcome if its last entry settles it, or else what to do about it."""
    if not past:
        return _start(step, action, now, now, min(step.timeout or inf, step.deadline or inf))
    last = past.last
    if last.kind == "done":
        return DONE
    if last.kind == "started":
        return WAITING
    if last.kind == "gave_up":
        return Move(last.data)
    doubt = bool(step.effect) and past.in_doubt
    if last.kind == "refused" and last.action == "run" and last.data["code"] in step.errors:
        # A refusal speaks for its own attempt, and not for an earlier one that went unanswered.
        if doubt and (past.still_running or not step.trust_refusal):
            return _give_up(step, now, "unknown", action)
        return Move(last.data["code"])
    if len(past.states) >= step.rounds:
        return _give_up(step, now, "exhausted" if step.rounds > 1 else "failed", action)
    if doubt and step.reconcile and last.kind != "absent" and (move := _look_up(step, past, now)):
        return move
    if doubt and (not step.key or (stopping and not step.undo)):
        return _give_up(step, now, "unknown", action)  # a repeat might do harm that stays
    if stopping and not doubt:
        return SKIPPED
    due = _next_try(step, past.attempts, step.attempts)
    deadline = (now if past.began is None else past.began) + (step.deadline or inf)
    if max(due, now) < deadline:
        return _start(step, action, due, now, min(step.timeout or inf, deadline - now))
    late = due < inf or (past.attempts.last or last).kind == "timed_out"
    return _give_up(step, now, "unknown" if doubt else "timed_out" if late else "failed", action)


def _look_up(step: Step, past: Past, now: float) -> Move | None:
    """Ask the service what became of the last attempt, unless asking keeps failing."""
    due = _next_try(step, past.lookups, max(step.attempts, RECOVERY_ATTEMPTS))
    timeout = step.timeout or step.deadline or inf
    return _start(step, "reconcile", due, now, timeout) if due < inf else None


def _next_try(step: Step, tries: Tries, allowed: int) -> float:
    """When the next try is due, or infinity if none is left."""
    if tries.failed >= allowed or tries.interrupted >= MOST_INTERRUPTIONS:
        return inf
    if not tries.last or tries.last.kind not in FAILURES:
        return -inf
    asked: float = (tries.last.data or {}).get("retry_after", 0)
    if asked > LONGEST_PAUSE:
        return inf
    return tries.last.at + max(step.backoff * 2.0 ** min(tries.failed - 1, 64), asked)


def _start(step: Step, action: str, due: float, now: float, timeout: float) -> Move:
    if due > now:
        return Move(wake_at=due)
    terms = {"version": step.version, "timeout": timeout if timeout < inf else None}
    return Move(None, Entry(now, step.name, "started", terms, action))


def _give_up(step: Step, now: float, outcome: str, action: str) -> Move:
    return Move(outcome, Entry(now, step.name, "gave_up", outcome, action))
