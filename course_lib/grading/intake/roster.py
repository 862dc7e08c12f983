"""Who is in the class: the roster, brought into the gradebook under ids that last."""

import re
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook, Student, SubmittedAssignment
from nbgrader.coursedir import CourseDirectory

from course_lib.grading.course import CourseError, submitters
from course_lib.grading.intake.corrections import follow_corrections
from course_lib.grading.intake.names import PSEUDONYM, slug
from course_lib.grading.intake.people import Directory, Person, read_people
from course_lib.grading.intake.table import Table, read_table

ROSTERS = [f"roster.{suffix}" for suffix in ("csv", "tsv", "txt", "xls", "xlsx")]
ID = re.compile(r"\w[\w.@-]*")
STORED = {  # nbgrader's columns, and our names for them
    "id": "id",
    "first_name": "first_name",
    "last_name": "last_name",
    "email": "email",
    "lms_user_id": "account",
}


@dataclass(frozen=True)
class Roster:
    """The class. Without a file, it is whoever is in the gradebook, and anyone may join."""

    students: Directory
    file: str = ""
    test_accounts: set[str] = field(default_factory=set)
    warnings: list[str] = field(default_factory=list)


def import_roster(coursedir: CourseDirectory, worksheet: Path | None = None) -> Roster:
    """Bring the gradebook up to date with the course's roster, if it has one.

    One assignment's Moodle `worksheet` adds its participant ids, or stands in for the roster.
    """
    files = {path.name.lower(): path for path in Path(coursedir.root).iterdir()}
    path = next((files[name] for name in ROSTERS if name in files), worksheet)
    with Gradebook(coursedir.db_url, coursedir.course_id) as gradebook:
        follow_corrections(coursedir, gradebook)
        known = enrolled(gradebook)
        if not path:
            return Roster(Directory(known.values()))
        tables = {each: read_table(each) for each in (path, worksheet) if each}
        listed = read_roster(tables[path])
        tests = {
            line for line, person in listed.items() if person.is_test_student and not person.id
        }
        people = _with_ids({line: listed[line] for line in listed if line not in tests}, known)
        people = _spelled_as_submitted(people, submitters(coursedir, "*"), gradebook)
        enrol(gradebook, people, overwrite=True)
        stored = enrolled(gradebook)
    # The gradebook has learnt accounts from earlier downloads.
    students = Directory(replace(each, account=stored[each.id].account) for each in people)
    if worksheet:
        students = _seated(students, read_roster(tables[worksheet]))
    warnings = [warning for table in tables.values() for warning in table.warnings]
    return Roster(students, path.name, {listed[line].account for line in tests}, warnings)


def read_roster(table: Table) -> dict[int, Person]:
    """The people in a file, by line. They have ids only if it has a column of ours for them."""
    people, seen = read_people(table), set()
    for line, person in people.items():
        where = f"{table.name}, line {line}"
        if "id" in table.columns.places and not ID.fullmatch(person.id):
            raise CourseError(f"{where}: the id {person.id!r} must be letters, digits and . @ - _")
        key = person.id or person.account or person.seat or person.login or person.email
        if not (key or person.number or person.name):
            raise CourseError(f"{where} names nobody.")
        if key and key in seen:
            raise CourseError(f"{where}: the id {key!r} is used twice.")
        seen.add(key)
    return people


def enrolled(gradebook: Gradebook) -> dict[str, Person]:
    """Everyone in the gradebook, by id. Loading a whole Student would add up all their scores."""
    rows = gradebook.db.query(*(getattr(Student, column) for column in STORED))
    details: list[dict[str, Any]] = [
        {ours: getattr(row, name) or "" for name, ours in STORED.items()} for row in rows
    ]
    return {each["id"]: Person(**each) for each in details}


def enrol(gradebook: Gradebook, people: list[Person], *, overwrite: bool = False) -> None:
    """Add these people, or fill in what the gradebook lacks, in one transaction."""
    known = enrolled(gradebook)
    for person in people:
        before = known.get(person.id, Person())
        if before.name and not overwrite:
            person = replace(person, first_name="", last_name="")
        changes = {
            column: value
            for column, ours in STORED.items()
            if (value := re.sub("[<>]", "", getattr(person, ours)))  # Formgrader escapes no name
            and value != getattr(before, ours)
            and (overwrite or not getattr(before, ours))
        }
        if person.id not in known:
            gradebook.db.add(Student(**changes))
            known[person.id] = person
        elif changes:
            gradebook.db.query(Student).filter_by(id=person.id).update(changes, False)
    gradebook.db.commit()


def _with_ids(people: dict[int, Person], known: dict[str, Person]) -> list[Person]:
    """Whoever is in the gradebook already keeps their id, and so their marks."""
    if all(person.id for person in people.values()):
        return list(people.values())
    earlier = Directory(each for each in known.values() if not PSEUDONYM.fullmatch(each.id))
    ids = earlier.pair(people)
    taken = {student.lower() for student in ids.values()}
    for line, person in people.items():
        if line in ids:
            continue
        handles = [person.login, person.email.partition("@")[0], person.number]
        handles += [slug(person.name) if person.name else "", person.account]
        wanted = next(filter(ID.fullmatch, handles), f"participant_{person.seat}")
        wanted = person.account if person.account in known else wanted
        for number in count(1):
            student = wanted if number == 1 else f"{wanted}_{number}"
            if student.lower() not in taken and not person.is_not(known.get(student, person)):
                break
        ids[line] = student
        taken.add(student.lower())
    return [replace(person, id=ids[line]) for line, person in people.items()]


def _spelled_as_submitted(
    people: list[Person], folders: list[str], gradebook: Gradebook
) -> list[Person]:
    """The roster's ALee is the alee under submitted/, where the exchange needs that spelling."""
    listed = {person.id for person in people}
    others = {folder.lower(): folder for folder in folders if folder not in listed}
    graded = {row.student_id for row in gradebook.db.query(SubmittedAssignment.student_id)}
    unused = listed - graded - set(folders)
    respelled = {each: others.pop(each.lower()) for each in unused if each.lower() in others}
    gradebook.db.query(Student).filter(Student.id.in_(respelled)).delete(False)
    return [replace(person, id=respelled.get(person.id, person.id)) for person in people]


def _seated(students: Directory, worksheet: dict[int, Person]) -> Directory:
    people = dict(students.people)
    for line, student in students.pair(worksheet).items():
        row, person = worksheet[line], people[student]
        people[student] = replace(person, seat=row.seat, groups=row.groups or person.groups)
    return Directory(people.values())
