"""Orders in which tasks can run: one after another, or level by level."""

from operator import length_hint
from typing import Any

from course_lib.graph.tasks import CycleError, TaskName, Tasks, check_declarations, cycle_error

WAITING = object()  # for a task that we have entered, and cannot place until its dependencies are


def topo_sort(tasks: Tasks) -> list[TaskName]:
    """The names, in an order that puts every task after all that it needs."""
    order, _ = _order_and_levels(tasks)
    return order


def resolve_levels(tasks: Tasks) -> list[list[TaskName]]:
    """Groups that can run together: each task is one level after its latest dependency."""
    _, level_of = _order_and_levels(tasks)
    levels: list[list[TaskName]] = [[] for _ in range(max(level_of.values(), default=-1) + 1)]
    for name, level in level_of.items():
        levels[level].append(name)
    return levels


def validate_dag(tasks: Tasks) -> None:
    """Raise GraphError unless every task is well declared and some order can run them all."""
    _order_and_levels(tasks)


def _order_and_levels(tasks: Tasks) -> tuple[list[TaskName], dict[TaskName, int]]:
    try:
        return _depth_first(tasks)
    except (AttributeError, KeyError, TypeError, CycleError) as stumble:
        problem = stumble
    check_declarations(tasks)  # explaining a mistake costs more than sorting, so it comes second
    raise problem


def _depth_first(tasks: Tasks) -> tuple[list[TaskName], dict[TaskName, int]]:
    """Follow the dependencies down from each task, and place a task on the way back up."""
    order = []
    # An entry is the task's deps, then WAITING, then its level. On a large graph the time goes on
    # looking names up, so one table is twice as fast as three.
    state: dict[TaskName, Any] = {name: task["deps"] for name, task in tasks.items()}
    for kind in set(map(type, state.values())):
        if not issubclass(kind, (list, tuple)):
            raise TypeError(kind)
    path: list[Any] = []  # three entries a task: our own stack, as Python's holds 1,000 calls
    for name, deps in state.items():
        if type(deps) is int:
            continue
        rest, level = iter(deps), 0
        while True:
            for dep in rest:
                found = state[dep]
                if type(found) is not int:  # go down to it, and come back to the rest later
                    state[name] = WAITING
                    # Keeping spent iterators would set the garbage collector off on a long chain.
                    path += name, rest if len(path) < 300 or length_hint(rest) else (), level
                    if state[dep] is WAITING:
                        names = path[::3]
                        raise cycle_error([dep, *reversed(names[names.index(dep) :])])
                    name, rest, level = dep, iter(found), 0
                    break
                if found >= level:
                    level = found + 1
            else:  # all that it needs is placed
                state[name] = found = level
                order.append(name)
                if not path:
                    break
                level, rest, name = path.pop(), path.pop(), path.pop()
                if found >= level:
                    level = found + 1
    return order, state
