"""The checks of assignment 2: when each task runs, and how long the whole takes."""

from course_lib.checks import Checks
from course_lib.checks.a2_scheduling import (
    barrier_graph,
    best_offer,
    carry_on,
    slack,
    stalls,
    timetable,
)

check = Checks(
    best_offer.exercise,
    barrier_graph.exercise,
    slack.exercise,
    stalls.exercise,
    carry_on.exercise,
    timetable.exercise,
    graded=True,
)
