"""For exercises whose input is a graph: generate cases, describe them, and draw them."""

from collections.abc import Iterable, Iterator, Sequence
from random import Random

from course_lib.checks.engine.exercise import Case, Mistake
from course_lib.checks.engine.plain import show
from course_lib.checks.graphs import Graph, arrows, graph, random_graph
from course_lib.plots import Picture, plot_graph

# Some are part of others, which exposes `in` on a string where a list was meant.
SIMILAR_TASKS = "prefetch fetch scan rescan subtotals totals check recheck post repost pay repay"
CONFUSABLE_TASKS = "sum Sum SUM sUm sum2 sum22 sum_ _sum s u m um"


def random_graphs(chance: Random, count: int) -> Iterator[Graph]:
    """Sound graphs of 3 to 12 tasks, small ones first. Some list a dependency twice.

    The last third have names that are easy to confuse. A wide join comes after them, since chance
    alone seldom makes one that has no shortcuts.
    """
    for number in range(count):
        size = 3 + 10 * number // count
        names = SIMILAR_TASKS if 3 * number < 2 * count else CONFUSABLE_TASKS
        tasks = random_graph(chance, size, names, most_deps=chance.choice([1, 2, 2, 5]))
        if number % 4 == 3:
            deps = chance.choice(list(tasks.values()))["deps"]
            deps += deps[:1]
        yield tasks
    yield graph(*(f"scan{n} -> parse{n} -> post -> pay" for n in chance.sample(range(10), 5)))


def long_chain(chance: Random) -> tuple[Graph, list[str]]:
    """A chain of 40 tasks, declared last to first, and their names from first to last."""
    names = [f"job{number}" for number in chance.sample(range(100), 40)]
    return graph(*reversed(names), " -> ".join(names)), names


def route(tasks: Graph, start: str, end: str) -> list[str]:
    """A shortest way along the arrows, with both its ends. Empty if there is none."""
    ways, seen = [[end]], {end}
    for way in ways:  # the loop also reaches what is appended on the way
        if way[0] == start:
            return way
        deps = [dep for dep in tasks[way[0]]["deps"] if dep in tasks and dep not in seen]
        seen.update(deps)
        ways += [[dep, *way] for dep in deps]
    return []


def only_tasks(names: Iterable[str], tasks: Graph) -> None:
    """Raise a Mistake if an answer's result names something that is not in the graph."""
    if strangers := set(names) - set(tasks):
        evidence = f"You returned {show(min(strangers))}."
        raise Mistake("The result holds a name that is no task.", evidence)


def describe_graph(case: Case) -> str:
    """The case's "tasks", with what arrows hide: a repeat, or a task ahead of its dependency."""
    tasks, names = case["tasks"], list(case["tasks"])
    edges = [(dep, name) for name in tasks for dep in tasks[name]["deps"]]
    early = [
        f'"{name}" is declared before "{dep}"'
        for dep, name in edges
        if dep in names[names.index(name) + 1 :]
    ]
    twice = [f'"{name}" lists "{dep}" twice' for dep, name in edges if edges.count((dep, name)) > 1]
    notes = "; ".join(early[:1] + twice[:1])
    once = {name: {"deps": list(dict.fromkeys(task["deps"]))} for name, task in tasks.items()}
    return arrows(once) + (f" ({notes})" if notes else "")


def draw_graph(case: Case, marked: Sequence[str] = ()) -> Picture:
    """The case's "tasks", with its "durations" and its "notes" if it has them."""
    notes, durations = case.get("notes"), case.get("durations")
    return plot_graph(case["tasks"], marked=marked, notes=notes, durations=durations)
