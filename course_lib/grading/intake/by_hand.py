"""Take note of what has been put into submitted/ by hand, or by the exchange."""

from nbgrader.api import Gradebook
from nbgrader.coursedir import CourseDirectory

from course_lib.grading.course import folder_of, submitters
from course_lib.grading.intake.claims import Claims
from course_lib.grading.intake.matching import not_on_the_roster
from course_lib.grading.intake.roster import Roster, enrolled
from course_lib.grading.intake.unclaimed import how_to_claim, moved_work, with_unclaimed_work
from course_lib.grading.intake.write_submission import holds
from course_lib.grading.records import Record, record_path, write_record


def review_submitted(coursedir: CourseDirectory, assignment: str, roster: Roster) -> dict[str, str]:
    """Remember who got the unclaimed work. Returns the folders that belong to nobody in the class.

    Each comes with a sentence that says so, and is recorded as unclaimed.
    Someone who has left the roster is still in the gradebook.
    """
    with Gradebook(coursedir.db_url, coursedir.course_id) as gradebook:
        known = enrolled(gradebook).keys()
    outsiders = set(submitters(coursedir, "*")) - known if roster.file else set()
    strangers = {}
    for name in outsiders.intersection(submitters(coursedir, assignment)):
        folder = folder_of(coursedir, "submitted", assignment, name)
        doubt = not_on_the_roster(f'"{name}"', name, roster)
        notes = [doubt, how_to_claim(coursedir, assignment, folder)]
        strangers[name] = " ".join(notes)
        if holds(folder):
            write_record(record_path(coursedir, assignment, name), Record("unclaimed", notes))
        elif not folder.is_symlink():
            folder.rmdir()
    for each in with_unclaimed_work(coursedir):
        claims = Claims(coursedir.root, each)
        for sender, student in moved_work(coursedir, each, outsiders):
            claims.remember(sender, student)
    return strangers
