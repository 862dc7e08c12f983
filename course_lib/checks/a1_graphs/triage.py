"""Every task of a broken graph that can never start, and why."""

from collections.abc import Iterator
from functools import partial
from random import Random
from typing import Literal

from course_lib.checks import Case, Cases, Fault, Faults, example, show
from course_lib.checks.authoring import graph_cases
from course_lib.checks.authoring.graph_exercises import graph_exercise
from course_lib.checks.graphs import Graph, graph
from course_lib.graph import topo_sort
from course_lib.plots import plot_graph

UNKNOWN = "finds unknown dependencies"
CYCLES = "finds the tasks on every cycle"
BEHIND = "tells the tasks behind a problem from those that cause it"
MIXED = "handles several kinds of problem in one graph"


def _case(criterion: str, tasks: Graph, *absent: str) -> Case:
    return example(criterion, tasks={name: tasks[name] for name in tasks if name not in absent})


def cases(seed: int) -> Cases:
    yield _case(UNKNOWN, graph("fetch -> post", "tax -> post", "tax -> audit"), "tax")
    yield _case(CYCLES, graph("fetch -> match -> approve -> match"))
    # The same names with other arrows, in case an answer remembers an earlier graph.
    yield _case(CYCLES, graph("fetch -> match -> approve"))
    yield _case(CYCLES, graph("remind -> remind", "scan -> parse -> totals -> scan"))
    yield _case(BEHIND, graph("notify", "match -> approve -> match", "approve -> post -> notify"))
    yield _case(BEHIND, graph("notify", "pay", "tax -> post -> pay -> notify", "scan"), "tax")
    yield _case(BEHIND, graph("scan -> parse -> scan", "parse -> match -> post -> pay -> post"))
    for detour in "scan -> tax -> match", "parse -> tax -> scan":
        yield _case(CYCLES, graph("scan -> parse -> match -> scan", detour))
    yield _case(CYCLES, graph("post", "fetch -> tax -> post", "fetch -> match -> post"))
    yield _case(MIXED, graph("tax -> match -> approve -> match"), "tax")
    yield _case(MIXED, graph("tax -> remind -> remind"), "tax")
    yield _case(MIXED, graph("fetch -> parse -> post") | {"pay": {"deps": ["post", "post"]}})
    yield _case(MIXED, {})
    for typo in "Job7", "job7 ", "job", "job77", "":
        yield _case(UNKNOWN, {"job7": {"deps": []}, "post": {"deps": [typo]}})
    chance = Random(seed)
    for tasks in graph_cases.random_graphs(chance, 120):
        for _ in range(chance.randrange(7)):  # an arrow between any two tasks may close a cycle
            deps = chance.choice(list(tasks.values()))["deps"]
            deps.insert(chance.randint(0, len(deps)), chance.choice(list(tasks)))
        yield _case(MIXED, tasks, *chance.sample(list(tasks), chance.randrange(3)))
    tasks, names = graph_cases.long_chain(chance)
    yield _case(BEHIND, tasks, names[0])
    yield _case(CYCLES, tasks | {names[0]: {"deps": names[-1:]}})


def describe(case: Case) -> str:
    absent = {dep for task in case["tasks"].values() for dep in task["deps"]} - set(case["tasks"])
    notes = "".join(f", where {show(name)} is not a task" for name in sorted(absent))
    return graph_cases.describe_graph(case) + notes


def judge(case: Case, found: dict[str, str]) -> Faults:
    graph_cases.only_tasks(found, case["tasks"])
    draw = partial(plot_graph, case["tasks"], notes=found, title="Your reasons")
    for name, mistake, why in _objections(case["tasks"], found):
        yield Fault(mistake, f"{show(name)} {why}", picture=partial(draw, marked=[name]))
        return  # later objections would rest on this wrong entry


def _objections(tasks: Graph, found: dict[str, str]) -> Iterator[tuple[str, str, str]]:
    """A task, the mistake made about it and why: causes first, then what follows from them."""
    others = {}
    for name, task in tasks.items():
        ways_back = [graph_cases.route(tasks, name, dep) for dep in task["deps"] if dep in tasks]
        if absent := [dep for dep in task["deps"] if dep not in tasks]:
            if found.get(name) != "unknown":
                why = f"needs {show(absent[0])}, and that reason comes before any other."
                yield name, 'A task with an unknown dependency is not reported as "unknown".', why
        elif loop := next(filter(None, ways_back), []):
            if found.get(name) != "cycle":
                why = f"is on {' -> '.join([*loop, name])}."
                yield name, 'A task on a cycle is not reported as "cycle".', why
        else:
            others[name] = task["deps"]
    rest = {name: {"deps": [d for d in deps if d in others]} for name, deps in others.items()}
    for name in topo_sort(rest):
        stuck = [dep for dep in others[name] if dep in found]
        if not stuck and name in found:
            why = "needs only tasks that can run." if others[name] else "needs nothing."
            if len(set(others[name])) < len(others[name]):
                why += " Listing a dependency twice does no harm."
            yield name, "A task that can run is reported.", why
        elif stuck and name not in found:
            why = f"needs {show(stuck[0])}, which can never start."
            yield name, "A task that waits behind a problem is missing.", why
        elif found.get(name) == "cycle":
            why = f"waits for {show(stuck[0])}, but no arrows lead from it back to itself."
            yield name, "A task that is only stuck behind a problem is put on a cycle.", why
        elif found.get(name) == "unknown":
            why = f"waits for {show(stuck[0])}, but each name in its own `deps` is a task."
            yield name, "A task is blamed for an unknown name that it does not list.", why


exercise = graph_exercise(
    "triage",
    lesson="03_topological_sort",
    criteria=[UNKNOWN, CYCLES, BEHIND, MIXED],
    cases=cases,
    inputs=["tasks"],
    returns=dict[str, Literal["unknown", "cycle", "behind"]],
    judge=judge,
    describe=describe,
    hints=[
        "When Kahn's algorithm gets stuck, which tasks are left over? Are they all on a cycle?",
        "A task is on a cycle if following `deps` from it can bring you back to it. Such a walk "
        "has to remember where it has been, and to step over names that are not tasks.",
        "Write a helper that gathers every name that a task waits for, directly or not. Use it to "
        "find the two kinds of cause. A task that waits for one of those is behind it.",
    ],
)
