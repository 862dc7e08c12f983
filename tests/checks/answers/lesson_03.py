from graphlib import TopologicalSorter

import networkx as nx

from course_lib import topo_sort


def with_graphlib(tasks):
    return TopologicalSorter({name: task["deps"] for name, task in tasks.items()}).static_order()


def with_a_stack_and_sets(tasks):
    waiting = {name: set(task["deps"]) for name, task in tasks.items()}
    users = {name: [] for name in tasks}
    for name, deps in waiting.items():
        for dep in deps:
            users[dep].append(name)
    stack, order = [name for name in tasks if not waiting[name]], []
    while stack:
        order.append(done := stack.pop())
        for name in users[done]:
            waiting[name].remove(done)
            if not waiting[name]:
                stack.append(name)
    if any(waiting.values()):
        raise ValueError("cycle")
    return order


def searching(count=lambda deps: len(set(deps)), *, refuses=True, frees=lambda left: left == 0):
    def sort(tasks):
        countdown = {name: count(task["deps"]) for name, task in tasks.items()}
        order = [name for name in tasks if not countdown[name]]
        for done in order:
            for name in tasks:
                if done in tasks[name]["deps"]:
                    countdown[name] -= 1
                    if frees(countdown[name]) and name not in order:
                        order.append(name)
        if refuses and len(order) < len(tasks):
            raise ValueError("cycle")
        return order

    return sort


def arrows_only(tasks, kind=nx.DiGraph):
    return kind([(dep, name) for name, task in tasks.items() for dep in task["deps"]])


def unreversed(tasks):
    return nx.DiGraph({name: task["deps"] for name, task in tasks.items()})


def first_dependency_only(tasks):
    return unreversed({name: {"deps": task["deps"][:1]} for name, task in tasks.items()}).reverse()


DIAGNOSES = {
    "A": "nothing",
    "B": "unknown dependency",
    "C": "cycle",
    "D": "task lost",
    "E": "deps is a string",
    "F": "nothing",
}

RIGHT = {
    "kahn_sort": [with_graphlib, with_a_stack_and_sets, topo_sort],
    "diagnoses": [{graph: fault.capitalize() for graph, fault in DIAGNOSES.items()}],
    "to_digraph": [lambda tasks: unreversed(tasks).reverse()],
}

WRONG = {
    "kahn_sort": [
        (searching(len), "repeated dependency is taken for a cycle"),
        (searching(), "square of the number of tasks"),
        (searching(refuses=False), "cycle is not refused"),
        (searching(frees=lambda left: True), "before one that it needs"),
        (lambda tasks: list(nx.topological_sort(arrows_only(tasks))), "left out"),
        (lambda tasks: sorted(tasks, key=lambda name: len(tasks[name]["deps"])), "before one"),
    ],
    "diagnoses": [
        (DIAGNOSES | {"A": "cycle"}, "in their own direction"),
        (DIAGNOSES | {"D": "nothing"}, "How many entries"),
        (DIAGNOSES | {"F": "cycle"}, "still waiting"),
    ],
    "to_digraph": [
        (lambda tasks: arrows_only(tasks, nx.Graph), "no direction"),
        (arrows_only, "no arrows is lost"),
        (first_dependency_only, "An edge is missing"),
        (unreversed, "points backwards"),
    ],
}
