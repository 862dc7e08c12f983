"""Run the tasks of one level at the same time."""

import asyncio
from functools import partial
from itertools import takewhile
from typing import Any

from course_lib.checks import Case, Cases, Fault, Faults, awaitable, practice_exercise, show
from course_lib.checks.authoring.call_log import Call, bars
from course_lib.checks.graphs import arrows
from course_lib.checks.practice.graphs import small_graphs
from course_lib.checks.practice.task_calls import INPUTS, RESULTS, judge_calls, stand_ins
from course_lib.graph import Tasks, resolve_levels
from course_lib.plots import plot_timelines

TOGETHER = "runs the level's tasks at the same time"


async def run_level(tasks: Tasks, level: list[str], results: dict[str, Any]) -> dict[str, Any]:
    calls = []
    for name in level:
        inputs = [results[dep] for dep in tasks[name]["deps"]]
        calls.append(tasks[name]["fn"](*inputs))
    return dict(zip(level, await asyncio.gather(*calls), strict=True))


def cases(seed: int) -> Cases:
    """Each level of each graph, with the seconds of its tasks. The first task is the slowest."""
    for case in small_graphs(seed):
        for level in reversed(resolve_levels(case["tasks"])):
            yield case | {"level": {name: 60 - 5 * place for place, name in enumerate(level)}}


async def observe(answer: Any, case: Case) -> object:
    calls: list[Call] = []
    tasks = stand_ins(case["tasks"], case["level"], calls)
    earlier = takewhile(case["level"].keys().isdisjoint, resolve_levels(tasks))
    results = {name: f"{name}'s result" for level in earlier for name in level}
    return await awaitable(answer(tasks, list(case["level"]), results), "`run_level`"), calls


def judge(case: Case, seen: Any) -> Faults:
    returned, calls = seen
    yield from judge_calls(case["tasks"], list(case["level"]), returned, calls)
    if len(calls) > 1 and (late := next((call for call in calls if call["start"] > 0), None)):
        why = f"{show(late['task'])} started only after {late['start']:g} s."
        why += " An `await` inside the loop holds the loop up until that task has ended."
        picture = partial(plot_timelines, {"Your level": bars(calls)})
        yield Fault("The tasks take turns instead of overlapping.", why, TOGETHER, picture)


def describe(case: Case) -> str:
    return f"{arrows(case['tasks'])} and the level {show(list(case['level']))}"


exercise = practice_exercise(
    run_level,
    cases,
    judge,
    criteria=[INPUTS, TOGETHER, RESULTS],
    observe=observe,
    describe=describe,
    hints=[
        "Calling an `async def` only makes a coroutine. Make them all in a loop before any runs.",
        "`gather` takes its coroutines as separate arguments, so their list needs a `*` too.",
        "`gather` keeps the order given, whichever ends first. `zip` can pair names and results.",
    ],
    lesson_learnt="Make all the coroutines, then await once. Awaiting in a loop runs them in turn.",
)
