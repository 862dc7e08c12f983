"""first_price: ask every source at once, take the first price, and stop the rest."""

import asyncio
from random import Random
from typing import Any

from course_lib.checks import Case, Cases, Fault, Faults, awaitable, example, show
from course_lib.checks.authoring.call_log import Call, bars, now, service
from course_lib.checks.authoring.worked import practice_exercise

FIRST = "returns the first price, as soon as it arrives"
FAILURES = "passes over sources that fail"
STOPS = "leaves no source running"


async def first_price(sources: list[Any]) -> object:
    tasks = [asyncio.create_task(source()) for source in sources]
    try:
        for next_price in asyncio.as_completed(tasks):
            try:
                return await next_price
            except ConnectionError:
                continue
        return None
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)


def cases(seed: int) -> Cases:
    """A source is the seconds that it takes and its price, or None if it fails."""
    yield example(FIRST, STOPS, sources=[(30, 46), (10, 45), (20, 47)])
    yield example(FIRST, sources=[(5, 0), (9, 31)])
    yield example(FAILURES, sources=[(5, None), (20, 31), (30, 32)])
    yield example(FAILURES, sources=[(5, None), (8, None)])
    chance = Random(seed)
    for size in 1, 4, 6:
        waits = chance.sample(range(1, 5000), size)
        yield example(FAILURES, sources=[(s, chance.choice([None, s % 90])) for s in waits])


async def observe(answer: Any, case: Case) -> object:
    calls: list[Call] = []
    sources = [
        service(calls, str(n), seconds, ConnectionError("it is down") if price is None else price)
        for n, (seconds, price) in enumerate(case["sources"])
    ]
    price = await awaitable(answer(sources), "`first_price`")
    return price, now(), [call["task"] for call in calls], len(calls) - len(bars(calls))


def describe(case: Case) -> str:
    return "sources that " + ", ".join(
        f"{'fail' if price is None else f'give {price}'} after {seconds} s"
        for seconds, price in case["sources"]
    )


def judge(case: Case, seen: Any) -> Faults:
    returned, ended, called, still_running = seen
    working = [source for source in case["sources"] if source[1] is not None]
    at, price = min(working, default=max(case["sources"], key=lambda source: source[0]))
    got = f"You returned {show(returned)} after {ended:g} s."
    if not len(called) == len(set(called)) == len(case["sources"]):
        yield Fault("The sources are not each called once.", got)
    elif returned != price:
        yield Fault("That is not the first price to arrive.", f"{got} It is {show(price)}.")
    elif ended != at:
        yield Fault("The price is not returned when it arrives.", f"{got} It was known at {at} s.")
    elif still_running:
        advice = "Cancelling is only a request: wait for the tasks after you cancel them."
        yield Fault("A slower source is still running.", f"{got} {advice}", STOPS)


exercise = practice_exercise(
    first_price,
    cases,
    judge,
    observe=observe,
    describe=describe,
    hints=[
        "Make a task for each source and keep the list, as you will need it to stop them.",
        "Loop over `asyncio.as_completed(tasks)`, with a `try` around each `await`.",
        "In a `finally`, cancel every task, then `await asyncio.wait(tasks)`.",
    ],
    lesson_learnt="Whoever starts a task must also see that it ends.",
)
