"""solutions/ to exercises/: the assignments as students get them."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.api import MissingEntry
from nbgrader.apps import NbGraderAPI
from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import ClearSolutions, SaveCells
from nbgrader.utils import compute_checksum, is_solution

from course_lib.grading.course import CourseError, find_assignments


class ClearAnswers(ClearSolutions):  # type: ignore[misc]
    """As nbgrader does it, except for an answer that is data rather than a function.

    Such a cell holds a template, `name = ...`, above its solution. The template is stub enough,
    and a `raise` below it would go on failing after the student had filled it in.
    """

    def preprocess(self, nb: Any, resources: Any) -> Any:
        nb, resources = super().preprocess(nb, resources)
        nb.metadata.pop("widgets", None)  # saved widgets can show the solution's results
        for cell in nb.cells:
            cell.source = cell.source.removesuffix("\n" + self.code_stub["python"]).rstrip()
            cell.metadata.pop("execution", None)
        return nb, resources


class ReviseCells(SaveCells):  # type: ignore[misc]
    """nbgrader would refuse a cell added or removed after grading, unless every mark is erased."""

    def _create_notebook(self, nb: Any) -> None:
        with suppress(MissingEntry):
            notebook = self.gradebook.find_notebook(self.notebook_id, self.assignment_id)
            if notebook.submissions:
                self._revise(notebook)
        super()._create_notebook(nb)

    def _revise(self, notebook: Any) -> None:
        book = self.gradebook
        kinds = [
            (notebook.grade_cells, self.new_grade_cells, book.update_or_create_grade_cell),
            (notebook.task_cells, self.new_task_cells, book.update_or_create_task_cell),
            (notebook.solution_cells, self.new_solution_cells, book.update_or_create_solution_cell),
            (notebook.source_cells, self.new_source_cells, book.update_or_create_source_cell),
        ]
        gone = [cell for old, new, _ in kinds for cell in old if cell.name not in new]
        grades = [grade for cell in gone for grade in getattr(cell, "grades", [])]
        comments = [comment for cell in gone for comment in getattr(cell, "comments", [])]
        by_hand = [each for each in grades if each.manual_score is not None or each.extra_credit]
        by_hand += [each for each in comments if each.manual_comment]
        if by_hand:
            cell = by_hand[0].name
            students = sorted({each.student.id for each in by_hand if each.name == cell})
            raise CourseError(
                f'Cell "{cell}" is gone from {notebook.name}.ipynb, or has another id or type, but '
                f"it holds your marks or comments for {', '.join(students)}. Put it back, or "
                "clear those in Formgrader first."
            )
        for row in grades + comments + gone:
            book.db.delete(row)
        book.db.commit()
        for _, new, save in kinds:
            for name, details in new.items():
                save(name, self.notebook_id, self.assignment_id, **details)


RELEASE_STEPS = [
    {ClearSolutions: ClearAnswers, SaveCells: ReviseCells}.get(step, step)
    for step in GenerateAssignment.preprocessors.default()
]


def build(course: NbGraderAPI, name: str | None = None) -> list[str]:
    """Generate one assignment, or all, and register them in the gradebook."""
    assignments = find_assignments(course, name)
    release = Path(course.coursedir.root, course.coursedir.release_directory)
    for assignment in assignments:
        for path in (release / assignment).glob("*.ipynb"):
            if _holds_work(path):
                raise CourseError(
                    f"{path} holds someone's answers, which building would erase. "
                    "Move it elsewhere first."
                )
    for assignment in assignments:
        outcome = course.generate_assignment(assignment)
        if not outcome["success"]:
            raise CourseError(f"{assignment} could not be built:\n{_causes(outcome['log'])}")
    return assignments


def _causes(log: str) -> str:
    """The messages at the foot of the tracebacks in nbgrader's log, or else all of it."""
    return "\n".join(re.findall(r"^    [\w.]+(?:Error|Exception): (.+)", log, re.MULTILINE)) or log


def _holds_work(path: Path) -> bool:
    try:
        cells = nbformat.read(path, as_version=4).cells
    except (ValueError, nbformat.ValidationError):
        return True  # we cannot tell
    return any(
        is_solution(cell) and cell.metadata.nbgrader.get("checksum") != compute_checksum(cell)
        for cell in cells
    )
