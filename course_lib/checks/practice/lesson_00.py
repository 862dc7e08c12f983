"""Practice for lesson 00: using a check, awaiting a coroutine, sleeping in virtual time."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Iterator
from math import isclose
from random import Random
from typing import Any

from course_lib.checks import Case, Checks, Exercise, Fault, Mistake, awaitable, expect, show
from course_lib.sim import simulate

LESSON = "00_start_here"

# Worked answers quote these names, so that they still run when pasted into a notebook.
PriceService = Callable[[str], Awaitable[int]]
Question = Callable[[], bool]


def stopwatch(seconds: int) -> str:
    minutes, rest = divmod(seconds, 60)
    return f"{minutes}:{rest:02}"


SPLITS, PADS = "splits a time into minutes and seconds", "writes the seconds with two digits"


def stopwatch_cases(seed: int) -> Iterator[Case]:
    chance = Random(seed)
    for seconds in [75, 65, 110, 30, 120, 0, 1323, 3599, *chance.sample(range(3600), 10)]:
        yield {"seconds": seconds, "criteria": [PADS if seconds % 60 < 10 else SPLITS]}


def judge_stopwatch(case: Case, observation: Any) -> Iterator[Fault]:
    text = expect(observation, str)
    said = f"For {case['seconds']} seconds you returned {show(text, 60)}"
    if not (parts := re.fullmatch(r"([0-9]{1,9}):([0-9]{1,9})", text)):
        yield Fault("The text is not two whole numbers with a colon between them.", f"{said}.")
        return
    minutes, rest = parts.groups()
    if (meant := 60 * int(minutes) + int(rest)) != case["seconds"]:
        yield Fault("The text stands for another time.", f"{said}, which is {meant} seconds.")
    elif int(rest) >= 60:
        yield Fault("A whole minute is left among the seconds.", f"{said}. Seconds stop at 59.")
    elif len(rest) != 2:
        yield Fault(
            "The seconds do not have two digits.",
            f"{said}. A stopwatch always shows two digits after the colon.",
        )
    elif minutes != str(int(minutes)):
        yield Fault("The minutes have a zero in front.", f"{said}. Only the seconds are padded.")


async def portfolio_value(shares: dict[str, int], fetch_price: "PriceService") -> int:
    total = 0
    for company, count in shares.items():
        price = await fetch_price(company)
        total += count * price
    return total


def value_cases(seed: int) -> Iterator[Case]:
    yield {"shares": {"Alder Wind": 2}, "prices": {"Alder Wind": 46}}
    chance = Random(seed)
    companies = ["Alder Wind", "Brook Rail", "Cobalt Foods", "Dune Glass"]
    for size in (2, 3, 4, 0):
        yield {
            "shares": {company: chance.randint(2, 9) for company in companies[:size]},
            "prices": {company: chance.randint(10, 99) for company in companies[:size]},
        }


def observe_value(answer: Any, case: Case) -> dict[str, object]:
    fetched = []

    async def fetch_price(company: str) -> int:
        if not isinstance(company, str) or company not in case["prices"]:
            raise Mistake(
                "`fetch_price` takes the name of one company.", f"You gave it {show(company, 60)}."
            )
        await asyncio.sleep(0.2)
        fetched.append(company)
        return int(case["prices"][company])

    async def main() -> object:
        return await awaitable(answer(dict(case["shares"]), fetch_price))

    return {"total": simulate(main()), "fetched": fetched}


def judge_value(case: Case, observation: Any) -> Iterator[Fault]:
    total, shares, prices = expect(observation["total"], float), case["shares"], case["prices"]
    holdings = [f"{count} shares of {name} at {prices[name]}" for name, count in shares.items()]
    said = f"With {' and '.join(holdings) or 'no shares'}, you returned {total:g}."
    worth = [count * prices[name] for name, count in shares.items()]
    if skipped := [name for name in shares if name not in observation["fetched"]]:
        yield Fault(
            "A price is never fetched.",
            f"{said} The `fetch_price` that was passed in never answered about "
            f"{show(skipped[0])}. Is the `return` inside the loop, or an `await` missing?",
        )
    elif isclose(total, sum(worth)):
        return
    elif total == sum(prices.values()):
        yield Fault("The prices are added up without the number of shares.", said)
    elif total in worth:
        yield Fault("Only one holding is counted.", f"{said} Add each one to the total.")
    else:
        yield Fault("The total is not the sum of shares times price.", said)


async def wait_until(is_open: "Question", pause: float) -> None:
    while not is_open():
        await asyncio.sleep(pause)


MOST_LOOKS = 1000  # far more than any case calls for; then the market opens, to end a wrong answer


def waiting_cases(seed: int) -> Iterator[Case]:
    yield {"opens": 90, "pause": 60}
    yield {"opens": 0, "pause": 60}
    yield {"opens": 100, "pause": 15}
    chance = Random(seed)
    yield {"opens": chance.randint(8, 60) * 3600 + 1, "pause": chance.choice([600, 900, 1800])}


def observe_waiting(answer: Any, case: Case) -> dict[str, object]:
    looks: list[float] = []

    def is_open() -> bool:
        looks.append(asyncio.get_running_loop().time())
        if len(looks) > MOST_LOOKS and looks[-1] == 0:
            raise Mistake(
                "No time passes between one look and the next.",
                f"You called `is_open()` {MOST_LOOKS} times while the clock stood at 0 s. "
                "`asyncio.sleep(pause)` only makes a coroutine: it is `await` that waits.",
            )
        return looks[-1] >= case["opens"] or len(looks) > MOST_LOOKS

    async def main() -> float:
        try:
            await awaitable(answer(is_open, case["pause"]))
        except TypeError as error:
            if "bool" not in str(error) or "await" not in str(error):
                raise
            raise Mistake(
                "Something is awaited that is not a coroutine.",
                "`is_open` is a plain function: `is_open()` is True or False already.",
            ) from None
        return asyncio.get_running_loop().time()

    return {"ended": simulate(main()), "looks": sorted(set(looks))[:MOST_LOOKS]}


def describe_market(case: Case) -> str:
    return f"a market that opens at {case['opens']} s and a pause of {case['pause']} s"


def judge_waiting(case: Case, observation: Any) -> Iterator[Fault]:
    looks, ended = observation["looks"], observation["ended"]
    if not looks:
        raise Mistake(
            "`is_open` is never called.",
            "It is a function, so ask it with brackets: `is_open()`. The bare name counts as true.",
        )
    times = ", ".join(f"{look:g}" for look in looks[:6]) + ", ..." * (len(looks) > 6)
    said = f"With {describe_market(case)}, you looked at {times} s and returned at {ended:g} s."
    seen_open = next((look for look in looks if look >= case["opens"]), None)
    if looks[0] > 0:
        yield Fault("The first look comes after a sleep.", f"{said} It might be open already.")
    elif not all(isclose(look, turn * case["pause"]) for turn, look in enumerate(looks)):
        yield Fault("The looks are not `pause` seconds apart.", said)
    elif seen_open is None:
        yield Fault("It returns without having seen the market open.", f"{said} Keep looking.")
    elif ended > seen_open:
        yield Fault("It sleeps again after it has seen the market open.", said)


check = Checks(
    Exercise(
        name="stopwatch",
        lesson=LESSON,
        criteria=[SPLITS, PADS],
        cases=stopwatch_cases,
        observe=lambda answer, case: answer(case["seconds"]),
        judge=judge_stopwatch,
        hints=[
            "Try 65 seconds by hand. What does a stopwatch show after the colon?",
            "`//` gives the whole minutes, and `%` gives the seconds that are left.",
            'A format can pad a number with zeros: `f"{7:03}"` is "007".',
        ],
        worked=stopwatch,
        lesson_learnt="The library has this as `clock`, and the lessons use it for every time.",
    ),
    Exercise(
        name="portfolio_value",
        lesson=LESSON,
        criteria=["awaits every price and adds up the holdings"],
        cases=value_cases,
        observe=observe_value,
        judge=judge_value,
        describe=lambda case: f"shares={show(case['shares'])}",
        hints=[
            "`fetch_price(company)` gives a coroutine. What turns that into a number?",
            "Loop over `shares.items()`. Await each price, multiply it by the number of shares, "
            "and add that to a total. Return after the loop.",
        ],
        worked=portfolio_value,
        lesson_learnt="Apart from `async` and `await`, it is the function that you would have "
        "written anyway. Whoever calls it now has to await it in turn.",
    ),
    Exercise(
        name="wait_until",
        lesson=LESSON,
        criteria=["looks at once, then after every pause, until the market is open"],
        cases=waiting_cases,
        observe=observe_waiting,
        judge=judge_waiting,
        describe=describe_market,
        hints=[
            "You cannot know how many looks it will take. Which kind of loop suits that?",
            "`is_open` is a plain function, so call it without `await`. The sleep needs one.",
            "For as long as the market is not open, sleep for `pause` seconds.",
        ],
        worked=wait_until,
        lesson_learnt="In the last case your function waited for more than eight hours. "
        "The check ran it in virtual time.",
    ),
)
