import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from course_lib import run_dag, simulate
from course_lib.sim import Deadlock, Stuck, block


def time_of(*makers):
    async def together():
        await asyncio.gather(*(make() for make in makers))
        return asyncio.get_running_loop().time()

    return simulate(together())


def test_a_long_timeout_is_a_timeout_and_no_deadlock():
    async def wait():
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(asyncio.Event().wait(), 400 * 86_400)

    assert time_of(wait) == 400 * 86_400


def test_it_works_inside_a_running_loop():
    async def kernel():
        return simulate(asyncio.sleep(1000, "done"))

    assert asyncio.run(kernel()) == "done"


def test_timers_that_tie_fire_in_the_order_set():
    async def race():
        woken = []

        async def sleeper(n):
            woken.append(await asyncio.sleep(5, n))

        await asyncio.gather(*map(sleeper, range(20)))
        return woken

    assert simulate(race()) == list(range(20))


def test_a_deadlock_says_who_waits_where(recwarn):
    left, right = asyncio.Lock(), asyncio.Lock()

    async def take(first, second):
        async with first:
            await asyncio.sleep(60)
            await second.acquire()

    tasks = {
        "risk": {"deps": [], "fn": lambda: take(left, right)},
        "report": {"deps": [], "fn": lambda: take(right, left)},
    }
    with pytest.raises(Deadlock, match="at 1:00") as caught:
        simulate(run_dag(tasks))
    waiting = dict(caught.value.waiting)
    assert waiting["risk"] == waiting["report"] == "in take: await second.acquire()"
    assert not left.locked()
    assert not recwarn


@pytest.mark.parametrize("in_thread", [False, True])
def test_a_busy_loop_is_stopped_and_leaves_no_thread(in_thread):
    spinning = []

    def spin():
        spinning.append(threading.current_thread())
        while True:
            pass

    async def main():
        await asyncio.to_thread(spin) if in_thread else spin()

    with pytest.raises(Stuck, match="does not end"):
        simulate(main(), real_seconds=0.3)
    spinning[0].join(30)
    assert not spinning[0].is_alive()


def test_time_stands_still_while_a_thread_works():
    async def compute():
        return await asyncio.wait_for(asyncio.to_thread(threading.Event().wait, 0.05), 0.001)

    assert time_of(compute) == 0


def test_blocking_holds_up_the_loop_unless_it_is_in_a_thread():
    async def rude():
        block(10)

    assert time_of(rude, rude, rude) == 30
    assert time_of(*[lambda: asyncio.to_thread(block, 10)] * 3) == 10


def test_an_executor_keeps_its_size():
    with ThreadPoolExecutor(2) as pool:
        assert (
            time_of(*[lambda: asyncio.get_running_loop().run_in_executor(pool, block, 10)] * 5)
            == 30
        )


def test_the_default_executor_keeps_its_size():
    async def choose_pool():
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(2))

    assert time_of(choose_pool, *[lambda: asyncio.to_thread(block, 10)] * 5) == 30


def test_tasks_left_behind_are_cancelled():
    async def main():
        return asyncio.create_task(asyncio.sleep(99))

    assert simulate(main()).cancelled()


def test_a_function_in_place_of_a_coroutine_is_explained():
    with pytest.raises(TypeError, match="calling an async function"):
        simulate(run_dag)
