"""The graphs on which several exercises are tried, and the form of one that takes only a graph."""

from random import Random
from typing import Any

from course_lib.checks import Cases, Exercise, practice_exercise
from course_lib.checks.authoring.graph_cases import describe_graph, draw_graph
from course_lib.checks.graphs import PORTFOLIO_TASKS, graph, random_graph


def small_graphs(seed: int) -> Cases:
    yield {"tasks": graph("collect -> risk")}
    yield {"tasks": graph("collect -> risk -> notify")}
    yield {"tasks": graph("collect -> risk", "collect -> report")}
    yield {"tasks": graph("prices -> value", "rates -> value")}
    yield {"tasks": graph("prices", "rates -> value", "prices -> value")}
    yield {"tasks": graph("collect -> risk", "archive")}
    yield {"tasks": graph("risk", "collect -> risk")}
    yield {"tasks": graph("notify", "risk", "collect -> risk -> notify")}
    yield {"tasks": graph("collect -> notify", "collect -> news -> summarize -> notify")}
    yield {"tasks": {}}
    chance = Random(seed)
    for size in range(4, 12):
        yield {"tasks": random_graph(chance, size, PORTFOLIO_TASKS)}


def graph_exercise(answer: Any, judge: Any, **options: Any) -> Exercise:
    options |= {"describe": describe_graph, "picture": draw_graph}
    return practice_exercise(answer, small_graphs, judge, **options)
