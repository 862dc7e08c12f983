"""Drive one instance: journal an intent, call the handler, journal what came of it."""

import asyncio
from contextlib import suppress
from typing import TYPE_CHECKING

from course_lib.store import Entry, Instance, LedgerBusy, LedgerError, Presence
from course_lib.store.engine_locks import is_alive
from course_lib.workflow.context import StepError, context_for
from course_lib.workflow.decision import Decision, decide
from course_lib.workflow.definition import Workflow
from course_lib.workflow.handlers import attempt, report_failure
from course_lib.workflow.history import SILENCES, History
from course_lib.workflow.leftovers import Work
from course_lib.workflow.queues import Queues
from course_lib.workflow.status import Status, status_of
from course_lib.workflow.versions import as_text, definition_of

if TYPE_CHECKING:
    from course_lib.workflow.engine import Engine

BUSY_PAUSE, BUSY_TRIES = 1, 30  # seconds between tries to journal a result, and how many


def lock_name(instance_id: str, place: int) -> str:
    """The name that a call holds for as long as it has left something running."""
    return f"{instance_id}-call-{place}"


class Driver:
    """What an engine holds in memory about an instance. A call is known by its intent's place."""

    def __init__(self, engine: "Engine", instance: Instance, workflow: Workflow) -> None:
        self.id, self.instance, self.workflow = instance.id, instance, workflow
        self.store, self.name, self.on_error = engine.store, engine.name, engine.on_error
        self.queues = Queues(engine.limits, lambda: self.store.changes.announce(instance.id))
        self.history = History()
        self.calls: dict[int, asyncio.Task[None]] = {}
        self.unsaved: dict[int, Entry] = {}  # the answers that are not in the journal yet
        self.active = False  # inside `advance`

    async def advance(self) -> Status | None:
        """Take turns until no call is in flight. None if the instance is not ours to move."""
        self.active = True
        try:
            while decision := await self._patient_turn():
                for step, place in self.history.open_calls.items():
                    if place not in self.calls:
                        self.calls[place] = asyncio.create_task(self._call(place), name=step)
                if self.queues.limits:  # only now, or a locked store would save up a burst of calls
                    starting = {e.step for e in decision.entries if e.kind == "started"}
                    self.queues.keep_only(starting.union(self.history.open_calls))
                if not self.instance.owner:
                    return status_of(self.instance, self.history, decision._replace(entries=[]))
                await self.store.changes.wait(self.id, decision.wake_at, self.calls.values())
            return None
        finally:
            await self._stop()

    async def _patient_turn(self) -> Decision | None:
        """A locked store is no reason to stop a call, or to lose what one has answered."""
        tries = 0
        while True:
            for place, call in list(self.calls.items()):
                if call.done():
                    with suppress(GeneratorExit):  # Python lets no coroutine answer this one
                        self.calls.pop(place).result()  # Ctrl+C may have ended it
            try:
                return self.turn()
            except LedgerBusy:
                tries += 1
                if not (self.calls or (self.unsaved and tries < BUSY_TRIES)):
                    raise
            await asyncio.sleep(BUSY_PAUSE)

    def turn(self, *, last: bool = False) -> Decision | None:
        """One transaction: read the news, decide, and write the answers and the next intents.

        The `last` turn writes only the answers, and lets another engine have the instance.
        """
        store, history = self.store, self.history
        self.history = History()  # until the commit, ours is ahead of the journal
        with store.db.transaction():
            if not (instance := self._catch_up(history)):
                self.unsaved.clear()
                return None
            saved, now = len(history.entries), store.clock()
            history.extend(self._answers(history, now))
            decision = Decision([], now, None, {}) if last else decide(self.workflow, history, now)
            allowed = [entry for entry in decision.entries if self.queues.allow(entry)]
            history.extend(allowed)
            wake_at, owner = decision.wake_at, None
            if history.open_calls or allowed != decision.entries:
                # It stays due, so that another engine finds it if we die.
                wake_at, owner = min(now, instance.wake_at or now), self.name
            after = instance._replace(state=decision.state, wake_at=wake_at, owner=owner)
            if after != instance:
                store.save(after)
            if news := history.entries[saved:]:
                store.append(self.id, saved, news)
        self.instance, self.history, self.unsaved = after, history, {}
        return decision

    def _catch_up(self, history: History) -> Instance | None:
        """Read the news into `history`. None if the instance has ended, or is a live engine's."""
        store, known = self.store, len(history.entries)
        if self.instance.owner == self.name and not store.journal(self.id, known):
            return self.instance  # whoever changes an instance of ours also adds to its journal
        instance = store.instance(self.id)
        other = instance.owner if instance.owner != self.name else None
        if instance.state or (other and is_alive(store, other)):
            return None
        history.extend(store.journal(self.id, known))
        if not known:
            definition_of(instance, self.workflow, history, store)
            store.record_definition(self.id, as_text(self.workflow))
        return instance

    def _answers(self, history: History, now: float) -> list[Entry]:
        """An entry for each open call that is over. If none of ours made it, its maker died."""
        answers = [
            self.unsaved.get(place)
            or history.entries[place]._replace(at=now, kind="interrupted", data=None)
            for place in history.open_calls.values()
            if place not in self.calls
        ]
        return sorted(answers, key=lambda entry: entry.at)

    async def _call(self, place: int) -> None:
        intent, leftovers = self.history.entries[place], Work()
        try:
            context = context_for(self.workflow, self.instance, self.history, intent)
        except StepError as error:
            kind, data = report_failure(intent.step, error, self.on_error)
        else:
            kind, data = await attempt(self.workflow, intent, context, self.on_error, leftovers)
        self.unsaved[place] = Entry(self.store.clock(), intent.step, kind, data, intent.action)
        self.queues.leave(intent.step)
        if kind in SILENCES and leftovers:  # so that no person can declare it absent either
            lock = Presence(self.store, lock_name(self.id, place))
            ended = asyncio.gather(*leftovers, return_exceptions=True)
            ended.add_done_callback(lambda _: lock.close())

    async def _stop(self) -> None:
        """If we were stopped halfway, stop the calls and journal that."""
        try:
            if cut_off := [call for call in self.calls.values() if call.cancel()]:
                await asyncio.gather(*cut_off, return_exceptions=True)
        finally:
            self.active = False
            if self.calls or self.unsaved or self.queues.places:
                self.calls.clear()
                self.queues.keep_only(set())
                try:
                    self.turn(last=True)
                except LedgerError:
                    pass  # we stay the owner, and try again later
                except BaseException:  # only a store's trouble is worth waiting out
                    self.unsaved.clear()
                    raise
