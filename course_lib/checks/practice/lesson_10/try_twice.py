"""try_twice: a timeout for each attempt, and one retry."""

import asyncio
from typing import Any

from course_lib.checks.authoring.scripted_calls import scripted_exercise, story

RETRIES, LIMITS = "tries again after a transient failure only", "gives each attempt the timeout"
DOWN, MISSING, HANG, SLOW = (2, "ConnectionError"), (2, "LookupError"), (600, 12), (9, 12)


async def try_twice(fetch: Any, seconds: float) -> object:
    try:
        async with asyncio.timeout(seconds):
            return await fetch()
    except (ConnectionError, TimeoutError):
        async with asyncio.timeout(seconds):
            return await fetch()


exercise = scripted_exercise(
    try_twice,
    story(RETRIES, "A first attempt that works is not returned.", fetch=[(2, 0)]),
    story(RETRIES, "A failed connection is not tried again at once.", fetch=[DOWN, (3, 12)]),
    story(RETRIES, "A permanent error should reach the caller at once.", fetch=[MISSING]),
    story(RETRIES, "The second attempt's error should reach the caller.", fetch=[DOWN]),
    story(LIMITS, "A call that hangs should be retried, with a full timeout.", fetch=[HANG, SLOW]),
    story(LIMITS, "The second attempt does not end at its timeout.", fetch=[HANG]),
    limit=10,
    hints=[
        "Put `async with asyncio.timeout(seconds):` inside the `try`, around one call.",
        "One `except` can name several exceptions, in brackets. Make the second attempt in it.",
    ],
    lesson_learnt="This is what the engine does for a step with `attempts=2` and a `timeout`.",
)
