"""A real sqlite3 connection that reports each statement and each commit, however it is made."""

import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import Context
from functools import lru_cache, partial
from pathlib import Path
from shutil import rmtree
from tempfile import mkdtemp
from typing import Any, Protocol, Self
from weakref import WeakSet, finalize

from course_lib.checks import Mistake
from course_lib.sim.crashes import Crash

COMMENT = re.compile(r"--[^\n]*|/\*.*?\*/", re.DOTALL)
HARMLESS = re.compile(r"\s*(PRAGMA|CREATE\s[\w\s]*?IF\s+NOT\s+EXISTS|;?\s*$)", re.IGNORECASE)
WRITE = re.compile(
    r"\b(INSERT|REPLACE|UPDATE|DELETE|CREATE|DROP|ALTER)\s+"
    r"(?:OR\s+\w+\s+)?(?:INTO\s+|FROM\s+|TABLE\s+)?\W?(\w+)",
    re.IGNORECASE,
)
PlainCursor = sqlite3.Cursor


class Watcher(Protocol):
    def before_statement(self, gist: str) -> None: ...

    def before_commit(self, writes: str) -> None: ...

    def after_commit(self, writes: str) -> None: ...


@lru_cache(1024)
def _gist(sql: str) -> tuple[str, str]:
    """The statement's verb and, if it writes, its table. Making sure of a table has neither."""
    sql = COMMENT.sub(" ", sql)
    if HARMLESS.match(sql):
        return "", ""
    verb = re.split(r"\W", sql.strip(), maxsplit=1)[0].upper()
    if verb != "SELECT" and (write := WRITE.search(sql)):
        return write[1].upper(), write[2]
    return verb, ""


def _statements(script: str) -> Iterator[str]:
    """Split at each semicolon that is not inside a string, a comment or a trigger."""
    statement = ""
    for piece in script.split(";"):
        statement += piece + ";"
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
    if statement:
        yield statement


class Cursor(PlainCursor):
    """Hands its statements to the connection one at a time."""

    connection: "Connection"

    def __init__(self, connection: "Connection", /) -> None:
        super().__init__(connection)
        connection.cursors.add(self)

    def execute(self, sql: str, parameters: Any = (), /) -> Self:
        self.connection.watch(sql, lambda: PlainCursor.execute(self, sql, parameters))
        return self

    def executemany(self, sql: str, rows: Iterable[Any], /) -> Self:
        if self.connection.in_transaction:
            self.connection.watch(sql, lambda: PlainCursor.executemany(self, sql, rows))
        else:  # each row is a commit of its own
            for row in rows:
                self.execute(sql, row)
        return self

    def executescript(self, script: str, /) -> Self:
        self.connection.commit()  # as sqlite3 does
        for statement in _statements(script):
            self.execute(statement).fetchall()
        if self.connection.isolation_level is not None and "BEGIN" not in script.upper():
            self.connection.commit()  # a script starts no transaction by itself
        return self


class Connection(sqlite3.Connection):
    """Once `kill` has been called, every use of it raises Crash."""

    # An ordinary connection takes no new attributes.
    __slots__ = "_changes", "_dead", "_unseen", "_watcher", "_writes", "cursors"

    def __init__(self, path: Path, watcher: Watcher) -> None:
        super().__init__(path, timeout=0, isolation_level=None)
        PlainCursor(self).execute("PRAGMA synchronous = OFF")  # no power is really lost
        self._watcher = watcher
        self.cursors: WeakSet[Cursor] = WeakSet()
        self._writes: list[str] = []  # not yet committed
        self._changes = 0
        self._dead = False
        self._unseen: list[str] = []  # statements that did not come through `watch`
        self.set_trace_callback(self._unseen.append)

    def watch(self, sql: str, run: Callable[[], object]) -> None:
        """Run one statement."""
        self.notice_commit()
        verb, table = _gist(sql) if isinstance(sql, str) else ("", "")
        if verb:
            self._watcher.before_statement(f"{verb} {table}".strip())
        if table and not self.in_transaction:
            self._writes.clear()  # those changed no row
            self._watcher.before_commit(f"{verb} {table}")
        elif verb in ("COMMIT", "END") and self._writes:
            self._watcher.before_commit(", ".join(self._writes))
        try:
            run()
        finally:
            self._unseen.clear()
        if table:
            self._writes.append(f"{verb} {table}")
        elif verb == "BEGIN" or (verb == "ROLLBACK" and not self.in_transaction):
            self._writes, self._changes = [], self.total_changes
        self.notice_commit()

    def notice_commit(self) -> None:
        """Report what is newly durable. With RETURNING, that is only once the rows are read."""
        if self._dead:
            raise Crash
        if self._unseen:
            evidence = "Use `db.execute(...)`, or a cursor from `db.cursor()`."
            raise Mistake("A statement is run where the check cannot crash it.", evidence)
        if not self.in_transaction and self.total_changes > self._changes:
            writes, self._writes, self._changes = self._writes, [], self.total_changes
            self._watcher.after_commit(", ".join(writes))

    def kill(self) -> None:
        """Lose what is not committed, and give up every lock."""
        self._dead = True
        with suppress(sqlite3.ProgrammingError):  # it is closed already
            super().rollback()
            for cursor in list(self.cursors):
                cursor.close()
            self.close()

    def cursor(self, factory: Any = Cursor) -> Any:
        if self._dead:
            raise Crash
        return super().cursor(factory)

    def execute(self, sql: str, parameters: Any = (), /) -> Any:
        return self.cursor().execute(sql, parameters)

    def executemany(self, sql: str, rows: Iterable[Any], /) -> Any:
        return self.cursor().executemany(sql, rows)

    def executescript(self, script: str, /) -> Any:
        return self.cursor().executescript(script)

    def commit(self) -> None:
        if self._dead or self.in_transaction:
            self.execute("COMMIT")

    def rollback(self) -> None:
        if self._dead or self.in_transaction:
            self.execute("ROLLBACK")

    def __exit__(self, kind: object, error: object, trace: object, /) -> Any:
        return self.rollback() if kind else self.commit()


class Database:
    """A temporary file in WAL mode, which every process of a run opens."""

    def __init__(self) -> None:
        self._path = Path(folder := mkdtemp(), "engine.db")
        connect = partial(sqlite3.connect, timeout=0, isolation_level=None, check_same_thread=False)
        self._own, self._nothing = connect(self._path), connect(":memory:")
        finalize(self, _discard, folder, self._own, self._nothing)
        self._nothing.execute("VACUUM")  # gives it a first page
        self._own.executescript("PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL")

    def connect(self, watcher: Watcher) -> Connection:
        """In an empty context, so that `separate_files` does not take the file for a student's."""
        return Context().run(Connection, self._path, watcher)

    def empty(self) -> None:
        self._nothing.backup(self._own)

    def is_locked(self) -> bool:
        """Whether a process that wanted to write would have to wait."""
        try:
            self._own.executescript("BEGIN IMMEDIATE; ROLLBACK")
        except sqlite3.OperationalError:
            return True
        return False


def _discard(folder: str, *connections: sqlite3.Connection) -> None:
    for connection in connections:
        connection.close()
    rmtree(folder, ignore_errors=True)


@contextmanager
def watching_cursors() -> Iterator[None]:
    """While it lasts, `sqlite3.Cursor(db)` makes a cursor that is watched too."""
    vars(sqlite3)["Cursor"] = Cursor
    try:
        yield
    finally:
        vars(sqlite3)["Cursor"] = PlainCursor
