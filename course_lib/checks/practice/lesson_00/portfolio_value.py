"""Await in a loop: the value of some shares, with prices from a slow service."""

import asyncio
from math import isclose
from typing import Any

from course_lib.checks import Case, Cases, Fault, Faults, Mistake, awaitable, expect, show
from course_lib.checks.authoring.worked import practice_exercise


async def portfolio_value(shares: dict[str, int], fetch_price: Any) -> int:
    total = 0
    for company, count in shares.items():
        price = await fetch_price(company)
        total += count * price
    return total


def cases(seed: int) -> Cases:
    held = [("Alder Wind", 2, 46), ("Brook Rail", 7, 15), ("Cobalt Foods", 3, 81)]
    for some in held[:1], held[:2], held, []:
        yield {"shares": {c: n for c, n, _ in some}, "prices": {c: price for c, _, price in some}}


async def observe(answer: Any, case: Case) -> object:
    fetched = []

    async def fetch_price(company: str) -> object:
        if not isinstance(company, str) or company not in case["prices"]:
            given = f"You gave it {show(company, 60)}."
            raise Mistake("`fetch_price` takes the name of one company.", given)
        fetched.append(await asyncio.sleep(0.2, company))
        return case["prices"][company]

    return await awaitable(answer(case["shares"], fetch_price)), fetched


def judge(case: Case, seen: Any) -> Faults:
    total, fetched, prices = expect(seen[0], float), seen[1], case["prices"]
    worth = [count * prices[name] for name, count in case["shares"].items()]
    said = f"You returned {total:g}."
    if skipped := [name for name in prices if name not in fetched]:
        said += f" The `fetch_price` that was passed in never answered about {show(skipped[0])}."
        advice = "Is the `return` inside the loop, or an `await` missing?"
        yield Fault("A price is never fetched.", f"{said} {advice}")
    elif not isclose(total, sum(worth)):
        if total == sum(prices.values()):
            yield Fault("The prices are added up without the number of shares.", said)
        if total in worth:
            yield Fault("Only one holding is counted.", f"{said} Add each one to the total.")
        yield Fault("The total is not the sum of shares times price.", said)


exercise = practice_exercise(
    portfolio_value,
    cases,
    judge,
    observe=observe,
    hints=[
        "`fetch_price(company)` gives a coroutine. What turns that into a number?",
        "Loop over `shares.items()`. Await each price, multiply it by the number of shares, and "
        "add that to a total. Return after the loop.",
    ],
    lesson_learnt="Apart from `async` and `await`, it is the function that you would have written "
    "anyway. Whoever calls it now has to await it in turn.",
)
