"""Kahn's algorithm, with repeated dependencies, cycles, and a count of its steps."""

import sys
from collections import Counter, deque
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from course_lib.checks import Case, Cases, Fault, Faults, example, expect, practice_exercise, show
from course_lib.checks.authoring.graph_cases import describe_graph, only_tasks
from course_lib.checks.graphs import Graph, graph
from course_lib.checks.practice.graphs import small_graphs
from course_lib.plots import plot_graph

ORDERS = "puts every task after all that it needs"
REPEATS = "accepts a repeated dependency"
CYCLES = "raises ValueError on a cycle"
SCALES = "does not search all the tasks at every step"


def kahn_sort(tasks: dict[str, dict[str, list[str]]]) -> list[str]:
    countdown = {name: len(task["deps"]) for name, task in tasks.items()}
    dependants: dict[str, list[str]] = {name: [] for name in tasks}
    for name, task in tasks.items():
        for dep in task["deps"]:
            dependants[dep].append(name)  # a repeated dependency counts twice, and is here twice

    ready = deque(name for name in tasks if countdown[name] == 0)
    order = []
    while ready:
        name = ready.popleft()
        order.append(name)
        for dependant in dependants[name]:
            countdown[dependant] -= 1
            if countdown[dependant] == 0:
                ready.append(dependant)

    if len(order) < len(tasks):
        raise ValueError("some tasks wait for each other")
    return order


def cases(seed: int) -> Cases:
    yield from (case | example(ORDERS) for case in small_graphs(seed))
    for deps in ["collect", "collect"], ["collect", "collect", "summarize"]:
        tasks = graph("notify", "summarize", "collect -> news -> summarize")
        yield example(REPEATS, tasks=tasks | {"notify": {"deps": deps}})
    for cycle in "risk -> notify -> risk", "collect -> risk -> notify -> risk", "risk -> risk":
        yield example(CYCLES, tasks=graph(cycle))
    yield example(SCALES)


def chain(size: int) -> Graph:
    """Declared from the last task to the first."""
    return dict(reversed(graph(" -> ".join(f"task {n}" for n in range(size))).items()))


def lines_run(fn: Callable[[Graph], object], tasks: Graph) -> tuple[object, int]:
    """The result, and the work that it took in lines of Python: a busy machine changes neither."""
    events: Counter[str] = Counter()

    def count(frame: object, event: str, argument: object) -> Any:
        events[event] += 1
        return count

    before = sys.gettrace()
    sys.settrace(count)
    try:
        result = fn(tasks)
        return list(result) if isinstance(result, Iterator) else result, events["line"]
    finally:
        sys.settrace(before)


def observe(answer: Any, case: Case) -> object:
    if "tasks" not in case:
        (_, few), (order, many) = (lines_run(answer, chain(size)) for size in (40, 160))
        return {"order": order, "growth": many / max(few, 1)}
    try:
        return {"order": lines_run(answer, case["tasks"])[0]}
    except ValueError as error:
        return {"refused": f"{error!r:.120}"}


def describe(case: Case) -> str:
    return describe_graph(case) if "tasks" in case else "160 tasks in a chain, declared backwards"


def judge(case: Case, seen: Any) -> Faults:
    [criterion] = case["criteria"]
    if "refused" not in expect(seen, dict[str, Any]):
        order = expect(seen["order"], list[str])
        if criterion == CYCLES:
            why = f"You returned {show(order)}. No order can run it: raise ValueError."
            yield Fault("A graph with a cycle is not refused.", why)
        yield from judge_order(case.get("tasks", chain(160)), order)
    elif criterion != CYCLES:
        why = f"You raised {seen['refused']}. Does every countdown go down as often as it counted?"
        if criterion == REPEATS:
            yield Fault("A repeated dependency is taken for a cycle.", why)
        yield Fault("A graph with no cycle is refused.", why)
    if criterion == SCALES and seen["growth"] > 8:
        why = f"It took {seen['growth']:.0f} times the steps of a chain of 40, not about 4 times."
        advice = "After placing a task, visit only its dependants."
        yield Fault("The work grows with the square of the number of tasks.", f"{why} {advice}")


def judge_order(tasks: Graph, order: list[str]) -> Faults:
    def fault(mistake: str, name: str, why: str, *others: str) -> Fault:
        places = {task: f"place {order.index(task) + 1}" for task in tasks if task in order}
        picture = partial(plot_graph, tasks, marked=[name, *others], notes=places)
        evidence = f"You returned {show(order)}. {show(name)} {why}."
        return Fault(mistake, evidence, picture=picture if len(tasks) < 20 else None)

    only_tasks(order, tasks)
    for name in sorted(tasks.keys() - order):
        yield fault("A task is left out.", name, "has to run too")
    for place, name in enumerate(order):
        if name in order[:place]:
            yield fault("A task is placed twice.", name, "should become ready only once")
        elif dep := next((dep for dep in tasks[name]["deps"] if dep not in order[:place]), None):
            yield fault("A task comes before one that it needs.", name, f"needs {show(dep)}", dep)


exercise = practice_exercise(
    kahn_sort,
    cases,
    judge,
    observe=observe,
    describe=describe,
    picture=lambda case: plot_graph(case.get("tasks", chain(4))),
    hints=[
        "Placing a task changes only its dependants' countdowns. Lesson 02 built a table of them.",
        "Build the countdowns and that table once, before the loop. Treat a repeated dependency "
        "alike in both: twice in each, or once in each.",
        "While some task is ready: place it, count its dependants down, and make ready those that "
        "reach 0. If tasks are left over at the end, raise ValueError.",
    ],
    lesson_learnt="Each task is placed once and each arrow is followed once. The library's "
    "`run_dag` keeps the same countdowns, and starts a task where you place one.",
)
