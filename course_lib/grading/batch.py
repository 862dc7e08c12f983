"""Grade an assignment for a class: submitted/ to autograded/, the gradebook and the records."""

import hashlib
import os
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import nbformat
import psutil
from nbgrader.api import Gradebook
from nbgrader.converters import Autograde
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange.default import Exchange
from nbgrader.preprocessors import Execute
from nbgrader.utils import rmtree
from traitlets import Bool, Float, Integer, default
from traitlets.config import LoggingConfigurable

from course_lib.grading import disk
from course_lib.grading import gradebook as book
from course_lib.grading.answers import answer_digests
from course_lib.grading.confirming import confirm
from course_lib.grading.course import CourseError, folder_of, submitters
from course_lib.grading.finality import version_of, work_digest
from course_lib.grading.guards import FULL, CannotConfine, require_tested_nbgrader
from course_lib.grading.intake.files import list_folder
from course_lib.grading.kernel import sandbox, users
from course_lib.grading.kernel.launcher import Launcher
from course_lib.grading.kernel.sandbox import Confinement
from course_lib.grading.marking import Marked, mark
from course_lib.grading.merging import Work
from course_lib.grading.migration import migrated
from course_lib.grading.records import (
    Record,
    read_record,
    record_path,
    stand_in,
    worth_keeping,
    write_record,
)
from course_lib.grading.releases import remember_release
from course_lib.grading.scheme import all_items, read_scheme
from course_lib.grading.session import Crashed, Limits, Trouble, copy_files
from course_lib.grading.submission import (
    Submission,
    Ungradable,
    digest,
    list_submitted,
    read_submission,
    side_files,
)


@dataclass(frozen=True)
class Outcome:
    student: str
    record: Record
    submission: Submission = field(default_factory=Submission)
    notebooks: dict[str, Any] = field(default_factory=dict)  # as run, by file name
    doubts: set[Trouble] = field(default_factory=set)  # if any, it has to be graded again


class Grader(LoggingConfigurable):
    """Set these in nbgrader_config.py, as in `c.Grader.cell_seconds = 60`."""

    sandbox = Bool(True, help="Confine students' code, or else refuse to grade.").tag(config=True)
    cell_seconds = Float(help="How long a cell may run.").tag(config=True)
    memory = Integer(Limits.memory, help="Bytes for a kernel and its children.").tag(config=True)
    workers = Integer(help="How many submissions are graded at once.").tag(config=True)

    @default("cell_seconds")
    def _as_in_nbgrader(self) -> float:
        return float(Execute(config=self.config).timeout or Limits.seconds)

    @default("workers")
    def _as_many_as_fit(self) -> int:
        usable = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else ()
        cores = len(usable) or os.cpu_count() or 1
        checks = [item.check for item in all_items(self.papers) if item.check]
        # With short checks, a kernel often waits for the grader, and one more fills those gaps.
        spare = 0 if any(check.exercise.long for check in checks) else 1
        return max(1, min(cores + spare, 8, int(psutil.virtual_memory().total // self.memory)))

    def __init__(
        self,
        coursedir: CourseDirectory,
        assignment: str,
        also_private: Sequence[Path] = (),
        **options: Any,
    ) -> None:
        super().__init__(**{"config": coursedir.config} | options)
        require_tested_nbgrader()
        self.coursedir, self.assignment = coursedir, assignment
        self.autograde = Autograde(coursedir, config=self.config)  # for its settings
        self.limits = Limits(self._confinement(also_private), self.cell_seconds, self.memory)
        self.papers = [
            replace(paper, earlier=remember_release(coursedir, assignment, paper.path.name))
            for paper in read_scheme(coursedir, assignment)
        ]
        self.today = version_of(coursedir, self.papers)
        self.cases = self.today.cases
        sources = list_folder(self.papers[0].path.parent)
        self.given_files = side_files(coursedir, sources)
        library = [file for file in list_folder(sandbox.LIBRARY) if file.suffix == ".py"]
        self.version = repr((digest(sources + library), self.cases, self.cell_seconds, self.memory))

    def warnings(self) -> list[str]:
        """The protections that this run lacks."""
        if not (plan := self.limits.confinement):
            return ["There is no sandbox: students' code can do whatever you can."]
        gaps = users.gaps(plan) if plan["own_user"] else sandbox.gaps()
        return [f"On this system, students' code can {gap}." for gap in gaps]

    def due(self, students: Iterable[str] | None = None, *, force: bool = False) -> list[str]:
        """Those, by default of all who have handed in, whose present work has no grade yet."""
        everyone = submitters(self.coursedir, self.assignment) if students is None else students
        excluded = self.coursedir.student_id_exclude.split(",")
        with self._gradebook() as gradebook:
            book.register(gradebook, self.coursedir.db_url, self.assignment, self.papers)
            entered = {s.student_id for s in gradebook.assignment_submissions(self.assignment)}

        def is_done(student: str) -> bool:
            record = read_record(self._record_path(student))
            work = work_digest(self.coursedir, self.assignment, student)
            stored = record and student in entered and self._autograded(student).exists()
            return bool(record and stored and record.fingerprint == self._fingerprint(work))

        return [s for s in everyone if s not in excluded and (force or not is_done(s))]

    def grade(self, students: Sequence[str], launcher: Launcher | None = None) -> Iterator[Outcome]:
        """Grade those who are `due`, and yield each outcome once it is stored.

        A launcher that was started early saves time. It is closed at the end.
        """
        with (
            self._gradebook() as gradebook,
            closing(self._outcomes(students, launcher)) as outcomes,
        ):
            for outcome in outcomes if students else ():
                self._store(outcome, gradebook)
                yield outcome
            book.settle_late_penalties(gradebook, self.assignment, self.config)

    def _outcomes(self, students: Sequence[str], launcher: Launcher | None) -> Generator[Outcome]:
        """Several at once, and then one by one those whose losses may be the machine's doing."""
        # The launcher closes first, so that an interrupt ends the kernels which the pool waits for.
        with ThreadPoolExecutor(self.workers) as pool, launcher or Launcher() as started:
            started.preload([module for paper in self.papers for module in paper.imports])
            # Small notebooks are quick to run. With those last, no core waits long at the end.
            waiting, in_doubt = iter(sorted(students, key=self._size, reverse=True)), {}
            running: set[Future[Outcome]] = set()
            while True:
                for student in islice(waiting, self.workers + 2 - len(running)):
                    running.add(pool.submit(self.grade_one, student, started))
                if not running:
                    break
                done, running = wait(running, return_when=FIRST_COMPLETED)
                for outcome in map(Future.result, done):
                    if outcome.doubts:
                        in_doubt[outcome.student] = outcome.doubts
                    else:
                        yield outcome
            for student, doubts in in_doubt.items():
                yield self.grade_one(student, started, doubts)

    def grade_one(
        self, student: str, launcher: Launcher, doubts: set[Trouble] | None = None
    ) -> Outcome:
        """With the `doubts` of a first run, this is the run that settles them."""
        try:
            return self._run(student, launcher, doubts)
        except Ungradable as refusal:
            return Outcome(student, Record(refusal.status, refusal.notes))
        except CourseError:
            raise
        except Exception as error:  # one submission must never stop the class
            self.log.debug("Grading %s failed", student, exc_info=True)
            if disk.is_full() or (isinstance(error, OSError) and error.errno in disk.NO_ROOM):
                if doubts:
                    raise CourseError(FULL) from error
                return Outcome(student, Record("not graded"), doubts={Trouble.FULL_DISK})
            note = str(error) if isinstance(error, Crashed) else f"Grading failed: {error!r:.300}"
            return Outcome(student, Record("crashed", [note]))

    def _run(self, student: str, launcher: Launcher, doubts: set[Trouble] | None) -> Outcome:
        record = Record("graded", cases=self.cases, assignment=self.today.digest)
        record.work = work_digest(self.coursedir, self.assignment, student)
        record.fingerprint = self._fingerprint(record.work)
        submission = read_submission(self.coursedir, self.assignment, student, self.papers)
        record.notes += submission.notes
        own = self.autograde.exclude_overwriting.get(self.assignment, [])
        submission.files |= {n: f for n, f in self.given_files.items() if n not in own}
        outcome = Outcome(student, record, submission)
        for paper in self.papers:
            work = submission.work.get(paper.path, Work())
            run = partial(mark, paper, work, submission.files, launcher, self.limits)
            marked = confirm(run, doubts) if doubts else run()
            if marked.in_doubt and not doubts:
                outcome.doubts.update(marked.troubles)
            _add_to(record, marked)
            record.answers |= answer_digests(paper, marked.notebook)
            outcome.notebooks[paper.path.name] = marked.notebook
        return outcome

    def _store(self, outcome: Outcome, gradebook: Gradebook) -> None:
        student, record, path = outcome.student, outcome.record, self._record_path(outcome.student)
        earlier = read_record(path) or Record("not graded")
        earlier = migrated(earlier, self.today, self._autograded(student))
        if record.status != "graded":
            record.answers = earlier.answers  # the work that any manual marks were given for
        # In case we are stopped. The next run then grades this student again.
        write_record(path, replace(earlier, status="not graded", notes=[], fingerprint=""))
        folder = self._autograded(student)
        if folder.exists():
            if record.status != "graded":
                outcome.notebooks.update(
                    {paper.path.name: stand_in(record) for paper in self.papers}
                )
            rmtree(folder)
        for name, notebook in outcome.notebooks.items():
            folder.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(nbformat.v4.writes(notebook), "utf-8", "replace")
        copy_files(outcome.submission.files, folder)
        timestamp = outcome.submission.timestamp
        book.enter_scores(gradebook, self.assignment, student, record, earlier, timestamp)
        if outcome.notebooks:
            self.autograde.set_permissions(self.assignment, student)
        write_record(path, record)

    def _confinement(self, also_private: Sequence[Path]) -> Confinement | None:
        if not self.sandbox:
            return None
        places = self.coursedir
        steps = [places.source_directory, places.submitted_directory, places.autograded_directory]
        steps += [places.feedback_directory, places.db_url.removeprefix("sqlite:///"), "."]
        private = [*(Path(places.root, step) for step in steps), *also_private]
        exchange = Path(places.root, self.config.Exchange.get("root", Exchange.root.default_value))
        if sandbox.landlock_version():
            return sandbox.confinement([*private, exchange])
        try:
            return users.confinement(private, shared=[exchange])
        except users.Unavailable as reason:
            raise CannotConfine(str(reason), [self.assignment]) from None

    def _size(self, student: str) -> int:
        try:
            files = list_submitted(self.coursedir, self.assignment, student)
        except (Ungradable, OSError):  # grading will say why
            return 0
        return sum(file.size for file in files)

    def _fingerprint(self, work: str) -> str:
        return hashlib.sha256((self.version + work).encode()).hexdigest()

    def _gradebook(self) -> Gradebook:
        return Gradebook(self.coursedir.db_url, self.coursedir.course_id)

    def _record_path(self, student: str) -> Path:
        return record_path(self.coursedir, self.assignment, student)

    def _autograded(self, student: str) -> Path:
        return folder_of(self.coursedir, "autograded", self.assignment, student)


def _add_to(record: Record, marked: Marked) -> None:
    record.notes += marked.notes
    record.scores |= marked.scores
    record.reasons |= marked.reasons
    record.errors |= marked.errors
    record.review |= marked.review
    for item, observations in marked.observations.items():
        record.observations[item] = worth_keeping(marked.verdicts[item], observations)
