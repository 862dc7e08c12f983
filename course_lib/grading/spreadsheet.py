"""The grades as CSV files."""

import csv
from pathlib import Path
from typing import Any

from nbgrader.plugins import ExportPlugin

from course_lib.grading.course import CourseError, by_number, submitters
from course_lib.grading.guards import require_gradebook
from course_lib.grading.paper import Item
from course_lib.grading.records import GRADES
from course_lib.grading.results import Result, load_results

Row = list[str | float | None]


def write_csv(path: Path, items: list[Item], results: list[Result]) -> None:
    """A row for each student. What is not known is empty, never 0."""
    several = len({item.notebook for item in items}) > 1
    names = [f"{item.id if several else item.name} ({item.points:g})" for item in items]
    header = ["student", "last_name", "first_name", "status", "score", "out_of", *names]
    rows: list[Row] = [[*header, "late_penalty", "to_mark", "notes", "final"]]
    for result in results:
        scores = [mark.score for mark in result.marks] or [None for _ in items]
        to_mark = " ".join(mark.name for mark in result.marks if mark.needs_review)
        rows.append(
            [result.student, result.last_name, result.first_name, result.status, result.score]
            + [result.points, *scores, result.late_penalty or None, to_mark]
            + [" ".join(result.remarks), "yes" if result.final else "no"]
        )
    _write(path, rows)


class ExportTotals(ExportPlugin):  # type: ignore[misc]
    """`nbgrader export`, whose own file gives 0 for work that is unreadable or not yet marked."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        try:
            require_gradebook(self.parent.coursedir)
        except CourseError as error:
            self.parent.fail(str(error))

    def export(self, gradebook: Any) -> None:
        places = self.parent.coursedir
        names = [each.name for each in gradebook.assignments if submitters(places, each.name)]
        header: Row = ["student", "last_name", "first_name", "email", "lms_user_id"]
        rows: dict[str, Row] = {
            each.id: [each.id, each.last_name, each.first_name, each.email, each.lms_user_id]
            for each in gradebook.students
            if not self.student or each.id in map(str, self.student)
        }
        reported: set[str] = set()  # pseudonyms and former ids are in the gradebook, but are nobody
        for name in sorted(names, key=by_number):
            if self.assignment and name not in map(str, self.assignment):
                continue
            results = load_results(self.parent, name)
            totals = {each.student: each.not_final or each.score for each in results}
            reported.update(totals)
            header.append(f"{name} ({results[0].points:g})")
            for student, row in rows.items():
                row.append(totals.get(student))
        path = Path(self.to or Path(places.root, GRADES, "totals.csv"))
        students = [each for each in sorted(rows) if each in reported or not reported]
        _write(path, [header, *(rows[student] for student in students)])
        self.log.info("The totals are in %s", path)


def _write(path: Path, rows: list[Row]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    # Excel needs the byte order mark to read accents. Quotes keep a field whole where a
    # spreadsheet splits at semicolons.
    with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows(map(as_field, row) for row in rows)


def as_field(value: str | float | None) -> str:
    """A number to two decimals, or text that no spreadsheet will take for a formula."""
    if not isinstance(value, str):
        return "" if value is None else f"{round(value, 2):g}"
    is_formula = value.lstrip().startswith(("=", "+", "-", "@")) or value.startswith(("\t", "\r"))
    return f"'{value}" if is_formula else value
