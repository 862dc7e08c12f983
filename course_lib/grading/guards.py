"""Stop grading, with one sentence, when the instructor's machine is not fit for it."""

import shlex
import sqlite3
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import nbgrader
from filelock import FileLock, Timeout
from nbgrader.api import Course, Gradebook
from nbgrader.coursedir import CourseDirectory

from course_lib.grading.course import CourseError
from course_lib.grading.disk import NO_ROOM
from course_lib.grading.records import GRADES

TESTED_NBGRADER = "0.9.6"  # as in pyproject.toml
LOCKED = "Another program has locked the gradebook: close it, and run this again."
FULL = "A disk is full: free some space in the course's folder and the temporary one, then retry."
SQLITE_ERRORS = {
    ("SQLITE_BUSY", "SQLITE_LOCKED"): LOCKED,
    ("SQLITE_FULL",): FULL,
    ("SQLITE_NOTADB", "SQLITE_CORRUPT"): "The gradebook is damaged: put your backup in its place.",
    ("SQLITE_READONLY", "SQLITE_CANTOPEN"): "The gradebook cannot be written: check who owns it.",
}


class CannotConfine(CourseError):
    """The system has no sandbox. `arguments` are those of `course grade`."""

    def __init__(self, reason: str, arguments: Sequence[str]) -> None:
        self.reason = reason
        join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
        super().__init__(
            f"This system cannot confine students' code. {reason}\n"
            "To grade safely in a container, install Docker, and run this in the course's folder, "
            "with any download moved into that folder:\n\n"
            f"    docker compose run --rm --build course grade {join(arguments)}\n\n"
            "Unconfined, their code could read the solutions and change any file of yours. To "
            "allow that, pass --no-sandbox, or set `c.Grader.sandbox = False` in "
            "nbgrader_config.py."
        )


def require_tested_nbgrader() -> None:
    """Another version might not call our code, and so run students' code unconfined."""
    if nbgrader.__version__ != TESTED_NBGRADER:
        raise CourseError(
            f"This is nbgrader {nbgrader.__version__}, and grading is tested only with "
            f"{TESTED_NBGRADER}: run `pip install nbgrader=={TESTED_NBGRADER}`."
        )


def require_gradebook(coursedir: CourseDirectory) -> None:
    """Try a write first. nbgrader would answer a lock with a traceback and wrong advice."""
    with plain_errors(), Gradebook(coursedir.db_url, coursedir.course_id) as gradebook:
        gradebook.db.query(Course).update({"id": Course.id}, False)
        gradebook.db.commit()


@contextmanager
def only_grader(root: str) -> Iterator[None]:
    """Keep a second run out of this course. The lock ends with its process, however that ends."""
    Path(root, GRADES).mkdir(exist_ok=True)
    try:
        lock = FileLock(Path(root, GRADES, ".lock")).acquire(blocking=False)
    except Timeout:
        raise CourseError("This course is being graded already: wait for that to end.") from None
    with lock:
        yield


@contextmanager
def plain_errors() -> Iterator[None]:
    """Turn an unusable gradebook or a full disk into a CourseError, whatever has wrapped it."""
    try:
        yield
    except Exception as error:
        for cause in _chain(error):
            if sentence := _sentence(cause):
                raise CourseError(sentence) from error
        raise


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__


def _sentence(error: BaseException) -> str:
    if isinstance(error, OSError) and error.errno in NO_ROOM:
        return FULL
    name = getattr(error, "sqlite_errorname", "") if isinstance(error, sqlite3.Error) else ""
    return next((text for codes, text in SQLITE_ERRORS.items() if name.startswith(codes)), "")
