"""A newcomer's slips with asyncio are named, and errors that only look like them are not."""

import asyncio
import gc
import warnings

import pytest

from course_lib import simulate
from course_lib.checks.a5_steps import check
from course_lib.checks.engine.errors import explain
from course_lib.checks.engine.judging import assess


async def plain_with_on_a_timeout():
    with asyncio.timeout(1):
        pass


async def plain_with_on_a_lock():
    with asyncio.Lock():
        pass


async def plain_with_on_a_number():
    with 1:
        pass


async def gathers_a_list():
    await asyncio.gather([])


async def hashes_a_list():
    return {[]: 1}


async def gathers_what_hashes_a_list():
    await asyncio.gather(hashes_a_list())


async def awaits_twice():
    pause = asyncio.sleep(1)
    await pause
    await pause


@pytest.mark.parametrize(
    ("answer", "diagnosis"),
    [
        (plain_with_on_a_timeout, "`async with` is needed"),
        (plain_with_on_a_lock, "`async with` is needed"),
        (plain_with_on_a_number, "raises TypeError"),
        (gathers_a_list, "given one list"),
        (gathers_what_hashes_a_list, "raises TypeError"),
        (awaits_twice, "awaited twice"),
    ],
)
def test_diagnosis(answer, diagnosis):
    with pytest.raises((TypeError, RuntimeError)) as raised:
        simulate(answer())
    assert diagnosis in explain(raised.value)[0]


def test_a_missing_await_does_not_warn_under_a_later_cell():
    async def keep_trying(call, *limits, **more):
        tries = [asyncio.sleep(1)]
        tries.append(tries)  # so that only the garbage collector frees it
        return tries[0].result

    gc.collect()
    assert assess(check.exercises["keep_trying"], keep_trying).faults
    with warnings.catch_warnings(record=True, action="always") as later:
        gc.collect()
    assert not later
