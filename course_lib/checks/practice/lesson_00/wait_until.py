"""Sleep in virtual time: look at a market again and again until it opens."""

import asyncio
from collections.abc import Callable
from math import isclose
from typing import Any

from course_lib.checks import Case, Cases, Fault, Faults, Mistake, awaitable, now, practice_exercise

MOST_LOOKS = 1000  # far more than any case calls for; then the market opens, to end a wrong answer


async def wait_until(is_open: Callable[[], bool], pause: float) -> None:
    while not is_open():
        await asyncio.sleep(pause)


def cases(seed: int) -> Cases:
    for opens, pause in (90, 60), (0, 60), (100, 15), (30 * 3600 + 1, 900):
        yield {"opens": opens, "pause": pause}


async def observe(answer: Any, case: Case) -> object:
    looks: list[float] = []

    def is_open() -> bool:
        looks.append(now())
        if len(looks) > MOST_LOOKS and now() == 0:
            why = "`asyncio.sleep(pause)` only makes a coroutine: it is `await` that waits."
            said = f"You called `is_open()` {MOST_LOOKS} times while the clock stood at 0 s. {why}"
            raise Mistake("No time passes between one look and the next.", said)
        return now() >= case["opens"] or len(looks) > MOST_LOOKS

    try:
        await awaitable(answer(is_open, case["pause"]))
    except TypeError as error:
        if "bool" in str(error) and "await" in str(error):
            why = "`is_open` is a plain function: `is_open()` is True or False already."
            raise Mistake("Something is awaited that is not a coroutine.", why) from None
        raise
    return sorted(set(looks))[:MOST_LOOKS], now()


def judge(case: Case, seen: Any) -> Faults:
    looks, ended = seen
    times = ", ".join(f"{look:g}" for look in looks[:6]) + (", ..." if len(looks) > 6 else "")
    said = f"You looked at {times} s and returned at {ended:g} s."
    if not looks:
        why = "It is a function, so call it: `is_open()`. The bare name counts as true."
        yield Fault("`is_open` is never called.", why)
    elif looks[0] > 0:
        yield Fault("The first look comes after a sleep.", f"{said} It might be open already.")
    elif not all(isclose(look, turn * case["pause"]) for turn, look in enumerate(looks)):
        yield Fault("The looks are not `pause` seconds apart.", said)
    elif looks[-1] < case["opens"]:
        yield Fault("It returns without having seen the market open.", f"{said} Keep looking.")
    elif ended > min(look for look in looks if look >= case["opens"]):
        yield Fault("It sleeps again after it has seen the market open.", said)


exercise = practice_exercise(
    wait_until,
    cases,
    judge,
    observe=observe,
    describe="a market that opens at {opens} s and a pause of {pause} s",
    hints=[
        "You cannot know how many looks it will take. Which kind of loop suits that?",
        "`is_open` is a plain function, so call it without `await`. The sleep needs one.",
        "For as long as the market is not open, sleep for `pause` seconds.",
    ],
    lesson_learnt="In the last case your function waited for 30 hours, in virtual time.",
)
