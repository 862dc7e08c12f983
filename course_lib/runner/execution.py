"""What all runners share: calling one task, timing it, and stopping cleanly on a failure."""

import asyncio
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, nullcontext
from contextvars import copy_context
from inspect import isawaitable, iscoroutinefunction
from typing import Any

from course_lib.graph import TaskName, Tasks, validate_dag
from course_lib.runner.functions import check_functions
from course_lib.runner.trace import Run, Span, State, TaskFailed, Trace

MOST_THREADS = 256
LONG_BLOCK = 0.005  # seconds for which tasks may hold up the event loop before we give it a turn


class Execution:
    """One run in progress. A runner decides only when to `call` each task."""

    def __init__(self, tasks: Tasks, workers: int | None = None) -> None:
        validate_dag(tasks)
        check_functions(tasks)
        if workers is not None and not (isinstance(workers, int) and workers >= 1):
            raise ValueError(f"workers must be a whole number from 1, or None, not {workers!r}.")
        self.tasks = tasks
        self.slot = asyncio.Semaphore(workers) if workers else nullcontext()
        self.threads = ThreadPoolExecutor(MOST_THREADS)  # starts them only as they are needed
        self.loop = asyncio.get_running_loop()
        self.caller = asyncio.current_task()
        self.began = self.last_start = self.loop.time()
        self.pause: asyncio.Task[None] | None = None
        self.results: dict[TaskName, Any] = {}
        self.spans: dict[TaskName, Span] = {}
        self.failures: list[tuple[TaskName, BaseException]] = []

    @asynccontextmanager
    async def group(self) -> AsyncIterator[asyncio.TaskGroup]:
        """A TaskGroup that reports its first failure as TaskFailed, once all else has stopped."""
        try:
            async with asyncio.TaskGroup() as group:
                yield group
        except BaseExceptionGroup:
            task, error = self.failures[0]
            raise TaskFailed(task, error, self.finish()) from error

    async def call(self, name: TaskName) -> None:
        """Run one task on its dependencies' results, as soon as a worker is free."""
        async with self.slot:
            await self.let_interrupt_in()
            if self.failures:  # the failed task has just freed this slot
                raise asyncio.CancelledError
            fn = self.tasks[name]["fn"]
            inputs = [self.results[dep] for dep in self.tasks[name]["deps"]]
            start = self.last_start = self.loop.time()
            state: State = "cancelled"
            try:
                work = fn(*inputs) if iscoroutinefunction(fn) else self.in_thread(fn, inputs)
                self.results[name] = await work
                state = "done"
            except BaseException as error:
                stopping = self.failures or (self.caller and self.caller.cancelling())
                if isinstance(error, asyncio.CancelledError) and stopping and being_cancelled():
                    raise
                state = "failed"
                self.failures.append((name, error))
                if isinstance(error, asyncio.CancelledError | SystemExit):
                    raise RuntimeError(name) from error  # to a TaskGroup, neither is a failure
                raise
            finally:
                self.spans[name] = Span(
                    name, start - self.began, self.loop.time() - self.began, state
                )

    async def let_interrupt_in(self) -> None:
        """Pause until the event loop has had time to cancel us, even if tasks are blocking it."""
        while self.loop.time() - self.last_start > LONG_BLOCK:
            pause = self.pause = self.pause or asyncio.create_task(yield_to_loop())
            await pause  # all the ready tasks share one, so that they keep their order
            if self.pause is pause:  # the first to wake starts; the others look again
                self.pause = None
                return

    async def in_thread(self, fn: Callable[..., Any], inputs: list[Any]) -> Any:
        """Run a plain function off the event loop."""
        working = self.loop.run_in_executor(
            self.threads, copy_context().run, outcome_of, fn, inputs
        )
        try:
            await asyncio.shield(working)
        finally:  # a thread cannot be cancelled, and must not outlive the run
            result, error = await working
        if error is not None:
            raise error
        return await result if isawaitable(result) else result  # as from `lambda: fetch(url)`

    def finish(self) -> Run:
        """The results and the trace so far."""
        self.threads.shutdown(wait=False)
        results = {name: self.results[name] for name in self.tasks if name in self.results}
        spans = [self.spans[name] for name in self.tasks if name in self.spans]
        return Run(results, Trace(spans, {name: task["deps"] for name, task in self.tasks.items()}))


async def yield_to_loop() -> None:
    """Give the event loop some turns. In Jupyter, an interrupt takes three to reach a task."""
    for _ in range(10):
        await asyncio.sleep(0)


def outcome_of(fn: Callable[..., Any], inputs: list[Any]) -> tuple[Any, BaseException | None]:
    """The result and the error, both as values, since a future cannot carry a StopIteration."""
    try:
        return fn(*inputs), None
    except BaseException as error:
        return None, error


def being_cancelled() -> bool:
    """Whether someone asked the current asyncio task to stop."""
    task = asyncio.current_task()
    return task is not None and task.cancelling() > 0
