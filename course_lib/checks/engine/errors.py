"""Put into words what happened when an answer gave no result."""

import asyncio
import errno
import re
import sqlite3
import traceback
from collections.abc import Iterator

from course_lib.checks.engine.exercise import Mistake
from course_lib.checks.engine.plain import TooMuch
from course_lib.runner import TaskFailed
from course_lib.sim import Deadlock, Stuck
from course_lib.sim.stopping import is_library

BLANK = "The answer still raises NotImplementedError."
ENVIRONMENT = "The check could not run here, which says nothing about the answer."
NOT_UNIQUE = "An insert runs into a row that is there already."
PLAIN_WITH = r"'(Timeout|TaskGroup|Lock|\w*Semaphore|RateLimiter)' object does not support the con"
# Words in an error of sqlite3's, the misconception, and what to do. The first that fits is used.
SQL_ERRORS = [
    (
        "closed",
        "The answer closes a connection or cursor that is still needed.",
        "Whoever opens a connection closes it.",
    ),
    ("UNIQUE constraint", NOT_UNIQUE, "`ON CONFLICT DO NOTHING` leaves the first row as it is."),
    ("constraint failed", "A row breaks a constraint of its table.", ""),
    (
        "no such table",
        "A table is used that does not exist.",
        "The database starts empty, so run `CREATE TABLE IF NOT EXISTS` first.",
    ),
    ("already exists", "A table is created a second time.", "Write `CREATE TABLE IF NOT EXISTS`."),
    (
        "within a transaction",
        "A transaction is begun inside another.",
        "SQLite's transactions do not nest.",
    ),
    (
        "no transaction is active",
        "A transaction is ended that is not open.",
        "Each `COMMIT` needs its `BEGIN`, and `executescript` commits before it starts.",
    ),
    (
        "is locked",
        "A write finds the database locked.",
        "A connection that is still reading cannot write once another has. "
        "Start with `BEGIN IMMEDIATE`, not `BEGIN`, and read a query's rows with `fetchall()`.",
    ),
    (
        "bindings",
        "A statement's `?` marks and its values do not match.",
        "Pass a list with one value for each, as in `[name]`. `(name)` is not a tuple.",
    ),
    (
        "binding parameter",
        "A value is not one that SQLite can store.",
        "Turn a list or a dict into text with `json.dumps`.",
    ),
    ("one statement at a time", "`execute` is given several statements.", "Call it once for each."),
    ("same thread", "A connection is used in another thread.", "Call it directly."),
    (
        "",
        "SQLite cannot run one of the answer's statements.",
        "Check its spelling, and pass every value through a `?`.",
    ),
]


def explain(error: BaseException) -> tuple[str, str]:
    """The misconception and the evidence for an exception that came out of `observe`."""
    chain = list(_causes(error))
    for cause in chain:
        if known := _recognise(cause):
            return known
    cause = next((e for e in chain if not isinstance(e, TaskFailed | BaseExceptionGroup)), error)
    message = "".join(traceback.format_exception_only(cause)).strip()[:500]
    stack = traceback.extract_tb(cause.__traceback__)
    place = _place(stack)
    if isinstance(cause, RecursionError):
        return "The answer recurses without end, or deeper than Python allows.", message + place
    if isinstance(cause, TypeError | AttributeError) and "'coroutine'" in message:
        return (
            "A coroutine is used as if it were its result: an `await` is missing.",
            message + place,
        )
    if re.search(PLAIN_WITH, message):
        return "A plain `with` is used where `async with` is needed.", message + place
    if "unhashable type: 'list'" in message and any(map(_is_gather, stack)):
        return "`gather` is given one list.", f"Spread it out, as in `gather(*calls)`.{place}"
    if "cannot reuse already awaited coroutine" in message:
        return "A coroutine is awaited twice.", (
            "To share one result, wrap the coroutine in `asyncio.create_task`: a task can be "
            f"awaited many times. To do the work again, call the function again.{place}"
        )
    return f"The answer raises {type(cause).__name__}.", message + place


def refuse_open_transaction(db: sqlite3.Connection) -> None:
    """For `observe`, after a call of the answer. A closed connection gets its sentence too."""
    if db.in_transaction:
        raise Mistake(
            "The answer leaves a transaction open.",
            "What it wrote is lost in a crash, and no other process can write. Every way out, be "
            "it an early `return` or an exception, needs a `COMMIT` or a `ROLLBACK`.",
        )


def _recognise(error: BaseException) -> tuple[str, str] | None:
    match error:
        case Mistake():
            return error.misconception, error.evidence
        case NotImplementedError():
            return BLANK, "Replace the line `raise NotImplementedError()` with your code."
        case TooMuch():
            return "The result is endless or far too large.", f"It holds {error}."
        case Deadlock():
            return "The answer deadlocks.", f"In virtual time, {error}"
        case Stuck(blocked=True):
            return "The answer blocks on a real wait.", (
                f"It did nothing for {error.seconds:g} s of real time. `time.sleep` and thread "
                "locks hold up everything; in a coroutine, use `await asyncio.sleep(...)` and "
                f"asyncio's locks.{_place(error.stack)}{_notes(error)}"
            )
        case Stuck():
            return "The answer does not finish.", (
                f"It was still working after {error.seconds:g} s, and was stopped. Look for a "
                f"loop that never ends, or for work done over and over.{_place(error.stack)}"
                + _notes(error)
            )
        case OSError(errno=errno.ENOSPC) | sqlite3.Error(sqlite_errorname="SQLITE_FULL"):
            return ENVIRONMENT, "The disk is full. Make room on it, and try again."
        case sqlite3.Error():
            _, misconception, advice = next(row for row in SQL_ERRORS if row[0] in str(error))
            said = f"SQLite says: `{str(error)[:300].rstrip('.')}`. {advice}".strip()
            return misconception, said + _place(traceback.extract_tb(error.__traceback__))
        case RuntimeError() if "inside a task" in str(error) and hasattr(asyncio, "_nest_patched"):
            return ENVIRONMENT, (
                "`nest_asyncio.apply()` has broken asyncio's timeouts in this kernel. The course "
                "does not need it: remove that line, restart the kernel, and run all cells."
            )
        case RuntimeError() if "bound to a different event loop" in str(error):
            return "A lock or semaphore is left over from an earlier run.", (
                "Each run has an event loop of its own, and asyncio's locks stay with the first "
                "loop on which they waited. Create them inside your function."
                + _place(traceback.extract_tb(error.__traceback__))
            )
        case RuntimeError() if re.search("a running event loop|loop is.* running", str(error)):
            return "The answer starts an event loop inside the one that is running.", (
                "`asyncio.run` is for the top of a script. Here a loop runs already: in an "
                "`async def`, write `await work()` instead of `asyncio.run(work())`."
                + _place(traceback.extract_tb(error.__traceback__))
            )
    return None


def _causes(error: BaseException, depth: int = 10) -> Iterator[BaseException]:
    """The error, then those that it wraps."""
    yield error
    inner = error.exceptions if isinstance(error, BaseExceptionGroup) else [error.__cause__]
    for cause in inner:
        if cause is not None and depth:
            yield from _causes(cause, depth - 1)


def _is_gather(frame: traceback.FrameSummary) -> bool:
    return (frame.filename, frame.name) == (asyncio.tasks.__file__, "gather")


def _notes(error: BaseException) -> str:
    return "".join(f"\n{note}" for note in getattr(error, "__notes__", ()))


def _place(stack: traceback.StackSummary) -> str:
    """The innermost line of the student's own code."""
    for frame in reversed(stack):
        if not is_library(frame.filename):
            line = f": `{frame.line[:200]}`" if frame.line else ""
            return f"\nIn `{frame.name}`, line {frame.lineno}{line}"
    return ""
