"""What happened in one story, as plain data. The kernel writes it and the judge reads it."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from course_lib.cases.invoices.services import Answer
from course_lib.graph import Seconds
from course_lib.sim.crashes import Story
from course_lib.workflow import Status


class Call(NamedTuple):
    at: Seconds
    instance: str
    name: str  # as "accounts.post"
    fault: str | None
    key: str | None


class Effect(NamedTuple):
    """A posting, a request to a manager or a notice, and the instance that made it."""

    at: Seconds
    instance: str
    call: str
    to: str  # the instance that a request names, or the reader of a notice
    fields: dict[str, str]
    key: str | None


class Ending(NamedTuple):
    """Where an upload's instance stands at the end."""

    at: Seconds
    instance: str
    state: str
    reason: str  # the engine's
    code: str  # of the last StepError
    opened: Seconds | None  # when its first Approval did
    reconciled: list[tuple[Seconds, Any]]  # each answer of a reconcile, with None for absent


class Bug(NamedTuple):
    """A handler's own exception."""

    step: str
    misconception: str
    evidence: str
    needs_memory: bool  # it goes away if the handlers keep their variables through a crash


class Run(NamedTuple):
    calls: list[Call]
    effects: list[Effect]
    answers: list[Answer]
    endings: list[Ending]  # one for each upload
    bugs: list[Bug]
    points: list[tuple[Seconds, str]]  # the crash points that were reached
    events: list[Any]  # the story's lines, each with its instance at the end

    @property
    def crashes(self) -> list[Seconds]:
        return [at for at, _, _, _, kind, *_ in self.events if kind == "crash"]

    def made(self, call: str) -> list[Effect]:
        return [effect for effect in self.effects if effect.call == call]


def run_of(story: Story, events: Iterable[tuple[str, str]], bugs: list[Bug]) -> Run:
    """The record of a story whose uploads had these sources and ids."""
    services = story.services
    statuses = {status.instance_id: status for status in story.endings}
    each = services.files, services.extraction, services.accounts, services.approvers
    calls = [
        Call(call.at, call.instance, f"{service.name}.{call.action}", call.fault, _text(call.key))
        for service in (*each, services.notifier)
        for call in service.calls
    ]
    return Run(
        sorted(calls, key=lambda call: call.at),
        list(_effects(story)),
        services.approvers.answers,
        [_ending(statuses[services.instances[event]]) for event in dict.fromkeys(events)],
        bugs,
        list(zip(story.times, story.points, strict=True)),
        [(*event, instance) for event, instance in zip(story.rows, story.instances, strict=True)],
    )


def as_text(run: Run) -> str:
    """One string, because a check's own encoding of so many values takes as long as the story."""
    return json.dumps(run)


def from_text(text: str) -> Run:
    *lists, points, events = json.loads(text)
    kinds = Call, Effect, Answer, Ending, Bug
    rows: Any = [[kind(*row) for row in each] for kind, each in zip(kinds, lists, strict=True)]
    return Run._make([*rows, points, events])


def _text(key: object) -> str | None:
    return None if key is None else str(key)


def _effects(story: Story) -> Iterator[Effect]:
    """The services' records, in the story's order."""
    services = story.services
    made = [p for p in services.accounts.postings if (p.reference, p.key) != ("clerk", None)]
    records = {
        "accounts": ("post", iter(made)),
        "approvers": ("ask", iter(services.approvers.requests)),
        "notifier": ("send", iter(services.notifier.notices)),
    }
    for event, instance in zip(story.events, story.instances, strict=True):
        if event.kind == "effect":
            call, entries = records[event.receiver]
            fields = next(entries)._asdict()
            at, to, key = fields.pop("at"), fields.pop("to", ""), fields.pop("key")
            yield Effect(at, instance, call, to, fields, _text(key))


def _ending(status: Status) -> Ending:
    journal = status.journal
    look_ups = [entry for entry in journal if entry.action == "reconcile"]
    return Ending(
        journal[-1].at if journal else 0,
        status.instance_id,
        status.state,
        status.reason,
        next((entry.data["code"] for entry in reversed(journal) if entry.kind == "refused"), ""),
        next((entry.at for entry in journal if entry.kind == "asked"), None),
        [(entry.at, entry.data) for entry in look_ups if entry.kind in ("done", "absent")],
    )
