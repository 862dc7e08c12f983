"""Other answers to the practice in lesson 04."""

import asyncio

from course_lib import clock, critical_path, resolve_levels, run_dag, run_levels, simulate
from course_lib.cases.portfolio import DURATIONS, TASKS
from course_lib.cases.stand_ins import sleepers


def call(tasks, name, results):
    return tasks[name]["fn"](*map(results.get, tasks[name]["deps"]))


async def with_a_task_group(tasks, level, results):
    async with asyncio.TaskGroup() as group:
        jobs = {name: group.create_task(call(tasks, name, results)) for name in reversed(level)}
    return {name: job.result() for name, job in jobs.items()}


async def taking_turns(tasks, level, results):
    return {name: await call(tasks, name, results) for name in level}


async def never_awaiting(tasks, level, results):
    return {name: call(tasks, name, results) for name in level}


async def passing_a_list(tasks, level, results):
    calls = [tasks[name]["fn"]([results[dep] for dep in tasks[name]["deps"]]) for name in level]
    return dict(zip(level, await asyncio.gather(*calls), strict=True))


async def in_order_of_ending(tasks, level, results):
    endings = asyncio.as_completed([call(tasks, name, results) for name in level])
    return dict(zip(level, [await ending for ending in endings], strict=True))


async def returning_a_list(tasks, level, results):
    return await asyncio.gather(*(call(tasks, name, results) for name in level))


def ran(runner, tasks, durations, workers=None):
    return simulate(runner(sleepers(tasks, durations), workers=workers))


def cost_by_running(tasks, durations):
    return ran(run_levels, tasks, durations).elapsed - ran(run_dag, tasks, durations).elapsed


def sum_of_waits(tasks, durations):
    trace = ran(run_levels, tasks, durations).trace
    return sum(span.start - trace.ready_at(span.task) for span in trace)


def whole_run(tasks, durations):
    return sum(max(map(durations.get, level)) for level in resolve_levels(tasks))


def total(changes=None, workers=None, **durations):
    return clock(ran(run_dag, TASKS | (changes or {}), DURATIONS | durations, workers).elapsed)


AFTER_COLLECT = {"deps": ["collect"]}
NOTIFY = {"deps": [*TASKS["notify"]["deps"], "forecast"]}
MEASURED = {
    "quick risk": total(risk=120),
    "quick news": total(news=60),
    "audit": total({"audit": AFTER_COLLECT}, audit=400),
    "forecast": total({"forecast": AFTER_COLLECT, "notify": NOTIFY}, forecast=600),
    "workers": next(count for count in range(1, 7) if total(workers=count) == total()),
}

RIGHT = {
    "run_level": [with_a_task_group],
    "barrier_cost": [cost_by_running],
    "what_if": [MEASURED],
}

WRONG = {
    "run_level": [
        (never_awaiting, "only when it is awaited"),
        (passing_a_list, "one argument for each dependency"),
        (in_order_of_ending, "their own results"),
        (returning_a_list, "should be a `dict"),
        (taking_turns, "take turns"),
    ],
    "barrier_cost": [
        (whole_run, "the whole run by level"),
        (lambda t, d: sum(d.values()) - critical_path(t, d).seconds, "sum of its tasks"),
        (lambda t, d: sum(d.values()) - whole_run(t, d), "save over a sequence"),
        (lambda t, d: -cost_by_running(t, d), "wrong way round"),
        (sum_of_waits, "not every wait delays"),
    ],
    "what_if": [
        (MEASURED | {"quick risk": "3:11"}, "on the critical path"),
        (MEASURED | {"quick news": "3:11"}, "which chain is the slowest"),
        (MEASURED | {"audit": "14:51"}, "anything wait for it"),
        (MEASURED | {"workers": 6}, "how many bars overlap"),
    ],
}
