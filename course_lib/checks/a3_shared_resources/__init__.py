"""The checks of assignment 3: shared resources."""

from course_lib.checks import Checks
from course_lib.checks.a3_shared_resources import (
    bursts,
    claims,
    conflicts,
    connections,
    postings,
    quota,
    scans,
)

check = Checks(
    conflicts.EXERCISE,
    claims.EXERCISE,
    postings.EXERCISE,
    connections.EXERCISE,
    scans.EXERCISE,
    bursts.EXERCISE,
    quota.EXERCISE,
    graded=True,
)
