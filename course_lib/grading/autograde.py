"""Make `nbgrader autograde` and Formgrader's button grade as `course grade` does, or stop.

nbgrader has no setting for replacing its loop over the submissions, so `GradingExporter` replaces
a method. Should that ever miss, nbgrader's own loop meets two refusals before it runs any code.
"""

from fnmatch import fnmatchcase
from functools import partial
from typing import Any, NoReturn

from nbconvert.exporters import NotebookExporter
from nbconvert.preprocessors import Preprocessor
from nbgrader.api import Gradebook
from nbgrader.converters import NbGraderException

from course_lib.grading.course import CourseError, by_number, printable
from course_lib.grading.guards import only_grader, plain_errors, require_tested_nbgrader

UNCONFINED = "This nbgrader would run students' code without the sandbox. Use `course grade`."


class GradingExporter(NotebookExporter):
    """As `Autograde.exporter_class`, it takes over the loop over the submissions.

    Preprocessors come too late. Before the first one runs, nbgrader has followed symbolic links,
    dropped a renamed notebook, choked on a byte order mark and skipped an undated resubmission.
    """

    def __init__(self, parent: Any, **options: Any) -> None:
        super().__init__(parent=parent, **options)  # type: ignore[no-untyped-call]
        if not hasattr(parent, "convert_notebooks"):
            _refuse(parent)
        parent.convert_notebooks = partial(_convert, parent)

    def from_notebook_node(self, *args: Any, **options: Any) -> NoReturn:
        """Only nbgrader's own loop exports a notebook."""
        _refuse(self)


class Refuse(Preprocessor):
    """Takes the place of nbgrader's steps for autograding, in case our exporter is not used."""

    def __call__(self, nb: Any, resources: Any) -> NoReturn:
        _refuse(self)


def _refuse(caller: Any) -> NoReturn:
    caller.log.error(UNCONFINED)
    raise NbGraderException(UNCONFINED)


def _convert(converter: Any) -> None:
    places = converter.coursedir
    try:
        require_tested_nbgrader()
        if converter.config.Execute.get("enabled") is False:
            raise CourseError("--no-execute would trust the outputs that students hand in.")
        assignments = {
            converter.init_single_notebook_resources(notebooks[0])["nbgrader"]["assignment"]
            for notebooks in converter.assignments.values()
        }
        with plain_errors(), only_grader(places.root):
            names = sorted(assignments, key=by_number)
            failed = [each for name in names for each in _grade(converter, name)]
        if failed:
            raise CourseError(f"Not graded, in {places.assignment_id}: {', '.join(failed)}")
    except CourseError as error:
        converter.log.error(printable(str(error)))
        raise NbGraderException(str(error)) from None


def _grade(converter: Any, assignment: str) -> list[str]:
    """Returns the students who could not be graded."""
    # Here, so that the other nbgrader commands do not wait for these imports.
    from course_lib.grading.batch import Grader
    from course_lib.grading.course import submitters
    from course_lib.grading.intake.by_hand import review_submitted
    from course_lib.grading.intake.roster import import_roster

    places, log = converter.coursedir, converter.log
    roster = import_roster(places)
    strangers = review_submitted(places, assignment, roster)
    grader = Grader(places, assignment, config=converter.config)
    for warning in roster.warnings + grader.warnings():
        log.warning(warning)
    wanted = places.student_id
    students = [s for s in submitters(places, assignment) if s == wanted or fnmatchcase(s, wanted)]
    refused = {student: strangers[student] for student in students if student in strangers}
    if not converter.create_student:
        with Gradebook(places.db_url, places.course_id) as gradebook:
            unknown = set(students) - {student.id for student in gradebook.students}
        refused = {student: f"{student} is not in the gradebook." for student in unknown} | refused
    failed = sorted(refused)
    for student in failed:
        log.error(printable(refused[student]))
    due = grader.due([s for s in students if s not in failed], force=converter.force)
    log.info("Grading %d of %d submissions of %s", len(due), len(students), assignment)
    converter.run_pre_convert_hook()
    for outcome in grader.grade(due):
        status, notes = outcome.record.status, outcome.record.notes
        report = log.warning if notes else log.info
        report(printable(" ".join([f"{outcome.student}: {status}.", *notes])))
        if status != "graded":
            failed.append(outcome.student)
    converter.run_post_convert_hook()
    return failed
