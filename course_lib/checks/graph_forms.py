"""A tasks dict in other forms: as chains of arrows for a message, and in networkx for a judge."""

import networkx as nx

from course_lib.checks.graphs import Graph


def chains(tasks: Graph) -> str:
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
    return ", ".join(written + alone)


def network(tasks: Graph) -> "nx.DiGraph[str]":
    """An edge from each dependency to the task that needs it."""
    edges: nx.DiGraph[str] = nx.DiGraph()
    edges.add_nodes_from(tasks)
    edges.add_edges_from((dep, name) for name, task in tasks.items() for dep in task["deps"])
    return edges
