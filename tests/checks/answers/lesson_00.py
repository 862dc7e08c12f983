import asyncio


async def all_at_once(shares, fetch_price):
    prices = await asyncio.gather(*map(fetch_price, shares))
    return float(sum(count * price for count, price in zip(shares.values(), prices, strict=True)))


async def no_await(shares, fetch_price):
    return sum(count * fetch_price(company) for company, count in shares.items())


async def own_loop(shares, fetch_price):
    total = 0
    for company, count in shares.items():
        request = fetch_price(company)
        try:
            total += count * asyncio.run(request)
        finally:
            request.close()
    return total


async def prices_only(shares, fetch_price):
    return sum([await fetch_price(company) for company in shares])


async def returns_in_the_loop(shares, fetch_price):
    for company, count in shares.items():
        return count * await fetch_price(company)
    return 0


async def overwrites_the_total(shares, fetch_price):
    total = 0
    for company, count in shares.items():
        total = count * await fetch_price(company)
    return total


async def asks_for_all(shares, fetch_price):
    return await fetch_price(shares)


async def recursive(is_open, pause):
    if is_open():
        return True
    for _ in range(2):
        await asyncio.sleep(pause / 2)
    return await recursive(is_open, pause)


async def sleep_not_awaited(is_open, pause):
    while not is_open():
        asyncio.sleep(pause).close()


async def sleeps_first(is_open, pause):
    await asyncio.sleep(pause)
    while not is_open():
        await asyncio.sleep(pause)


async def looks_once(is_open, pause):
    if not is_open():
        await asyncio.sleep(pause)


async def no_brackets(is_open, pause):
    while not is_open:
        await asyncio.sleep(pause)


async def always_a_minute(is_open, pause):
    while not is_open():
        await asyncio.sleep(60)


async def oversleeps(is_open, pause):
    seen = False
    while not seen:
        seen = is_open()
        await asyncio.sleep(pause)


async def awaits_the_question(is_open, pause):
    while not await is_open():
        await asyncio.sleep(pause)


RIGHT = {
    "stopwatch": [lambda seconds: str(seconds // 60) + ":" + str(seconds % 60).zfill(2)],
    "portfolio_value": [all_at_once],
    "wait_until": [recursive],
}

WRONG = {
    "stopwatch": [
        (lambda seconds: f"{seconds // 60}:{seconds % 60}", "do not have two digits"),
        (lambda seconds: f"{seconds / 60}:{seconds % 60:02}", "not two whole numbers"),
        (lambda seconds: f"{round(seconds / 60)}:{seconds % 60:02}", "another time"),
        (lambda seconds: f"{seconds // 60:02}:{seconds % 60:02}", "zero in front"),
        (lambda seconds: f"0:{seconds:02}", "whole minute is left"),
        (lambda seconds: print(seconds), "`return` missing"),
    ],
    "portfolio_value": [
        (no_await, "an `await` is missing"),
        (own_loop, "instead of `asyncio.run(work())`"),
        (lambda shares, fetch_price: 92, "`async def`"),
        (prices_only, "without the number of shares"),
        (returns_in_the_loop, "never fetched"),
        (overwrites_the_total, "Only one holding"),
        (asks_for_all, "name of one company"),
    ],
    "wait_until": [
        (sleep_not_awaited, "No time passes"),
        (sleeps_first, "first look comes after a sleep"),
        (looks_once, "without having seen the market open"),
        (no_brackets, "never called"),
        (always_a_minute, "not `pause` seconds apart"),
        (oversleeps, "sleeps again"),
        (awaits_the_question, "is a plain function"),
    ],
}
