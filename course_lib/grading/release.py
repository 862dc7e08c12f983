"""solutions/ to exercises/: the assignments as students get them."""

from pathlib import Path
from typing import Any

import nbformat
from nbgrader.apps import NbGraderAPI
from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import ClearSolutions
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


RELEASE_STEPS = [
    ClearAnswers if step is ClearSolutions else step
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
            raise CourseError(f"{assignment} could not be built:\n{outcome['log']}")
    return assignments


def _holds_work(path: Path) -> bool:
    try:
        cells = nbformat.read(path, as_version=4).cells
    except (ValueError, nbformat.ValidationError):
        return True  # we cannot tell
    return any(
        is_solution(cell) and cell.metadata.nbgrader.get("checksum") != compute_checksum(cell)
        for cell in cells
    )
