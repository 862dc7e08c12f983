"""A tasks dict as a networkx graph, with nothing lost."""

from functools import partial
from typing import Any

import networkx as nx

from course_lib.checks import Case, Fault, Faults, Mistake, expect, fault_at, show
from course_lib.checks.authoring.graph_cases import only_tasks
from course_lib.checks.authoring.shapes import WRONG_SHAPE
from course_lib.checks.practice.graphs import graph_exercise
from course_lib.plots import plot_graph


def to_digraph(tasks: dict[str, dict[str, list[str]]]) -> "nx.DiGraph[str]":
    digraph: nx.DiGraph[str] = nx.DiGraph()
    for name, task in tasks.items():
        digraph.add_node(name)
        for dep in task["deps"]:
            digraph.add_edge(dep, name)
    return digraph


def observe(answer: Any, case: Case) -> object:
    digraph = answer(case["tasks"])
    if not isinstance(digraph, nx.Graph):
        found = "None. Is a `return` missing?" if digraph is None else f"{type(digraph).__name__}."
        raise Mistake(WRONG_SHAPE, f"Your result should be an `nx.DiGraph`, but it is {found}")
    if not digraph.is_directed():
        raise Mistake("The graph's edges have no direction.", "Use `nx.DiGraph`, not `nx.Graph`.")
    return list(digraph), list(digraph.edges())


def judge(case: Case, seen: Any) -> Faults:
    tasks, nodes, edges = case["tasks"], expect(seen[0], list[str], "the list of nodes"), seen[1]
    only_tasks(nodes, tasks)
    arrows = {(dep, name) for name in tasks for dep in tasks[name]["deps"]}
    for tail, head in sorted(set(edges) - arrows):
        mistake = "An edge points backwards." if (head, tail) in arrows else "An edge is extra."
        why = f"Your graph has {tail} -> {head}, but {show(head)} does not need {show(tail)}."
        yield Fault(mistake, why, picture=partial(plot_graph, tasks, marked_edges=[(tail, head)]))
    for dep, name in sorted(arrows - set(edges)):
        yield Fault("An edge is missing.", f"Your graph lacks {dep} -> {name}.", marked=[dep, name])
    for name in sorted(tasks.keys() - nodes):
        yield fault_at(name, "A task with no arrows is lost.", "is not in your graph.")


exercise = graph_exercise(
    to_digraph,
    judge,
    observe=observe,
    hints=[
        "An edge brings its two ends into the graph. What brings in a task with no edges?",
        "Use `add_node(name)` and `add_edge(start, end)`. Adding a node twice does no harm.",
    ],
    lesson_learnt="When two programs disagree, suspect each, and the translation between them.",
)
