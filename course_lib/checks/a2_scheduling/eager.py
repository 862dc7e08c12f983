"""A runner with a worker limit and a flaw. Students find the graphs that expose it."""

import asyncio
from typing import Any

from course_lib.graph import TaskName, Tasks


async def run_eagerly(tasks: Tasks, workers: int) -> dict[TaskName, Any]:
    """Start every task at once, and let each wait for what it needs."""
    slots = asyncio.Semaphore(workers)
    finished = {name: asyncio.Event() for name in tasks}
    results: dict[TaskName, Any] = {}

    async def run(name: TaskName) -> None:
        deps = tasks[name]["deps"]
        async with slots:
            for dep in deps:
                await finished[dep].wait()
            results[name] = await tasks[name]["fn"](*[results[dep] for dep in deps])
        finished[name].set()

    await asyncio.gather(*[run(name) for name in tasks])
    return results
