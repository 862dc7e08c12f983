"""The tasks that need nothing, and those that nothing needs."""

from course_lib.checks import Case, Faults, fault_at, show
from course_lib.checks.authoring.graph_cases import only_tasks
from course_lib.checks.practice.graphs import graph_exercise

ROOTS, LEAVES = "finds the roots", "finds the leaves"


def roots_and_leaves(tasks: dict[str, dict[str, list[str]]]) -> tuple[set[str], set[str]]:
    needed = {dep for task in tasks.values() for dep in task["deps"]}
    roots = {name for name, task in tasks.items() if not task["deps"]}
    return roots, set(tasks) - needed


def judge(case: Case, result: tuple[set[str], set[str]]) -> Faults:
    tasks, (roots, leaves) = case["tasks"], result
    only_tasks(roots | leaves, tasks)
    if (leaves, roots) == roots_and_leaves(tasks) and roots != leaves:
        yield fault_at(min(leaves - roots), "Roots and leaves are swapped.", "needs nothing.")
    for name, task in tasks.items():
        deps, users = task["deps"], [other for other in tasks if name in tasks[other]["deps"]]
        alone = "" if deps or users else "A task with no arrows must be both root and leaf."
        if deps and name in roots:
            why = f"needs {show(deps[0])}."
            yield fault_at(name, "A task with a dependency is called a root.", why, ROOTS)
        if users and name in leaves:
            why = f"is needed by {show(users[0])}."
            yield fault_at(name, "A task with a dependant is called a leaf.", why, LEAVES)
        if not deps and name not in roots:
            yield fault_at(name, alone or "A root is missing.", "needs nothing.", ROOTS)
        if not users and name not in leaves:
            yield fault_at(name, alone or "A leaf is missing.", "is needed by nothing.", LEAVES)


exercise = graph_exercise(
    roots_and_leaves,
    judge,
    criteria=[ROOTS, LEAVES],
    hints=[
        "A task's own entry tells you whether it is a root. Can it tell you about a leaf?",
        "Gather every name that appears in anybody's `deps`. The leaves are the other tasks.",
    ],
    lesson_learnt="Roots are where a run can begin. A leaf that you did not expect is work that "
    "nobody uses, and often means a forgotten dependency.",
)
