"""The course's library: dependency graphs, asyncio runners, virtual time and a dedup ledger."""

from course_lib.graph import (
    GraphError,
    Registry,
    critical_path,
    resolve_levels,
    topo_sort,
    validate_dag,
)
from course_lib.runner import RateLimiter, TaskFailed, clock, run_dag, run_levels, run_sequential
from course_lib.sim import simulate
from course_lib.store import DedupLedger

__all__ = [
    "DedupLedger",
    "GraphError",
    "RateLimiter",
    "Registry",
    "TaskFailed",
    "clock",
    "critical_path",
    "resolve_levels",
    "run_dag",
    "run_levels",
    "run_sequential",
    "simulate",
    "topo_sort",
    "validate_dag",
]
