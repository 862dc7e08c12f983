"""An event loop whose clock jumps to the next timer whenever every task is waiting."""

import asyncio
import heapq
import itertools
import math
import threading
import time
from _asyncio import Task
from collections import deque
from collections.abc import Callable
from contextlib import nullcontext, suppress
from contextvars import Context, ContextVar
from typing import Any

from course_lib.sim.watchdog import Watched

_simulation: "ContextVar[VirtualLoop | None]" = ContextVar("simulation", default=None)


class Standstill(Exception):
    """Every task waits, and no timer or thread is left to wake one."""


class VirtualLoop(asyncio.BaseEventLoop):
    """Time starts at 0, and passes only by sleeping. Timers that tie fire in the order set.

    It has no sockets. Where a real loop waits for them, this one moves its clock.
    """

    _ready: deque[asyncio.Handle]  # the base class's callbacks for this round
    _stopping: bool

    def __init__(self) -> None:
        self.now = 0.0
        self.working = 0  # threads that are computing; time stands still for them
        self.threads: set[Watched] = set()
        self._timers: list[tuple[float, int, asyncio.TimerHandle]] = []
        self._tickets = itertools.count()
        self._pools: dict[object, asyncio.Semaphore] = {}
        self._news = threading.Event()  # set when a thread has scheduled a callback
        super().__init__()
        # nest_asyncio swaps `asyncio.Task` for a class that newer Pythons' timeouts do not know.
        self.set_task_factory(lambda loop, work, **options: Task(work, loop=loop, **options))
        _simulation.set(self)

    def _run_once(self) -> None:
        """One round, which the base class repeats until it is stopped."""
        ready = self._ready
        if self._advance(idle=not (ready or self._stopping)):
            self._news.wait(0.02)  # briefly, because a thread cannot be stopped while it waits
            self._news.clear()
        for _ in range(len(ready)):
            if not (handle := ready.popleft())._cancelled:
                handle._run()

    def _write_to_self(self) -> None:
        if not self._news.is_set():  # which is much quicker than setting it again
            self._news.set()

    def time(self) -> float:
        return self.now

    def call_at(  # type: ignore[override]
        self, when: float, callback: Callable[..., Any], *args: Any, context: Context | None = None
    ) -> asyncio.TimerHandle:
        timer = asyncio.TimerHandle(when, callback, args, self, context)
        if when < math.inf:
            heapq.heappush(self._timers, (when, next(self._tickets), timer))
        return timer

    def _advance(self, idle: bool) -> bool:
        """Fire the timers that are due, first jumping to them if idle. True: wait for a thread."""
        if idle:
            while self._timers and self._timers[0][2].cancelled():
                heapq.heappop(self._timers)
            if self.working:
                return True
            if not self._timers:
                raise Standstill
            self.now = max(self.now, self._timers[0][0])
        while self._timers and self._timers[0][0] <= self.now:
            self._ready.append(heapq.heappop(self._timers)[2])
        return False

    def run_in_executor(  # type: ignore[override]
        self, executor: object, func: Callable[..., Any], *args: Any
    ) -> asyncio.Future[Any]:
        """Use a thread that we can count and abandon, keeping to the executor's size."""
        executor = executor or getattr(self, "_default_executor", None)
        if size := getattr(executor, "_max_workers", None):
            self._pools.setdefault(executor, asyncio.Semaphore(size))
        return self.create_task(self._in_thread(executor, lambda: func(*args)), name="a thread")

    async def _in_thread(self, executor: object, fn: Callable[[], Any]) -> Any:
        outcome = self.create_future()

        def report(settle: Callable[[Any], None], value: object) -> None:
            self.working -= 1
            self.threads.discard(thread)
            if not outcome.done():
                settle(value)

        def work() -> None:
            try:
                news = outcome.set_result, fn()
            except BaseException as error:
                news = outcome.set_exception, error
            with suppress(RuntimeError):  # the simulation has ended without this thread
                self.call_soon_threadsafe(report, *news)

        async with self._pools.get(executor) or nullcontext():
            thread = Watched(work)
            self.threads.add(thread)
            self.working += 1
            thread.start()
            return await outcome

    def park(self, seconds: float) -> None:
        """Hold the calling worker thread until that much virtual time has passed."""
        alarm = threading.Event()

        def doze() -> None:
            self.working -= 1
            self.call_later(seconds, wake)

        def wake() -> None:
            self.working += 1
            alarm.set()

        self.call_soon_threadsafe(doze)
        while not alarm.wait(0.02):
            pass  # in slices, so that the thread can be stopped


def block(seconds: float) -> None:
    """A `time.sleep` that `simulate` can see. On the event loop, it holds up every task."""
    loop = _simulation.get()
    if loop is None:
        time.sleep(seconds)
    elif threading.current_thread() in loop.threads:
        loop.park(seconds)
    else:
        loop.now += seconds
