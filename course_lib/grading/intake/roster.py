"""Who is in the class, and which of them each sender is."""

import csv
import io
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from nbgrader.api import Gradebook, Student
from nbgrader.coursedir import CourseDirectory

from course_lib.grading.course import CourseError
from course_lib.grading.intake.layouts import Sender

ROSTER = "roster.csv"
COLUMNS = ("id", "first_name", "last_name", "email", "lms_user_id")
HEADER = re.compile(r'^(.*[,;\t])?[ "]*id[ "]*([,;\t].*)?$', re.IGNORECASE | re.MULTILINE)


def import_roster(coursedir: CourseDirectory) -> None:
    """Bring the gradebook up to date with the course's roster, if it has one."""
    path = Path(coursedir.root, ROSTER)
    if path.exists():
        students = read_roster(path)
        with Gradebook(coursedir.db_url, coursedir.course_id) as gradebook:
            for student, details in students.items():
                gradebook.update_or_create_student(student, **details)


def read_roster(path: Path) -> dict[str, dict[str, str]]:
    """Each student's details, by id. nbgrader's own import cannot read what Excel saves."""
    try:
        text = unicodedata.normalize("NFC", path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise CourseError(f'{path.name} is not in UTF-8. Save it as "CSV UTF-8".') from None
    names = HEADER.search(text)
    if not names:
        raise CourseError(f"{path.name} has no column named id. Use these: {','.join(COLUMNS)}.")
    below_title = "\n" * text.count("\n", 0, names.start()) + text[names.start() :]
    table = csv.reader(io.StringIO(below_title), delimiter=max(",;\t", key=names[0].count))
    rows = ([_value(field) for field in row] for row in table if "".join(row).strip())
    header = [re.sub(r"[\s-]+", "_", name.lower()) for name in next(rows, [])]
    if "id" not in header or any(header.count(name) > 1 for name in COLUMNS):
        raise CourseError(
            f"The header of {path.name} must name each column once, with one separator."
        )
    students: dict[str, dict[str, str]] = {}
    for row in rows:
        where = f"{path.name}, line {table.line_num}"
        if any(row[len(header) :]):
            raise CourseError(f"{where} has more fields than the header has names.")
        fields = zip(header, row, strict=False)
        details = {name: value for name, value in fields if name in COLUMNS and value}
        student = details.pop("id", "")
        if not re.fullmatch(r"\w[\w.@-]*", student):
            raise CourseError(f"{where}: the id {student!r} must be letters, digits and . @ - _")
        if student in students:
            raise CourseError(f"{where}: the id {student!r} is used twice.")
        students[student] = details
    return students


def _value(field: str) -> str:
    """pandas writes 1815 as 1815.0 in a column that has a gap."""
    return re.sub(r"^(\d+)\.0$", r"\1", field.strip())


def identify(
    senders: Iterable[Sender], known: Sequence[Student]
) -> dict[tuple[str, ...], list[Sender]]:
    """The senders, by the ids that could be theirs. It takes exactly one of each to go on."""
    by_account, by_id, by_name = defaultdict(list), defaultdict(list), defaultdict(list)
    for student in known:
        by_account[student.lms_user_id].append(student.id)
        by_id[slug(student.id)].append(student.id)
        by_name[slug(f"{student.first_name or ''} {student.last_name or ''}")].append(student.id)
    claims = defaultdict(list)
    for sender in senders:
        label = slug(sender.label)
        if sender.account:
            ids = by_account[sender.account] or by_id[label]
        else:
            ids = by_id[label] or by_name[label]
        claims[tuple(sorted(ids)) or (label,)].append(sender)
    return dict(sorted(claims.items()))


def enrol(gradebook: Gradebook, student_id: str, sender: Sender) -> None:
    """Add the student, or fill in what the gradebook lacks. What the instructor typed stays."""
    student = gradebook.update_or_create_student(student_id)
    if sender.name and not (student.first_name or student.last_name):
        name = re.sub("[<>]", "", sender.name).strip()  # Formgrader does not escape a name
        if "," in name:
            last, _, first = name.partition(",")
        else:
            first, _, last = name.rpartition(" ")
        student.first_name, student.last_name = first.strip(), last.strip()
    student.lms_user_id = student.lms_user_id or sender.account or None
    gradebook.db.commit()


def slug(label: str) -> str:
    """A name as an id that is safe in a path, a URL and a glob. Its accents stay."""
    letters = (
        letter if letter in ".-@" or unicodedata.category(letter)[0] in "LMN" else " "
        for letter in unicodedata.normalize("NFC", re.sub("['’]", "", label).lower())
    )
    words = "_".join("".join(letters).split()).strip(".-@_")
    return words.encode()[:120].decode(errors="ignore") or "unnamed"
