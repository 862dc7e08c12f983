"""Find the threads and tasks that an attempt leaves running. They may yet have its effect."""

import asyncio
from contextvars import ContextVar
from typing import Any

Work = set[asyncio.Future[Any]]
_running: ContextVar[Work | None] = ContextVar("running", default=None)


def watch_leftovers(running: Work) -> None:
    """Keep in `running` each task and executor job that the current task starts, until it ends."""
    if not hasattr(loop := asyncio.get_running_loop(), "notes_leftovers"):
        _wrap(loop)
    _running.set(running)


def _wrap(loop: Any) -> None:
    """asyncio cannot say who started what, so we listen where tasks and jobs are made."""
    create_task, run_in_executor = loop.create_task, loop.run_in_executor

    def start_job(*args: Any, **keywords: Any) -> asyncio.Future[Any]:
        job = _note(run_in_executor(*args, **keywords))
        # A cancelled job looks finished, although its thread runs on.
        return job if _running.get() is None else asyncio.shield(job)

    loop.create_task = lambda *args, **keywords: _note(create_task(*args, **keywords))
    loop.run_in_executor, loop.notes_leftovers = start_job, True


def _note(work: asyncio.Future[Any]) -> asyncio.Future[Any]:
    if (running := _running.get()) is not None:
        running.add(work)
        work.add_done_callback(running.discard)
    return work
