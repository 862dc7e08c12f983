"""The checks of a5_steps."""

from course_lib.checks import Checks
from course_lib.checks.a5_steps.compensation import undo_plan
from course_lib.checks.a5_steps.keys import payment_key
from course_lib.checks.a5_steps.pages import read_statement
from course_lib.checks.a5_steps.redaction import redact
from course_lib.checks.a5_steps.retries import keep_trying
from course_lib.checks.a5_steps.splitting import credit_workflow
from course_lib.checks.a5_steps.stalls import stuck

check = Checks(
    payment_key, stuck, credit_workflow, read_statement, redact, undo_plan, keep_trying, graded=True
)
