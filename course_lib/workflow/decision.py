"""What happens next: one pure function of the definition, the journal and the time."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from course_lib.store import Entry
from course_lib.workflow.attempts import SKIPPED, WAITING, Move, node_move, undo_move
from course_lib.workflow.definition import Edge, Workflow
from course_lib.workflow.history import History
from course_lib.workflow.nodes import MISHAPS, End, Node, Step

STALLED = "stalled: nothing more can run, and no End was reached"
Ending = dict[str, str]
Outcomes = Mapping[str, str | None]


class Decision(NamedTuple):
    """Journal `entries`, then call a handler for each that is "started". Ask again on any news."""

    entries: list[Entry]
    wake_at: float | None  # ask again at this time even with no news
    state: str | None  # the terminal state, once there is one
    outcomes: dict[str, str | None]  # by node; None while it is open


def decide(workflow: Workflow, journal: History | Sequence[Entry], now: float) -> Decision:
    """The next things to do. It reads no clock, calls no handler and writes nothing."""
    history = journal if isinstance(journal, History) else History(journal)
    stopping = "stopping" in history.whole
    outcomes: dict[str, str | None] = {}
    entries, timers = [], []
    for node in workflow.order:
        edges, past = workflow.edges_into[node.name], history.runs.get(node.name)
        held = None if past else _held_back(node, edges, outcomes, stopping)
        outcomes[node.name], entry, wake_at = held or node_move(node, past, now, stopping)
        if entry:
            entries.append(entry)
        if wake_at is not None:
            timers.append(wake_at)
    if "ended" in history.whole:
        return Decision([], None, history.whole["ended"].data["state"], outcomes)
    if not stopping and (reasons := list(_reasons_to_stop(workflow, history, outcomes))):
        why = min(reasons, key=lambda reason: reason["state"] != "needs_human")  # a human first
        entries = [entry for entry in entries if entry.kind not in ("started", "asked")]
        entries.append(Entry(now, "", "stopping", why))
        then = decide(workflow, [*history.entries, *entries], now)
        return then._replace(entries=entries + then.entries)
    if None in outcomes.values():
        return Decision(entries, min(timers, default=None), None, outcomes)
    reached = any(isinstance(workflow[n], End) for n, way in outcomes.items() if way == "reached")
    ending = ("completed", "") if reached else ("needs_human", STALLED)
    last = _wind_down(workflow, history, outcomes, now) if stopping else _end(now, *ending)
    entries += filter(None, [last.entry])
    return Decision(entries, last.wake_at, last.outcome, outcomes)


def _held_back(node: Node, edges: list[Edge], outcomes: Outcomes, stopping: bool) -> Move | None:
    """WAITING or SKIPPED, if a node may not begin."""
    if stopping and not isinstance(node, End):
        return SKIPPED
    held, options = None, []  # for each alternative: taken, not taken, or None for too soon to say
    for source, wanted, _, alternative in edges:
        outcome = outcomes[source]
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


def _reasons_to_stop(workflow: Workflow, history: History, outcomes: Outcomes) -> Iterator[Ending]:
    """Any ending but "completed" stops the instance early."""
    if "cancel" in history.whole:
        yield {"state": "cancelled", "reason": "cancelled on request", "end": ""}
    for name, outcome in outcomes.items():
        end = workflow[name] if outcome == "reached" else None
        if outcome in MISHAPS:  # it stops the instance, unless its route is still leading somewhere
            ahead = {outcomes[node] for node in route_from(workflow, outcomes, name)}
            if ahead.isdisjoint([None, "reached", *MISHAPS]):
                yield {"state": MISHAPS[outcome], "reason": f"{name}.{outcome}", "end": ""}
        elif isinstance(end, End) and end.state != "completed":
            causes = [f"{s}.{o}" for s, o, _, _ in workflow.edges_into[name] if outcomes[s] == o]
            yield {"state": end.state, "reason": ", ".join(causes), "end": name}


def route_from(workflow: Workflow, outcomes: Outcomes, name: str) -> set[str]:
    """The nodes that this one's outcome has led to, directly or through others."""
    route = {name}
    for node in workflow.order:
        taken = [s for s, o, _, _ in workflow.edges_into[node.name] if outcomes[s] == o]
        if route.intersection(taken) and outcomes[node.name] != "skipped":
            route.add(node.name)
    return route - {name}


def _wind_down(workflow: Workflow, history: History, outcomes: Outcomes, now: float) -> Move:
    """Undo the effects one at a time, latest first. A human is left everything as it stands."""
    state, reason, end = (history.whole["stopping"].data[k] for k in ("state", "reason", "end"))
    if state == "needs_human":
        return _end(now, state, reason)
    for name, outcome in outcomes.items():
        # Only an End on the design's own route can say that the doubt has been settled.
        if outcome == "unknown" and end not in route_from(workflow, outcomes, name):
            return _end(now, "needs_human", f"{name}.unknown")
    for name, rounds in reversed(history.standing.items()):
        step = workflow[name]
        if rounds and isinstance(step, Step) and step.undo:
            move = undo_move(step, history.undos.get(name), now)
            if move.outcome:
                return _end(now, "needs_human", f"{name} could not be undone after {reason}")
            return move
    return _end(now, state, reason)


def _end(now: float, state: str, reason: str) -> Move:
    return Move(state, Entry(now, "", "ended", {"state": state, "reason": reason}))
