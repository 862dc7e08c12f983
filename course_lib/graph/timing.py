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
    for name in topo_sort(tasks):
        seconds = durations.get(name)
        if seconds is None or isinstance(seconds, str) or not seconds >= 0:
            raise GraphError(f'"{name}" needs a duration of 0 s or more, not {seconds!r}.', [name])
        finish[name] = seconds + max((finish[dep] for dep in tasks[name]["deps"]), default=0)
    chain, candidates = [], list(reversed(finish))
    while candidates:  # walk back from the end, each time to the dependency that finished last
        chain.append(max(candidates, key=finish.__getitem__))
        candidates = tasks[chain[-1]]["deps"]
    return CriticalPath(chain[::-1], max(finish.values(), default=0))
