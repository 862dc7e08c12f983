"""Write to nbgrader's gradebook."""

from collections.abc import Mapping
from copy import deepcopy
from datetime import datetime
from typing import Any

from nbgrader.api import Comment, Grade, Gradebook, MissingEntry, SubmittedNotebook
from nbgrader.preprocessors import AssignLatePenalties
from nbgrader.utils import is_solution

from course_lib.grading.course import grade_id
from course_lib.grading.records import Record
from course_lib.grading.release import ReviseCells
from course_lib.grading.scheme import Paper


def register(gradebook: Gradebook, db_url: str, assignment: str, papers: list[Paper]) -> None:
    """Make the gradebook's cells and points those of the instructor's notebooks."""
    known = {
        notebook.name: (
            {cell.name: cell.max_score for cell in notebook.grade_cells + notebook.task_cells},
            {cell.name for cell in notebook.solution_cells},
        )
        for notebook in gradebook.update_or_create_assignment(assignment).notebooks
    }
    gradebook.db.commit()
    for paper in papers:
        points = {cell: item.points for cell, item in paper.items.items()}
        answers = {grade_id(cell) for cell in paper.master.cells if is_solution(cell)}
        if known.get(paper.path.stem) != (points, answers):
            place = {"notebook": paper.path.stem, "assignment": assignment, "db_url": db_url}
            ReviseCells().preprocess(deepcopy(paper.master), {"nbgrader": place})


def enter_scores(
    gradebook: Gradebook,
    assignment: str,
    student: str,
    record: Record,
    earlier_answers: Mapping[str, str],
    timestamp: datetime | None,
) -> None:
    """Replace every automatic score, in one transaction.

    Manual marks and comments stay. A mark on work that has since changed is put up for review.
    """
    gradebook.update_or_create_student(student)
    try:
        submission = gradebook.find_submission(assignment, student)
    except MissingEntry:
        if record.status != "graded":
            return  # nbgrader would list it with a score of 0
        with gradebook.db.no_autoflush:  # or SQLAlchemy warns about nbgrader's half-made rows
            submission = gradebook.add_submission(assignment, student)
    else:
        _add_new_cells(gradebook, submission)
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


def settle_late_penalties(gradebook: Gradebook, assignment: str, config: Any) -> None:
    """As nbgrader's `AssignLatePenalties` does, but by the due date, rule and marks of today.

    A penalty depends on the score, so one that was set at grading is wrong after marking.
    """
    step = AssignLatePenalties(config=config)
    plugin = step.plugin_class(parent=step)
    for submission in gradebook.assignment_submissions(assignment):
        student, late = submission.student_id, submission.total_seconds_late
        if not (late or submission.late_submission_penalty):
            continue  # loading the notebooks is slow
        for notebook in submission.notebooks:
            score = notebook.score
            penalty = plugin.late_submission_penalty(student, score, late) if late else None
            notebook.late_submission_penalty = penalty and min(max(penalty, 0), score)
    gradebook.db.commit()


def _add_new_cells(gradebook: Gradebook, submission: Any) -> None:
    """Give a submission the rows for what was added to the assignment after it was first graded."""
    entered = {each.notebook: each for each in submission.notebooks}
    with gradebook.db.no_autoflush:
        for source in submission.assignment.notebooks:
            mine = entered.get(source) or SubmittedNotebook(notebook=source, assignment=submission)
            gradebook.db.add(mine)
            for row, rows, cells in [
                (Grade, mine.grades, source.grade_cells + source.task_cells),
                (Comment, mine.comments, source.solution_cells + source.task_cells),
            ]:
                present = {each.cell_id for each in rows}
                rows.extend(row(cell_id=cell.id) for cell in cells if cell.id not in present)
    gradebook.db.flush()
