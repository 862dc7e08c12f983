"""feedback/STUDENT/ASSIGNMENT/, whether `course feedback` or nbgrader asks for it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from nbconvert.exporters import Exporter
from nbgrader.apps import NbGraderAPI

from course_lib.grading.course import CourseError, folder_of
from course_lib.grading.exchange import STAMPS
from course_lib.grading.feedback.class_report import class_report
from course_lib.grading.feedback.pages import Pages
from course_lib.grading.records import GRADES
from course_lib.grading.results import Result, load_results


@dataclass(frozen=True)
class Written:
    """What `write_feedback` did."""

    results: list[Result]
    report: Path


def write_feedback(course: NbGraderAPI, assignment: str) -> Written:
    """Write every student's page, and the class report."""
    places, results = course.coursedir, load_results(course, assignment)
    if all(result.status in ("missing", "not graded", "unclaimed") for result in results):
        raise CourseError(f"Nothing is graded yet. Run `course grade {assignment}` first.")
    pages = Pages(places, assignment)
    students = [result for result in results if result.status != "unclaimed"]
    for result in students:
        folder = folder_of(places, "feedback", assignment, result.student)
        page = pages.page(result)
        folder.mkdir(parents=True, exist_ok=True)
        for paper in pages.papers:
            (folder / f"{paper.path.stem}.html").write_text(page, encoding="utf-8")
        step: Literal["autograded", "submitted"] = "autograded" if result.notebooks else "submitted"
        _copy_stamps(folder_of(places, step, assignment, result.student), folder)
    # Not under feedback/, all of which is for handing out.
    report = Path(places.root, GRADES, f"{assignment}-report.html")
    report.parent.mkdir(exist_ok=True)
    report.write_text(class_report(pages.title, results, pages.diagnoses), encoding="utf-8")
    return Written(students, report)


def _copy_stamps(work: Path, folder: Path) -> None:
    for name in STAMPS:
        (folder / name).unlink(missing_ok=True)  # nbgrader's copies are read-only
        if (work / name).is_file() and not (work / name).is_symlink():
            (folder / name).write_bytes((work / name).read_bytes())


class FeedbackExporter(Exporter):
    """Our page for `nbgrader generate_feedback`, whose own would show the hidden tests."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)  # type: ignore[no-untyped-call]
        self.file_extension = ".html"
        self._classes: dict[str, tuple[Pages, dict[str, Result]]] = {}

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> Any:
        converter: Any = self.parent
        assignment, student = (resources["nbgrader"][key] for key in ("assignment", "student"))
        if assignment not in self._classes:
            results = {result.student: result for result in load_results(converter, assignment)}
            self._classes[assignment] = Pages(converter.coursedir, assignment), results
        pages, results = self._classes[assignment]
        return pages.page(results[student]), resources | {"output_extension": ".html"}
