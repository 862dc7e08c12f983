"""Crash a workflow at every point where a crash can matter, restart it, and see what happened.

A crash point stands before and after each journal write, and a simulated service puts one before
and after each effect. Once the simulated process is dead, every crash point that its code reaches
raises again, so no `finally` gets to write or to perform an effect. The next process starts from
the workflow's source, as `course_lib.sim.restart` describes.
"""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar, copy_context
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from course_lib.graph import Seconds
from course_lib.sim.restart import separate_files
from course_lib.sim.restart.deployment import Deployment
from course_lib.sim.simulation import simulate
from course_lib.store import Admission, Entry, Store
from course_lib.workflow import Engine, Status, Workflow

YEAR = 365 * 24 * 3600
Delivery = tuple[str, str, Any]  # an event's source, id and data
Visitor = Callable[["World"], Awaitable[object]]  # someone outside: a sender, an approver


class Crash(BaseException):
    """The process is dead. Not an Exception, so that no ordinary handler mistakes it for one."""


class _Line(NamedTuple):
    at: Seconds
    sender: str
    receiver: str
    text: str
    kind: str  # "write", "effect", "repeat", "question", "message", "lost", "crash" or "restart"


class Event(_Line):
    """One line of a story, and one arrow of its sequence diagram."""

    key = ""  # the idempotency key that went with the call; it is not one of the five items

    def with_key(self, key: object) -> "Event":
        keyed = Event(*self)
        keyed.key = "" if key is None else str(key)
        return keyed


@dataclass
class Story:
    """What happened in one run, crashes and all."""

    crashes: Sequence[int]  # the places in `points` at which the process was to die
    points: list[str] = field(default_factory=list)  # every crash point that was reached
    times: list[Seconds] = field(default_factory=list)  # when each of them was
    events: list[Event] = field(default_factory=list)
    instances: list[str] = field(default_factory=list)  # whose each event is; "" if nobody's
    endings: list[Status] = field(default_factory=list)  # one for each instance
    errors: list[tuple[str, BaseException]] = field(default_factory=list)  # raised by handlers
    services: Any = None  # whatever `build` gave

    @property
    def rows(self) -> list[tuple[Seconds, str, str, str, str, str]]:
        """The events as plain data, each with its key as a sixth item. `plot_story` takes these."""
        return [(*event, event.key) for event in self.events]

    @property
    def effects(self) -> list[str]:
        """What the services truly did, as in "payments: charge"."""
        return [f"{e.receiver}: {e.text}" for e in self.events if e.kind == "effect"]


@dataclass
class _Process:
    world: "World"
    dead: asyncio.Event = field(default_factory=asyncio.Event)


_world: ContextVar["World | None"] = ContextVar("world", default=None)
_process: ContextVar[_Process | None] = ContextVar("process", default=None)
_instance: ContextVar[str] = ContextVar("instance", default="")


def note(sender: str, receiver: str, text: str, kind: str = "message", key: object = None) -> None:
    """Add a line to the story, if one is being told. `key` is the call's idempotency key."""
    if world := _world.get():
        event = Event(world.store.clock(), sender, receiver, text, kind)
        world.story.events.append(event if key is None else event.with_key(key))
        world.story.instances.append(_instance.get())


def current_instance() -> str:
    """The id of the instance for which the running code works, or "" if there is none."""
    return _instance.get()


def crash_point(label: str) -> None:
    """The engine's process may die here. Outside an exploration, this does nothing."""
    if process := _process.get():
        if process.dead.is_set():
            raise Crash
        story = process.world.story
        story.points.append(label)
        story.times.append(process.world.store.clock())
        if len(story.points) - 1 in story.crashes:
            note("engine", "engine", f"crash {label}", "crash")
            process.dead.set()
            raise Crash


class _FragileStore(Store):
    """A store with a crash point on either side of each commit.

    Its journals are lists, since writing and reading them as JSON is a tenth of a story's time.
    """

    journals: defaultdict[str, list[Entry]]

    def journal(self, instance_id: str, skip: int = 0) -> list[Entry]:
        return self.journals[instance_id][skip:]

    def start(self, source: str, event_id: str, *rest: Any) -> Admission:
        crash_point("before journal: admit")
        admission = super().start(source, event_id, *rest)
        _instance.set(admission.instance_id)
        note("sender", "engine", f"deliver {event_id}: {admission.outcome}")
        crash_point("after journal: admit")
        return admission

    def append(self, instance_id: str, position: int, entries: Sequence[Entry]) -> None:
        _instance.set(instance_id)  # the calls that these entries announce will inherit it
        text = ", ".join([_in_words(entry.step, entry.action, entry.kind) for entry in entries])
        crash_point(f"before journal: {text}")
        self.journals[instance_id] += entries
        self.changes.announce(instance_id)
        note("engine", "journal", text, "write")
        try:
            crash_point(f"after journal: {text}")
        except Crash:
            self.db.run("COMMIT")  # a crash after the write must not roll it back
            raise


@lru_cache(maxsize=1000)
def _in_words(step: str, action: str, kind: str) -> str:
    return " ".join(filter(None, [step, "" if action == "run" else action, kind]))


_spare_stores: list[_FragileStore] = []


@contextmanager
def _empty_store() -> Iterator[_FragileStore]:
    """A used one if there is one, since making tables and compiling SQL is a tenth of a story."""
    try:
        store = _spare_stores.pop()
    except IndexError:
        store = _FragileStore(":memory:")
    store.clock, store.journals = asyncio.get_running_loop().time, defaultdict(list)
    try:
        yield store
    except BaseException:
        store.close()
        raise
    for (table,) in store.db.run("SELECT name FROM sqlite_master WHERE type = 'table'"):
        store.db.run(f"DELETE FROM {table}")
    _spare_stores.append(store)


class World:
    """A process that runs an engine and is restarted when it dies, and the store that survives."""

    def __init__(self, story: Story, store: Store, deployment: Deployment) -> None:
        self.story, self.store, self.deployment = story, store, deployment
        self._up = asyncio.Event()

    async def ask(self, request: Callable[[Engine], Any]) -> Any:
        """Make a request of the engine, and make it again until a reply comes."""
        while True:
            await self._up.wait()
            with suppress(Crash):
                return self._context.copy().run(request, self.engine)
            self._up.clear()

    async def deliver(self, source: str, event_id: str, data: object) -> Admission:
        """Deliver an event until it is acknowledged."""
        admission: Admission = await self.ask(lambda engine: engine.start(source, event_id, data))
        return admission

    async def keep_running(self, workflow: Workflow, scenario: "Scenario") -> None:
        while True:
            process = _Process(self)
            self._context = copy_context()
            self._context.run(_process.set, process)
            with Engine(self.store, workflow, on_error=self._keep_error) as self.engine:
                work = self._serve(scenario.deliveries)
                serving = asyncio.create_task(work, context=self._context.copy())
                self._up.set()
                try:
                    await process.dead.wait()
                finally:
                    self._up.clear()
                    process.dead.set()
                    serving.cancel()
                    [outcome] = await asyncio.gather(serving, return_exceptions=True)
                    if isinstance(outcome, Exception):
                        raise outcome
            await asyncio.sleep(scenario.downtime)
            note("engine", "engine", "restart", "restart")
            workflow = self.deployment.restart()

    def _keep_error(self, step: str, error: BaseException) -> None:
        if not isinstance(error, Crash):
            self.story.errors.append((step, error))

    async def _serve(self, redeliver: Sequence[Delivery]) -> None:
        if any(event.kind == "restart" for event in self.story.events):  # senders repeat themselves
            for delivery in redeliver:
                self.engine.start(*delivery)
        await self.engine.serve()


@dataclass(frozen=True)
class Scenario:
    """What to put a workflow through. `build` makes fresh services and a workflow bound to them."""

    build: Callable[[], tuple[Workflow, Any]]
    deliveries: Sequence[Delivery] = ()  # made at the start, and again after each restart
    visitors: Sequence[Visitor] = ()
    downtime: Seconds = 30
    horizon: Seconds = YEAR  # an instance that has not ended by then never will
    rebuild: Callable[[Any], Workflow] | None = None  # after a crash, in place of `build`


def live_through(scenario: Scenario, crashes: Sequence[int] = ()) -> Story:
    """One run in virtual time, in which the process dies at these crash points, counted from 0."""
    with separate_files():
        return simulate(_live(scenario, Story(tuple(crashes))))


async def _live(scenario: Scenario, story: Story) -> Story:
    deployment = Deployment(scenario.build, scenario.rebuild)
    workflow, story.services = deployment.first_workflow, deployment.services
    with _empty_store() as store:
        world = World(story, store, deployment)
        _world.set(world)
        process = asyncio.create_task(world.keep_running(workflow, scenario))
        outside: list[asyncio.Future[Any]] = []
        outside += [asyncio.create_task(world.deliver(*each)) for each in scenario.deliveries]
        outside += [asyncio.ensure_future(visit(world)) for visit in scenario.visitors]
        await asyncio.wait([process], timeout=scenario.horizon)
        for task in [process, *outside]:
            task.cancel()
        for outcome in await asyncio.gather(process, *outside, return_exceptions=True):
            if isinstance(outcome, Exception):
                raise outcome
        story.endings = [world.engine.status(each.id) for each in world.store.instances()]
    return story


def every_crash(scenario: Scenario, *, most: int = 1) -> Iterator[Story]:
    """The run with no crash, then one for each crash point, then each pair if `most` is 2."""
    stories = [calm := live_through(scenario)]
    yield calm
    for _ in range(most):
        earlier, stories = stories, []
        for story in earlier:
            for place in range(max(story.crashes, default=-1) + 1, len(story.points)):
                stories.append(live_through(scenario, [*story.crashes, place]))
                yield stories[-1]
