"""What must run again after a change, and in what order?"""

from random import Random

from course_lib.checks import Case, Cases, Faults, example, fault_at, show
from course_lib.checks.authoring.graph_cases import long_chain, only_tasks, random_graphs, route
from course_lib.checks.authoring.graph_exercises import graph_exercise
from course_lib.checks.graphs import Graph, graph
from course_lib.graph import topo_sort

STALE = "reruns what is out of date, and nothing that is not"
WANTED = "reruns only what the wanted tasks need"
SEVERAL = "handles several changed and several wanted tasks"
ORDER = "lists each task once, after its dependencies"


def _case(criterion: str, tasks: Graph, changed: list[str], wanted: list[str]) -> Case:
    return example(criterion, tasks=tasks, changed=changed, wanted=wanted)


def cases(seed: int) -> Cases:
    chain = graph("fetch -> parse -> post")
    yield _case(STALE, chain, ["parse"], ["post"])
    # The same names with other arrows, in case an answer remembers an earlier graph.
    yield _case(STALE, graph("fetch", "parse -> fetch", "post"), ["parse"], ["fetch"])
    yield _case(WANTED, graph("fetch -> parse -> post -> pay"), ["parse"], ["post"])
    yield _case(WANTED, graph("fetch -> parse", "fetch -> scan"), ["scan"], ["parse"])
    yield _case(SEVERAL, graph("parse -> post", "tax -> pay"), ["tax", "parse"], ["post", "pay"])
    shortcut = graph("post", "tax -> post", "tax -> totals -> match -> post", "fetch -> tax")
    yield _case(ORDER, shortcut, ["tax"], ["post"])
    yield _case(STALE, chain, [], ["post"])
    yield _case(WANTED, chain, ["fetch"], [])
    yield _case(ORDER, chain, ["parse", "parse"], ["post", "post"])
    chance = Random(seed)
    for tasks in random_graphs(chance, 75):
        order = topo_sort(tasks)
        yield _case(STALE, tasks, [chance.choice(order[:3])], [chance.choice(order[-3:])])
        changed, wanted = (chance.choices(order, k=chance.randint(2, 5)) for _ in range(2))
        yield _case(SEVERAL, tasks, changed, wanted)
    tasks, names = long_chain(chance)
    for declared in names[::-1], names:
        yield _case(STALE, {name: tasks[name] for name in declared}, names[:1], names[-1:])


def notes(case: Case) -> dict[str, str]:
    changed = dict.fromkeys(case["changed"], "changed")
    return changed | {n: "changed, wanted" if n in changed else "wanted" for n in case["wanted"]}


def judge(case: Case, plan: list[str]) -> Faults:
    tasks = case["tasks"]
    only_tasks(plan, tasks)
    for name in tasks:
        cause = next(filter(None, (route(tasks, c, name) for c in case["changed"])), [])
        goal = next(filter(None, (route(tasks, name, w) for w in case["wanted"])), [])
        if name in plan and not cause:
            why = "has not changed, and nor has anything before it. Its stored result is good."
            yield fault_at(name, "A task that is up to date runs again.", why)
        elif name in plan and not goal:
            why = "is out of date, but it is not wanted, and no wanted task needs it."
            yield fault_at(name, "A task that nobody asked for runs again.", why, WANTED)
        elif name not in plan and cause and goal:
            why = f"lies between a change and a wanted result: {' -> '.join(cause + goal[1:])}."
            kind = "A changed task" if name in case["changed"] else "A task after the change"
            yield fault_at(name, f"{kind} is missing from the plan.", why)
    for place, name in enumerate(plan):
        if name in plan[:place]:
            yield fault_at(name, "A task runs twice.", "needs to run only once.", ORDER)
            break
        for dep in tasks[name]["deps"]:
            if dep in plan[place:] and dep not in plan[:place]:
                why = f"would read the old result of {show(dep)}."
                yield fault_at(name, "The plan runs a task before its dependency.", why, ORDER)


exercise = graph_exercise(
    "rerun_plan",
    lesson="03_topological_sort",
    criteria=[STALE, WANTED, SEVERAL, ORDER],
    cases=cases,
    inputs=["tasks", "changed", "wanted"],
    returns=list[str],
    judge=judge,
    notes=notes,
    hints=[
        "There are two questions to ask of each task. Is it out of date? Is it needed?",
        "Being out of date spreads along the arrows. Being needed spreads against them.",
        "Sort the whole graph once. Go through that order forwards for the first question and "
        "backwards for the second, and keep the tasks for which both answers are yes.",
    ],
)
