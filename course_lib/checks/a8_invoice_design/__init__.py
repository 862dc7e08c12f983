"""The checks of a8_invoice_design."""

from course_lib.checks import Checks
from course_lib.checks.a8_invoice_design.counting import count_instances
from course_lib.checks.a8_invoice_design.drawing import design
from course_lib.checks.a8_invoice_design.harms import scenarios
from course_lib.checks.a8_invoice_design.keys import event_key
from course_lib.checks.a8_invoice_design.questions import endings, step_kinds
from course_lib.checks.a8_invoice_design.replies import review

check = Checks(
    scenarios, design, event_key, step_kinds, review, count_instances, endings, graded=True
)
