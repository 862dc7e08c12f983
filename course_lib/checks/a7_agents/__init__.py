"""The checks of a7_agents."""

from course_lib.checks import Checks
from course_lib.checks.a7_agents.holes import scripts
from course_lib.checks.a7_agents.matching import completion
from course_lib.checks.a7_agents.questions import forms
from course_lib.checks.a7_agents.records import record
from course_lib.checks.a7_agents.routing import route
from course_lib.checks.a7_agents.splits import read_split
from course_lib.checks.a7_agents.supervision import supervise

check = Checks(forms, route, read_split, record, scripts, completion, supervise, graded=True)
