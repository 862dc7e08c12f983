"""What happens next: one pure function of the definition, the journal and the time."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from course_lib.store import Entry
from course_lib.workflow.attempts import (
    REACHED,
    RECOVERY_ATTEMPTS,
    SKIPPED,
    WAITING,
    Move,
    approval_move,
    step_move,
)
from course_lib.workflow.definition import Edge, Workflow
from course_lib.workflow.nodes import MISHAPS, Approval, Choice, End, Node, Step

STALLED = "stalled: nothing more can run, and no End was reached"
Moves = Mapping[str, Move]


class Decision(NamedTuple):
    """Journal `entries`, then call a handler for each that is "started". Ask again on any news."""

    entries: list[Entry]
    wake_at: float | None  # ask again at this time even with no news
    state: str | None  # the terminal state, once there is one
    outcomes: dict[str, str | None]  # by node; None while it is open


def decide(workflow: Workflow, journal: Sequence[Entry], now: float) -> Decision:
    """The next things to do. It reads no clock, calls no handler and writes nothing."""
    past: dict[str, list[Entry]] = defaultdict(list)
    for entry in journal:
        if entry.action != "undo":
            past[entry.step].append(entry)
    whole = {entry.kind: entry for entry in past[""]}
    stop = whole.get("stopping")
    moves: dict[str, Move] = {}
    for node in workflow.order:
        edges = workflow.edges_into[node.name]
        moves[node.name] = _move(node, edges, moves, past[node.name], now, stop is not None)
    outcomes = {name: move.outcome for name, move in moves.items()}
    if "ended" in whole:
        return Decision([], None, whole["ended"].data["state"], outcomes)
    entries = [move.entry for move in moves.values() if move.entry]
    if not stop and (why := _reason_to_stop(workflow, moves, "cancel" in whole)):
        entries = [entry for entry in entries if entry.kind not in ("started", "asked")]
        entries.append(Entry(now, "", "stopping", why))
        then = decide(workflow, [*journal, *entries], now)
        return then._replace(entries=entries + then.entries)
    if None in outcomes.values():
        timers = [move.wake_at for move in moves.values() if move.wake_at is not None]
        return Decision(entries, min(timers, default=None), None, outcomes)
    last = _wind_down(workflow, journal, moves, stop, now) if stop else _finish(moves, now)
    return Decision([*entries, *filter(None, [last.entry])], last.wake_at, last.outcome, outcomes)


def _move(
    node: Node, edges: list[Edge], moves: Moves, past: list[Entry], now: float, stopping: bool
) -> Move:
    if not past:
        if stopping and not isinstance(node, End):
            return SKIPPED
        if held := _join(node, edges, moves):
            return held
    if isinstance(node, Step):
        return step_move(node, past, now, stopping)
    if isinstance(node, Approval):
        return SKIPPED if stopping and len(past) == 1 else approval_move(node, past, now)
    if isinstance(node, Choice):
        move = step_move(_as_step(node.name), past, now, stopping)
        if move.outcome == "done":
            return Move(past[-1].data if past[-1].data in node.branches else node.default or "")
        return move._replace(outcome="failed") if move.outcome == "timed_out" else move
    return REACHED


@lru_cache
def _as_step(name: str) -> Step:
    return Step(name)


def _join(node: Node, edges: list[Edge], moves: Moves) -> Move | None:
    """WAITING or SKIPPED if the node's dependencies hold it back."""
    held, options = None, []  # for each alternative: taken, not taken, or None for too soon to say
    for source, wanted, _, alternative in edges:
        outcome = moves[source].outcome
        if alternative:
            options.append(None if outcome is None else outcome == wanted)
        elif outcome is None:
            held = WAITING
        elif outcome != wanted:
            return SKIPPED
    if not options or (True in options and isinstance(node, End)):  # one reason to end is enough
        return held
    if None in options:
        return WAITING
    return held if True in options else SKIPPED


def _reason_to_stop(workflow: Workflow, moves: Moves, cancelled: bool) -> dict[str, str] | None:
    """Any ending but "completed" stops the instance early. A call for a human comes first."""
    endings = [_ending("cancelled", "cancelled on request")] if cancelled else []
    for name, (outcome, _, _) in moves.items():
        end = workflow[name] if outcome == "reached" else None
        if outcome in MISHAPS and not _followed(workflow, moves, name):
            endings.append(_ending(MISHAPS[outcome], f"{name}.{outcome}"))
        elif isinstance(end, End) and end.state != "completed":
            edges = workflow.edges_into[name]
            causes = [f"{s}.{o}" for s, o, _, _ in edges if moves[s].outcome == o]
            endings.append(_ending(end.state, ", ".join(causes), name))
    return min(endings, key=lambda ending: ending["state"] != "needs_human", default=None)


def _followed(workflow: Workflow, moves: Moves, name: str, end: str | None = None) -> bool:
    """Whether the design's route for a node's outcome is open. Given `end`, no other End counts."""
    return any(
        (source, outcome) == (name, moves[name].outcome)
        and moves[target].outcome != "skipped"
        and (end in (None, target) or not isinstance(workflow[target], End))
        for source, outcome, target, _ in workflow.edges
    )


def _wind_down(
    workflow: Workflow, journal: Sequence[Entry], moves: Moves, stop: Entry, now: float
) -> Move:
    """Undo the effects one at a time, latest first. A human is left everything as it stands."""
    state, reason, end = stop.data["state"], stop.data["reason"], stop.data["end"]
    if state == "needs_human":
        return _end(now, state, reason)
    for name, move in moves.items():
        # Only an End on the design's own route can say that the doubt has been settled.
        if move.outcome == "unknown" and not (end and _followed(workflow, moves, name, end)):
            return _end(now, "needs_human", f"{name}.unknown")
    done = [e.step for e in journal if e.kind in ("done", "again") and e.action != "undo"]
    for name in dict.fromkeys(reversed(done)):
        step = workflow[name]
        if isinstance(step, Step) and step.undo:
            attempts = max(step.attempts, RECOVERY_ATTEMPTS)
            undoing = replace(step, attempts=attempts, reconcile=None, deadline=None, rounds=1)
            past = [entry for entry in journal if entry.step == name and entry.action == "undo"]
            move = step_move(undoing, past, now, stopping=False, action="undo")
            if move.outcome is None:
                return move
            if move.outcome != "done":
                return _end(now, "needs_human", f"{name} could not be undone after {reason}")
    return _end(now, state, reason)


def _finish(moves: Moves, now: float) -> Move:
    return (
        _end(now, "completed", "")
        if REACHED in moves.values()
        else _end(now, "needs_human", STALLED)
    )


def _ending(state: str, reason: str, end: str = "") -> dict[str, str]:
    return {"state": state, "reason": reason, "end": end}


def _end(now: float, state: str, reason: str) -> Move:
    return Move(state, Entry(now, "", "ended", {"state": state, "reason": reason}))
