"""The names that an exercise's author imports.

Each assignment's checks are a package here, and each lesson's are in `practice`. A notebook
imports its own `check` from one of them.
"""

from course_lib.checks.authoring.call_log import now
from course_lib.checks.authoring.diagnosing import compare, compare_with, diagnose, fault_at
from course_lib.checks.authoring.forms import (
    counterexample_exercise,
    data_exercise,
    example,
    function_exercise,
    observed_exercise,
)
from course_lib.checks.authoring.quiz import quiz
from course_lib.checks.authoring.shapes import awaitable, expect
from course_lib.checks.authoring.worked import practice_exercise
from course_lib.checks.engine.exercise import Case, Cases, Exercise, Fault, Faults, Mistake, require
from course_lib.checks.engine.judging import Verdict, assess
from course_lib.checks.engine.notebook import Checks
from course_lib.checks.engine.plain import show

__all__ = [
    "Case",
    "Cases",
    "Checks",
    "Exercise",
    "Fault",
    "Faults",
    "Mistake",
    "Verdict",
    "assess",
    "awaitable",
    "compare",
    "compare_with",
    "counterexample_exercise",
    "data_exercise",
    "diagnose",
    "example",
    "expect",
    "fault_at",
    "function_exercise",
    "now",
    "observed_exercise",
    "practice_exercise",
    "quiz",
    "require",
    "show",
]
