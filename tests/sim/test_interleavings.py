import asyncio
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from course_lib import run_dag, simulate
from course_lib.sim import Deadlock, TooManyInterleavings, explore, play, turn


def walkers(*lengths):
    async def walk(name, length):
        for _ in range(length):
            await turn(name)

    async def scenario():
        await asyncio.gather(*map(walk, "abcdef", lengths))

    return scenario


def counting(guard=lambda add: add, delays=(0, 0)):
    async def scenario():
        total = 0

        @guard
        async def add():
            nonlocal total
            await turn(lambda: f"reads {total}")
            seen = total
            await turn("writes")
            total = seen + 1

        async def add_after(delay):
            await asyncio.sleep(delay)
            await add()

        await asyncio.gather(*map(add_after, delays))
        return total

    return scenario


def locked(add):
    lock = asyncio.Lock()

    async def guarded():
        async with lock:
            await add()

    return guarded


def polling(add):
    busy = []

    async def guarded():
        while busy:
            await asyncio.sleep(0.01)
        busy.append(True)
        await add()
        busy.clear()

    return guarded


@settings(max_examples=15)
@given(st.lists(st.integers(0, 2), max_size=3))
def test_each_order_is_run_exactly_once(lengths):
    orders = [tuple(action for _, action in run.turns) for run in explore(walkers(*lengths))]
    letters = "".join(name * length for name, length in zip("abc", lengths, strict=False))
    assert sorted(orders) == sorted(set(permutations(letters)))


def test_a_lost_update_is_found_and_told_the_same_way_every_time():
    runs = explore(counting())
    assert sorted(run.result for run in runs) == [1, 1, 1, 1, 2, 2]
    assert runs == explore(counting())
    simplest = min((run for run in runs if run.result == 1), key=lambda run: run.switches)
    assert str(simplest) == "task 1 reads 0, task 2 reads 0, task 2 writes, task 1 writes"
    assert any("task 2 reads 1" in str(run) for run in runs)


@pytest.mark.parametrize("guard", [locked, polling])
def test_mutual_exclusion_is_respected(guard):
    assert {run.result for run in explore(counting(guard))} == {2}


def test_a_sleep_hides_no_race():
    assert {run.result for run in explore(counting(delays=(0, 86_400)))} == {1, 2}


def test_tasks_keep_their_names_and_their_dependencies():
    async def work(*inputs):
        await turn("works")

    deps = {"a": [], "b": ["a"], "c": ["a"]}
    runs = explore(lambda: run_dag({name: {"deps": deps[name], "fn": work} for name in deps}))
    assert ["".join(task for task, _ in run.turns) for run in runs] == ["abc", "acb"]


def test_a_deadlock_ends_only_the_runs_that_have_it():
    async def take(first, second):
        await turn("takes one")
        async with first:
            await turn("takes the other")
            async with second:
                pass

    async def scenario():
        a, b = asyncio.Lock(), asyncio.Lock()
        await asyncio.gather(take(a, b), take(b, a))

    assert {type(run.error) for run in explore(scenario)} == {Deadlock, type(None)}


def test_an_error_is_kept_with_the_turns_before_it():
    async def scenario():
        await turn("divides")
        return 1 / 0

    [run] = explore(scenario)
    assert str(run) == "main divides" and isinstance(run.error, ZeroDivisionError)


def test_a_cancelled_task_takes_no_turn():
    async def scenario():
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(turn("is too late"), 30)
        await turn("goes on")

    [run] = explore(scenario)
    assert (str(run), run.error) == ("main goes on", None)


def test_the_limits_are_named():
    async def endless():
        while True:
            await turn("tries again")

    assert len(explore(walkers(2, 2), most=6)) == 6
    with pytest.raises(TooManyInterleavings, match="more than 5 interleavings") as caught:
        explore(walkers(2, 2), most=5)
    assert len(caught.value.found) == 5
    with pytest.raises(TooManyInterleavings, match="more than 200 turns"):
        explore(endless)


def test_play_follows_the_chooser():
    run = play(walkers(1, 1, 1), lambda tasks: len(tasks) - 1)
    assert [action for _, action in run.turns] == ["c", "b", "a"]


def test_marked_code_also_runs_without_the_explorer():
    assert simulate(counting(locked)()) == asyncio.run(counting(locked)()) == 2


def test_a_called_scenario_is_refused():
    with pytest.raises(TypeError, match="without calling it"):
        explore(counting()())
