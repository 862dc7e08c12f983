"""The engine: start instances, run them, and pass on what people say about them."""

import asyncio
from contextlib import AbstractAsyncContextManager
from typing import Self

from course_lib.graph import GraphError
from course_lib.store import Admission, Entry, Instance, LedgerBusy, Presence, Store
from course_lib.workflow.decision import decide
from course_lib.workflow.definition import Workflow
from course_lib.workflow.driver import BUSY_PAUSE, Driver
from course_lib.workflow.handlers import OnError, log
from course_lib.workflow.history import History
from course_lib.workflow.nodes import TERMINAL_STATES
from course_lib.workflow.queues import Limits
from course_lib.workflow.status import Status, status_of
from course_lib.workflow.validation import check_bound, validate_workflow
from course_lib.workflow.versions import DefinitionChanged, UnknownVersion, definition_of

MOST_DRIVERS = 1_000  # beyond this, an instance that pauses has its journal read again


class Engine:
    """Runs instances of the given definitions. Keep giving it each version that has some left.

    `on_error` is told the step and the exception when a handler raises, as the journal is not.
    `limits` gives a step a RateLimiter or a Semaphore, which all its instances share.
    """

    def __init__(
        self,
        store: Store,
        *workflows: Workflow,
        on_error: OnError = lambda step, error: None,
        limits: Limits | None = None,
    ) -> None:
        self.workflows = {(each.name, each.version): each for each in workflows}
        if not workflows or len(self.workflows) < len(workflows):
            raise GraphError("an engine needs workflows, each with its own name or version.")
        for workflow in workflows:
            validate_workflow(workflow)
            check_bound(workflow)
        self.limits: Limits = dict(limits or {})
        for step, limit in self.limits.items():
            if not any(step in workflow for workflow in workflows):
                raise GraphError(f'there is a limit for "{step}", which is not a step.', [step])
            if not isinstance(limit, AbstractAsyncContextManager):
                raise GraphError(f'the limit for "{step}" must be a RateLimiter or a Semaphore.')
        self.store, self.on_error, self._first = store, on_error, workflows[0].name
        self._presence = Presence(store)
        self.name = self._presence.name
        self._drivers: dict[str, Driver] = {}
        self._closed = False

    def start(self, source: str, event_id: str, data: object, *, workflow: str = "") -> Admission:
        """Admit an event. A new one becomes an instance of the newest version; nothing runs yet."""
        name = workflow or self._first
        versions = [version for known, version in self.workflows if known == name]
        if not versions:
            raise UnknownVersion(f'this engine has no workflow "{name}".')
        return self.store.start(source, event_id, data, name, max(versions), data)

    def status(self, instance_id: str) -> Status:
        """Where the instance stands now, or KeyError."""
        with self.store.db.transaction("DEFERRED"):
            instance = self.store.instance(instance_id)
            history = History(self.store.journal(instance_id))
            workflow = definition_of(instance, self._definition(instance), history, self.store)
        return status_of(instance, history, decide(workflow, history, self.store.clock()))

    def approve(self, instance_id: str, step: str | None = None, *, by: str = "") -> bool:
        """Answer an open approval. False if it comes too early, too late or a second time."""
        return self._tell(instance_id, "approved", step, by)

    def reject(self, instance_id: str, step: str | None = None, *, by: str = "") -> bool:
        """As `approve`, with the other answer."""
        return self._tell(instance_id, "rejected", step, by)

    def cancel(self, instance_id: str, *, by: str = "") -> bool:
        """Ask the instance to stop and undo. False if it has ended, or is ending already."""
        return self._tell(instance_id, "cancel", "", by)

    def _tell(self, instance_id: str, kind: str, step: str | None, by: str) -> bool:
        with self.store.db.transaction():
            status, now = self.status(instance_id), self.store.clock()
            if step is None and len(status.waiting_for) > 1:
                raise ValueError(f"say which approval is meant: {', '.join(status.waiting_for)}.")
            step = next(iter(status.waiting_for), "") if step is None else step
            if heard := status.can_cancel if kind == "cancel" else step in status.waiting_for:
                self.store.save(self.store.instance(instance_id)._replace(wake_at=now))
                entry = Entry(now, step, kind, {"by": by})
                self.store.append(instance_id, len(status.journal), [entry])
            return heard

    async def advance(self, instance_id: str) -> None:
        """Do all that can be done now. Leave alone an instance that a live engine is running."""
        await self._advance(instance_id)

    async def _advance(self, instance_id: str) -> Status | None:
        if instance_id not in self._drivers:
            instance = self.store.instance(instance_id)
            self._drivers[instance_id] = Driver(self, instance, self._definition(instance))
        driver, status = self._drivers[instance_id], None
        if driver.active:
            return None
        if self.name not in self.store.present:  # we were closed, and would pass for dead
            self._presence = Presence(self.store, self.name)
        try:
            status = await driver.advance()
        finally:
            pausing = status and status.state == "running" and len(self._drivers) <= MOST_DRIVERS
            if not (pausing or driver.unsaved):
                del self._drivers[instance_id]
            if self._closed:
                self.close()
        return status

    async def run(self, instance_id: str, *, to_end: bool = False) -> Status:
        """Run until the instance ends or waits for a person; with `to_end`, wait for them too."""
        while True:
            status = await self._advance(instance_id) or self.status(instance_id)
            if status.state in TERMINAL_STATES or (status.state == "waiting" and not to_end):
                return status
            instance = self.store.instance(instance_id)
            await self.store.changes.wait(instance_id, None if instance.owner else instance.wake_at)

    async def serve(self, *, workers: int = 32) -> None:
        """Until cancelled, advance each instance that is due, whoever started it and whenever."""
        slots = asyncio.Semaphore(workers)
        taken: set[str] = set()
        refused: set[str] = set()

        async def work(instance_id: str) -> None:
            async with slots:
                try:
                    await self.advance(instance_id)
                except LedgerBusy:  # it stays due
                    await asyncio.sleep(BUSY_PAUSE)
                    self.store.changes.announce(None)
                except DefinitionChanged as error:
                    log.error("%s", error)
                    refused.add(instance_id)
                    self.store.changes.announce(None)
            taken.discard(instance_id)

        async with asyncio.TaskGroup() as group:
            while True:
                now = self.store.clock()
                try:
                    due = self.store.due(now, self.workflows) if len(taken) <= workers else []
                    soonest = self.store.next_due(now)
                except LedgerBusy:
                    due, soonest = [], now + BUSY_PAUSE
                for instance_id in due:
                    if instance_id not in taken and instance_id not in refused:
                        taken.add(instance_id)
                        group.create_task(work(instance_id), name=instance_id)
                await self.store.changes.wait(None, soonest)

    def _definition(self, instance: Instance) -> Workflow:
        if (instance.workflow, instance.version) not in self.workflows:
            raise UnknownVersion(
                f'{instance.id} began on version {instance.version} of "{instance.workflow}" and '
                "must finish on it. Give the engine that version too."
            )
        return self.workflows[instance.workflow, instance.version]

    def close(self) -> None:
        """Let other engines take over, once our calls have stopped and are in the journal."""
        self._closed = True
        if not any(driver.active for driver in self._drivers.values()):
            for driver in self._drivers.values():
                if driver.unsaved:
                    driver.turn(last=True)
            self._presence.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
