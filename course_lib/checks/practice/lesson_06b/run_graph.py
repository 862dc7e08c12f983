"""run_graph: the student's own runner by dependency."""

import asyncio
from functools import partial
from random import Random
from typing import Any

from course_lib.cases.portfolio import DURATIONS, TASKS
from course_lib.checks import Case, Cases, Fault, Faults, awaitable, example, show
from course_lib.checks.authoring.call_log import Call, bars
from course_lib.checks.authoring.graph_cases import describe_graph, random_graphs
from course_lib.checks.authoring.worked import practice_exercise
from course_lib.checks.graphs import graph
from course_lib.checks.practice.task_calls import INPUTS, RESULTS, judge_calls, stand_ins
from course_lib.plots import plot_timelines
from course_lib.runner import clock

PROMPT = "starts each task the moment that it is ready"


async def run_graph(tasks: dict[str, Any]) -> dict[str, object]:
    async def run(name: str) -> object:
        inputs = [await running[dep] for dep in tasks[name]["deps"]]
        return await tasks[name]["fn"](*inputs)

    async with asyncio.TaskGroup() as group:
        running: dict[str, Any] = {name: group.create_task(run(name)) for name in tasks}
    return {name: task.result() for name, task in running.items()}


def cases(seed: int) -> Cases:
    yield example(tasks=graph("collect -> risk"), seconds={"collect": 30, "risk": 20})
    portfolio = {name: {"deps": list(task["deps"])} for name, task in TASKS.items()}
    yield example(tasks=portfolio, seconds=dict(DURATIONS))
    chance = Random(seed)
    for tasks in random_graphs(chance, 8):
        yield example(tasks=tasks, seconds={name: chance.randint(1, 600) / 7 for name in tasks})


async def observe(answer: Any, case: Case) -> object:
    calls: list[Call] = []
    tasks = stand_ins(case["tasks"], case["seconds"], calls)
    return await awaitable(answer(tasks), "`run_graph`"), calls


def judge(case: Case, seen: Any) -> Faults:
    tasks, (returned, calls) = case["tasks"], seen
    yield from judge_calls(tasks, list(tasks), returned, calls)
    starts = {call["task"]: call["start"] for call in calls}
    for name, start in starts.items():
        ready = max((starts[dep] + case["seconds"][dep] for dep in tasks[name]["deps"]), default=0)
        if abs(start - ready) > 1e-6:
            mistake = "A task does not start when its last dependency ends."
            why = f"{show(name)} was ready at {clock(ready)}, and began at {clock(start)}."
            picture = partial(plot_timelines, {"Your run": bars(calls)}, marked=[name])
            yield Fault(mistake, why, PROMPT, picture)


exercise = practice_exercise(
    run_graph,
    cases,
    judge,
    criteria=[INPUTS, PROMPT, RESULTS],
    observe=observe,
    describe=describe_graph,
    hints=[
        "Start one asyncio task for each name, all at once. Let each wait for what it needs.",
        "A task can be awaited many times. Keep them in a dict by name, and have each await its "
        "dependencies' entries.",
        "No task starts before your next `await`, so the dict is full by the time one looks in it.",
    ],
    lesson_learnt="No sorting is needed: awaiting the right tasks puts everything in order.",
)
