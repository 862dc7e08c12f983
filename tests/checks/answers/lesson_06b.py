"""Other answers to the practice of lesson 06b."""

import asyncio
from graphlib import TopologicalSorter

from course_lib import run_dag, run_levels, topo_sort


def racing(cancel=True, wait=True, usable=lambda price: price is not None):
    async def first_price(sources):
        pending, price = {asyncio.create_task(source()) for source in sources}, None
        while pending and not usable(price):
            done, pending = await asyncio.wait(pending, return_when="FIRST_COMPLETED")
            price = next((task.result() for task in done if not task.exception()), None)
        for task in pending if cancel else ():
            task.cancel()
        if wait:
            await asyncio.gather(*pending, return_exceptions=True)
        return price

    return first_price


async def in_turn(sources):
    return await sources[0]()


def by_graphlib(tasks):
    sorter, levels = TopologicalSorter({name: task["deps"] for name, task in tasks.items()}), []
    sorter.prepare()
    while ready := sorter.get_ready():
        levels.append(list(ready))
        sorter.done(*ready)
    return levels


def on(runner, change=lambda task: task):
    async def run_graph(tasks):
        return dict(await runner({name: change(task) for name, task in tasks.items()}))

    return run_graph


async def with_events(tasks):
    ended, results = {name: asyncio.Event() for name in tasks}, {}

    async def run(name, task):
        for dep in task["deps"]:
            await ended[dep].wait()
        results[name] = await task["fn"](*[results[dep] for dep in task["deps"]])
        ended[name].set()

    await asyncio.gather(*map(run, tasks, tasks.values()))
    return results


async def recursively(tasks):
    async def run(name):
        return await tasks[name]["fn"](*await asyncio.gather(*map(run, tasks[name]["deps"])))

    return dict(zip(tasks, await asyncio.gather(*map(run, tasks)), strict=True))


RIGHT = {"first_price": [racing()], "find_levels": [by_graphlib], "run_graph": [with_events]}
WRONG = {
    "first_price": [
        (racing(wait=False), "still running"),
        (racing(cancel=False), "not returned when it arrives"),
        (racing(usable=bool), "not the first price"),
        (in_turn, "not each called once"),
    ],
    "find_levels": [
        (lambda tasks: [[name] for name in topo_sort(tasks)], "could be in an earlier level"),
        (lambda tasks: [list(tasks)], "not in a later level"),
        (lambda tasks: [*by_graphlib(tasks), []], "exactly once"),
    ],
    "run_graph": [
        (on(run_levels), '"summarize" was ready at 6:30'),
        (on(run_dag, lambda task: task | {"deps": sorted(task["deps"])}), "in `deps` order"),
        (recursively, "do not each run once"),
    ],
}
