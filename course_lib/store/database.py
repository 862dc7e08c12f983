"""The database file: its tables, its transactions, and telling it from any other file."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

APPLICATION_ID = 0x4C444752  # "LDGR", in the file's header
FORMAT = 1
CHECKED_PAGES = 8192  # 32 MB. Damage to a larger file is reported when a query meets it.
SCHEMA = f"""
    PRAGMA application_id = {APPLICATION_ID};
    PRAGMA user_version = {FORMAT};
    CREATE TABLE events (number INTEGER PRIMARY KEY AUTOINCREMENT, source TEXT, id TEXT,
                         fingerprint BLOB, at REAL, UNIQUE (source, id));
    CREATE TABLE refusals (at REAL, stage TEXT, reason TEXT, size INTEGER);
    CREATE TABLE instances (id TEXT PRIMARY KEY, workflow TEXT, version INTEGER, input TEXT,
                            state TEXT, wake_at REAL, owner TEXT);
    CREATE INDEX due ON instances (wake_at) WHERE state IS NULL;
    CREATE TABLE journal (instance TEXT, position INTEGER, entry TEXT,
                          PRIMARY KEY (instance, position)) WITHOUT ROWID
"""


class LedgerError(Exception):
    """The file cannot be used as a ledger. It has been left as it was."""


class LedgerBusy(LedgerError):
    """Someone else kept the file locked. Nothing was written, so it is safe to try again."""


def _uri(file: Path) -> str:
    """SQLite's URI for a file. It refuses `as_uri()` of a Windows share, which names a host."""
    return "file:" + quote(os.fsencode(file), safe="")


class Database:
    """A connection that threads may share, to a file that is known to be ours."""

    def __init__(self, path: str | os.PathLike[str], wait: float, wal: bool) -> None:
        self.file = None if path == ":memory:" else Path(path).expanduser().resolve()
        self.name, self.wait, self._lock = os.fspath(path), wait, threading.RLock()
        try:
            if self.file and self.file.exists() and Path(f"{self.file}-wal").exists():
                # Closing a writable connection would merge that log into a stranger's file.
                with closing(self._connect(f"{_uri(self.file)}?mode=ro")) as self._sqlite:
                    self._is_blank(self.file)
            self._sqlite = self._connect(_uri(self.file) if self.file else ":memory:")
        except sqlite3.Error as error:
            raise self._explain(error) from error
        try:
            self._prepare(wal)
        except BaseException:
            self.close()
            raise

    def _connect(self, uri: str) -> sqlite3.Connection:
        return sqlite3.connect(
            uri, timeout=self.wait, uri=True, isolation_level=None, check_same_thread=False
        )

    def _prepare(self, wal: bool) -> None:
        blank = not self.file or self._is_blank(self.file)
        self.run("PRAGMA synchronous = FULL")
        if blank:
            with self.transaction():
                if self.run("PRAGMA application_id") == [(0,)]:  # or another process was first
                    for statement in SCHEMA.split(";"):
                        self.run(statement)
        if wal:
            self.run("PRAGMA journal_mode = WAL")

    def _is_blank(self, file: Path) -> bool:
        """True for an empty file, False for a sound ledger, and LedgerError for all else."""
        with self.transaction("DEFERRED"):
            [(owner,)] = self.run("PRAGMA application_id")
            [(version,)] = self.run("PRAGMA user_version")
            if not file.stat().st_size:
                return True
            if owner != APPLICATION_ID:
                raise LedgerError(f"{self.name} is not a ledger. Choose another file name.")
            if version != FORMAT:
                raise LedgerError(
                    f"{self.name} is a ledger of format {version}, and this course_lib reads "
                    f"format {FORMAT}. Open it with the version that wrote it."
                )
            small = self.run("PRAGMA page_count")[0][0] <= CHECKED_PAGES
            if small and self.run("PRAGMA quick_check(1)") != [("ok",)]:
                raise LedgerError(f"{self.name} is damaged. Restore it, or choose another file.")
            return False

    def run(self, sql: str, *values: object) -> list[Any]:
        """Run one statement and return its rows."""
        with self._lock:
            try:
                return self._sqlite.execute(sql, values).fetchall()
            except sqlite3.Error as error:
                raise self._explain(error) from error

    @contextmanager
    def transaction(self, mode: str = "IMMEDIATE") -> Iterator[None]:
        """Write all or nothing, one writer at a time. Inside another transaction, join it."""
        with self._lock:
            try:
                joining = self._sqlite.in_transaction
            except sqlite3.Error as error:
                raise self._explain(error) from error
            if joining:
                yield
                return
            try:
                self.run(f"BEGIN {mode}")
                yield
                self.run("COMMIT")
            finally:
                if self._sqlite.in_transaction:
                    self.run("ROLLBACK")

    def _explain(self, error: sqlite3.Error) -> LedgerError:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_BUSY:
            return LedgerBusy(
                f"{self.name} is still locked after {self.wait:g} s. "
                "Is another kernel or process in the middle of writing to it?"
            )
        cause = {
            sqlite3.SQLITE_NOTADB: "is not a ledger, or is damaged. Choose another file name",
            sqlite3.SQLITE_CORRUPT: "is damaged. Restore it, or choose another file",
            sqlite3.SQLITE_CANTOPEN: "cannot be opened. It must be a file in a folder that exists",
        }.get(code, "cannot be used")
        return LedgerError(f"{self.name} {cause} (SQLite: {error}).")

    def close(self) -> None:
        with self._lock:
            self._sqlite.close()
