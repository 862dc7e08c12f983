"""Run a coroutine in virtual time, as a plain call."""

import asyncio
import threading
from collections.abc import Coroutine
from contextlib import suppress
from contextvars import copy_context
from pathlib import Path
from typing import Any, TypeVar

from course_lib.runner import clock
from course_lib.sim.loop import Standstill, VirtualLoop
from course_lib.sim.stopping import frames_of, halt_coroutine
from course_lib.sim.watchdog import Watched, within

T = TypeVar("T")


class Deadlock(Exception):
    """Every task waits for another. `waiting` says where, by task name."""

    def __init__(self, at: float, waiting: list[tuple[str, str]]) -> None:
        lines = [f'  "{name}" waits {where}' for name, where in waiting[:12]]
        if len(waiting) > len(lines):
            lines.append(f"  and {len(waiting) - len(lines)} more")
        super().__init__(f"at {clock(at)} nothing is left that can move:\n" + "\n".join(lines))
        self.at, self.waiting = at, waiting


def simulate(coroutine: Coroutine[Any, Any, T], *, real_seconds: float = 10) -> T:
    """The coroutine's result, without waiting for its sleeps.

    Raises Deadlock as soon as nothing can move, and Stuck after `real_seconds` of real time.
    """
    if not asyncio.iscoroutine(coroutine):
        raise TypeError(
            "simulate needs a coroutine, which you get by calling an async function, "
            f"as in simulate(run_dag(tasks)). It was given a {type(coroutine).__name__}."
        )
    if isinstance(threading.current_thread(), Watched) and not asyncio._get_running_loop():
        return copy_context().run(_run, coroutine)  # as in a check, which sets its own time limit
    # A thread of its own, because a kernel's main thread is running an event loop already.
    return within(real_seconds, lambda: _run(coroutine))


def _run(coroutine: Coroutine[Any, Any, T]) -> T:
    loop = VirtualLoop()
    main = loop.create_task(coroutine, name="main")
    try:
        return loop.run_until_complete(main)
    except Standstill:
        raise Deadlock(loop.now, sorted(map(_whereabouts, asyncio.all_tasks(loop)))) from None
    finally:
        _wind_up(loop)


def _wind_up(loop: VirtualLoop) -> None:
    """Leave nothing pending, or its warnings would land in some later cell."""
    loop.set_exception_handler(lambda loop, context: None)
    pending = asyncio.all_tasks(loop)
    try:
        for _ in range(3):  # cleaning up after one cancellation may start new tasks
            if pending:
                for task in pending:
                    task.cancel()
                with suppress(Standstill):
                    loop.run_until_complete(asyncio.wait(pending, timeout=60))
                pending = asyncio.all_tasks(loop)
    finally:
        for task in asyncio.all_tasks(loop) if pending else ():
            halt_coroutine(task.get_coro())
        loop.close()
        for thread in list(loop.threads):
            thread.stop()


def _whereabouts(task: asyncio.Task[Any]) -> tuple[str, str]:
    """A task's name, and the innermost place outside asyncio and the runner where it waits."""
    from linecache import getline

    frames = frames_of(task.get_coro())
    machinery = Path(asyncio.__file__).parent, Path(__file__).parents[1] / "runner"
    own = [
        frame
        for frame in frames
        if Path(frame.f_code.co_filename).parent not in (*machinery, machinery[0].parent)
    ]
    name = task.get_name()
    if name.startswith("Task-") and frames:  # asyncio's numbering differs from run to run
        name = frames[0].f_code.co_name
    if not own:
        return name, "for other tasks"
    code = own[-1].f_code
    return name, f"in {code.co_name}: {getline(code.co_filename, own[-1].f_lineno).strip()}"
