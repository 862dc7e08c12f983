"""One instance as Temporal workflow code: `decide` says what to do, and Temporal does it."""

import asyncio
import json
from collections import Counter
from contextlib import suppress
from datetime import timedelta
from itertools import accumulate

from temporalio import workflow as temporal
from temporalio.common import RetryPolicy
from temporalio.exceptions import ActivityError

from course_lib.bridges.temporal.wire import LARGEST, Message, activity_name, pack
from course_lib.store import Entry, Instance
from course_lib.workflow import Status, StepError, Workflow, decide
from course_lib.workflow.context import context_for
from course_lib.workflow.handlers import report_failure
from course_lib.workflow.history import STILL_RUNNING, History
from course_lib.workflow.status import status_of

YEAR = timedelta(days=365)
# The server terminates an instance at 50 MB of history or 51,200 events, and undoes nothing.
# So calls fail before that, and the last stretch is kept for looking up and undoing.
HISTORY_BYTES, HISTORY_EVENTS = 50 * 2**20, 51_200
SHARE = {"run": 0.6, "reconcile": 0.7, "undo": 0.9}


# The sandbox guards against clocks, chance and I/O, of which `decide` uses none.
@temporal.defn(name="course_workflow", sandboxed=False)
class RunningInstance:
    """The journal is only in memory. A worker rebuilds it by replaying the server's history."""

    @temporal.init
    def __init__(self, start: str) -> None:
        definition, input, self.patience = json.loads(start)
        self.workflow = Workflow.from_data(definition)
        names = temporal.info().workflow_id, self.workflow.name, self.workflow.version
        self.instance = Instance(*names, input, state=None, wake_at=None, owner=None)
        self.journal = History()
        self.attempts: list[asyncio.Task[None]] = []
        self.sent: Counter[int] = Counter()  # characters of calls, by the turn that sent them

    @temporal.run
    async def run(self, start: str) -> str:
        while True:
            decision = decide(self.workflow, self.journal, temporal.time())
            self.journal.extend(decision.entries)
            if decision.state:
                self.instance = self.instance._replace(state=decision.state)
                return decision.state
            for entry in decision.entries:
                if entry.kind == "started":
                    self.attempts.append(asyncio.create_task(self.attempt(entry)))
            await self.news(decision.wake_at)

    async def news(self, until: float | None) -> None:
        """Wait for the journal to grow, or for that time."""
        seen, seconds = len(self.journal.entries), None
        if until is not None:  # a timer of no length would fire without the clock moving
            seconds = min(max(until - temporal.time(), 0.001), YEAR.total_seconds())
        try:
            with suppress(TimeoutError):
                await temporal.wait_condition(
                    lambda: len(self.journal.entries) > seen, timeout=seconds
                )
        except asyncio.CancelledError:  # Temporal's own way to cancel must undo the effects too
            self.cancel()

    async def attempt(self, intent: Entry) -> None:
        """One call of a handler, as an activity."""
        try:
            context = context_for(self.workflow, self.instance, self.journal, intent)
            call = pack([intent, vars(context)])
            await self.make_room(len(call), SHARE[intent.action])
        except (StepError, ValueError) as error:
            kind, data = report_failure(intent.step, error, lambda step, error: None)
        else:
            kind, data = await self.call(activity_name(intent.step, intent.action), call)
        self.journal.extend([intent._replace(at=temporal.time(), kind=kind, data=data)])

    async def make_room(self, size: int, share: float) -> None:
        """Wait for a turn that can carry the call: the server refuses one of over 4 MB."""
        info = temporal.info()
        while self.sent[info.get_current_history_length()] + size > 1.5 * LARGEST:
            await asyncio.sleep(0.001)
        events, stored = info.get_current_history_length(), info.get_current_history_size()
        if max(events / HISTORY_EVENTS, stored / HISTORY_BYTES) > share:
            raise StepError("the history is full")
        self.sent[events] += size

    async def call(self, name: str, call: str) -> tuple[str, object]:
        try:
            answer = await temporal.execute_activity(
                name,
                call,
                retry_policy=RetryPolicy(maximum_attempts=1),  # `decide` knows if a repeat is safe
                heartbeat_timeout=timedelta(seconds=self.patience),
                start_to_close_timeout=YEAR,  # the activity keeps the step's own limit
            )
        except ActivityError:  # a handler's failure is an answer, so this is the worker's
            return "interrupted", STILL_RUNNING  # silent is not the same as dead
        kind, data = json.loads(answer)
        return kind, data

    @temporal.signal
    def approve(self, message: Message | None = None) -> None:
        self.hear("approved", message or Message())

    @temporal.signal
    def reject(self, message: Message | None = None) -> None:
        self.hear("rejected", message or Message())

    @temporal.signal
    def cancel(self, message: Message | None = None) -> None:
        self.hear("cancel", message or Message())

    def hear(self, kind: str, message: Message) -> None:
        """An answer given in time counts, even if no worker was there to read it until later."""
        now = temporal.time()
        at = max([min(message.sent_at or now, now), *(e.at for e in self.journal.entries)])
        status = self.status_at(at)
        meant = [step for step in status.waiting_for if message.step in (None, step)]
        if status.can_cancel if kind == "cancel" else len(meant) == 1:
            step = "" if kind == "cancel" else meant[0]
            self.journal.extend([Entry(at, step, kind, {"by": message.by})])

    @temporal.query
    def status(self, skip: int = 0) -> str:
        """The status as JSON, with as much of the journal after `skip` as one answer can carry."""
        fields = vars(self.status_at(temporal.time())).copy()
        del fields["results"]
        rest = self.journal.entries[skip:]
        fitting = sum(size <= LARGEST for size in accumulate(len(json.dumps(e)) for e in rest))
        page = {"journal": rest[: max(fitting, 1)], "length": len(self.journal.entries)}
        return json.dumps(fields | page)

    def status_at(self, now: float) -> Status:
        return status_of(self.instance, self.journal, decide(self.workflow, self.journal, now))
