"""Act on the decisions: journal an intent, call the handler, journal what came of it."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Self

from course_lib.graph import GraphError
from course_lib.runner.execution import being_cancelled
from course_lib.store import Admission, Entry, Instance, LedgerBusy, Presence, Store
from course_lib.workflow.decision import Decision, decide
from course_lib.workflow.definition import Workflow
from course_lib.workflow.handlers import call_handler, context_for, describe_failure
from course_lib.workflow.status import Status, status_of
from course_lib.workflow.validation import check_bound, validate_workflow


class UnknownVersion(LookupError):
    """The instance began on a definition that this engine was not given."""


class Engine:
    """Runs instances of the given definitions. Keep giving it each version that has some left.

    `on_error` is told the step and the exception when a handler raises, as the journal is not.
    """

    def __init__(
        self,
        store: Store,
        *workflows: Workflow,
        on_error: Callable[[str, BaseException], object] = lambda step, error: None,
    ) -> None:
        self.workflows = {(each.name, each.version): each for each in workflows}
        if not workflows or len(self.workflows) < len(workflows):
            raise GraphError("an engine needs workflows, each with its own name or version.")
        for workflow in workflows:
            validate_workflow(workflow)
            check_bound(workflow)
        self.store, self.on_error, self._first = store, on_error, workflows[0].name
        self._presence = Presence(store)
        self._advancing: set[str] = set()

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
            instance, journal = self.store.instance(instance_id), self.store.journal(instance_id)
        return status_of(self._definition(instance), instance, journal, self.store.clock())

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
        if instance_id in self._advancing:
            return
        journal: list[Entry] = []
        attempts: list[asyncio.Task[Entry]] = []
        self._advancing.add(instance_id)
        try:
            while turn := self._turn(instance_id, journal, attempts):
                instance, decision = turn
                attempts[:] = [attempt for attempt in attempts if not attempt.done()]
                for entry in decision.entries:
                    if entry.kind == "started":
                        work = self._attempt(instance, journal.copy(), entry)
                        attempts.append(asyncio.create_task(work, name=entry.step))
                if not attempts:
                    return
                await self.store.news(instance_id, decision.wake_at, attempts)
        finally:
            for attempt in attempts:  # only if we were stopped; they will count as interrupted
                attempt.cancel()
            if attempts:
                await asyncio.gather(*attempts, return_exceptions=True)
            self._advancing.discard(instance_id)
            if attempts:
                with suppress(LedgerBusy):
                    self.store.release(instance_id, self._presence.name)

    def _turn(
        self, instance_id: str, journal: list[Entry], attempts: list[asyncio.Task[Entry]]
    ) -> tuple[Instance, Decision] | None:
        """One transaction: read the news, decide, and write the last results and next intents."""
        with self.store.db.transaction():
            instance, now = self.store.instance(instance_id), self.store.clock()
            if instance.state or self._presence.sees(instance.owner):
                return None
            journal += self.store.journal(instance_id, len(journal))
            news = [attempt.result() for attempt in attempts if attempt.done()]
            if not attempts:  # so whoever made a call that is still open has died
                last = {entry.step: entry for entry in journal}.values()
                cut_off = [entry for entry in last if entry.kind == "started"]
                news = [e._replace(at=now, kind="interrupted", data=None) for e in cut_off]
            decision = decide(self._definition(instance), journal + news, now)
            news += decision.entries
            busy = any(not a.done() for a in attempts) or any(e.kind == "started" for e in news)
            # A busy instance stays due, so that if we die, another engine finds it.
            due = min(now, instance.wake_at or now)
            wake_at, owner = (due, self._presence.name) if busy else (decision.wake_at, None)
            after = instance._replace(state=decision.state, wake_at=wake_at, owner=owner)
            if after != instance:
                self.store.save(after)
            if news:
                self.store.append(instance_id, len(journal), news)
            journal += news
        return instance, decision

    async def _attempt(self, instance: Instance, journal: list[Entry], intent: Entry) -> Entry:
        workflow = self._definition(instance)
        try:
            context = context_for(workflow, instance, journal, intent)
            kind, data = await call_handler(workflow, intent, context)
        except (Exception, SystemExit, asyncio.CancelledError) as error:
            if isinstance(error, asyncio.CancelledError) and being_cancelled():
                raise
            self.on_error(intent.step, error)
            kind, data = describe_failure(error)
        return Entry(self.store.clock(), intent.step, kind, data, intent.action)

    async def run(self, instance_id: str, *, to_end: bool = False) -> Status:
        """Run until the instance ends or waits for a person; with `to_end`, wait for them too."""
        while True:
            await self.advance(instance_id)
            instance, status = self.store.instance(instance_id), self.status(instance_id)
            if instance.state or (status.state == "waiting" and not to_end):
                return status
            await self.store.news(instance_id, None if instance.owner else instance.wake_at)

    async def serve(self, *, workers: int = 32) -> None:
        """Until cancelled, advance each instance that is due, whoever started it and whenever."""
        slots = asyncio.Semaphore(workers)
        taken: set[str] = set()

        async def work(instance_id: str) -> None:
            async with slots:
                with suppress(LedgerBusy):  # it stays due
                    await self.advance(instance_id)
            taken.discard(instance_id)

        async with asyncio.TaskGroup() as group:
            while True:
                now, soonest = self.store.clock(), None
                with suppress(LedgerBusy):
                    due = self.store.due(now, self.workflows) if len(taken) <= workers else []
                    for instance_id in due:
                        if instance_id not in taken:
                            taken.add(instance_id)
                            group.create_task(work(instance_id), name=instance_id)
                    soonest = self.store.next_due(now)
                await self.store.news(None, soonest)

    def _definition(self, instance: Instance) -> Workflow:
        if (instance.workflow, instance.version) not in self.workflows:
            raise UnknownVersion(
                f'{instance.id} began on version {instance.version} of "{instance.workflow}" and '
                "must finish on it. Give the engine that version too."
            )
        return self.workflows[instance.workflow, instance.version]

    def close(self) -> None:
        """Let other engines take over. The store stays open."""
        self._presence.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
