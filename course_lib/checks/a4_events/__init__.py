"""The checks of assignment 4: what may come in, and how often."""

from course_lib.checks import Checks
from course_lib.checks.a4_events import (
    collisions,
    invoice_profile,
    payment_ids,
    repair,
    replay,
    retention,
    rotation,
)

check = Checks(
    collisions.exercise,
    replay.exercise,
    retention.exercise,
    payment_ids.exercise,
    rotation.exercise,
    invoice_profile.exercise,
    repair.exercise,
    graded=True,
)
