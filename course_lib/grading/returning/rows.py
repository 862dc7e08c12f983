"""Which student each row of a grade sheet is, and what grade it gets."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from course_lib.grading.course import CourseError
from course_lib.grading.intake.names import PSEUDONYM
from course_lib.grading.intake.people import Directory, Person
from course_lib.grading.intake.write_submission import Receipt
from course_lib.grading.results import Result
from course_lib.grading.returning.sheets import Sheet


@dataclass
class Filling:
    """Rows go by their line numbers."""

    grades: dict[int, float] = field(default_factory=dict)
    returned: list[tuple[Result, Person]] = field(default_factory=list)  # these get feedback
    notes: list[str] = field(default_factory=list)
    held_back: int = 0  # how many handed in work that is neither returned nor excused


def fill(
    sheet: Sheet, results: list[Result], students: Directory, receipts: Mapping[str, Receipt]
) -> Filling:
    """Only final scores go in. Everyone else is named."""
    waiting = {result.student: result for result in results}
    owners = _owners(sheet, students, {each: receipts[each] for each in waiting})
    filling = Filling()
    scale = (sheet.maximum or results[0].points) / (results[0].points or 1)
    if scale != 1:
        filling.notes.append(
            f"Scores are scaled from {results[0].points:g} points to the sheet's {sheet.maximum:g}."
        )
    elif not sheet.maximum:
        filling.notes.append(
            f"The sheet gives no maximum. Scores are out of {results[0].points:g}."
        )
    anonymous = any(map(PSEUDONYM.fullmatch, waiting)) and sheet.platform == "Canvas"
    for line, person in sheet.people.items():
        result = waiting.pop(owners.get(line, ""), None)
        who = students.describe(result.student) if result else _describe(person, line)
        if not result:
            if not (person.is_test_student or anonymous):
                filling.notes.append(f"Left out, no work is known to be theirs: {who}")
        elif closed := sheet.why_closed(line):
            filling.notes.append(f"Left out, {closed}: {who}")
        elif result.score is None or not result.final:
            filling.notes.append(f"Left out, {result.not_final}: {who}")
            filling.held_back += result.status != "missing"
        else:
            filling.grades[line], remarks = _grade(sheet, line, result.score * scale)
            filling.notes += [f"{who}: {remark}" for remark in remarks]
            filling.returned.append((result, person))
    _account_for(waiting.values(), filling, students, anonymous)
    return filling


def _grade(sheet: Sheet, line: int, score: float) -> tuple[float, list[str]]:
    grade, remarks = round(score, 2), []
    if sheet.platform == "Moodle" and sheet.maximum and grade > sheet.maximum:
        remarks.append(f"{grade:g} is cut to {sheet.maximum:g}, as Moodle takes no more.")
        grade = sheet.maximum
    if (present := sheet.present_grade(line)) not in (None, grade):
        remarks.append(f"{grade:g} replaces the sheet's {present:g}.")
    return grade, remarks


def _account_for(
    rowless: Iterable[Result], filling: Filling, students: Directory, anonymous: bool
) -> None:
    for result in rowless:
        if anonymous and result.final and PSEUDONYM.fullmatch(result.student):
            filling.returned.append((result, Person()))
        elif result.status != "missing":
            why = result.not_final or "not found in the sheet"
            filling.notes.append(f"Left out, {why}: {students.describe(result.student)}")
            filling.held_back += 1
    if anonymous:
        filling.notes.append(
            "Canvas takes no sheet for anonymous work. Once the names show, download the "
            "submissions again, and repeat `course grade --from` and this. Your marks stay."
        )


def _owners(sheet: Sheet, students: Directory, receipts: Mapping[str, Receipt]) -> dict[int, str]:
    """By who they are, and in Moodle also by the participant id under which they handed in."""
    present = Directory(students.people.get(each, Person(each)) for each in receipts)
    people = {line: each for line, each in sheet.people.items() if not each.is_test_student}
    seats = {
        receipt.seat: student
        for student, receipt in receipts.items()
        if receipt.platform in ("Moodle", "") and receipt.seat.isdigit()
        if not (receipt.group or receipt.handed_in_by)
    }
    if sheet.platform != "Moodle":
        return present.pair(people)
    seated = {line: seats[each.seat] for line, each in people.items() if each.seat in seats}
    owners = present.pair({line: each for line, each in people.items() if line not in seated})
    if seats and not seated and set(owners.values()) & set(seats.values()):
        raise CourseError(
            f"{sheet.table.name} is the worksheet of another assignment: none of its participant "
            "ids is in the download that was graded."
        )
    for line, student in seated.items():
        if (by_address := present.identified(people[line])) and student not in by_address:
            raise CourseError(
                f"The work of participant {people[line].seat} was graded as {student}'s, but "
                f"{sheet.table.name} says that it is {min(by_address)}'s. Run `course grade` again "
                "with --from and --sheet."
            )
    return {line: each for line, each in owners.items() if each not in seats.values()} | seated


def _describe(person: Person, line: int) -> str:
    return f"{person.name or person.account or person.seat} (line {line})"
