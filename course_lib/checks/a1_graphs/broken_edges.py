"""Which dependencies does a proposed order break?"""

from random import Random

from course_lib.checks import Case, Cases, Fault, Faults, example, show
from course_lib.checks.authoring.graph_cases import long_chain, random_graphs
from course_lib.checks.authoring.graph_exercises import graph_exercise
from course_lib.checks.graphs import Graph, graph

PAIRS = "tells a broken edge from a kept one"
ALL = "finds every broken edge, and only edges"
LEFT_OUT = "handles tasks that the order leaves out"


def _case(criterion: str, tasks: Graph, *order: str) -> Case:
    return example(criterion, tasks=tasks, order=list(order))


def notes(case: Case) -> dict[str, str]:
    places = {name: f"runs as no. {place}" for place, name in enumerate(case["order"], 1)}
    return dict.fromkeys(case["tasks"], "left out") | places


def cases(seed: int) -> Cases:
    yield _case(PAIRS, graph("fetch -> parse"), "parse", "fetch")
    # The same names with other arrows, in case an answer remembers an earlier graph.
    yield _case(PAIRS, graph("fetch", "parse -> fetch"), "fetch", "parse")
    yield _case(PAIRS, graph("fetch -> parse", "remind"), "fetch", "remind", "parse")
    yield _case(ALL, graph("fetch -> parse -> post"), "post", "parse", "fetch")
    yield _case(ALL, graph("tax -> post -> pay", "match -> post"), "post", "pay", "tax", "match")
    chain = graph("fetch -> parse -> post")
    for order in "parse post", "parse fetch", "parse", "":
        yield _case(LEFT_OUT, chain, *order.split())
        yield _case(LEFT_OUT, dict(reversed(chain.items())), *order.split())
    chance = Random(seed)
    for tasks in random_graphs(chance, 70):
        yield _case(ALL, tasks, *chance.sample(list(tasks), len(tasks)))
        yield _case(LEFT_OUT, tasks, *chance.sample(list(tasks), chance.randrange(1, len(tasks))))
    tasks, names = long_chain(chance)
    yield _case(ALL, tasks, *names[::2], *names[1::2])


def judge(case: Case, found: set[tuple[str, str]]) -> Faults:
    tasks, order = case["tasks"], case["order"]
    edges = [(dep, name) for name in tasks for dep in tasks[name]["deps"]]
    for pair in sorted(found - set(edges)):
        if pair[::-1] in edges:
            why = f"{show(pair[0])} needs {show(pair[1])}, and the dependency goes first in a pair."
            yield Fault("A pair is the wrong way round.", why, marked=pair)
        else:
            why = f"The `deps` of {show(pair[1])} do not list {show(pair[0])}."
            yield Fault("A pair is not an edge of the graph.", why, marked=pair)
    for edge in edges:
        dep, name = edge
        if name not in order:
            broken, why = False, "but never runs itself, so it lacks nothing"
            mistake = "A task that is left out is taken to break an edge."
        elif dep not in order:
            broken, why = True, "which never runs"
            mistake = "A dependency that is left out goes unnoticed."
        elif broken := order.index(dep) > order.index(name):
            mistake, why = "A broken edge is missing.", "which runs later"
        else:
            mistake, why = "An edge that the order keeps is reported.", "which has run by then"
        if broken != (edge in found):
            yield Fault(mistake, f'"{name}" needs "{dep}", {why}.', marked=edge)


exercise = graph_exercise(
    "broken_edges",
    lesson="03_topological_sort",
    criteria=[PAIRS, ALL, LEFT_OUT],
    cases=cases,
    inputs=["tasks", "order"],
    returns=set[tuple[str, str]],
    judge=judge,
    notes=notes,
    hints=[
        "Imagine running the order. At the moment a task starts, what has to be true?",
        "A dependency that comes later and one that never comes have something in common.",
        "Walk through the order and remember what has run so far. Compare each task's `deps` with "
        "that before you add the task itself.",
    ],
)
