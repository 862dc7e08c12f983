"""Start jobs a fixed gap apart."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from course_lib.checks import Case, Cases, Fault, Faults, practice_exercise
from course_lib.checks.practice.lesson_06.jobs import IN_ORDER, describe, judge_results, watch
from course_lib.plots import plot_timelines
from course_lib.runner import clock

SPACED = "starts the jobs one gap apart"


async def staggered(jobs: list[Any], gap: float) -> list[str]:
    async def start_after(delay: float, job: Callable[[], Awaitable[str]]) -> str:
        await asyncio.sleep(delay)
        return await job()

    return await asyncio.gather(*(start_after(place * gap, job) for place, job in enumerate(jobs)))


def cases(seed: int) -> Cases:
    yield {"seconds": {"prices": 30, "rates": 5}, "gap": 10}
    yield {"seconds": {"news": 47, "trend": 26, "risk": 35}, "gap": 4}
    yield {"seconds": {"risk": 2, "chart": 53, "news": 11, "rates": 38, "hedge": 5}, "gap": 7}


def judge(case: Case, seen: Any) -> Faults:
    first_end = min(end for _, _, end, _ in seen["spans"])
    for name, start, _, _ in seen["spans"]:
        due = list(case["seconds"]).index(name) * case["gap"]
        why = f"{name} should start at {clock(due)}, and starts at {clock(start)}."
        picture = partial(plot_timelines, seen["spans"], marked=[name])
        if start < due - 0.01:
            yield Fault("A job starts before its gap has passed.", why, SPACED, picture)
        elif start > due + 0.01 and start >= first_end:
            yield Fault("A job waits for another to end, not for its gap.", why, SPACED, picture)
        elif start > due + 0.01:
            yield Fault("A job starts later than it should.", why, SPACED, picture)
    yield from judge_results(case, seen)


exercise = practice_exercise(
    staggered,
    cases,
    judge,
    criteria=[SPACED, IN_ORDER],
    observe=watch,
    describe=describe,
    hints=[
        "When should the job at position 3 start? Does that depend on any other job?",
        "Write an inner coroutine that sleeps and then runs one job. Gather one for each job.",
    ],
    lesson_learnt="Staggering sets when jobs start. How many overlap depends on their durations.",
)
