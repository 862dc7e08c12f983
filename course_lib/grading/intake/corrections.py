"""Unclaimed work that the instructor gave to the wrong student, and has since moved on."""

from collections import defaultdict
from collections.abc import Iterator

from nbgrader.api import Gradebook, Student
from nbgrader.coursedir import CourseDirectory

from course_lib.grading.course import folder_of
from course_lib.grading.intake.claims import Claims
from course_lib.grading.intake.unclaimed import with_unclaimed_work
from course_lib.grading.intake.write_submission import (
    Receipt,
    digest,
    holds,
    stored_receipt,
    work_in,
    write_receipt,
)


def follow_corrections(coursedir: CourseDirectory, gradebook: Gradebook) -> None:
    """The remembered match, the receipt and an account that was learnt all go with the files."""
    students = [row.id for row in gradebook.db.query(Student.id)]
    for assignment in with_unclaimed_work(coursedir):
        for wrong, right, receipt in _moved(coursedir, assignment, students):
            if Claims(coursedir.root, assignment).correct(receipt.seat, wrong, right):
                write_receipt(folder_of(coursedir, "submitted", assignment, right), receipt)
                rows, account = gradebook.db.query(Student).filter_by, receipt.seat
                if rows(id=wrong, lms_user_id=account).update({"lms_user_id": None}, False):
                    rows(id=right, lms_user_id=None).update({"lms_user_id": account}, False)
                gradebook.db.commit()


def _moved(
    coursedir: CourseDirectory, assignment: str, students: list[str]
) -> Iterator[tuple[str, str, Receipt]]:
    """From whom, to whom, and the work's receipt."""
    homes = {each: folder_of(coursedir, "submitted", assignment, each) for each in students}
    emptied = {student: stored_receipt(home) for student, home in homes.items() if not holds(home)}
    if not any(receipt.digest for receipt in emptied.values()):
        return
    holders = defaultdict(list)
    for student, home in homes.items():
        holders[digest(work_in(home))].append(student)
    for student, receipt in emptied.items():
        if len(found := holders[receipt.digest]) == 1:
            yield student, found[0], receipt
