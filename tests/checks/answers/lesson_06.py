import asyncio


async def start_then_sleep(jobs, gap):
    tasks = []
    for job in jobs:
        tasks.append(asyncio.create_task(job()))
        await asyncio.sleep(gap)
    return [await task for task in tasks]


async def gap_after_each_end(jobs, gap):
    return [await asyncio.sleep(gap, await job()) for job in jobs]


async def same_delay_for_all(jobs, gap):
    await asyncio.sleep(gap)
    return await asyncio.gather(*(job() for job in jobs))


async def coroutines_do_not_start(jobs, gap):
    waiting = [await asyncio.sleep(gap, job()) for job in jobs]
    return await asyncio.gather(*waiting)


async def in_order_of_finishing(jobs, gap):
    results = []

    async def run(place, job):
        await asyncio.sleep(place * gap)
        results.append(await job())

    await asyncio.gather(*map(run, range(len(jobs)), jobs))
    return results


def cancelling(wait):
    async def all_or_stop(jobs):
        tasks = [asyncio.create_task(job()) for job in jobs]
        try:
            return await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()
            if wait:
                await asyncio.wait(tasks)

    return all_or_stop


async def bare_gather(jobs):
    return await asyncio.gather(*(job() for job in jobs))


async def in_sequence(jobs):
    return [await job() for job in jobs]


async def hides_the_error(jobs):
    try:
        return await cancelling(wait=True)(jobs)
    except ConnectionError:
        return []


KEY = {"a": "rate limiter", "b": "semaphore", "c": "thread", "d": "semaphore"}

RIGHT = {
    "staggered": [start_then_sleep],
    "remedies": [KEY | {"a": "Rate_limiter"}],
    "all_or_stop": [cancelling(wait=True)],
}
WRONG = {
    "staggered": [
        (in_order_of_finishing, "in the jobs' order"),
        (same_delay_for_all, "later than it should"),
        (coroutines_do_not_start, "later than it should"),
        (lambda jobs, gap: bare_gather(jobs), "before its gap has passed"),
        (gap_after_each_end, "waits for another to end"),
    ],
    "remedies": [
        (KEY | {"a": "semaphore"}, "Only one call is ever under way"),
        (KEY | {"c": "semaphore"}, "Nothing is refused here"),
        (KEY | {"d": "rate limiter"}, "Calls already start"),
    ],
    "all_or_stop": [
        (hides_the_error, "hidden from the caller"),
        (in_sequence, "do not run side by side"),
        (cancelling(wait=False), "ends while a job is still running"),
        (bare_gather, "sibling of the failed job carries on"),
    ],
}
