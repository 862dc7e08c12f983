"""Graphs whose tasks take time: as cases, as a student's answer, and really run."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from random import Random
from typing import Any

from course_lib.cases.stand_ins import sleepers
from course_lib.checks.authoring.call_log import Call, now
from course_lib.checks.authoring.forms import example
from course_lib.checks.authoring.graph_cases import describe_graph, random_graphs
from course_lib.checks.authoring.student_graphs import sound_graph
from course_lib.checks.engine.exercise import Case, Mistake
from course_lib.checks.engine.plain import show
from course_lib.checks.graphs import Graph, graph
from course_lib.graph import Seconds, TaskName
from course_lib.runner import Run, run_dag
from course_lib.sim import simulate

Durations = Mapping[TaskName, Seconds]
LONGEST = 600
WEEKS = range(100_000, 2_500_000, 100_000)  # durations of up to four weeks


def timed(*chains: str, **durations: Seconds) -> Case:
    """`timed("a -> b", a=5, b=9, c=2)`: the tasks are declared in the order of their durations."""
    return example(tasks=graph(*durations, *chains), durations=durations)


def random_timed(chance: Random, count: int, *scales: Sequence[Seconds]) -> Iterator[Case]:
    """Random graphs, each with its durations from the next of the `scales`."""
    for number, tasks in enumerate(random_graphs(chance, count)):
        scale = scales[number % len(scales)]
        yield example(tasks=tasks, durations={name: chance.choice(scale) for name in tasks})


def describe_timed(case: Case) -> str:
    return f"{describe_graph(case)} and durations {show(case['durations'])}"


def rehearse(tasks: Graph, durations: Durations, workers: int | None = None) -> Run:
    """The graph, run by dependency in virtual time."""
    return simulate(run_dag(sleepers(tasks, durations), workers=workers))


def timed_answer(value: Any, what: str, most: int) -> tuple[Graph, Durations]:
    """A student's graph, in which each task has "seconds", and those durations."""
    tasks = sound_graph(value, what, most)
    for name, task in tasks.items():
        seconds = task.get("seconds")
        if type(seconds) not in (int, float) or seconds not in range(1, LONGEST + 1):
            raise Mistake(
                f'Each task needs "seconds", a whole number from 1 to {LONGEST}.',
                f"In {what}, {show(name)} is {show(task)}.",
            )
    return tasks, {name: int(task["seconds"]) for name, task in tasks.items()}


def watched(
    case: Case, calls: list[Call], results: Mapping[str, object], errors: Mapping[str, Exception]
) -> Graph:
    """The case's graph, with functions that sleep, return or raise, and are noted in `calls`."""

    async def run(name: TaskName, *inputs: object) -> object:
        calls.append(call := {"task": name, "inputs": inputs, "start": now(), "state": "running"})
        try:
            if case["durations"][name]:
                await asyncio.sleep(case["durations"][name])
        except asyncio.CancelledError:
            call.update(end=now(), state="cancelled")
            raise
        call.update(end=now(), state="failed" if name in errors else "done")
        if name in errors:
            raise errors[name]
        return results.get(name)

    return {name: task | {"fn": partial(run, name)} for name, task in case["tasks"].items()}
