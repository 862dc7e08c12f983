"""The checks of assignment 1: what a graph says before anything runs."""

from course_lib.checks import Checks
from course_lib.checks.a1_graphs import (
    blocked_by,
    broken_edges,
    counterexamples,
    invoice_run,
    rerun_plan,
    triage,
    wire,
)

check = Checks(
    invoice_run.exercise,
    broken_edges.exercise,
    blocked_by.exercise,
    wire.exercise,
    counterexamples.exercise,
    rerun_plan.exercise,
    triage.exercise,
    graded=True,
)
