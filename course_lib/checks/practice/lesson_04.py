"""Practice for lesson 04: run a level, price the barrier, and predict the effect of a change."""

import asyncio
from collections.abc import Iterator
from functools import partial
from itertools import takewhile
from random import Random
from typing import Any

from course_lib.cases.stand_ins import sleepers
from course_lib.checks import Case, Checks, Exercise, Fault, awaitable, expect, quiz, show
from course_lib.checks.graphs import PORTFOLIO_TASKS, Graph, arrows, graph, random_graph
from course_lib.graph import Seconds, TaskName, Tasks, critical_path, resolve_levels
from course_lib.plots import plot_timelines
from course_lib.runner import run_dag, run_levels, run_sequential
from course_lib.sim import simulate

LESSON = "04_parallel_levels"

# run_level

INPUTS = "calls each task once, with its dependencies' results"
TOGETHER = "runs the level's tasks at the same time"
RESULTS = "returns each task's result under its name"


# "Tasks" is in quotes so that a student can paste a worked answer without importing it.
async def run_level(
    tasks: "Tasks", level: list[str], results: dict[str, object]
) -> dict[str, object]:
    calls = []
    for name in level:
        inputs = [results[dep] for dep in tasks[name]["deps"]]
        calls.append(tasks[name]["fn"](*inputs))
    return dict(zip(level, await asyncio.gather(*calls), strict=True))


def _level_cases(seed: int) -> Iterator[Case]:
    yield {"tasks": graph("collect -> risk"), "level": {"risk": 20}, "criteria": [INPUTS, RESULTS]}
    yield {"tasks": graph("prices", "news"), "level": {"prices": 30, "news": 10}}
    join = graph("news -> draft", "risk -> notify", "news -> notify", "report -> notify")
    yield {"tasks": join, "level": {"notify": 10, "draft": 5}}
    chance = Random(seed)
    for size in 6, 10:
        tasks = random_graph(chance, size, PORTFOLIO_TASKS)
        level = max(resolve_levels(tasks), key=len)
        yield {"tasks": tasks, "level": {name: chance.randint(1, 60) for name in level}}


def _describe_level(case: Case) -> str:
    return f"{arrows(case['tasks'])} and the level {show(list(case['level']))}"


def _observe_level(answer: Any, case: Case) -> object:
    calls: list[dict[str, Any]] = []

    async def work(name: TaskName, *inputs: object) -> str:
        start = asyncio.get_running_loop().time()
        calls.append({"task": name, "inputs": inputs, "start": start})
        return await asyncio.sleep(case["level"].get(name, 1), f"{name}'s result")

    async def run() -> object:
        tasks = {name: task | {"fn": partial(work, name)} for name, task in case["tasks"].items()}
        earlier = takewhile(case["level"].keys().isdisjoint, resolve_levels(tasks))
        results = {name: f"{name}'s result" for level in earlier for name in level}
        return await awaitable(answer(tasks, list(case["level"]), results), "`run_level`")

    return {"returned": simulate(run()), "calls": calls}


def _judge_level(case: Case, observation: Any) -> Iterator[Fault]:
    level, calls = case["level"], observation["calls"]
    returned = expect(observation["returned"], dict[str, Any])
    setting = f"With {_describe_level(case)}:\n"
    called = [call["task"] for call in calls]
    if sorted(called) != sorted(level):
        yield Fault(
            "The level's tasks do not each run once.",
            f"{setting}The tasks that began were {show(called)}. A coroutine begins only when it "
            "is awaited or gathered.",
        )
        return
    for call in calls:
        deps = case["tasks"][call["task"]]["deps"]
        if list(call["inputs"]) != [f"{dep}'s result" for dep in deps]:
            yield Fault(
                "A task does not get one argument for each dependency, in `deps` order.",
                f"{setting}{show(call['task'])} needs {show(deps)}, and its arguments were "
                f"{show(call['inputs'])}.",
                INPUTS,
            )
        if call["start"] > 0 and len(level) > 1:
            spans = [(c["task"], c["start"], c["start"] + level[c["task"]]) for c in calls]
            yield Fault(
                "The tasks take turns instead of overlapping.",
                f"{setting}{show(call['task'])} started only after {call['start']:g} s. An `await` "
                "inside the loop holds the loop up until that task has ended.",
                TOGETHER,
                partial(plot_timelines, {"Your level": spans}),
            )
    if returned != {name: f"{name}'s result" for name in level}:
        yield Fault(
            "The dict does not hold just this level's names, with their own results.",
            f"{setting}You returned {show(returned)}.",
            RESULTS,
        )


# barrier_cost


def barrier_cost(tasks: "Tasks", durations: dict[str, float]) -> float:
    by_level = sum(max(durations[name] for name in level) for level in resolve_levels(tasks))
    return by_level - critical_path(tasks, durations).seconds


def _cost_cases(seed: int) -> Iterator[Case]:
    def case(tasks: Graph, **durations: Seconds) -> Case:
        return {"tasks": tasks, "durations": durations}

    yield case(graph("news -> summarize", "risk"), news=20, summarize=15, risk=45)
    yield case(graph("news -> summarize", "risk"), news=50, summarize=15, risk=45)
    yield case(graph("news -> draft", "risk -> hedge"), news=20, draft=40, risk=45, hedge=5)
    chance = Random(seed)
    for size in range(5, 12):
        tasks = random_graph(chance, size, PORTFOLIO_TASKS, most_deps=2)
        yield case(tasks, **{name: chance.randint(1, 60) for name in tasks})


def _describe_cost(case: Case) -> str:
    return f"{arrows(case['tasks'])} and durations {show(case['durations'])}"


def _judge_cost(case: Case, observation: Any) -> Iterator[Fault]:
    given, tasks = expect(observation, float), sleepers(case["tasks"], case["durations"])
    runs = {"By level": simulate(run_levels(tasks)), "By dependency": simulate(run_dag(tasks))}
    slow, fast = (run.elapsed for run in runs.values())
    if abs(given - (slow - fast)) < 1e-6:
        return
    flat = simulate(run_sequential(tasks)).elapsed
    waits = runs["By level"].trace
    likely = {
        sum(span.start - waits.ready_at(span.task) for span in waits): (
            "This adds up the tasks' waits, but not every wait delays the end of the run."
        ),
        flat - fast: "A level is counted as the sum of its tasks, although they overlap.",
        flat - slow: "This is what levels save over a sequence, not what the barrier costs.",
        fast - slow: "The subtraction is the wrong way round.",
        slow: "This is the whole run by level, not the part that the barrier adds.",
    }
    yield Fault(
        likely.get(given, "This is not the gap between the two runs."),
        f"With {_describe_cost(case)}, you returned {given:g}.\n"
        f"The run takes {slow:g} s by level and {fast:g} s by dependency.",
        picture=partial(plot_timelines, runs, show_waiting=True),
    )


TIMES = ["3:11", "7:41", "8:11", "9:11", "10:41", "14:51", "18:11"]

check = Checks(
    Exercise(
        name="run_level",
        lesson=LESSON,
        criteria=[INPUTS, TOGETHER, RESULTS],
        cases=_level_cases,
        observe=_observe_level,
        judge=_judge_level,
        describe=_describe_level,
        hints=[
            "Calling an `async def` only makes a coroutine, so you can make them all in a loop "
            "before any of them runs.",
            "`gather` takes its coroutines as separate arguments, so their list needs a `*` too.",
            "`gather` returns the results in the order given, whichever ends first. `zip` can pair "
            "them with the level's names.",
        ],
        worked=run_level,
        lesson_learnt="Make every call first and await once. An `await` in the loop is a sequence.",
    ),
    Exercise(
        name="barrier_cost",
        lesson=LESSON,
        criteria=["gives the seconds that the barrier adds"],
        cases=_cost_cases,
        observe=lambda answer, case: answer(case["tasks"], case["durations"]),
        judge=_judge_cost,
        describe=_describe_cost,
        hints=[
            "How long does one level take? How long does a run by dependency take?",
            "`resolve_levels` gives the levels, and `critical_path(...).seconds` the other time.",
        ],
        worked=barrier_cost,
        lesson_learnt="The barrier is free when the slowest tasks of the levels form one chain.",
    ),
    quiz(
        "what_if",
        lesson=LESSON,
        choices={
            "quick risk": TIMES,
            "quick news": TIMES,
            "audit": TIMES,
            "forecast": TIMES,
            "workers": [1, 2, 3, 4, 5, 6],
        },
        key={
            "quick risk": "8:11",
            "quick news": "7:41",
            "audit": "8:11",
            "forecast": "10:41",
            "workers": 3,
        },
        nudges={
            "quick risk": "Is `risk` on the critical path?",
            "quick news": "Once `news` is quick, which chain is the slowest?",
            "audit": "When can `audit` start, and when does it end? Does anything wait for it?",
            "forecast": "`notify` waits for the last of its four inputs. Which is that?",
            "workers": "By dependency, how many bars overlap at most? Would one fewer do?",
        },
        hints=[
            "Write down each chain from `collect` to a leaf, with its length. The longest decides.",
            "The chains take 30 + 420 + 11, 30 + 412 + 11 and 30 + 360 + 90 + 11 seconds. Change "
            "or add one, and compare them again.",
        ],
        lesson_learnt="A change matters only as far as it changes the slowest chain.",
    ),
)
