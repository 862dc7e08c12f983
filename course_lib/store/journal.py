"""Workflow instances and their journals, in the same database as the ledger."""

import asyncio
import json
import time
from collections.abc import Callable, Container, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from course_lib.store.ledger import Admission, DedupLedger, canonical

POLL = 0.2  # seconds


class Entry(NamedTuple):
    """One line of a journal: at this time, this happened to this step."""

    at: float
    step: str  # "" for the instance as a whole
    kind: str  # "started", "done", "approved", "ended", ...
    data: Any = None
    action: str = "run"  # or "reconcile", or "undo"


class Instance(NamedTuple):
    """One run of a workflow, tied for life to one version of its definition."""

    id: str
    workflow: str
    version: int
    input: Any
    state: str | None  # None until it has ended
    wake_at: float | None  # when it next needs an engine; None if only a person can move it
    owner: str | None  # the engine that is running its steps


class Store(DedupLedger):
    """A ledger that also keeps what became of each event."""

    def start(
        self,
        source: str,
        event_id: str,
        payload: object,
        workflow: str,
        version: int,
        input: object,
    ) -> Admission:
        """Admit an event and, if it is new, create its instance: both or neither."""
        with self.db.transaction():
            admission = self.admit(source, event_id, payload)
            if admission.outcome == "new":
                row = admission.instance_id, workflow, version, canonical(input), self.clock()
                self.db.run("INSERT INTO instances VALUES (?, ?, ?, ?, NULL, ?, NULL)", *row)
                self._ring(None)
            return admission

    def instance(self, instance_id: str) -> Instance:
        """The instance with that id, or KeyError."""
        for instance in self._select("id = ?", instance_id):
            return instance
        raise KeyError(f"there is no instance {instance_id!r}")

    def instances(self) -> list[Instance]:
        """Every instance, oldest first."""
        return self._select("true ORDER BY rowid")

    def due(self, now: float, known: Container[tuple[str, int]]) -> list[str]:
        """The instances of known workflow versions that need an engine, longest overdue first."""
        select = "SELECT id, workflow, version FROM instances WHERE state IS NULL AND wake_at <= ?"
        return [
            row[0] for row in self.db.run(f"{select} ORDER BY wake_at", now) if row[1:] in known
        ]

    def next_due(self, now: float) -> float | None:
        """The first time after `now` at which an instance needs an engine, if any does."""
        select = "SELECT min(wake_at) FROM instances WHERE state IS NULL AND wake_at > ?"
        soonest: float | None = self.db.run(select, now)[0][0]
        return soonest

    def _select(self, condition: str, *values: object) -> list[Instance]:
        rows = self.db.run(f"SELECT * FROM instances WHERE {condition}", *values)
        return [Instance._make((*row[:3], json.loads(row[3]), *row[4:])) for row in rows]

    def journal(self, instance_id: str, skip: int = 0) -> list[Entry]:
        """What has happened to an instance, in order, after its first `skip` entries."""
        select = "SELECT entry FROM journal WHERE instance = ? AND position >= ? ORDER BY position"
        texts = [text for (text,) in self.db.run(select, instance_id, skip)]
        return [Entry(*fields) for fields in json.loads(f"[{','.join(texts)}]")] if texts else []

    def append(self, instance_id: str, position: int, entries: Sequence[Entry]) -> None:
        """Add to a journal that has `position` entries. Call it inside a transaction."""
        for n, entry in enumerate(entries, position):
            self.db.run("INSERT INTO journal VALUES (?, ?, ?)", instance_id, n, json.dumps(entry))
        self._ring(instance_id)

    def save(self, instance: Instance) -> None:
        """Note where an instance now stands. Do it in one transaction with the entries for it."""
        update = "UPDATE instances SET (state, wake_at, owner) = (?, ?, ?) WHERE id = ?"
        self.db.run(update, instance.state, instance.wake_at, instance.owner, instance.id)
        self._ring(instance.id)
        if not instance.owner:
            self._ring(None)

    def release(self, instance_id: str, owner: str) -> None:
        """Let another engine have an instance that its owner has stopped running."""
        update = "UPDATE instances SET owner = NULL WHERE id = ? AND owner = ?"
        self.db.run(update, instance_id, owner)
        self._ring(instance_id)

    async def news(
        self, instance_id: str | None, until: float | None, also: Sequence[asyncio.Task[Any]] = ()
    ) -> None:
        """Wait for a write about the instance (None: any), for that time, or for one of `also`."""
        seconds = None if until is None else max(0, until - self.clock())
        if self.db.file and self.clock is time.time:  # another process cannot ring, so look again
            seconds = POLL if seconds is None else min(seconds, POLL)
        loop = asyncio.get_running_loop()
        bell = loop.create_future()

        def ring(*_: object) -> None:
            if not bell.done():
                bell.set_result(None)

        self._bells[ring] = instance_id, loop
        timer = None
        try:
            if also:
                await asyncio.sleep(0)  # a task that never waits is over by then
            if not any(task.done() for task in also):
                timer = None if seconds is None else loop.call_later(seconds, ring)
                for task in also:
                    task.add_done_callback(ring)
                await bell
        finally:
            del self._bells[ring]
            if timer:
                timer.cancel()
            for task in also:
                task.remove_done_callback(ring)

    def _ring(self, instance_id: str | None) -> None:
        for ring, (wanted, loop) in list(self._bells.items()):
            if wanted == instance_id:
                loop.call_soon_threadsafe(ring)

    @cached_property
    def _bells(self) -> dict[Callable[[], None], tuple[str | None, asyncio.AbstractEventLoop]]:
        return {}

    @cached_property
    def engines(self) -> set[str]:
        """The names of the engines that are using this very object."""
        return set()
