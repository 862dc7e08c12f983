"""Workflow instances and their journals, in the same database as the ledger."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from course_lib.store.ledger import Admission, DedupLedger, canonical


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
            return admission

    def instance(self, instance_id: str) -> Instance:
        """The instance with that id, or KeyError."""
        for instance in self._select("id = ?", instance_id):
            return instance
        raise KeyError(f"there is no instance {instance_id!r}")

    def instances(self) -> list[Instance]:
        """Every instance, oldest first."""
        return self._select("true ORDER BY rowid")

    def due(self, limit: int = -1) -> list[Instance]:
        """The unfinished instances that need an engine now, longest overdue first."""
        overdue = "state IS NULL AND wake_at <= ? ORDER BY wake_at LIMIT ?"
        return self._select(overdue, self.clock(), limit)

    def next_due(self) -> float | None:
        """When an instance next needs an engine, or None if no timer is set."""
        [(soonest,)] = self.db.run("SELECT min(wake_at) FROM instances WHERE state IS NULL")
        return None if soonest is None else float(soonest)

    def _select(self, condition: str, *values: object) -> list[Instance]:
        rows = self.db.run(f"SELECT * FROM instances WHERE {condition}", *values)
        return [Instance._make((*row[:3], json.loads(row[3]), *row[4:])) for row in rows]

    def journal(self, instance_id: str, skip: int = 0) -> list[Entry]:
        """What has happened to an instance, in order, after its first `skip` entries."""
        select = "SELECT entry FROM journal WHERE instance = ? AND position >= ? ORDER BY position"
        return [Entry(*json.loads(text)) for (text,) in self.db.run(select, instance_id, skip)]

    def append(self, instance: Instance, position: int, entries: Sequence[Entry]) -> None:
        """Add to a journal that has `position` entries, and save where the instance now stands."""
        with self.db.transaction():
            for place, entry in enumerate(entries, position):
                insert = "INSERT INTO journal VALUES (?, ?, ?)"
                self.db.run(insert, instance.id, place, json.dumps(entry))
            update = "UPDATE instances SET state = ?, wake_at = ?, owner = ? WHERE id = ?"
            self.db.run(update, instance.state, instance.wake_at, instance.owner, instance.id)
