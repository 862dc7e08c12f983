"""The check engine. Each assignment's checks are a package here, and each lesson's are in
`practice`. A notebook imports its own `check` from one of them.
"""

from course_lib.checks.exercise import Case, Exercise, Fault, Mistake
from course_lib.checks.judging import Verdict, assess
from course_lib.checks.notebook import Checks
from course_lib.checks.plain import show
from course_lib.checks.quiz import quiz
from course_lib.checks.shapes import awaitable, expect

__all__ = [
    "Case",
    "Checks",
    "Exercise",
    "Fault",
    "Mistake",
    "Verdict",
    "assess",
    "awaitable",
    "expect",
    "quiz",
    "show",
]
