"""Turn a graph's arrows round: who needs each task?"""

from course_lib.checks import Case, Fault, Faults, fault_at, show
from course_lib.checks.authoring.graph_cases import only_tasks
from course_lib.checks.practice.graphs import graph_exercise


def dependants(tasks: dict[str, dict[str, list[str]]]) -> dict[str, list[str]]:
    needed_by: dict[str, list[str]] = {name: [] for name in tasks}
    for name, task in tasks.items():
        for dep in task["deps"]:
            needed_by[dep].append(name)
    return needed_by


def judge(case: Case, given: dict[str, list[str] | set[str]]) -> Faults:
    tasks, found = case["tasks"], {name: set(listed) for name, listed in given.items()}
    only_tasks(set(found).union(*found.values()), tasks)
    if len(found) > 1 and all(listed and listed == found[min(found)] for listed in found.values()):
        why = "`dict.fromkeys(tasks, [])` does that. Make a new list for each task."
        yield Fault("Every task has the same list.", why)
    for name, listed in found.items():
        if len(listed) < len(given[name]):
            yield fault_at(name, "A dependant is listed twice.", "has a repeat in its list.")
        for other in sorted(listed):
            if other in tasks[name]["deps"]:
                why = f"needs {show(other)}, not the other way round."
                yield fault_at(name, "These are the dependencies, not the dependants.", why)
            elif name not in tasks[other]["deps"]:
                why = f'is not in the "deps" of {show(other)}.'
                yield fault_at(name, "A task is listed under one that it has no arrow from.", why)
    for name, task in tasks.items():
        for dep in task["deps"]:
            if name not in found.get(dep, ()):
                yield fault_at(name, "A dependant is missing.", f"needs {show(dep)}.")
    for name in sorted(tasks.keys() - found):
        yield fault_at(name, "A task that nothing needs has no entry.", "gets an empty list.")


exercise = graph_exercise(
    dependants,
    judge,
    returns=dict[str, list[str] | set[str]],
    hints=[
        '"risk" has "collect" in its `deps`. In your result, whose list gets which name?',
        "Give every task an empty list first: a task may be declared before those that it needs.",
        "Then go through each task's `deps`, and add the task to that dependency's list.",
    ],
    lesson_learnt="`deps` says what a task waits for. Your table says whom to tell when it ends, "
    "and the sort in lesson 03 is built on it.",
)
