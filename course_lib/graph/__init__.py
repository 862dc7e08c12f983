"""Dependency graphs: declare, validate, sort, and find levels and the critical path."""

from course_lib.graph.order import resolve_levels, topo_sort, validate_dag
from course_lib.graph.registry import Registry
from course_lib.graph.tasks import CycleError, GraphError, Seconds, TaskName, Tasks, did_you_mean
from course_lib.graph.timing import CriticalPath, critical_path

__all__ = [
    "CriticalPath",
    "CycleError",
    "GraphError",
    "Registry",
    "Seconds",
    "TaskName",
    "Tasks",
    "critical_path",
    "did_you_mean",
    "resolve_levels",
    "topo_sort",
    "validate_dag",
]
