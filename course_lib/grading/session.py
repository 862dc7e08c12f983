"""One student's run of one notebook, which outlives the kernels that it takes."""

import math
import re
import shutil
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from course_lib.grading import disk
from course_lib.grading.intake.files import File
from course_lib.grading.kernel import users
from course_lib.grading.kernel.client import Died, Kernel, Reply, Stopwatch
from course_lib.grading.kernel.launcher import Launcher
from course_lib.grading.kernel.sandbox import Confinement
from course_lib.grading.paper import Check

SECONDS_TO_START = 120
CELLS_OF_TIME = 30  # a notebook gets as long as this many cells that hang
NO_ROOM = re.compile("No space left|disk is full|[Qq]uota exceeded|not enough space")


class Crashed(Exception):
    """The notebook could not be run to its end, so it has no score."""


class Trouble(Enum):
    """Something in a run that may be the machine's doing."""

    LIMIT = "The code reached a limit, or its kernel ended."
    FREEZE = "The grader's machine stalled in every run."
    FULL_DISK = "The temporary folder filled up in every run."


@dataclass(frozen=True)
class Limits:
    confinement: Confinement | None
    seconds: float = 30  # for a cell
    memory: int = 2 * 10**9  # bytes
    ends: float = math.inf  # on the monotonic clock; no code runs after that


class Session(ExitStack):
    """After a kernel dies, the next one is brought up to date without the cell that killed it."""

    def __init__(self, launcher: Launcher, limits: Limits, files: Mapping[str, File]) -> None:
        super().__init__()
        self._launcher, self.limits, self._files = launcher, limits, files
        self._kernel: Kernel | None = None
        self._history: list[dict[str, Any]] = []
        self._stopwatch = Stopwatch()
        self.troubles: set[Trouble] = set()

    def run(self, source: str, *, test: bool = False, draws: bool = False) -> Reply:
        """Raises Died if this cell kills the kernel. The session can go on."""
        reply = self._ask("run", self.limits.seconds, source=source, test=test, draws=draws)
        if not (test and reply.interrupted):
            self._history.append({"source": source, "test": test})
        return reply

    def observe(self, check: Check, answer: str, places: Sequence[int]) -> Reply:
        """What the expression `answer` does on the check's cases at these places. Raises Died."""
        # The last case may start just before the time is up, and take 4 times its own limit.
        exercise = check.exercise
        in_all = max(self.limits.seconds, exercise.seconds_in_all, exercise.seconds)
        seconds = in_all + 4 * exercise.seconds
        what = {"module": check.module, "name": exercise.name, "answer": answer}
        return self._ask("observe", seconds, cases=[check.cases_json[p] for p in places], **what)

    def _ask(self, action: str, seconds: float, **arguments: Any) -> Reply:
        while not self._kernel and time.monotonic() < self.limits.ends:
            self._start()
        if not self._kernel or time.monotonic() >= self.limits.ends:
            raise Died("was not run, because earlier code used up the time for grading")
        try:
            reply = self._ask_kernel(self._kernel, action, seconds, **arguments)
        except Died:
            self._stop()
            raise
        if reply.spoiled or (reply.interrupted and action == "observe"):
            self._stop()
        return reply

    def _ask_kernel(self, kernel: Kernel, action: str, seconds: float, **arguments: Any) -> Reply:
        """One request, with a note of any trouble during it."""
        if self._stopwatch.seconds > SECONDS_TO_START + CELLS_OF_TIME * self.limits.seconds:
            raise Crashed(f"It took longer than {CELLS_OF_TIME} cells that hang, and was stopped.")
        try:
            left = max(1, self.limits.ends - time.monotonic())
            reply = kernel.ask(action, min(seconds, left), **arguments)
        except Died:
            self.troubles.add(Trouble.LIMIT)
            raise
        finally:
            if self._stopwatch.has_frozen:
                self.troubles.add(Trouble.FREEZE)
            if disk.is_full():
                self.troubles.add(Trouble.FULL_DISK)
        if reply.interrupted or any(each.get("timed_out") for each in reply.observations):
            self.troubles.add(Trouble.LIMIT)
        if NO_ROOM.search(reply.errors):
            self.troubles.add(Trouble.FULL_DISK)
        return reply

    def _start(self) -> None:
        limits = self.limits
        if limits.confinement and limits.confinement["own_user"]:
            folder, user = self.enter_context(users.home())
        else:
            temporary = TemporaryDirectory(ignore_cleanup_errors=True)
            folder, user = Path(self.enter_context(temporary)), 0
        copy_files(self._files, folder)
        process = self.enter_context(self._launcher.process())
        kernel = Kernel(process, limits.memory, self._stopwatch)
        try:
            place = {"folder": str(folder), "user": user, "confinement": limits.confinement}
            kernel.ask("enter", SECONDS_TO_START, memory=limits.memory, **place)
        except Died:
            raise Crashed("The kernel did not start.") from None
        for number, cell in enumerate(self._history):
            try:
                self._ask_kernel(kernel, "run", limits.seconds, **cell)
            except Died:
                del self._history[number]
                self._stop()
                return
        self._kernel = kernel

    def _stop(self) -> None:
        self._kernel = None
        self.close()


def copy_files(files: Mapping[str, File], folder: Path) -> None:
    for name, file in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with file.open() as source, (folder / name).open("wb") as target:
            shutil.copyfileobj(source, target)
