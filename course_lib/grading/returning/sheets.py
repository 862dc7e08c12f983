"""A platform's own grade sheet, cut down to one column of grades and filled in."""

import csv
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from course_lib.grading.course import CourseError
from course_lib.grading.intake.columns import BLACKBOARD_COLUMN, Platform
from course_lib.grading.intake.names import squash
from course_lib.grading.intake.people import Person, read_people
from course_lib.grading.intake.table import Table, read_table
from course_lib.grading.spreadsheet import as_field

CANVAS_COLUMN = re.compile(r"(?P<title>.+?) *[(（](?P<id>\d+)[)）]")
CANVAS_HEADERS = {"account": "ID", "number": "SIS User ID", "login": "SIS Login ID"}
AMOUNT = re.compile(r"(?P<whole>\d[\d.,]*?)(?:(?P<sign>[.,])(?P<decimals>\d{1,2}|\d{4,}))?")
EXCUSED = {"ex", "excused", "exempt"}
NO = {"no", "non", "nein", "nao", "nee", "nej", "nie"}  # under Moodle's "Grade can be changed"


@dataclass(frozen=True)
class Sheet:
    """Rows go by their line numbers."""

    table: Table
    people: dict[int, Person]
    column: int

    @property
    def platform(self) -> Platform:
        return self.table.columns.platform

    @property
    def title(self) -> str:
        return self.table.header[self.column]

    @property
    def maximum(self) -> float | None:
        """What the column is out of, if the sheet says."""
        return _amount(self._maximum_as_written) or None

    def present_grade(self, line: int) -> float | None:
        return _amount(self.table.rows[line][self.column])

    def why_closed(self, line: int) -> str:
        """Why this row must not be given a grade, or "" if it may."""
        row = self.table.rows[line]
        if squash(row[self.column]) in EXCUSED:
            return "excused"
        if self.platform == "Canvas" and row[self.column].upper() == "N/A":
            return "not assigned, or not posted yet"
        if self.platform == "Moodle" and squash(self.table.field(row, "changeable")) in NO:
            return "locked in Moodle"
        return ""

    def write(self, stem: Path, grades: Mapping[int, float]) -> Path:
        """Only these rows, and no other grades or comments, so that nothing else is overwritten."""
        suffix, encoding = ".csv", "utf-8-sig" if self.table.has_bom else "utf-8"
        if self.platform == "Blackboard" and self.separator == "\t":
            suffix, encoding = ".xls", "utf-16"
        path = stem.with_name(stem.name + suffix)
        rows = [self._header()]
        sign = self._decimal_sign
        for line, grade in sorted(grades.items()):
            rows.append(self._row(line, as_field(grade).replace(".", sign)))
        quoting = csv.QUOTE_ALL if self.platform == "Blackboard" else csv.QUOTE_MINIMAL
        with path.open("w", encoding=encoding, newline="") as file:
            csv.writer(file, delimiter=self.separator, quoting=quoting).writerows(rows)  # type: ignore[arg-type]
        return path

    @property
    def separator(self) -> str:
        """The sheet's own, unless Excel has left it with one that the platform does not take."""
        taken = {"Canvas": ",;", "Moodle": ",;\t", "Blackboard": ",\t"}[self.platform]
        return self.table.separator if self.table.separator in taken else ","

    @property
    def _kept(self) -> list[int]:
        """The places of the columns to write, for Moodle and Blackboard."""
        places = self.table.columns.places
        if self.platform == "Moodle":  # its comments come last
            last = max(places["seat"], places["modified"], self.column)
            return [place for place in range(last + 1) if place != places.get("comments")]
        first_grade = min(_grade_columns(self.table))
        return sorted({*range(first_grade), places["login"], self.column})

    def _header(self) -> list[str]:
        if self.platform != "Canvas":
            return [self.table.header[place] for place in self._kept]
        ids = [name for role, name in CANVAS_HEADERS.items() if role in self.table.columns.places]
        return ["Student", *ids, "Section", self.title]

    def _row(self, line: int, grade: str) -> list[str]:
        table, row, person = self.table, self.table.rows[line], self.people[line]
        if self.platform == "Canvas":
            name = table.field(row, "name") or f"{person.last_name}, {person.first_name}"
            ids = [
                table.field(row, role) for role in CANVAS_HEADERS if role in table.columns.places
            ]
            return [*map(as_field, [name, *ids, table.field(row, "section")]), grade]
        fields = [field if field == "-" else as_field(field) for field in row]  # "-": no date
        fields[self.column] = grade
        if self.platform == "Blackboard":
            fields[table.columns.places["login"]] = person.login
        return [fields[place] for place in self._kept]

    @property
    def _maximum_as_written(self) -> str:
        table = self.table
        if self.platform == "Moodle":
            return table.field(table.rows[min(self.people)], "maximum")
        if parts := BLACKBOARD_COLUMN.fullmatch(self.title):
            points = re.search(r"\d[\d.,]*", parts["points"] or "")
            return points[0] if points else ""
        above = [row[self.column] for line, row in table.rows.items() if line not in self.people]
        return next(filter(AMOUNT.fullmatch, above), "")

    @property
    def _decimal_sign(self) -> str:
        """As in the sheet's own numbers. If they are all whole, as goes with its separator."""
        columns = [self.column, *_grade_columns(self.table)]
        fields = [row[place] for place in columns for row in self.table.rows.values()]
        for field in [self._maximum_as_written, *fields]:
            if (parts := AMOUNT.fullmatch(field)) and parts["sign"]:
                return parts["sign"]
        return "," if self.separator == ";" else "."


def read_sheet(path: Path, assignment: str, column: str | None) -> Sheet:
    """Raises CourseError unless it is a platform's sheet, and one column is the assignment's."""
    table = read_table(path)
    places = table.columns.places
    if not table.columns.platform:
        raise CourseError(
            f"{path.name} is not a sheet that a platform takes back. Export Canvas's gradebook, "
            "Moodle's grading worksheet or Blackboard's grades, with this assignment's column."
        )
    if table.columns.platform == "Moodle" and "grade" not in places:
        raise CourseError(
            f"{path.name} lacks the grade, or the date when that was last modified. "
            "Download the grading worksheet again."
        )
    sheet = Sheet(table, read_people(table), _choose_column(table, assignment, column))
    if sheet.platform == "Moodle" and "maximum" in places and sheet.maximum is None:
        raise CourseError(f"{path.name} has no number as its maximum grade. Download it again.")
    if sheet.platform == "Moodle" and _lists_a_scale(table, sheet.column + 1):
        raise CourseError(
            f"{path.name} is graded on a scale, so Moodle would skip every number. Set the "
            'assignment\'s grade type to "Point", and download the worksheet again.'
        )
    return sheet


def _lists_a_scale(table: Table, place: int) -> bool:
    """In place of the maximum, Moodle gives a scale's steps in every row, one on each line."""
    fields = {"".join(row[place : place + 1]) for row in table.rows.values()}
    return place not in table.columns.places.values() and len(fields) == 1 and "\n" in min(fields)


def _grade_columns(table: Table) -> dict[int, list[str]]:
    """By place, with what each can be called: its title, its whole header and its number."""
    if table.columns.platform == "Moodle":
        place = table.columns.places["grade"]
        return {place: [table.header[place]]}
    pattern = CANVAS_COLUMN if table.columns.platform == "Canvas" else BLACKBOARD_COLUMN
    found = {place: pattern.fullmatch(name) for place, name in enumerate(table.header)}
    return {place: [each["title"], each[0], each["id"]] for place, each in found.items() if each}


def _choose_column(table: Table, assignment: str, wanted: str | None) -> int:
    columns = _grade_columns(table)
    words = {place: _words(names[0]) for place, names in columns.items()}
    short, *title = assignment.lower().split("_")

    def having(wanted_words: set[str]) -> list[int]:
        return [place for place in columns if wanted_words and wanted_words <= words[place]]

    if wanted:
        found = [p for p, names in columns.items() if squash(wanted) in map(squash, names)]
        found = found or having(_words(wanted))
    else:
        others = [p for p in columns if any(re.fullmatch(r"a\d+", word) for word in words[p])]
        found = having({short}) or [p for p in having(set(title)) if p not in others]
        found = found or (list(columns) if len(columns) == 1 and not others else [])
    if len(found) == 1:
        return found[0]
    if not columns:
        raise CourseError(f"{table.name} has no assignment. Make it, and export the sheet again.")
    listed = ", ".join(f'"{table.header[place]}"' for place in found or columns)
    how_many = "Several columns" if found else "No column"
    raise CourseError(
        f'{how_many} of {table.name} could be "{wanted or assignment}". '
        f"Name one with --column: {listed}."
    )


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.lower()))


def _amount(text: str) -> float | None:
    """The number in "1,000.50" or "87,5"."""
    if not (parts := AMOUNT.fullmatch(text)):
        return None
    return float(f"{re.sub('[.,]', '', parts['whole'])}.{parts['decimals'] or 0}")
