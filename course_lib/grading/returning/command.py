"""What `course return` does: write the filled-in sheet and the feedback archive."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from nbgrader.api import Gradebook
from nbgrader.apps import NbGraderAPI

from course_lib.grading.course import CourseError
from course_lib.grading.feedback.pages import Pages
from course_lib.grading.intake.people import Directory
from course_lib.grading.intake.roster import enrolled, import_roster
from course_lib.grading.intake.write_submission import Receipt, receipts_of
from course_lib.grading.results import load_results
from course_lib.grading.returning import archives
from course_lib.grading.returning.rows import Filling, fill
from course_lib.grading.returning.sheets import Sheet, read_sheet

SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab"}
WHERE_GRADES_GO = {
    "Canvas": "Upload it under Grades, Import.",
    "Moodle": 'Choose "Upload grading worksheet", with UTF-8 and the separator {separator}.',
    "Blackboard": "Upload it under Grade Center, Work Offline.",
}
WHERE_FEEDBACK_GOES = {
    "Canvas": 'Choose "Re-Upload Submissions" on the assignment\'s page, once.',
    "Moodle": 'Choose "Upload multiple feedback files in a zip".',
    "Blackboard": "Blackboard takes no archive: attach each page to its attempt.",
}


def return_work(
    course: NbGraderAPI, assignment: str, path: Path, column: str | None, folder: Path
) -> tuple[list[str], bool]:
    """What to tell the instructor, and whether all the work that was handed in is dealt with."""
    places, sheet = course.coursedir, read_sheet(path, assignment, column)
    outputs = [
        folder / f"{assignment}-{end}" for end in ("grades.csv", "grades.xls", "feedback.zip")
    ]
    if any(output.exists() and output.samefile(path) for output in outputs):
        raise CourseError(f"{path} would be overwritten. Name another folder with --to.")
    roster = import_roster(places)
    listed = roster.students.people
    results = load_results(course, assignment)
    results = [each for each in results if each.student in listed or each.status != "missing"]
    if all(result.score is None for result in results):
        raise CourseError(f"Nothing is graded yet. Run `course grade {assignment}` first.")
    with Gradebook(places.db_url, places.course_id) as gradebook:
        students = Directory((enrolled(gradebook) | listed).values())
    receipts = defaultdict(Receipt, receipts_of(places, assignment))
    filling = fill(sheet, results, students, receipts)
    folder.mkdir(parents=True, exist_ok=True)
    for output in outputs:  # an earlier run's must not be uploaded by mistake
        output.unlink(missing_ok=True)
    lines = [*dict.fromkeys(roster.warnings + sheet.table.warnings), *filling.notes]
    lines.append(_write_grades(sheet, filling, folder / f"{assignment}-grades"))
    lines += _write_feedback(sheet, filling, Pages(places, assignment), receipts, outputs[-1])
    return lines, not filling.held_back


def _write_grades(sheet: Sheet, filling: Filling, stem: Path) -> str:
    if not filling.grades:
        return "There is no grade to upload."
    advice = WHERE_GRADES_GO[sheet.platform].format(separator=SEPARATORS[sheet.separator])
    path = sheet.write(stem, filling.grades)
    return f'Grades for "{sheet.title}" ({len(filling.grades)}): {path}. {advice}'


def _write_feedback(
    sheet: Sheet, filling: Filling, pages: Pages, receipts: Mapping[str, Receipt], path: Path
) -> Iterator[str]:
    if sheet.platform == "Canvas":
        entries = archives.for_canvas(filling.returned, pages, receipts)
        students = [result.student for result, _ in filling.returned]
        if unreached := [s for s in students if not archives.reaches_in_canvas(receipts[s])]:
            yield (
                f"No Canvas upload is known to attach feedback to: {', '.join(unreached)}. Collect "
                "Canvas's download with `course grade --from`, or send the pages that "
                "`course feedback` writes."
            )
    else:
        write = archives.for_moodle if sheet.platform == "Moodle" else archives.for_blackboard
        entries = write(filling.returned, pages)
    draft = path.with_suffix(".part")
    try:
        with ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            for name, content in entries:
                archive.writestr(name, content)
            count = len(archive.filelist)
        if count:
            draft.replace(path)
            yield f"Feedback ({count}): {path}. {WHERE_FEEDBACK_GOES[sheet.platform]}"
    finally:
        draft.unlink(missing_ok=True)
