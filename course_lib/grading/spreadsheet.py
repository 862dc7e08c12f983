"""The grades as a CSV file."""

import csv
from pathlib import Path

from course_lib.grading.results import Result
from course_lib.grading.scheme import Item


def write_csv(path: Path, items: list[Item], results: list[Result]) -> None:
    """A row for each student. What is not known is empty, never 0."""
    several = len({item.notebook for item in items}) > 1
    names = [f"{item.id if several else item.name} ({item.points:g})" for item in items]
    header = ["student", "last_name", "first_name", "status", "score", "out_of", *names]
    rows: list[list[str | float | None]] = [[*header, "late_penalty", "to_mark", "notes"]]
    for result in results:
        scores = [mark.score for mark in result.marks] or [None for _ in items]
        to_mark = " ".join(mark.name for mark in result.marks if mark.needs_review)
        rows.append(
            [result.student, result.last_name, result.first_name, result.status, result.score]
            + [result.points, *scores, result.late_penalty or None, to_mark, " ".join(result.notes)]
        )
    path.parent.mkdir(parents=True, exist_ok=True)
    # Excel needs the byte order mark to read accents. Quotes keep a field whole where a
    # spreadsheet splits at semicolons.
    with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows(map(_field, row) for row in rows)


def _field(value: str | float | None) -> str:
    if not isinstance(value, str):
        return "" if value is None else f"{round(value, 2):g}"
    is_formula = value.lstrip().startswith(("=", "+", "-", "@")) or value.startswith(("\t", "\r"))
    return "'" * is_formula + value
