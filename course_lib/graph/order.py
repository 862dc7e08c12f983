"""Orders in which tasks can run: one after another, or level by level."""

from course_lib.graph.tasks import GraphError, TaskName, Tasks, check_declarations, cycle_error


def topo_sort(tasks: Tasks) -> list[TaskName]:
    """The names, in an order that puts every task after all that it needs."""
    try:
        return _depth_first(tasks)
    except (AttributeError, KeyError, TypeError, GraphError) as stumble:
        problem = stumble
    check_declarations(tasks)  # explaining a mistake costs more than sorting, so it comes second
    raise problem


def _depth_first(tasks: Tasks) -> list[TaskName]:
    """Follow the dependencies down from each task, and place a task on the way back up."""
    order = []
    placed: set[TaskName] = set()
    waiting = {}  # the path that led here: our own stack, as Python's holds only 1,000 calls
    for name, task in tasks.items():
        if name in placed:
            continue
        deps = task["deps"]
        rest = iter(deps)
        while True:
            for dep in rest:
                if dep not in placed:
                    waiting[name] = deps, rest
                    if dep in waiting:
                        path = list(waiting)
                        raise cycle_error([dep, *reversed(path[path.index(dep) :])])
                    name, deps = dep, tasks[dep]["deps"]
                    rest = iter(deps)
                    break
            else:
                if not isinstance(deps, (list, tuple)):
                    raise TypeError(deps)
                placed.add(name)
                order.append(name)
                if not waiting:
                    break
                name, (deps, rest) = waiting.popitem()
    return order


def resolve_levels(tasks: Tasks) -> list[list[TaskName]]:
    """Groups that can run together: each task is one level after its latest dependency."""
    level_of: dict[TaskName, int] = {}
    for name in topo_sort(tasks):
        latest = -1
        for dep in tasks[name]["deps"]:
            if level_of[dep] > latest:
                latest = level_of[dep]
        level_of[name] = latest + 1
    levels: list[list[TaskName]] = [[] for _ in range(max(level_of.values(), default=-1) + 1)]
    for name in tasks:
        levels[level_of[name]].append(name)
    return levels


def validate_dag(tasks: Tasks) -> None:
    """Raise GraphError unless every task is well declared and some order can run them all."""
    topo_sort(tasks)
