"""Notice when a student's code asks for something that grading does not provide.

The sandbox answers only "Permission denied", and the code may swallow that. This names what was
asked for. It is no defence, since the code that it watches can switch it off.
"""

import errno
import os
import sys
import sysconfig
import traceback
from collections.abc import Sequence
from pathlib import Path
from typing import Any

NETWORK = {"socket.__new__", "socket.getaddrinfo", "socket.gethostbyname"}
READS = {"os.listdir", "os.scandir"}
WRITES = {"os.mkdir", "os.remove", "os.rename", "os.rmdir", "sqlite3.connect"}
EVENTS = frozenset({"open", *NETWORK, *READS, *WRITES})
STANDARD_LIBRARY = (sysconfig.get_path("stdlib"), "<frozen")

noticed: list[str] = []  # each completes "The code ..."


def take() -> str:
    """The first thing noticed since the last call, or ""."""
    first = noticed[0] if noticed else ""
    noticed.clear()
    return first


class MissingModules:
    """Last in `sys.meta_path`, so it is asked only for modules that nothing else could find."""

    def __init__(self, folder: str) -> None:
        self.folder = folder

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        files = (frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe(1)))
        importer = next((file for file in files if "importlib" not in file), "")
        if path is None and _is_students(importer, self.folder):
            noticed.append(f'imports "{name}", which the grader does not have')


def notice_missing_variables(folder: str) -> None:
    """Only `os.environ[name]`: code that calls `get` expects that the variable may be missing."""

    class Environment(os._Environ[str]):
        def __getitem__(self, name: str) -> str:
            try:
                return super().__getitem__(name)
            except KeyError:
                if _is_students(sys._getframe(1).f_code.co_filename, folder):
                    noticed.append(f'reads the environment variable "{name}", which is not set')
                raise

    os.environ.__class__ = Environment


class Access:
    """An audit hook for files and sockets. With `refuse`, it stands in for the sandbox."""

    def __init__(self, folder: str, may_read: Sequence[str], *, refuse: bool) -> None:
        self.folder, self.refuse = folder, refuse
        self.may_write = [Path(folder).resolve()]
        self.may_read = [*self.may_write, *map(Path, may_read)]

    def install(self) -> None:
        def hook(event: str, arguments: tuple[Any, ...]) -> None:
            if event in EVENTS:  # this runs for every audited call, so it must be quick
                self._audit(event, arguments)

        sys.addaudithook(hook)

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in NETWORK:
            callers = self._callers()
            # asyncio wakes itself through a pair of sockets, which the sandbox allows.
            if callers and not any(name.endswith("socketpair") for _, name in callers):
                self._deny("uses a socket, and the grader has no network")
        elif isinstance(arguments[0], str | bytes | os.PathLike):
            writes = event in WRITES or (
                event == "open" and bool(arguments[2] & (os.O_WRONLY | os.O_RDWR))
            )
            self._audit_file(os.fsdecode(arguments[0]), writes)

    def _audit_file(self, name: str, writes: bool) -> None:
        if name == os.devnull or not (callers := self._callers()):
            return
        if not writes and not all(map(self._reads_on_request, callers)):
            return  # a package may look for settings of its own
        path = Path(name).resolve()
        if not any(map(path.is_relative_to, self.may_write if writes else self.may_read)):
            exists = (path.parent if writes else path).exists()
            verb = "writes" if writes else "reads"
            self._deny(f'{verb} "{name}", and may use only its own folder', exists)

    def _reads_on_request(self, caller: tuple[str, str]) -> bool:
        file = caller[0]
        is_standard = file.startswith(STANDARD_LIBRARY) and "site-packages" not in file
        return is_standard or _is_students(file, self.folder)

    def _callers(self) -> list[tuple[str, str]]:
        """Files and functions, back to the student's code. Empty if that did not make the call."""
        callers = []
        for frame, _ in traceback.walk_stack(sys._getframe()):
            file = frame.f_code.co_filename
            if file.startswith("<frozen importlib") or file.endswith("linecache.py"):
                break
            if file != __file__:
                callers.append((file, frame.f_code.co_name))
            if _is_students(file, self.folder):
                return callers
        return []

    def _deny(self, what: str, exists: bool = True) -> None:
        noticed.append(what)
        if self.refuse and exists:  # otherwise the call fails by itself, as it does at grading
            raise PermissionError(errno.EACCES, f"The code {what}")


def _is_students(file: str, folder: str) -> bool:
    return file.startswith(("<ipython", folder))
