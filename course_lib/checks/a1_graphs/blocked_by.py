"""What does a failure block? The judge tests each task against its own dependencies alone."""

from random import Random

from course_lib.checks import Case, Cases, Faults, example, fault_at, show
from course_lib.checks.authoring import graph_cases
from course_lib.checks.authoring.graph_exercises import graph_exercise
from course_lib.checks.graphs import Graph, graph
from course_lib.graph import topo_sort

DIRECT = "finds the direct dependants"
INDIRECT = "finds the indirect dependants"
ONLY = "leaves out every other task"


def _case(tasks: Graph, failed: str, extra: str | None = None) -> Case:
    """A task too many in the result costs `extra`, or else the case's own criterion."""
    direct = {name for name in tasks if failed in tasks[name]["deps"]}
    further = any(direct.intersection(task["deps"]) for task in tasks.values())
    criterion = INDIRECT if further else DIRECT if direct else ONLY
    return example(criterion, tasks=tasks, failed=failed, extra=extra)


def cases(seed: int) -> Cases:
    yield _case(graph("fetch -> parse -> post"), "parse")
    yield _case(graph("fetch -> clean -> chart"), "fetch")
    # The same names with other arrows, in case an answer remembers an earlier graph.
    yield _case(graph("fetch -> parse", "post -> parse"), "post")
    yield _case(graph("tax -> post", "match -> post", "match -> audit"), "match")
    yield _case(graph("fetch -> parse -> post", "fetch -> scan -> pay"), "parse") | example(ONLY)
    yield from (_case(graph("fetch -> parse", "remind"), last) for last in ("parse", "remind"))
    chance = Random(seed)
    for tasks in graph_cases.random_graphs(chance, 30):
        yield from (_case(tasks, failed, ONLY) for failed in tasks)
    tasks, names = graph_cases.long_chain(chance)
    yield _case(tasks, names[0])
    yield _case({name: tasks[name] for name in chance.sample(names, len(names))}, names[0])


def judge(case: Case, found: set[str]) -> Faults:
    tasks, failed, extra = case["tasks"], case["failed"], case["extra"]
    graph_cases.only_tasks(found, tasks)
    for dep in sorted(found.intersection(tasks[failed]["deps"])):
        why = f"is needed by {show(failed)}, so it has finished already."
        yield fault_at(dep, "Tasks before the failure are taken to be blocked.", why, extra)
    for name in tasks:
        if failed in tasks[name]["deps"] and name not in found:
            yield fault_at(name, "A direct dependant is missing.", f"needs {show(failed)}.")
    # In this order the first task that disagrees with its dependencies is itself the wrong one.
    for name in topo_sort(tasks):
        lost = [dep for dep in tasks[name]["deps"] if dep in found or dep == failed]
        if name in found and not lost and name != failed:
            why = f"does not need {show(failed)}, directly or through other tasks."
            yield fault_at(name, "A task that can still run is taken to be blocked.", why, extra)
            break
        if lost and name not in found:
            mistake = "An indirect dependant is missing."
            if all(failed in [other, *tasks[other]["deps"]] for other in found):
                mistake = "Direct dependants are right; indirect ones are missing."
            yield fault_at(name, mistake, f"needs {show(lost[0])}, which will never run.", INDIRECT)
            break
    if failed in found:
        why = "did start, so it was not blocked."
        yield fault_at(failed, "The failed task is counted among those it blocks.", why, ONLY)


exercise = graph_exercise(
    "blocked_by",
    lesson="02_declaring_the_graph",
    criteria=[DIRECT, INDIRECT, ONLY],
    cases=cases,
    inputs=["tasks", "failed"],
    returns=set[str],
    judge=judge,
    describe=lambda case: f"{graph_cases.describe_graph(case)} and {show(case['failed'])} failed",
    notes=lambda case: {case["failed"]: "failed"},
    hints=[
        "A blocked task gives no result, just like a failed one. What follows for its dependants?",
        "One pass over the dict is not enough: a task may be declared before those that it needs.",
        "Visit the tasks in an order in which each comes after its dependencies. One look at a "
        "task's own `deps` then settles whether it is blocked.",
    ],
)
