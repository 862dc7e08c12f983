"""What grading found for one submission, beyond the numbers that nbgrader's gradebook holds."""

import json
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from nbformat.v4 import new_markdown_cell, new_notebook

from course_lib.checks.engine.judging import Verdict, judge_all
from course_lib.checks.engine.observing import Observation
from course_lib.grading.paper import Check

if TYPE_CHECKING:  # students validate without nbgrader
    from nbgrader.coursedir import CourseDirectory

GRADES = "grades"

Status = Literal[
    "graded",
    "missing",
    "unreadable",
    "ambiguous",
    "unclaimed",
    "crashed",
    "not graded",
    "to regrade",
]


@dataclass
class Record:
    """Its dicts are keyed by `Item.id`."""

    status: Status
    notes: list[str] = field(default_factory=list)  # for the instructor
    scores: dict[str, float | None] = field(default_factory=dict)  # None: to be marked by hand
    reasons: dict[str, str] = field(default_factory=dict)  # why a plain test lost points
    review: dict[str, str] = field(default_factory=dict)  # why the instructor should check a score
    errors: dict[str, str] = field(default_factory=dict)  # the first error behind a lost score
    observations: dict[str, list[Observation]] = field(default_factory=dict)
    answers: dict[str, str] = field(default_factory=dict)  # a digest of the work behind each score
    cases: str = ""  # a digest of the cases that were observed
    fingerprint: str = ""  # a digest of the submission and of all that it was graded with
    assignment: str = ""  # a digest of the assignment as it stood
    work: str = ""  # a digest of the files that were handed in


def worth_keeping(verdict: Verdict, observations: list[Observation]) -> list[Observation]:
    """None of a clean pass, whose observations show nothing and can take megabytes."""
    return [] if verdict.state == "passed" and not verdict.review else observations


def judged_again(check: Check, kept: list[Observation]) -> Verdict:
    if not kept:
        return Verdict(check.exercise, "passed", cases=len(check.cases))
    return judge_all(check.exercise, check.cases, kept, check.key)


def record_path(coursedir: "CourseDirectory", assignment: str, student: str) -> Path:
    """Not under autograded/, where nbgrader would copy it into the student's feedback."""
    return Path(coursedir.root, GRADES, "records", assignment, f"{student}.json")


def stand_in(record: Record) -> Any:
    """The notebook for work that replaced graded work, and cannot be graded itself.

    The gradebook still holds the earlier marks, and Formgrader fails on an entry with no notebook.
    """
    heading = f"## The latest submission has no score: {record.status}"
    kept = "Your marks and comments are kept. They come back once it can be graded."
    return new_notebook(cells=[new_markdown_cell("\n\n".join([heading, *record.notes, kept]))])


def read_record(path: Path) -> Record | None:
    if not path.exists():
        return None
    record = Record(**json.loads(path.read_bytes()))
    stored: object = record.review
    if isinstance(stored, list):  # version 0.1.0 kept the reasons among the notes
        record.review = dict.fromkeys(stored, "The grader could not judge it.")
    for observation in chain.from_iterable(record.observations.values()):
        stored_as: Any = observation
        if "mishap" in stored_as:  # and had this name for a failure
            observation["failure"] = stored_as.pop("mishap")
    return record


def write_record(path: Path, record: Record) -> None:
    """Whole or not at all, since an interrupted run resumes from the records that exist."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".part")
    draft.write_text(json.dumps(vars(record)), encoding="ascii")
    draft.replace(path)
