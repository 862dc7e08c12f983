"""What `course grade` does: collect, grade, and write the summary and the CSV."""

from pathlib import Path
from typing import Any

from nbgrader.apps import NbGraderAPI
from tqdm import tqdm

from course_lib.grading.batch import Grader
from course_lib.grading.course import find_assignments, open_course, printable, submitters
from course_lib.grading.guards import only_grader, plain_errors
from course_lib.grading.intake.by_hand import review_submitted
from course_lib.grading.intake.collecting import collect
from course_lib.grading.intake.roster import import_roster
from course_lib.grading.kernel.launcher import Launcher
from course_lib.grading.records import GRADES
from course_lib.grading.results import load_results
from course_lib.grading.scheme import all_items, read_scheme
from course_lib.grading.spreadsheet import write_csv
from course_lib.grading.summary import summary


@plain_errors()
def grade_class(
    assignment: str,
    source: Path | None,
    worksheet: Path | None,
    launcher: Launcher | None,
    *,
    no_sandbox: bool,
    force: bool,
) -> int:
    """Returns the exit status. Without a launcher, nothing is graded."""
    course = open_course(Path.cwd())
    [name] = find_assignments(course, assignment)
    with only_grader(course.coursedir.root):
        roster = import_roster(course.coursedir, worksheet)
        for line in roster.warnings:
            print(printable(line))
        strangers = review_submitted(course.coursedir, name, roster)
        if launcher:
            options: dict[str, Any] = {"sandbox": False} if no_sandbox else {}
            grader = Grader(course.coursedir, name, **options)
            problems = collect(course.coursedir, name, source, roster).problems if source else []
            for line in grader.warnings() + problems:
                print(line, flush=True)
            students = [s for s in submitters(course.coursedir, name) if s not in strangers]
            if due := grader.due(students, force=force):
                for _ in tqdm(grader.grade(due, launcher), name, len(due), unit=" submissions"):
                    pass
        return _report(course, name)


def _report(course: NbGraderAPI, name: str) -> int:
    results = load_results(course, name)
    if not results:
        raise ValueError(
            f"Nobody has handed in {name}. Name a download with --from, or put the notebooks in "
            f"{course.coursedir.submitted_directory}/STUDENT/{name}/."
        )
    for line in summary(results):
        print(printable(line))
    path = Path(course.coursedir.root, GRADES, f"{name}.csv")
    write_csv(path, all_items(read_scheme(course.coursedir, name)), results)
    print(f"The grades are in {path}")
    return int(any(result.status not in ("graded", "missing") for result in results))
