"""Where each instance stands and why, from its journal alone."""

from typing import NamedTuple

from course_lib.store import Entry, Instance, Store
from course_lib.workflow.history import FAILURES, History, Past
from course_lib.workflow.nodes import MISHAPS


class Overview(NamedTuple):
    """`state` is "queued", "running", "retrying", "waiting", or a terminal state."""

    instance_id: str
    workflow: str
    version: int
    state: str
    why: str
    steps_in_doubt: list[str]  # those that `settle` takes
    since: float | None  # the time of the latest entry


def overview(store: Store, instance_id: str | None = None) -> list[Overview]:
    """Every instance, oldest first, or just the one with that id."""
    with store.db.transaction("DEFERRED"):
        instances = [store.instance(instance_id)] if instance_id else store.instances()
    return [_overview(instance, History(store.journal(instance.id))) for instance in instances]


def _overview(instance: Instance, history: History) -> Overview:
    pasts, outcomes = history.runs | history.undos, given_up(history)
    in_doubt = [step for step in outcomes if outcomes[step] == "unknown" or step in history.undos]
    if ended := history.whole.get("ended"):
        causes = [_failure(pasts[step]) for step in outcomes]
        state, why = ended.data["state"], "; ".join(filter(None, [ended.data["reason"], *causes]))
    else:
        state, why = _under_way(instance, history, list(pasts.values()))
    since = history.entries[-1].at if history.entries else None
    return Overview(instance.id, instance.workflow, instance.version, state, why, in_doubt, since)


def given_up(history: History) -> dict[str, str]:
    """The steps that gave up, each with its outcome. Once undoing has begun, only undos count."""
    if is_undoing(history):  # an undo that gives up ends the instance, with no entry of its own
        stuck = history.undos if "ended" in history.whole else {}
        return {step: "unknown" if past.in_doubt else "failed" for step, past in stuck.items()}
    lasts = [past.last for past in history.runs.values() if past.last.kind == "gave_up"]
    return {last.step: last.data for last in lasts if last.data in MISHAPS}


def is_undoing(history: History) -> bool:
    """Once anything has been taken back, the only way on is to take back the rest."""
    return any(entry.action == "undo" for entry in history.entries)


def _under_way(instance: Instance, history: History, pasts: list[Past]) -> tuple[str, str]:
    if calls := [history.entries[place] for place in history.open_calls.values()]:
        return "running", f"no answer yet from {', '.join(map(_call, calls))}"
    latest = history.entries[-1] if history.entries else None
    if latest and latest.kind in FAILURES and instance.wake_at is not None:
        return "retrying", _failure((history.runs | history.undos)[latest.step])
    if asked := [past.last.step for past in pasts if past.last.kind == "asked"]:
        return "waiting", f"for an answer to {', '.join(asked)}"
    return "queued", "for an engine, or for a step's limit"


def _failure(past: Past) -> str:
    """As in "charge: 4 attempts, the last raised ConnectionError"."""
    tries = past.attempts.begun
    last = past.attempts.last
    how = f", the last {in_words(last)}" if last else ""
    return f"{_call(last or past.last)}: {tries} attempt{'' if tries == 1 else 's'}{how}"


def _call(entry: Entry) -> str:
    return entry.step if entry.action == "run" else f"{entry.action} {entry.step}"


def in_words(entry: Entry) -> str:
    """What an entry says, without any output, which may be private."""
    match entry.kind:
        case "refused":
            return f"refused with {entry.data['code']}"
        case "error":
            return f"raised {entry.data['type']}"
        case "gave_up":
            return f"gave up as {entry.data}"
        case "stopping" | "ended":
            reason = f" ({entry.data['reason']})" if entry.data["reason"] else ""
            return f"{entry.kind} as {entry.data['state']}{reason}"
        case "reopened":
            return f"reopened by {entry.data['by']}: {entry.data['why']}"
        case "approved" | "rejected" | "cancel" if entry.data and entry.data["by"]:
            return f"{entry.kind} by {entry.data['by']}"
    return entry.kind.replace("_", " ")
