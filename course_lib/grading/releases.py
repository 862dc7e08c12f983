"""Remember every text that an assignment's cells have had.

Students keep the release that they were given. With this list, merging can tell the instructor's
old wording from a student's writing, even where an editor has dropped the cells' checksums.
"""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from nbgrader.coursedir import CourseDirectory

from course_lib.grading.cells import is_answer, is_as_released, name_of
from course_lib.grading.records import GRADES


def release_path(coursedir: CourseDirectory, assignment: str) -> Path:
    """The folder that holds the texts, in one file for each notebook."""
    return Path(coursedir.root, GRADES, "releases", assignment)


def remember_release(
    coursedir: CourseDirectory, assignment: str, notebook: str
) -> dict[str, list[str]]:
    """Add the notebook as it is released now. Returns all the texts so far, by cell.

    A cell that the first release did not have begins with the text "".
    """
    path = release_path(coursedir, assignment) / f"{notebook}.json"
    known: dict[str, list[str]] = json.loads(path.read_bytes()) if path.exists() else {}
    released = Path(coursedir.format_path(coursedir.release_directory, ".", assignment), notebook)
    new = [(name, text) for name, text in _texts(released) if text not in known.get(name, [])]
    before = [""] if known else []
    for name, text in new:
        known[name] = [*known.get(name, before), text]
    if new:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(".part")
        draft.write_text(json.dumps(known), encoding="ascii")
        draft.replace(path)
    return known


def _texts(notebook: Path) -> list[tuple[str, str]]:
    """Each cell's name and text, less any answer that somebody has tried out in this copy."""
    cells: list[Any] = []
    with suppress(FileNotFoundError, ValueError):
        cells = json.loads(notebook.read_bytes())["cells"]
    given = [cell for cell in cells if is_as_released(cell) or not is_answer(cell)]
    if any(is_answer(cell) and not is_as_released(cell) for cell in cells):
        given = list(filter(is_as_released, given))  # cells without a checksum may be theirs too
    return [(name_of(cell), "".join(cell["source"])) for cell in given]
