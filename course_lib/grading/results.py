"""How each student did, from the gradebook as it stands now and the records of grading.

for result in load_results(open_course(Path.cwd()), "a1_graphs"):
    print(result.student, result.score, result.points, result.final, result.not_final)
    for mark in result.marks:
        print(mark.name, mark.score, mark.points, mark.comment, mark.review, mark.verdict)
"""

from collections.abc import Container
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path

from nbgrader.api import Gradebook
from nbgrader.apps import NbGraderAPI
from nbgrader.coursedir import CourseDirectory

from course_lib.checks.engine.judging import Verdict
from course_lib.grading.course import folder_of, submitters
from course_lib.grading.entries import Entry, read_entries
from course_lib.grading.finality import (
    UNMARKED,
    Version,
    version_of,
    why_regrade,
    why_review,
    work_digest,
)
from course_lib.grading.gradebook import settle_late_penalties
from course_lib.grading.intake.names import PSEUDONYM
from course_lib.grading.intake.people import Person
from course_lib.grading.intake.roster import enrolled
from course_lib.grading.intake.unclaimed import list_unclaimed
from course_lib.grading.intake.write_submission import Receipt, receipts_of
from course_lib.grading.migration import migrated
from course_lib.grading.paper import Item
from course_lib.grading.records import Status, judged_again, read_record, record_path
from course_lib.grading.scheme import all_items, read_scheme

LATE = "Canvas marks this submission as late. No points are taken off."
TAKEN_AWAY = "The work that was graded is no longer under submitted/."


@dataclass(frozen=True)
class Mark:
    """One student's points for one cell."""

    item: Item  # `item.kind` is "check", "test" or "manual". `item.check.key` is secret.
    auto: float | None = None
    manual: float | None = None  # given in Formgrader; it overrides `auto`
    extra_credit: float = 0
    review: str = UNMARKED  # why the instructor must look at it; "" once it is settled
    comment: str = ""  # the instructor's
    reason: str = ""  # why the cell's plain tests lost points; it can quote an assert's message
    error: str = ""  # the student's first error in the code that a lost score rests on
    record: Path | None = field(default=None, repr=False)  # if its observations fit today's cases

    @property
    def name(self) -> str:
        return self.item.name

    @property
    def points(self) -> float:
        return self.item.points

    @property
    def earned(self) -> float | None:
        """Without extra credit; None until it is marked by hand."""
        return self.auto if self.manual is None else self.manual

    @property
    def score(self) -> float | None:
        """What counts, with extra credit."""
        return None if self.earned is None else self.earned + self.extra_credit

    @property
    def losses_count(self) -> bool:
        """Whether points were lost to the tests, and the instructor has not given them all back."""
        return self.auto is not None and max(self.auto, self.manual or 0) < self.points

    @property
    def needs_review(self) -> bool:
        return bool(self.review)

    @cached_property
    def verdict(self) -> Verdict | None:
        """For a check: judged again from the stored observations, so its faults can be drawn."""
        check, record = self.item.check, read_record(self.record) if self.record else None
        if not (check and record and self.item.id in record.observations):
            return None
        return judged_again(check, record.observations[self.item.id])


@dataclass(frozen=True)
class Result:
    """One student's assignment. It has marks and a score if it is "graded" or "to regrade"."""

    student: str
    status: Status
    points: float
    notes: list[str]  # for the instructor: why it is not graded, or what went wrong on the way
    first_name: str = ""
    last_name: str = ""
    marks: list[Mark] = field(default_factory=list)  # in the notebook's order
    comments: dict[str, str] = field(default_factory=dict)  # on every cell, by its nbgrader id
    late_penalty: float = 0
    notebooks: list[Path] = field(default_factory=list)  # as run, under autograded/

    @property
    def score(self) -> float | None:
        """The total so far, less any late penalty."""
        if self.status not in ("graded", "to regrade"):
            return None
        return max(0, sum(mark.score or 0 for mark in self.marks) - self.late_penalty)

    @property
    def not_final(self) -> str:
        """What the score waits for, such as "to mark", "to regrade" or "missing"; else ""."""
        if self.status != "graded":
            return self.status
        return "to mark" if any(mark.review for mark in self.marks) else ""

    @property
    def final(self) -> bool:
        """Whether the score can be handed on. Everything that shows a score asks this."""
        return not self.not_final

    @property
    def remarks(self) -> list[str]:
        """The notes, then the reason for each mark under review that is not simply unmarked."""
        doubted = [mark for mark in self.marks if mark.review not in ("", UNMARKED)]
        return self.notes + [f'Look at "{mark.name}". {mark.review}' for mark in doubted]


def load_results(
    course: NbGraderAPI, assignment: str, only: Container[str] | None = None
) -> list[Result]:
    """A result for every student in the gradebook or in submitted/, then for unclaimed work."""
    coursedir = course.coursedir
    version = version_of(coursedir, read_scheme(coursedir, assignment))
    points = sum(item.points for item in all_items(version.papers))
    with Gradebook(coursedir.db_url, coursedir.course_id) as gradebook:
        settle_late_penalties(gradebook, assignment, coursedir.config)
        known, entries = enrolled(gradebook), read_entries(gradebook, assignment)
    receipts = receipts_of(coursedir, assignment)

    @cache
    def own_result(student: str) -> Result:
        result = _result(coursedir, assignment, student, version, entries.get(student))
        # With no folders left at all, the term is archived, and its scores stand.
        if receipts and student not in receipts and result.status != "missing":
            return Result(student, "missing", points, [TAKEN_AWAY])
        return result

    @cache
    def work_of(student: str) -> str:
        return work_digest(coursedir, assignment, student)

    everyone = {*known, *submitters(coursedir, "*")} - set(coursedir.student_id_exclude.split(","))
    unclaimed, results = list_unclaimed(coursedir, assignment), []
    for student in _to_report(everyone, receipts):
        if only is not None and student not in only:
            continue
        result, receipt = own_result(student), receipts.get(student, Receipt())
        for mate in receipt.shared_with:
            if work_of(mate) == work_of(student):
                result = _with_marks_of(own_result(mate), result)
        notes = [*result.notes, *receipt.notes] if result.status == "ambiguous" else [*result.notes]
        if result.status == "missing" and receipt.notes:
            notes = [*receipt.notes]  # they name what was sent instead
        if receipt.late:
            notes.append(LATE)
        if maybe := [work.name for work in unclaimed if student in work.could_be]:
            notes.append(f"Unclaimed work could be theirs: {', '.join(maybe)}.")
            if result.status == "missing":
                result = replace(result, status="ambiguous")
        person = known.get(student, Person())
        results.append(
            replace(result, notes=notes, first_name=person.first_name, last_name=person.last_name)
        )
    return results + [Result(work.name, "unclaimed", points, [work.note]) for work in unclaimed]


def _to_report(everyone: set[str], receipts: dict[str, Receipt]) -> list[str]:
    """While work is anonymous, nobody is known to be missing. Former ids are nobody."""
    everyone = everyone - {receipt.formerly for receipt in receipts.values()}
    pseudonyms = set(filter(PSEUDONYM.fullmatch, everyone))
    anonymous = {receipts[each].platform for each in pseudonyms & receipts.keys()}
    named = {receipts[each].platform for each in receipts.keys() - pseudonyms}
    if anonymous and not anonymous & named - {""}:
        return sorted(everyone & receipts.keys())
    return sorted(everyone - pseudonyms)


def _with_marks_of(mate: Result, result: Result) -> Result:
    """Work that several share is marked by hand once. Extra credit stays with one student."""
    if not mate.status == result.status == "graded":
        return result

    def shared(mine: Mark, theirs: Mark) -> Mark:
        if mine.manual is None and (theirs.manual is not None or mine.review and not theirs.review):
            mine = replace(mine, manual=theirs.manual, review=theirs.review)
        return replace(mine, comment=mine.comment or theirs.comment)

    marks = list(map(shared, result.marks, mate.marks))
    return replace(result, marks=marks, comments=mate.comments | result.comments)


def _result(
    coursedir: CourseDirectory, assignment: str, student: str, version: Version, entry: Entry | None
) -> Result:
    items, path = all_items(version.papers), record_path(coursedir, assignment, student)
    points, record = sum(item.points for item in items), read_record(path)
    handed_in = folder_of(coursedir, "submitted", assignment, student).is_dir()
    if record and record.status != "graded" and (handed_in or record.status != "unclaimed"):
        return Result(student, record.status, points, record.notes)
    if not (record and entry):  # also when the gradebook was replaced
        return Result(student, "not graded" if handed_in else "missing", points, [])
    autograded = folder_of(coursedir, "autograded", assignment, student)
    record = migrated(record, version, autograded)
    work = work_digest(coursedir, assignment, student) if handed_in else None
    outdated = why_regrade(record, version, work)

    def mark(item: Item) -> Mark:
        if not (grade := entry.grades.get(item.id)):
            return Mark(item)  # added to the assignment since
        return Mark(
            item,
            grade.auto_score,
            grade.manual_score,
            grade.extra_credit or 0,
            why_review(item, grade, record),
            entry.comments.get(item.cell) or entry.comments.get(item.name) or "",
            record.reasons.get(item.id, ""),
            record.errors.get(item.id, ""),
            path if record.cases == version.cases else None,
        )

    return Result(
        student,
        "to regrade" if outdated else "graded",
        points,
        [outdated, *record.notes] if outdated else record.notes,
        marks=[mark(item) for item in items],
        comments=entry.comments,
        late_penalty=entry.late_penalty,
        notebooks=sorted(autograded.glob("*.ipynb")),
    )
