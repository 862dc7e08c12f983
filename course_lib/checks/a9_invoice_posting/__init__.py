"""The checks of a9_invoice_posting."""

from course_lib.checks import Checks
from course_lib.checks.a9_invoice_posting.duplicates import standing
from course_lib.checks.a9_invoice_posting.fields import objections
from course_lib.checks.a9_invoice_posting.parsing import parse
from course_lib.checks.a9_invoice_posting.parts import approval_part, notice_part, posting_part
from course_lib.checks.a9_invoice_posting.references import reference
from course_lib.checks.a9_invoice_posting.routing import routing_part
from course_lib.checks.a9_invoice_posting.whole import invoice_workflow

check = Checks(
    reference,
    parse,
    objections,
    standing,
    routing_part,
    approval_part,
    posting_part,
    notice_part,
    invoice_workflow,
    graded=True,
)
