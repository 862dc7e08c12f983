"""Submissions as they really arrive, tidied into submitted/STUDENT/ASSIGNMENT/."""

from course_lib.grading.intake.collecting import Intake, collect

__all__ = ["Intake", "collect"]
