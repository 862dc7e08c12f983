"""Run a graph in sequence, by level or by dependency, and keep a trace."""

from course_lib.runner.limits import RateLimiter
from course_lib.runner.runners import run_dag, run_levels, run_sequential
from course_lib.runner.trace import Run, Span, TaskFailed, Trace, clock

__all__ = [
    "RateLimiter",
    "Run",
    "Span",
    "TaskFailed",
    "Trace",
    "clock",
    "run_dag",
    "run_levels",
    "run_sequential",
]
