"""What a handler is given, and what it may answer."""

import marshal
from dataclasses import dataclass, field
from functools import reduce
from operator import getitem
from typing import Any

from course_lib.graph import Seconds
from course_lib.store import Entry, Instance, canonical
from course_lib.workflow.definition import Workflow
from course_lib.workflow.history import History
from course_lib.workflow.nodes import Step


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
    """A definite no: this call did nothing. A code among the step's `errors` is not retried."""

    def __init__(self, code: str, *, retry_after: Seconds | str | None = 0) -> None:
        super().__init__(code)
        self.code, self.retry_after = code, retry_after


@dataclass(frozen=True)
class Again:
    """Returned by a handler to ask for another round, which will find this `state`."""

    state: Any = None


def idempotency_key(workflow: Workflow, step: Step, known: dict[str, Any], *extra: object) -> str:
    """The same for the same step, resource and intent, in whichever instance or attempt."""
    try:
        resource = [reduce(getitem, path.split("."), known) for path in step.key]
    except (KeyError, TypeError):
        raise StepError(f"no value at {' or '.join(step.key)} for the key") from None
    return canonical([workflow.name, step.name, resource, step.intent, *extra])


def context_for(workflow: Workflow, instance: Instance, history: History, intent: Entry) -> Context:
    """The argument for the call that `intent`, which is in the history, announces."""
    step, undoing = workflow[intent.step], intent.action == "undo"
    states = history.runs[step.name].states
    round = history.standing[step.name] if undoing else len(states) + 1
    state = states[round - 2] if round > 1 else None
    # Copies, since a handler may change what it is given. `deepcopy` takes ten times as long.
    input, results, state = marshal.loads(marshal.dumps([instance.input, history.results, state]))
    key = undoes = None
    if isinstance(step, Step) and step.key:
        known, which = results | {"input": input}, [round] if step.rounds > 1 else []
        key = idempotency_key(workflow, step, known, *which)
        if undoing:
            key, undoes = idempotency_key(workflow, step, known, *which, "undo"), key
    attempt = (history.undos if undoing else history.runs)[step.name].tries_at(intent.action).begun
    return Context(instance.id, step.name, input, results, key, state, attempt, undoes)
