"""solutions/ to exercises/: the assignments as students get them."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.api import Gradebook, MissingEntry
from nbgrader.apps import NbGraderAPI
from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import ClearSolutions, NbGraderPreprocessor, SaveCells
from nbgrader.utils import capture_log, is_grade, is_locked, is_solution, is_task, temp_attrs

from course_lib.grading.cells import grade_id, is_as_released
from course_lib.grading.course import CourseError, find_assignments
from course_lib.grading.guards import require_gradebook
from course_lib.grading.releases import remember_release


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

    def preprocess(self, nb: Any, resources: Any) -> Any:
        place = resources["nbgrader"]
        with Gradebook(place["db_url"]) as book, suppress(MissingEntry):
            notebook = book.find_notebook(place["notebook"], place["assignment"])
            if notebook.submissions:
                self._revise(book, notebook, nb.cells)
        return super().preprocess(nb, resources)

    def _revise(self, book: Gradebook, notebook: Any, cells: list[Any]) -> None:
        """Give the gradebook a row for each cell and no other. nbgrader then fills the rows in."""

        def details(is_of_kind: Callable[[Any], bool], *fields: str) -> dict[str, dict[str, Any]]:
            return {grade_id(c): _row(c, fields) for c in cells if is_of_kind(c)}

        scored = "max_score", "cell_type"
        kinds = [
            (notebook.grade_cells, details(is_grade, *scored), book.add_grade_cell),
            (notebook.task_cells, details(is_task, *scored), book.add_task_cell),
            (notebook.solution_cells, details(is_solution), book.add_solution_cell),
            (notebook.source_cells, details(_is_saved, "cell_type"), book.add_source_cell),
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
        added = [
            (name, row, add)
            for old, new, add in kinds
            for name, row in new.items()
            if name not in {cell.name for cell in old}
        ]
        for row in grades + comments + gone:
            book.db.delete(row)
        book.db.commit()
        for name, row, add in added:
            add(name, notebook.name, notebook.assignment.name, **row)


def _is_saved(cell: Any) -> bool:
    return bool(is_grade(cell) or is_task(cell) or is_solution(cell) or is_locked(cell))


def _row(cell: Any, fields: Sequence[str]) -> dict[str, Any]:
    values = {"max_score": cell.metadata.nbgrader.get("points"), "cell_type": cell.cell_type}
    return {field: values[field] for field in fields}


RELEASE_STEPS: list[Any] = [
    {ClearSolutions: ClearAnswers, SaveCells: ReviseCells}.get(step, step)
    for step in GenerateAssignment.preprocessors.default()
]


class ReleaseSteps(NbGraderPreprocessor):  # type: ignore[misc]
    """All the steps as one, so that nbgrader_config.py can name them without importing them."""

    def preprocess(self, nb: Any, resources: Any) -> Any:
        for step in RELEASE_STEPS:
            nb, resources = step(parent=self.parent)(nb, resources)
        return nb, resources


class Generate(GenerateAssignment):  # type: ignore[misc]
    """Keeps the errors, which nbgrader only logs."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.errors: list[Exception] = []

    def convert_single_notebook(self, notebook_filename: str) -> None:
        try:
            super().convert_single_notebook(notebook_filename)
        except Exception as error:
            self.errors.append(error)
            raise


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
    require_gradebook(course.coursedir)  # nbgrader deletes an assignment that it fails to build
    for assignment in assignments:
        _remember(course, assignment, release)
        _generate(course, assignment)
        _remember(course, assignment, release)
    return assignments


def _remember(course: NbGraderAPI, assignment: str, release: Path) -> None:
    for path in (release / assignment).glob("*.ipynb"):
        remember_release(course.coursedir, assignment, path.name)


def _generate(course: NbGraderAPI, assignment: str) -> None:
    with temp_attrs(course.coursedir, assignment_id=assignment):
        converter = Generate(coursedir=course.coursedir, parent=course, force=True)
        outcome = capture_log(converter)
    if not outcome["success"]:
        cause = converter.errors[0] if converter.errors else None
        raise CourseError(f"{assignment} could not be built: {cause or outcome['log']}") from cause


def _holds_work(path: Path) -> bool:
    try:
        cells = nbformat.read(path, as_version=4).cells
    except (ValueError, nbformat.ValidationError):
        return True  # we cannot tell
    return any(is_solution(cell) and not is_as_released(cell) for cell in cells)
