"""From a download to submitted/. One student's trouble never stops the rest."""

from collections import defaultdict
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from nbgrader.api import Gradebook
from nbgrader.coursedir import CourseDirectory

from course_lib.grading.course import CourseError, folder_of, printable
from course_lib.grading.intake.choosing import choose, refused
from course_lib.grading.intake.claims import Claims
from course_lib.grading.intake.files import File, list_files
from course_lib.grading.intake.layouts import Sender, Upload, sort_by_sender
from course_lib.grading.intake.matching import Match, describe, match_senders
from course_lib.grading.intake.names import PSEUDONYM, squash
from course_lib.grading.intake.people import Person
from course_lib.grading.intake.placing import Folders
from course_lib.grading.intake.recognise import fingerprint
from course_lib.grading.intake.roster import Roster, enrol

ANONYMOUS = "This download is anonymous, so its work is graded under the platform's pseudonyms."
NAMES_ARE_KNOWN = (
    "This download is anonymous, but work has been collected under students' names already. "
    "Download it with their names or, for Moodle, add --sheet with a worksheet that shows them."
)


@dataclass(frozen=True)
class Intake:
    """What came of a download."""

    students: list[str]  # ids; each has a folder, perhaps empty
    problems: list[str]  # sentences for the instructor, which grading will not repeat


def collect(places: CourseDirectory, assignment: str, source: Path, roster: Roster) -> Intake:
    """Put each student's notebook from a zip or a folder into submitted/, under its right name."""
    submitted = Path(places.root, places.submitted_directory).resolve()
    if source.resolve().is_relative_to(submitted) or submitted.is_relative_to(source.resolve()):
        raise CourseError(f"{source} overlaps {submitted}. To grade what is there, omit --from.")
    solutions = folder_of(places, "source", assignment)
    notebooks = [fingerprint(path) for path in sorted(solutions.glob("*.ipynb"))]
    folders = Folders(places, assignment, roster.students.people)
    with ExitStack() as stack:
        uploads, strays = sort_by_sender(list_files(source, stack), roster.students)
        problems = [refused(file) for file in strays if file.refusal]
        loose = _loose(strays)
        uploads |= {each: loose.pop(each) for each in list(loose) if _is_known(each, roster)}
        if not uploads:
            advice = [
                f"{_nobodys(each)} Put each in a folder named for the student." for each in loose
            ]
            nothing = " ".join([f"{source} holds no student's files.", *problems, *advice[:1]])
            raise CourseError(printable(nothing))
        for sender in [each for each in uploads if _is_test_student(each, roster)]:
            problems.append(f"{describe(sender)} is the platform's test student, and is left out.")
            del uploads[sender]
        matches = match_senders(uploads, roster, Claims(places.root, assignment), folders.before)
        matches |= {sender: Match([], doubt=_nobodys(sender)) for sender in loose}
        if hidden := {
            s.platform for s in uploads if s.anonymous and [s.label] == matches[s].students
        }:
            named = (r for s, r in folders.before.items() if not PSEUDONYM.fullmatch(s))
            if any(each.platform in hidden and not each.group for each in named):
                raise CourseError(NAMES_ARE_KNOWN)
            problems.append(ANONYMOUS)
        with Gradebook(places.db_url, places.course_id) as gradebook:
            enrol(gradebook, [each for item in matches.items() for each in _people(*item)])
        problems += [hint for item in matches.items() if (hint := _is_it_a_group(*item, roster))]
        teams = _listed_together(uploads, matches)
        for sender, sent in (uploads | loose).items():
            choice = choose(sender, sent, notebooks)
            problems += folders.put(sender, matches[sender], choice, teams.get(sender, []))
    problems += folders.take_back()
    return Intake(sorted(folders.students), [printable(problem) for problem in problems])


def _loose(strays: list[File]) -> dict[Sender, list[Upload]]:
    work = [file for file in strays if not file.refusal and file.suffix in (".ipynb", ".zip")]
    return {Sender("", file.path.stem, str(file.path)): [Upload(file)] for file in work}


def _is_known(sender: Sender, roster: Roster) -> bool:
    """Whether a loose file is called after somebody, as alee.ipynb is."""
    students = roster.students
    return bool(students.having("handle", sender.label) or students.named(sender.label))


def _is_test_student(sender: Sender, roster: Roster) -> bool:
    if not roster.file or roster.students.identified(sender.person):
        return False
    return sender.person.is_test_student or sender.key in roster.test_accounts - {""}


def _is_it_a_group(sender: Sender, match: Match, roster: Roster) -> str:
    """Canvas files a group's work under one member's account, and its export lists no groups."""
    if sender.platform != "Canvas" or not (roster.file and match.sure) or match.group:
        return ""
    student = roster.students.people.get(match.students[0], Person())
    name = sender.person.name  # Canvas may have left out every letter of it that is not ASCII
    has_surname = squash(student.last_name) in squash(name)
    is_theirs = has_surname or student.id in roster.students.named(name)
    if sender.anonymous or match.partners or is_theirs or not name:
        return ""
    return (
        f'{student.id}: Canvas names this work "{sender.person.name}". If that is a group, give '
        f'{roster.file} a column "group", so that each member gets the mark.'
    )


def _people(sender: Sender, match: Match) -> list[Person]:
    """What the download adds to the gradebook."""
    if match.doubt or match.group:
        return []
    return [replace(sender.person, id=match.students[0])]


def _listed_together(
    uploads: dict[Sender, list[Upload]], matches: dict[Sender, Match]
) -> dict[Sender, list[str]]:
    """For each sender, all the students whom Gradescope lists for the same submission."""
    teams: dict[str, list[str]] = defaultdict(list)
    together = {sender: sent[0].serial for sender, sent in uploads.items() if sender.partners}
    for sender, submission in together.items():
        teams[submission] += [] if matches[sender].doubt else matches[sender].students
    return {sender: teams[submission] for sender, submission in together.items()}


def _nobodys(sender: Sender) -> str:
    return f'Nothing says whose "{sender.key}" is.'
