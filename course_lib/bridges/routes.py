"""The routes through a workflow: what runs, for each way that its choices can fall."""

from collections.abc import Iterable, Sequence

from course_lib.bridges.imported import Imported
from course_lib.bridges.loops import Folded
from course_lib.graph import TaskName, Tasks, topo_sort

MOST_WORK = 300_000  # routes times tasks and arrows, as each choice can double the routes

Way = tuple[TaskName | None, TaskName]  # an arrow; or, from None, a task's trigger or condition
Closed = frozenset[Way]


def routes(workflow: Imported, folded: Folded) -> list[Tasks] | None:
    """Each route as a graph of the units that run on it, or None if there are too many."""
    if not workflow.choices:
        return [folded.units]
    most = MOST_WORK // sum(1 + len(task["deps"]) for task in workflow.tasks.values())
    if max(len(choice.branches) for choice in workflow.choices) > most:
        return None
    conditions, forks = _options(workflow, folded)
    starts = [Closed()]
    for options in conditions:
        starts = [closed | more for closed in starts for more in options]
        if len(starts) > most:
            return None
    found: list[tuple[dict[TaskName, dict[str, list[TaskName]]], Closed]]
    found = [({}, closed) for closed in starts]
    for unit in topo_sort(folded.units):
        arrows = _arrows_into(unit, workflow.tasks, folded)
        join, extended = workflow.joins.get(unit, "any"), []
        for route, closed in found:
            sources = [folded.unit_of[dep] for dep, name in arrows if (dep, name) not in closed]
            deps = [source for source in sources if source in route]
            needed = {"any": min(1, len(arrows)), "all": len(arrows), "always": 0}[join]
            runs = len(deps) >= needed and (None, unit) not in closed
            if runs:
                route[unit] = {"deps": deps}
            if runs and unit in forks:
                extended += [(dict(route), closed | more) for more in forks[unit]]
            else:
                extended.append((route, closed))
            if len(extended) > most:
                return None
        found = extended
    return _distinct(route for route, _ in found)


def _distinct(graphs: Iterable[Tasks]) -> list[Tasks]:
    """A choice makes no difference where its tasks are skipped anyway."""
    keyed = {tuple((unit, *g[unit]["deps"]) for unit in g): g for g in graphs}
    return list(keyed.values())


def _options(
    workflow: Imported, folded: Folded
) -> tuple[list[list[Closed]], dict[TaskName, list[Closed]]]:
    """What each branch closes: for the choices made before a run, and for those of each unit.

    Over its passes a loop may take every branch that stays inside, but it ends by only one.
    """
    conditions = []
    exits: dict[TaskName, list[set[Way]]] = {}
    for _, branches, task in workflow.choices:
        if task is None:
            conditions.append(_closings([_ways(None, names) for names in branches.values()]))
            continue
        unit = folded.unit_of[task]
        for names in branches.values():
            if all(folded.unit_of[name] != unit for name in names):
                exits.setdefault(unit, []).append(_ways(task, names))
    return conditions, {unit: _closings(branches) for unit, branches in exits.items()}


def _ways(source: TaskName | None, targets: Iterable[TaskName]) -> set[Way]:
    return {(source, target) for target in targets}


def _closings(branches: Sequence[set[Way]]) -> list[Closed]:
    every = Closed().union(*branches)
    return list(dict.fromkeys(every - branch for branch in branches))


def _arrows_into(unit: TaskName, tasks: Tasks, folded: Folded) -> list[tuple[TaskName, TaskName]]:
    members = folded.loops.get(unit, [unit])
    return [(d, name) for name in members for d in tasks[name]["deps"] if folded.unit_of[d] != unit]
