"""A graph that fools each of three sorters. The judge runs the sorter on the student's graph."""

from functools import partial
from typing import Any

from course_lib.checks import Fault, Faults, counterexample_exercise, show
from course_lib.checks.a1_graphs import sorters
from course_lib.checks.authoring.student_graphs import sound_graph
from course_lib.checks.graphs import arrows
from course_lib.plots import plot_graph

NUDGES = {
    "fewest_first": "Must a task have more dependencies than the tasks that it needs?",
    "outwards": "How many of its dependencies have been placed when a task is appended?",
    "squeeze_in": "It looks at who needs the new task. What does it never look at?",
}


def judge(sorter: str, given: Any) -> Faults:
    tasks = sound_graph(given, f"the graph for `{sorter}`", most=4)
    order = getattr(sorters, sorter)(tasks)
    place = {name: number for number, name in enumerate(order, 1)}
    if all(place[dep] < place[name] for name in tasks for dep in tasks[name]["deps"]):
        yield Fault(
            f"`{sorter}` sorts this graph correctly.",
            f"With {arrows(tasks)}, declared in the order {', '.join(tasks)}, it returns "
            f"{show(order)}. Every task comes after all that it needs.\n{NUDGES[sorter]}",
            picture=partial(plot_graph, tasks, notes={n: f"runs as no. {place[n]}" for n in tasks}),
        )


exercise = counterexample_exercise(
    "counterexamples",
    lesson="03_topological_sort",
    goals={sorter: f"fools {sorter}" for sorter in NUDGES},
    judge=judge,
    hints=[
        "Each docstring states a belief. Look for a graph in which that belief is false.",
        "All three read the dict from top to bottom, so the order of declaration is yours to use.",
        "Choose the edge that you want broken. Then work backwards: what would make this sorter "
        "place the dependant early, or its dependency late? Try a fan-in, or two routes of "
        "different lengths to one task.",
    ],
)
