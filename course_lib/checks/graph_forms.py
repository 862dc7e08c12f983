"""A tasks dict in networkx, for a judge."""

import networkx as nx

from course_lib.checks.graphs import Graph


def network(tasks: Graph) -> "nx.DiGraph[str]":
    """An edge from each dependency to the task that needs it."""
    edges: nx.DiGraph[str] = nx.DiGraph()
    edges.add_nodes_from(tasks)
    edges.add_edges_from((dep, name) for name, task in tasks.items() for dep in task["deps"])
    return edges
