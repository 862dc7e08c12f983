"""A roster or a grade sheet, as a platform exports it or a spreadsheet saves it again."""

import codecs
import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from bs4 import UnicodeDammit

from course_lib.grading.course import CourseError
from course_lib.grading.intake.columns import Columns, recognise_columns
from course_lib.grading.intake.names import squash

SEPARATORS = ",;\t|"
MOST_TITLE_LINES = 30
MOST_BYTES = 50 * 10**6
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # how .xlsx, .ods and real .xls files begin
NAMING_A_PERSON = {"id", "account", "login", "number", "email", "name", "last_name", "seat"}


@dataclass(frozen=True)
class Table:
    """Every row is as long as the header."""

    name: str
    header: list[str]
    rows: dict[int, list[str]]  # by line number
    columns: Columns
    separator: str
    has_bom: bool  # the byte order mark of UTF-8
    warnings: list[str]

    def field(self, row: list[str], role: str) -> str:
        """A row's value for a role, without what spreadsheets wrap it in; "" if there is none."""
        if role not in self.columns.places:
            return ""
        value = " ".join(row[self.columns.places[role]].split())
        return re.sub(r"""^(?:="(.*)"|'([=+@-].*)|(\d+)\.0)$""", r"\1\2\3", value)


def read_table(path: Path) -> Table:
    """The header is the line, and the separator the sign, that explain the most columns."""
    text, has_bom, warnings = _decode(path)
    lines = io.StringIO(text, newline=None).readlines()
    filled = [number for number, line in enumerate(lines) if re.search(r"\w", line)]
    starts = [(start, sign) for start in filled[:MOST_TITLE_LINES] for sign in SEPARATORS]

    def explained(start: tuple[int, str]) -> tuple[int, int, int]:
        header, *rows = [row for _, row in islice(_rows(lines, *start), 6)] or [[]]
        places = recognise_columns(header, rows).places
        known = len(places) if places.keys() & NAMING_A_PERSON else 0
        return known, len(list(filter(None, header))), -start[0]

    try:
        best = max(starts, key=explained, default=None)
        if not (best and explained(best)[0]):
            raise CourseError(
                f"{path.name} has no header that names students. Use your platform's export as it "
                f"is, or these columns: id,first_name,last_name,email. {' '.join(warnings)}".strip()
            )
        (_, header), *below = _rows(lines, *best)
    except csv.Error as error:
        raise CourseError(f"{path.name} cannot be read as CSV: {error}.") from None
    rows = {}
    for line, row in below:
        if any(row[len(header) :]):
            raise CourseError(
                f"{path.name}, line {line} has more fields than the header has names."
            )
        if line == len(lines) and "\n" in row[-1] and text.count('"') % 2:
            opened = line - row[-1].count("\n")
            raise CourseError(f"{path.name}, line {opened}: a quotation mark is never closed.")
        if row != header:  # as when two sections' exports are pasted together
            rows[line] = (row + [""] * len(header))[: len(header)]
    columns = recognise_columns(header, list(rows.values()))
    words = [squash(name) for name in header]
    for place in columns.places.values():
        if words.count(words[place]) > 1:
            raise CourseError(f'{path.name} has two columns named "{header[place]}".')
    return Table(path.name, header, rows, columns, best[1], has_bom, warnings)


def _decode(path: Path) -> tuple[str, bool, list[str]]:
    if not path.is_file():
        raise CourseError(f"There is no file called {path}.")
    if path.stat().st_size > MOST_BYTES:
        raise CourseError(f"{path.name} is over the limit of {MOST_BYTES // 10**6} MB.")
    content = path.read_bytes()
    if content.startswith(WORKBOOKS):
        raise CourseError(f'{path.name} is a workbook or a zip. Save the sheet as "CSV UTF-8".')
    decoded = UnicodeDammit(content, user_encodings=["utf-8", "cp1252"])
    text = unicodedata.normalize("NFC", decoded.unicode_markup or "")
    if "\0" in text:
        raise CourseError(f'{path.name} holds NUL characters. Save it as "CSV UTF-8".')
    warnings = []
    if not (text.isascii() or str(decoded.original_encoding).startswith("utf")):
        sample = [word for word in re.split(r'[\s,;|"]', text) if not word.isascii()]
        warnings.append(
            f"{path.name} is not Unicode, so its encoding had to be guessed. It was read as: "
            f"{', '.join(list(dict.fromkeys(sample))[:3]):.60}. "
            'If those words are spelled wrongly, save it as "CSV UTF-8" and run this again.'
        )
    return text, content.startswith(codecs.BOM_UTF8), warnings


def _rows(lines: list[str], start: int, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Those that hold something, each with the number of its line."""
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True)
    for row in reader:
        if any(fields := [field.strip() for field in row]):
            yield start + reader.line_num, fields
