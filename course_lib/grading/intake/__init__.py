"""Submissions as they really arrive, tidied into submitted/STUDENT/ASSIGNMENT/."""

from course_lib.grading.intake.collecting import collect
from course_lib.grading.intake.roster import import_roster

__all__ = ["collect", "import_roster"]
