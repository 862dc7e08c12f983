"""find_levels: the student's own `resolve_levels`."""

from typing import Any

from course_lib.checks import Case, Fault, Faults, fault_at, show
from course_lib.checks.practice.graphs import graph_exercise


def find_levels(tasks: dict[str, Any]) -> list[list[str]]:
    levels: list[list[str]] = []
    placed: set[str] = set()
    while len(placed) < len(tasks):
        waiting = [name for name in tasks if name not in placed]
        levels.append([name for name in waiting if placed.issuperset(tasks[name]["deps"])])
        placed.update(levels[-1])
    return levels


def judge(case: Case, levels: list[list[str]]) -> Faults:
    tasks = case["tasks"]
    if sorted(name for level in levels for name in level) != sorted(tasks) or [] in levels:
        yield Fault("The levels do not hold each task exactly once.", "No level may be empty.")
        return
    level_of = {name: number for number, level in enumerate(levels) for name in level}
    for name, level in level_of.items():
        latest = max(tasks[name]["deps"], key=level_of.__getitem__, default=None)
        if latest and level <= level_of[latest]:
            why = f"is in level {level}, but needs {show(latest)}, in level {level_of[latest]}."
            yield fault_at(name, "A task is not in a later level than all its dependencies.", why)
        elif level > (earliest := level_of[latest] + 1 if latest else 0):
            why = f"is in level {level}, but could be in level {earliest}."
            yield fault_at(name, "A task could be in an earlier level.", why)


exercise = graph_exercise(
    find_levels,
    judge,
    hints=[
        "Keep a set of the names that are placed. The next level is every other task whose "
        "dependencies are all in that set.",
        "Find the whole level before you add any of it to the set.",
    ],
    lesson_learnt="This looks at every waiting task in each round. Kahn's countdowns avoid that.",
)
