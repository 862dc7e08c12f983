"""Make a case's calls on a real SQLite file, with trouble at chosen points, and keep a log.

A case has "moves", each one call of the student's function "name", and one kind of "trouble":

- "crash": the process dies before or after a commit or a service call. A new one makes the same
  call again, "downtime" seconds later.
- "race": the process is paused before a statement or in a service call, and another makes the
  whole of the next move, if that is marked "rival". Where it holds the write lock, the other would
  only wait, so that is no point.
- "stall": the same, but only in a service call. A rival with "dies_in" dies in that service call
  of its own, counted from 1.

A move may also say how long to "wait" before it, or "at" how many seconds from the start it comes,
that it comes after a "restart", or that it is made "elsewhere": in a process of its own, as a
rival's always is. A rival marked "always" needs no trouble: it comes in the first service call.
"""

import asyncio
import builtins
import json
import sqlite3
from collections import Counter
from collections.abc import Callable, Sequence
from copy import copy, deepcopy
from dataclasses import dataclass
from inspect import iscoroutine
from typing import Any, NamedTuple, NoReturn

from course_lib.checks import Case, Mistake, awaitable
from course_lib.checks.a10_own_engine.connection import Connection, Database
from course_lib.checks.authoring.crash_runs import Run
from course_lib.checks.engine.errors import explain, refuse_open_transaction
from course_lib.sim import simulate
from course_lib.sim.crashes import Crash
from course_lib.sim.restart import Program, separate_files
from course_lib.sim.watchdog import within

Move = dict[str, Any]
MOST_REQUESTS = 2000  # in one call of the student's function
BEFORE, AFTER = "ba"  # the two sides of a commit or a service call


def failure(name: str) -> BaseException:
    """The exception of the standard library with this name, for a service to raise."""
    if name == "JSONDecodeError":
        return json.JSONDecodeError("from a service", "", 0)
    home = next(each for each in (builtins, sqlite3, asyncio) if hasattr(each, name))
    error: BaseException = getattr(home, name)("from a service")
    return error


def use_up(value: object) -> None:
    """Change a list or a dict that the answer has handed over, as its new owner may."""
    if isinstance(value, list | dict):
        value.clear()


class Functions(NamedTuple):
    """The student's answer, the names of its functions, and which of them are `async def`."""

    program: Program
    names: Sequence[str]
    awaited: Sequence[str]
    spare_files: list[Database]  # making a file takes longer than most cases


@dataclass
class Process:
    number: int
    functions: dict[str, Any]
    db: Connection
    dead: bool = False
    requests: int = 0  # in its present call

    def kill(self) -> None:
        self.dead = True
        self.db.kill()


class Outside:
    """A stage's services and senders, which outlive every process."""

    def __init__(self, world: "World") -> None:
        self.world = world

    def arguments(self, move: Move) -> Sequence[object] | None:
        """What the student's function gets after `db`, or None if this move is to be left out."""
        return list(move["args"])

    def returned(self, move: Move, result: object) -> None:
        """Keep what later moves need."""


class World:
    """One run. Each entry of its log is a time, a process, a kind, a name and a value."""

    def __init__(self, answer: Functions, file: Database, case: Case, places: list[int]) -> None:
        self.case, self.now = case, case["start"]
        self.log: list[list[Any]] = []
        self.points = ""  # a letter for each that was reached
        self.attempts: Counter[int] = Counter()  # at each move
        self._answer, self._file, self._places = answer, file, places
        self._processes: list[Process] = []
        self._running: list[Process] = []  # a rival comes after the one that is paused
        self._rival: int | None = None  # the move that may yet overlap the present one
        self._dies_in = 0
        self._failed = False
        self._injected: set[type] = set()  # what services have raised

    def play(self, outside: Outside) -> None:
        self._outside, moves = outside, self.case["moves"]
        usual = None
        try:
            for place, move in enumerate(moves):
                if self.attempts[place]:
                    continue  # as a rival
                self._wait_for(move)
                overlaps = place + 1 < len(moves) and moves[place + 1].get("rival")
                self._rival = place + 1 if overlaps else None
                apart = move.get("elsewhere") or move.get("rival")
                if usual and move.get("restart"):
                    usual.kill()
                while not self._failed and (arguments := outside.arguments(move)) is not None:
                    if not apart and (usual is None or usual.dead):
                        usual = self._start()
                    process = usual if usual and not apart else self._start()
                    self._call(process, place, arguments)
                    if not process.dead:
                        break
                    self.now += self.case["downtime"]
        finally:
            for process in self._processes:
                process.kill()

    def note(self, kind: str, name: object, value: object = None) -> None:
        self.log.append([self.now, self._running[-1].number, kind, name, value])

    async def request(self, name: str, about: object, act: Callable[[], Any], key: Any = "") -> Any:
        """A call of a service. `act` gives the reply, or an exception for the caller."""
        process = self._running[-1]
        process.db.notice_commit()
        process.requests += 1
        if process.db.in_transaction:
            self.refuse(
                "A transaction is open while a service is called.",
                f"`{name}` was called between `BEGIN` and `COMMIT`. A crash now undoes what you "
                "wrote but not what the service did, and no other process can write until it "
                "answers. Commit first.",
            )
        if process.requests > MOST_REQUESTS:
            self.refuse("A service is called over and over.", f"One call keeps calling `{name}`.")
        self._point("crash", f"before {name}")
        number = len(self.log)
        self.note("request", name, [about, key])
        # A real call lets other tasks run, and a slow one sets off the answer's timeouts.
        await asyncio.sleep(0 if self.case["times"] else self.case.get("latency", 0))
        process.db.notice_commit()
        self._point("race stall", f"while {name} is on its way")
        reply = act()
        self._point("crash", f"after {name}")
        self._point("race stall", f"while the reply to {name} is on its way")
        if len(self._running) > 1 and process.requests == self._dies_in:
            self._die(f"after {name}")
        self.now += self.case.get("latency", 0)
        if isinstance(reply, BaseException):
            self.note("failure", number, type(reply).__name__)
            self._injected.add(type(reply))
            raise reply
        self.note("reply", number, deepcopy(reply))
        return deepcopy(reply)

    def refuse(self, misconception: str, evidence: str) -> NoReturn:
        """End the run, in a way that the student's `except Exception` cannot hide."""
        self._fail(Mistake(misconception, evidence))
        raise Crash

    def before_statement(self, gist: str) -> None:
        if self.case["trouble"] == "race" and self._rival and not self._file.is_locked():
            self._point("race", f"before {gist}")

    def before_commit(self, writes: str) -> None:
        self._point("crash", f"before commit: {writes}")

    def after_commit(self, writes: str) -> None:
        self.note("commit", writes)
        self._point("crash", f"after commit: {writes}")

    def _wait_for(self, move: Move) -> None:
        self.now = self.case["start"] + move["at"] if "at" in move else self.now
        self.now += move.get("wait", 0)

    def _point(self, troubles: str, label: str) -> None:
        trouble = self.case["trouble"]
        if "stall" in troubles and self._rival and self.case["moves"][self._rival].get("always"):
            self._pause(label)
        if trouble not in troubles.split() or (trouble != "crash" and not self._rival):
            return
        self.points += AFTER if label.startswith("after") else BEFORE
        if len(self.points) - 1 not in self._places:
            return
        if trouble == "crash":
            self._die(label)
        self._pause(label)

    def _pause(self, label: str) -> None:
        self.note("pause", label)
        # A thread of its own, because this one may be in the middle of a coroutine.
        within(10, self._let_rival_in)
        if self._failed:
            self._running[-1].kill()
            raise Crash

    def _let_rival_in(self) -> None:
        place, self._rival = self._rival or 0, None
        move = self.case["moves"][place]
        self._wait_for(move)
        self._dies_in = move.get("dies_in", 0)
        if (arguments := self._outside.arguments(move)) is not None:
            process = self._start()
            try:
                self._call(process, place, arguments)
            finally:
                process.kill()

    def _die(self, label: str) -> NoReturn:
        self.note("crash", label)
        self._running[-1].kill()
        raise Crash

    def _fail(self, error: BaseException) -> None:
        self.note("error", *explain(error))
        self._failed = True
        self._running[-1].kill()

    def _start(self) -> Process:
        number, names = len(self._processes), self._answer.names
        answer = self._answer.program.start(number)
        functions = dict(zip(names, answer if len(names) > 1 else [answer], strict=True))
        self._processes.append(process := Process(number + 1, functions, self._file.connect(self)))
        return process

    def _call(self, process: Process, place: int, arguments: Sequence[object]) -> None:
        move = self.case["moves"][place]
        self.attempts[place] += 1
        self._running.append(process)
        process.requests = 0
        self.note("call", place)
        try:
            with separate_files():  # only the database lasts
                kind, result = self._outcome(process, move["name"], arguments)
            process.db.notice_commit()
            refuse_open_transaction(process.db)
            self.note(kind, place, copy(result))
            self._outside.returned(move, result)
            use_up(result)
        except NotImplementedError:
            raise
        except (Crash, Exception, BaseExceptionGroup, asyncio.CancelledError) as error:
            if not process.dead:
                self._fail(error)
        finally:
            self._running.pop()

    def _outcome(self, process: Process, name: str, arguments: Sequence[object]) -> tuple[str, Any]:
        async def finish(work: object) -> object:
            return await awaitable(work, f"`{name}`")

        try:
            result = process.functions[name](process.db, *arguments)
            if name in self._answer.awaited:
                result = simulate(finish(result))
            elif iscoroutine(result):
                result.close()
                evidence = f"Define `{name}` without `async`."
                raise Mistake("The answer has to be a plain function.", evidence)
        except (Exception, asyncio.CancelledError) as error:
            if self._injected.isdisjoint([type(error), type(error.__cause__)]):
                raise
            return "raise", type(error).__name__
        return "return", result


def live(
    answer: Functions, outside: type[Outside], file: Database, case: Case, places: list[int]
) -> Run:
    """One run, with trouble at these points."""
    file.empty()
    world = World(answer, file, case, places)
    world.play(outside(world))
    return {"crashes": places, "points": world.points, "log": world.log}
