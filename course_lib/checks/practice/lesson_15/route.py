"""route: the tasks that run when some arrows are closed."""

from functools import partial

from course_lib.checks import Case, Cases, Fault, Faults, example, practice_exercise, show
from course_lib.checks.authoring.graph_cases import only_tasks
from course_lib.checks.graphs import arrows, graph
from course_lib.checks.practice.graphs import small_graphs
from course_lib.graph import Tasks, topo_sort
from course_lib.plots import plot_graph

BRANCH = "leaves out the branch that is not taken, to its end"
MEETING = "goes on where the branches meet"


def route(tasks: Tasks, closed: list[tuple[str, str]]) -> set[str]:
    running: set[str] = set()
    for name in topo_sort(tasks):
        deps = tasks[name]["deps"]
        if not deps or any(dep in running and (dep, name) not in closed for dep in deps):
            running.add(name)
    return running


def cases(seed: int) -> Cases:
    def case(criterion: str, closed: str, *chains: str) -> Case:
        return example(criterion, tasks=graph(*chains), closed=[tuple(closed.split(" -> "))])

    yield case(BRANCH, "check -> refuse", "check -> ship", "check -> refuse")
    yield case(BRANCH, "check -> refuse", "check -> ship", "check -> refuse -> refund -> log")
    yield case(MEETING, "check -> refuse", "check -> ship -> log", "check -> refuse -> log")
    yield case(MEETING, "check -> ship", "check -> review -> ship", "check -> ship")
    yield case(MEETING, "check -> refuse", "ship -> log", "check -> ship", "check -> refuse")
    for each in small_graphs(seed):
        edges = [(dep, name) for name, task in each["tasks"].items() for dep in task["deps"]]
        yield each | {"closed": edges[::3]}


def judge(case: Case, given: set[str]) -> Faults:
    tasks, closed, right = case["tasks"], case["closed"], route(case["tasks"], case["closed"])
    only_tasks(given, tasks)
    if not (name := next((n for n in topo_sort(tasks) if (n in given) != (n in right)), None)):
        return
    deps = tasks[name]["deps"]
    open_ways = [dep for dep in deps if (dep, name) not in closed]
    live = [dep for dep in open_ways if dep in given]
    notes = dict.fromkeys(given, "in your set")
    picture = partial(plot_graph, tasks, missing_edges=closed, notes=notes, legend="closed")
    if name in given and not open_ways:
        why = f"Nothing can reach {show(name)}."
        yield Fault("A task runs although every arrow into it is closed.", why, BRANCH, picture)
    elif name in given:
        why = f"{show(name)} comes after {show(open_ways)}, which did not run."
        yield Fault("Later tasks on the branch that is not taken still run.", why, BRANCH, picture)
    elif not deps:
        yield Fault("A root is missing.", f"{show(name)} needs nothing, so it runs.", None, picture)
    else:
        why = f"{show(live[0])} runs, and its arrow to {show(name)} is open."
        if len(live) < len(deps):
            yield Fault("Where branches meet, one way in is enough.", why, MEETING, picture)
        else:
            yield Fault("A task on the route is missing.", why, picture=picture)


exercise = practice_exercise(
    route,
    cases,
    judge,
    describe=lambda case: f"{arrows(case['tasks'])} and closed={show(case['closed'])}",
    hints=[
        "Whether a task runs depends on its dependencies, so decide those first.",
        "Go through `topo_sort(tasks)` with a set of the tasks that run. A task joins it if it is "
        "a root, or if any one arrow into it is open and comes from that set.",
    ],
    lesson_learnt="A fan-in waits for all of its inputs. Where alternatives meet, one will do.",
)
