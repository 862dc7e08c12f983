"""Reopen an instance that has given up. The engine then goes on with it by the usual rules."""

import json
from typing import Any

from course_lib.operations.overview import given_up, is_undoing
from course_lib.store import Entry, Instance, Store
from course_lib.store.engine_locks import is_alive
from course_lib.workflow import Again, Step, Workflow, decide
from course_lib.workflow.decision import route_from
from course_lib.workflow.driver import lock_name
from course_lib.workflow.handlers import result_of
from course_lib.workflow.history import History
from course_lib.workflow.nodes import MISHAPS
from course_lib.workflow.versions import as_text, refuse_changes


def settle(
    store: Store,
    instance_id: str,
    step: str,
    *,
    happened: bool,
    result: object = None,
    by: str,
    why: str,
    workflow: Workflow | None = None,
) -> bool:
    """Say what became of an unknown outcome, or of an undo that gave up. False if none is open.

    If it `happened`, `result` stands for the handler's output. If not, the step is tried afresh.
    """
    if not isinstance(happened, bool):
        raise ValueError(f"happened must be True or False, not {happened!r}.")
    with store.db.transaction():
        case = _Case(store, instance_id, workflow, {"by": by, "why": why, "settled": step})
        if not isinstance(case.workflow.by_name.get(step), Step):
            raise ValueError(f'"{case.workflow.name}" has no step "{step}".')
        outcome = case.gave_up.get(step)
        if not outcome or not (outcome == "unknown" or case.undoing) or case.was_said():
            return False
        if not case.undoing and (acted := case.effects_after(step)):
            raise ValueError(
                f'the workflow has acted on the doubt about "{step}", in "{acted[0]}".'
            )
        if not happened and case.is_still_running(step):
            raise ValueError(f'an attempt at "{step}" is still running, so it may yet happen.')
        if isinstance(result, Again) and (case.undoing or case.step(step).rounds == 1):
            raise ValueError(f'"{step}" has no next round to go on to.')
        kind, data = result_of(result) if happened else ("absent", {"by": by})
        case.reopen([step], Entry(case.now, step, kind, data, case.action("reconcile")))
        return True


def retry(
    store: Store, instance_id: str, *, by: str, why: str, workflow: Workflow | None = None
) -> bool:
    """Give fresh attempts to the steps that gave up. False if the instance has not given up.

    Doubt stays doubt: a step that may have happened is looked up, or repeated under its key.
    """
    with store.db.transaction():
        case = _Case(store, instance_id, workflow, {"by": by, "why": why})
        if case.instance.state not in MISHAPS.values():
            return False
        steps = [step for step in case.gave_up if case.undoing or not case.effects_after(step)]
        if not steps and case.undoing:
            raise ValueError(case.why_too_late())
        if not steps:
            raise ValueError(f"{instance_id} has no step that gave up and can be tried again.")
        if not (safe := [step for step in steps if case.can_repeat(step)]):
            raise ValueError(f'"{steps[0]}" may have happened. Find out, and settle it.')
        case.reopen(safe)
        return True


class _Case:
    """An instance as a person finds it, inside one transaction."""

    def __init__(
        self, store: Store, instance_id: str, workflow: Workflow | None, said: dict[str, str]
    ) -> None:
        if not all(isinstance(words, str) and words.strip() for words in said.values()):
            raise ValueError("say who you are in `by`, and what you found in `why`.")
        self.store, self.said, self.now = store, said, store.clock()
        self.instance = store.instance(instance_id)
        self.history = History(store.journal(instance_id))
        self.workflow = self._definition(self.instance, workflow)
        self.outcomes = decide(self.workflow, self.history, self.now).outcomes
        self.undoing = is_undoing(self.history)
        just_reopened = any(entry.kind == "reopened" for entry in self.history.entries[-1:])
        is_stuck = self.instance.state in MISHAPS.values() or just_reopened
        self.gave_up = given_up(self.history) if is_stuck else {}

    def _definition(self, instance: Instance, given: Workflow | None) -> Workflow:
        if recorded := self.store.definition(instance.id):
            return Workflow.from_data(json.loads(recorded))
        if not self.history.entries:
            return given or Workflow(instance.workflow, [])
        if not given or (given.name, given.version) != (instance.workflow, instance.version):
            raise ValueError(
                f"the store has no definition for {instance.id}. Pass version {instance.version} "
                f'of "{instance.workflow}" as workflow=.'
            )
        refuse_changes(instance.id, given, given, *self.history.runs)
        return given

    def step(self, name: str) -> Any:
        return self.workflow[name]

    def action(self, forward: str) -> str:
        return "undo" if self.undoing else forward

    def was_said(self) -> bool:
        """The same words again are a repeat, and no evidence about any attempt made since."""
        earlier = [entry.data for entry in self.history.entries if entry.kind == "reopened"]
        return any(self.said.items() <= data.items() for data in earlier)

    def after(self, step: str) -> list[str]:
        """The nodes that have begun because the step ended as it did."""
        return sorted(route_from(self.workflow, self.outcomes, step) & set(self.history.runs))

    def effects_after(self, step: str) -> list[str]:
        return list(filter(self.has_effect, self.after(step)))

    def has_effect(self, name: str) -> bool:
        return bool(getattr(self.step(name), "effect", None))

    def can_repeat(self, name: str) -> bool:
        if self.gave_up[name] != "unknown":
            return True
        return bool(self.step(name).key or (self.step(name).reconcile and not self.undoing))

    def is_still_running(self, step: str) -> bool:
        calls = [
            place
            for place, entry in enumerate(self.history.entries)
            if (entry.step, entry.kind) == (step, "started")
        ]
        return any(is_alive(self.store, lock_name(self.instance.id, place)) for place in calls)

    def why_too_late(self) -> str:
        """A higher intent is a new key, so on a step whose effect stands it would repeat that."""
        effects = [name for name in self.history.standing if self.has_effect(name)]
        undone = ", ".join(f'"{name}"' for name in effects if not self.history.standing[name])
        standing = ", ".join(f'"{name}"' for name in effects if self.history.standing[name])
        return (
            f"the effects of {undone} have been undone, and their keys are spent. Start a new "
            "instance, on a version in which only those steps have a higher intent."
        ) + (f" What {standing} did still stands, and must not be done again." if standing else "")

    def reopen(self, steps: list[str], *findings: Entry) -> None:
        forget = [] if self.undoing else sorted({n for step in steps for n in self.after(step)})
        entries = [Entry(self.now, step, "retried", None, self.action("run")) for step in steps]
        terms = self.said | {"forget": forget, "undoing": self.undoing}
        entries += [*findings, Entry(self.now, "", "reopened", terms)]
        self.store.record_definition(self.instance.id, as_text(self.workflow))
        self.store.save(self.instance._replace(state=None, wake_at=self.now))
        self.store.append(self.instance.id, len(self.history.entries), entries)
