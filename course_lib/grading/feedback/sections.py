"""Cut a graded notebook into the student's work on each exercise.

Only briefs and the student's own cells are taken. Test cells hold keys, so none is ever shown.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from nbgrader.utils import is_solution

from course_lib.grading.feedback.rendering import clip
from course_lib.grading.scheme import Paper

HEADING = re.compile(r"^#{1,4} +(.+?)(?: *\([\d.]+ points?[^)]*\))? *$", re.MULTILINE)


@dataclass(frozen=True)
class Work:
    """A cell that the student wrote."""

    text: str
    is_code: bool
    error: str  # what it raised when it was run
    cell: str  # its nbgrader id, if it is an answer cell


@dataclass
class Section:
    """What leads up to one cell that carries points."""

    title: str = ""
    brief: str = ""
    work: list[Work] = field(default_factory=list)


def sections(paper: Paper, graded_notebook: Any) -> dict[str, Section]:
    """By the nbgrader id of the cell that carries the points."""
    found = dict(_briefs(paper))
    instructors = {cell.source for cell in [*paper.master.cells, *paper.released.cells]}
    work: list[Work] = []
    ended = False
    for cell in graded_notebook.cells:
        added = not _id(cell) and cell.source.strip() and cell.source not in instructors
        if ended and not added:  # a cell added below a check still belongs to that exercise
            work, ended = [], False
        if is_solution(cell) or added:
            work.append(Work(clip(cell.source), cell.cell_type == "code", _error(cell), _id(cell)))
        if _id(cell) in found:
            found[_id(cell)].work, ended = work, True
    return found


def _briefs(paper: Paper) -> Iterator[tuple[str, Section]]:
    section = Section()
    for cell in paper.released.cells:
        if cell.cell_type == "markdown" and not is_solution(cell):
            prose = re.sub(r"```.*?```", lambda code: " " * len(code[0]), cell.source, flags=re.S)
            start = 0
            for heading in HEADING.finditer(prose):
                section, start = Section(heading[1]), heading.end()
            section.brief += f"\n\n{cell.source[start:]}"
        if _id(cell) in paper.items:
            yield _id(cell), section
            section = Section()


def _id(cell: Any) -> str:
    return str(cell.metadata.get("nbgrader", {}).get("grade_id", ""))


def _error(cell: Any) -> str:
    errors = [each for each in cell.get("outputs", []) if each.output_type == "error"]
    return "".join(f"{error.ename}: {error.evalue}"[:500] for error in errors[:1])
