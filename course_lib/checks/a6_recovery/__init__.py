"""The checks of a6_recovery."""

from course_lib.checks import Checks
from course_lib.checks.a6_recovery.debits import disasters
from course_lib.checks.a6_recovery.enquiries import what_became_of
from course_lib.checks.a6_recovery.journals import how_often
from course_lib.checks.a6_recovery.migrations import at_risk
from course_lib.checks.a6_recovery.pay_runs import pay_run
from course_lib.checks.a6_recovery.refunds import refund_workflow

check = Checks(how_often, disasters, at_risk, what_became_of, pay_run, refund_workflow, graded=True)
