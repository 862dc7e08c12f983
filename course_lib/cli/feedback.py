"""`course feedback`"""

from collections import Counter
from pathlib import Path

from course_lib.grading.course import find_assignments, open_course
from course_lib.grading.feedback.writing import write_feedback


def run(assignment: str) -> None:
    course = open_course(Path.cwd())
    [name] = find_assignments(course, assignment)
    written = write_feedback(course, name)
    statuses = Counter(result.status for result in written.results)
    counts = ", ".join(f"{count} {status}" for status, count in statuses.most_common())
    folders = course.coursedir.format_path(course.coursedir.feedback_directory, "STUDENT", name)
    print(f"Pages to hand out ({counts}): {folders}")
    print(f"Class report, for you alone: {written.report}")
    if waiting := sum(mark.needs_review for result in written.results for mark in result.marks):
        print(f"Answers still to mark in Formgrader: {waiting}. Run this again after marking.")
