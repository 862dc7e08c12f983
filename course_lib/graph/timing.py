"""The chain of tasks that decides how long a run must take."""

from collections.abc import Mapping
from typing import NamedTuple

from course_lib.graph.order import topo_sort
from course_lib.graph.tasks import GraphError, Seconds, TaskName, Tasks


class CriticalPath(NamedTuple):
    """The slowest chain of dependencies, first task first, and its length."""

    tasks: list[TaskName]
    seconds: Seconds


def critical_path(tasks: Tasks, durations: Mapping[TaskName, Seconds]) -> CriticalPath:
    """The slowest chain. No number of workers finishes the graph sooner."""
    finish: dict[TaskName, Seconds] = {}
    held_up_by: dict[TaskName, TaskName | None] = {}
    for name in topo_sort(tasks):
        seconds = durations.get(name)
        if seconds is None or isinstance(seconds, str) or not seconds >= 0:
            raise GraphError(f'"{name}" needs a duration of 0 s or more, not {seconds!r}.', [name])
        slowest = held_up_by[name] = max(tasks[name]["deps"], key=finish.__getitem__, default=None)
        finish[name] = seconds if slowest is None else finish[slowest] + seconds
    chain = []
    last = max(reversed(finish), key=finish.__getitem__, default=None)
    while last is not None:
        chain.append(last)
        last = held_up_by[last]
    return CriticalPath(chain[::-1], max(finish.values(), default=0))
