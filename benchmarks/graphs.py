"""Sorting and levels beside graphlib, networkx and rustworkx, each starting from the tasks dict."""

import graphlib
import random
import time
from collections.abc import Callable
from timeit import Timer
from typing import Any

import networkx as nx
import rustworkx as rx

from course_lib import resolve_levels, topo_sort
from course_lib.graph import Tasks

# The numbers of the tasks that task n of `size` needs.
SHAPES: dict[str, Callable[[int, int], list[int]]] = {
    "chain": lambda n, size: [n - 1] if n else [],
    "wide": lambda n, size: list(range(1, n)) if n == size - 1 else [0] if n else [],
    "layered": lambda n, size: _in_layer_before(n, width=int(size**0.5)),
    "dense": lambda n, size: random.sample(range(n), min(n, 30)),
}


def _in_layer_before(n: int, width: int) -> list[int]:
    first = n // width * width
    return random.sample(range(first - width, first), 3) if first else []


def make(shape: str, size: int, order: str) -> Tasks:
    numbers = list(range(size))
    if order == "reversed":
        numbers.reverse()
    elif order == "shuffled":
        random.shuffle(numbers)
    names = [f"task{n}" for n in range(size)]
    return {names[n]: {"deps": [names[dep] for dep in SHAPES[shape](n, size)]} for n in numbers}


def in_graphlib(tasks: Tasks) -> "graphlib.TopologicalSorter[str]":
    return graphlib.TopologicalSorter({name: task["deps"] for name, task in tasks.items()})


def graphlib_levels(tasks: Tasks) -> list[tuple[str, ...]]:
    sorter, levels = in_graphlib(tasks), []
    sorter.prepare()
    while sorter.is_active():
        levels.append(sorter.get_ready())
        sorter.done(*levels[-1])
    return levels


def in_networkx(tasks: Tasks) -> Any:
    graph: Any = nx.DiGraph()
    graph.add_nodes_from(tasks)
    graph.add_edges_from((dep, name) for name, task in tasks.items() for dep in task["deps"])
    return graph


def in_rustworkx(tasks: Tasks) -> Any:
    graph: Any = rx.PyDiGraph()
    index = dict(zip(tasks, graph.add_nodes_from(list(tasks)), strict=True))
    edges = [(index[dep], index[name]) for name, task in tasks.items() for dep in task["deps"]]
    graph.add_edges_from_no_data(edges)
    return graph


def rustworkx_sort(tasks: Tasks) -> list[str]:
    names = list(tasks)
    return [names[n] for n in rx.topological_sort(in_rustworkx(tasks))]


def rustworkx_levels(tasks: Tasks) -> list[list[str]]:
    names = list(tasks)
    return [[names[n] for n in level] for level in rx.topological_generations(in_rustworkx(tasks))]


RACES: dict[str, list[Callable[[Tasks], object]]] = {
    "topo_sort": [
        topo_sort,
        lambda tasks: list(in_graphlib(tasks).static_order()),
        lambda tasks: list(nx.topological_sort(in_networkx(tasks))),
        rustworkx_sort,
    ],
    "resolve_levels": [
        resolve_levels,
        graphlib_levels,
        lambda tasks: list(nx.topological_generations(in_networkx(tasks))),
        rustworkx_levels,
    ],
}


def best(function: Callable[[Tasks], object], tasks: Tasks) -> float:
    """The best of three, with the garbage collector on, as it is for users."""
    calls = max(1, 3000 // len(tasks))
    timer = Timer(lambda: function(tasks), "import gc; gc.enable()", timer=time.process_time)
    return min(timer.repeat(3, calls)) / calls


def main() -> None:
    random.seed(1)
    print("Each peer's time as a multiple of ours, in the declaration order that is worst for us.")
    print(f"{'':15}{'shape':8}{'tasks':>8}{'ours, ms':>10}  graphlib  networkx rustworkx")
    for shape in SHAPES:
        for size in (10, 1000, 100_000):
            graphs = [make(shape, size, order) for order in ("sorted", "reversed", "shuffled")]
            for name, contestants in RACES.items():
                times = [[best(each, tasks) for each in contestants] for tasks in graphs]
                ratios = [min(row[peer] / row[0] for row in times) for peer in (1, 2, 3)]
                ours = max(row[0] for row in times) * 1000
                print(f"{name:15}{shape:8}{size:8}{ours:10.3f}", *(f"{r:9.1f}" for r in ratios))


if __name__ == "__main__":
    main()
