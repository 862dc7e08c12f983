"""Graphs to use as cases: small ones written out, and random ones with readable names."""

from random import Random
from typing import Any

Graph = dict[str, dict[str, Any]]  # a tasks dict with no functions, and so plain data

PORTFOLIO_TASKS = (
    "collect prices rates news filings clean merge value risk stress hedge "
    "rank trend chart tables summarize draft review report archive notify"
)
INVOICE_TASKS = (
    "fetch scan parse vendor totals tax currency match dedupe budget audit "
    "approve post pay remit journal accrue export archive remind notify"
)


def graph(*chains: str) -> Graph:
    """`graph("a -> b -> c", "d")`: "b" needs "a", "c" needs "b", and "d" stands alone."""
    tasks: Graph = {}
    for chain in chains:
        before = None
        for name in map(str.strip, chain.split("->")):
            deps = tasks.setdefault(name, {"deps": []})["deps"]
            if before is not None and before not in deps:
                deps.append(before)
            before = name
    return tasks


def random_graph(chance: Random, size: int, names: str, *, most_deps: int = 3) -> Graph:
    """An acyclic graph of up to 21 tasks, declared in no useful order."""
    pool = names.split()
    order = [pool[place] for place in sorted(chance.sample(range(len(pool)), size))]
    tasks: Graph = {}
    for place, name in enumerate(order):
        count = 0 if chance.random() < 0.15 else chance.randint(1, most_deps)
        tasks[name] = {"deps": chance.sample(order[:place], min(count, place))}
    return {name: tasks[name] for name in chance.sample(order, size)}


def arrows(tasks: Graph) -> str:
    """The graph in a line of text, as in "fetch -> parse -> post, fetch -> scan, remind"."""
    edges = [(dep, name) for name, task in tasks.items() for dep in task["deps"]]
    alone = [name for name in tasks if not any(name in edge for edge in edges)]
    written = []
    while edges:
        heads = {name for _, name in edges}
        chain = [next((dep for dep, _ in edges if dep not in heads), edges[0][0])]
        while onward := next((edge for edge in edges if edge[0] == chain[-1]), None):
            edges.remove(onward)
            chain.append(onward[1])
        written.append(" -> ".join(chain))
    return ", ".join(written + alone) or "no tasks"
