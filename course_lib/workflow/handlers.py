"""What a handler is given, what it may answer, and one attempt at calling it."""

import asyncio
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import reduce
from inspect import isawaitable, iscoroutinefunction
from operator import getitem
from typing import Any

from course_lib.graph import Seconds
from course_lib.store import Entry, Instance, canonical
from course_lib.workflow.definition import Workflow
from course_lib.workflow.nodes import Step

_STRICT = json.JSONEncoder(allow_nan=False)


@dataclass(frozen=True)
class Context:
    """A handler's one argument. All of it comes from the journal, so a restart changes nothing."""

    instance_id: str
    step: str
    input: Any = field(repr=False)
    results: dict[str, Any] = field(repr=False)  # the output of each step that is done
    key: str | None = None  # the idempotency key, if the step declares one
    state: Any = field(default=None, repr=False)  # what the round before left in `Again`
    attempt: int = 1
    undoes: str | None = None  # for an undo: the key of the effect to take back


class StepError(Exception):
    """A definite no: nothing was done. A code among the step's `errors` is not retried."""

    def __init__(self, code: str, *, retry_after: Seconds = 0) -> None:
        super().__init__(code)
        self.code, self.retry_after = code, retry_after


@dataclass(frozen=True)
class Again:
    """Returned by a handler to ask for another round, which will find this `state`."""

    state: Any = None


def results_in(journal: Sequence[Entry]) -> dict[str, Any]:
    """The output of each step that is done."""
    return {e.step: e.data for e in journal if e.kind == "done" and e.action != "undo"}


def idempotency_key(workflow: Workflow, step: Step, known: dict[str, Any], *extra: object) -> str:
    """The same for the same step, resource and intent, in whichever instance or attempt."""
    try:
        resource = [reduce(getitem, path.split("."), known) for path in step.key]
    except (KeyError, TypeError):
        raise StepError(f"no value at {' or '.join(step.key)} for the key") from None
    return canonical([workflow.name, step.name, resource, step.intent, *extra])


def context_for(
    workflow: Workflow, instance: Instance, journal: Sequence[Entry], intent: Entry
) -> Context:
    """The argument for the call that `intent`, which is in the journal, announces."""
    known = _copy({**results_in(journal), "input": instance.input})  # a handler may change it
    own = [entry for entry in journal if entry.step == intent.step]
    rounds = [_copy(entry.data) for entry in own if entry.kind == "again"]
    attempt = 0
    for entry in own:
        started = entry.kind == "started" and entry.action == intent.action
        attempt = 0 if entry.kind == "again" else attempt + started
    step, key, undoes = workflow[intent.step], None, None
    if isinstance(step, Step) and step.key:
        key = idempotency_key(workflow, step, known, *[len(rounds) + 1] * (step.rounds > 1))
        if intent.action == "undo":
            key, undoes = idempotency_key(workflow, step, known, "undo"), key
    state = rounds[-1] if rounds else None
    return Context(instance.id, intent.step, known.pop("input"), known, key, state, attempt, undoes)


async def call_handler(workflow: Workflow, intent: Entry, context: Context) -> tuple[str, Any]:
    """The kind and data of the entry that answers `intent`, unless the handler raises."""
    name = intent.step if intent.action == "run" else getattr(workflow[intent.step], intent.action)
    handler, seconds = workflow.handlers[name], intent.data["timeout"]
    async with asyncio.timeout(seconds):
        if seconds is None or iscoroutinefunction(handler):
            output = handler(context)
        else:  # a time limit on a plain function can only be kept from outside its thread
            output = await asyncio.to_thread(handler, context)
        output = await output if isawaitable(output) else output
    if isinstance(output, Again):
        return "again", _copy(output.state)
    if intent.action == "reconcile" and (output is None or output is False):
        return "absent", None
    return "done", _copy(output)


def describe_failure(error: BaseException) -> tuple[str, Any]:
    """The kind and data of the entry for an exception. Its message may hold a secret: leave it."""
    if isinstance(error, StepError):
        return "refused", {"code": str(error.code), "retry_after": float(error.retry_after)}
    if isinstance(error, TimeoutError):
        return "timed_out", None
    return "error", {"type": type(error).__name__}


def _copy(data: object) -> Any:
    """Data as it would come back from the journal."""
    try:
        return json.loads(_STRICT.encode(data))
    except (TypeError, ValueError) as error:
        raise TypeError(
            f"a step's output is journalled, so it must be JSON data: {error}"
        ) from None
