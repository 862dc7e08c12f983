"""Write to nbgrader's gradebook."""

from collections.abc import Mapping
from copy import deepcopy
from datetime import datetime
from typing import Any

from nbgrader.api import Gradebook, MissingEntry
from nbgrader.preprocessors import SaveCells

from course_lib.grading.course import CourseError
from course_lib.grading.records import Record
from course_lib.grading.scheme import Paper


def register(gradebook: Gradebook, db_url: str, assignment: str, papers: list[Paper]) -> None:
    """Make the gradebook's cells and points those of the instructor's notebooks."""
    known = gradebook.update_or_create_assignment(assignment)
    points = {
        notebook.name: {c.name: c.max_score for c in notebook.grade_cells + notebook.task_cells}
        for notebook in known.notebooks
    }
    gradebook.db.commit()
    for paper in papers:
        name = paper.path.stem
        if points.get(name) != {cell: item.points for cell, item in paper.items.items()}:
            place = {"notebook": name, "assignment": assignment, "db_url": db_url}
            try:
                SaveCells().preprocess(deepcopy(paper.master), {"nbgrader": place})
            except RuntimeError:
                raise CourseError(
                    f"Cells were added to {paper.path.name}, or removed, after it was graded, and "
                    "nbgrader's gradebook cannot follow that. Undo the change, or erase the "
                    f"assignment's marks with `nbgrader db assignment remove {assignment} --force`."
                ) from None


def enter_scores(
    gradebook: Gradebook,
    assignment: str,
    student: str,
    record: Record,
    earlier_answers: Mapping[str, str],
    timestamp: datetime | None,
) -> Any:
    """Replace every automatic score, in one transaction. Returns the submission, if there is one.

    Manual marks and comments stay. A mark on work that has since changed is put up for review.
    """
    gradebook.update_or_create_student(student)
    try:
        submission = gradebook.find_submission(assignment, student)
    except MissingEntry:
        if record.status != "graded":
            return None  # nbgrader would list it with a score of 0
        with gradebook.db.no_autoflush:  # or SQLAlchemy warns about nbgrader's half-made rows
            submission = gradebook.add_submission(assignment, student)
    submission.timestamp = timestamp
    for notebook in submission.notebooks:
        for grade in notebook.grades:
            item = f"{notebook.name}/{grade.name}"
            grade.auto_score = record.scores.get(item)
            if grade.manual_score is None:
                grade.needs_manual_grade = grade.auto_score is None or item in record.review
            elif earlier_answers.get(item, record.answers.get(item)) != record.answers.get(item):
                grade.needs_manual_grade = True
    gradebook.db.commit()
    return submission


def enter_late_penalty(submission: Any, plugin: Any) -> None:
    """As nbgrader's own `AssignLatePenalties` does, with the plugin that it is set to use."""
    late = submission.total_seconds_late
    for notebook in submission.notebooks:
        student = submission.student_id
        penalty = plugin.late_submission_penalty(student, notebook.score, late) if late else None
        notebook.late_submission_penalty = penalty and min(max(penalty, 0), notebook.score)
