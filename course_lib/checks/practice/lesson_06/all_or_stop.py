"""Run jobs side by side, and leave none running after a failure."""

import asyncio
from functools import partial
from typing import Any

from course_lib.checks import Case, Cases, Fault, Faults, example, practice_exercise
from course_lib.checks.practice.lesson_06.jobs import IN_ORDER, describe, judge_results, watch
from course_lib.plots import plot_timelines
from course_lib.runner import clock

STOPS = "after a failure, stops the others and raises"


async def all_or_stop(jobs: list[Any]) -> list[str]:
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(job()) for job in jobs]
    return [task.result() for task in tasks]


def cases(seed: int) -> Cases:
    two, four = {"charge": 20, "reserve": 5}, {"label": 26, "risk": 8, "reserve": 17, "charge": 41}
    for seconds in two, four:
        yield example(IN_ORDER, seconds=seconds)
        yield example(STOPS, seconds=seconds, fails="reserve")


def judge(case: Case, seen: Any) -> Faults:
    fails_at = case["seconds"].get(case.get("fails"))
    for name, start, end, state in seen["spans"]:
        fault = partial(Fault, picture=partial(plot_timelines, seen["spans"], marked=[name]))
        if start > 0.01:
            yield fault("The jobs do not run side by side.", f"{name} starts at {clock(start)}.")
        elif fails_at and state == "done" and end > fails_at:
            why = f"The failure is at {clock(fails_at)}, and {name} still works until {clock(end)}."
            yield fault("A sibling of the failed job carries on.", f"{why} Nobody cancelled it.")
        elif end > seen["ended"]:
            why = f"It ends at {clock(seen['ended'])}, and {name} stops at {clock(end)}."
            advice = "Even a cancelled job takes time to tidy up, and has to be awaited."
            yield fault("The function ends while a job is still running.", f"{why} {advice}")
    yield from judge_results(case, seen)


exercise = practice_exercise(
    all_or_stop,
    cases,
    judge,
    observe=watch,
    describe=describe,
    hints=[
        "`gather` cancels nothing when a job fails. What does `run_levels` use instead?",
        "Inside `async with asyncio.TaskGroup() as group`, create a task for each job and keep "
        "them in a list. After the block, ask each for its `result()`.",
    ],
    lesson_learnt="No task outlives the `async with` block that started it, even after an error.",
)
