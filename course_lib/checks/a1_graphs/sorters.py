"""Three sorters that look right and are not. Students find a graph that exposes each."""

from course_lib.graph import TaskName, Tasks


def fewest_first(tasks: Tasks) -> list[TaskName]:
    """A task that needs less can go earlier."""
    return sorted(tasks, key=lambda name: len(tasks[name]["deps"]))


def outwards(tasks: Tasks) -> list[TaskName]:
    """Begin with the roots, and add whatever needs a task that has been placed."""
    order = [name for name in tasks if not tasks[name]["deps"]]
    for placed in order:  # the loop also reaches what is appended on the way
        for name in tasks:
            if placed in tasks[name]["deps"] and name not in order:
                order.append(name)
    return order


def squeeze_in(tasks: Tasks) -> list[TaskName]:
    """Put each task just before the first one that needs it, or else at the end."""
    order: list[TaskName] = []
    for name in tasks:
        needing = [place for place, other in enumerate(order) if name in tasks[other]["deps"]]
        order.insert(min(needing, default=len(order)), name)
    return order
