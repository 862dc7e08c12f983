"""Files outlive a restart, but one story must not find those that another left."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

# Python's audit events that change files, and how many of their first arguments are paths.
PATHS = {"open": 1, "sqlite3.connect": 1, "os.mkdir": 1, "os.remove": 1, "os.rename": 2}
TEMPORARY = ("tempfile.mkdtemp", "tempfile.mkstemp")


@dataclass
class _Files:
    """The files that one story has changed."""

    before: dict[Path, bytes | None] = field(default_factory=dict)  # None: it did not exist
    private: list[Path] = field(default_factory=list)  # named at random, so no other story sees it
    process: ExitStack = field(default_factory=ExitStack)  # closed when the current process ends

    def expect(self, path: Path) -> None:
        """Note what is at this path, which is about to change."""
        if path in self.before or "__pycache__" in path.parts:
            return
        if not any(map(path.is_relative_to, self.private)):
            if path.is_file():
                self.before[path] = path.read_bytes()
            elif not path.exists():
                self.before[path] = None

    def undo(self) -> None:
        for path in sorted(self.before, reverse=True):  # a folder's files come before it
            with suppress(OSError):
                if (content := self.before[path]) is not None:
                    if not path.exists() or path.read_bytes() != content:
                        path.write_bytes(content)
                elif path.is_dir():
                    path.rmdir()
                else:
                    path.unlink()


_files: ContextVar[_Files | None] = ContextVar("files", default=None)


@contextmanager
def separate_files() -> Iterator[None]:
    """Files that code in this block writes, or its tasks and threads, are put back at the end."""
    _start_listening()
    token = _files.set(files := _Files())
    try:
        yield
    finally:
        _files.reset(token)
        files.process.close()
        files.undo()


def next_process() -> ExitStack:
    """End the story's current process. The stack is closed when the next one ends."""
    stack = (_files.get() or _Files()).process
    stack.close()
    return stack


@contextmanager
def files_set_aside() -> Iterator[None]:
    """While a story stands still, move its files out of the way of other stories and of people."""
    files, token = _files.get() or _Files(), _files.set(None)
    hidden = {path: path.with_name(f".{path.name}.{id(files)}") for path in files.before}
    for path in filter(Path.is_file, hidden):
        with suppress(OSError):  # Windows cannot move a file that is open
            path.replace(hidden[path])
    folders = {path: None for path in files.before if path.is_dir()}
    files.before = {path: was for path, was in files.before.items() if path not in folders}
    files.undo()
    try:
        yield
    finally:
        files.before = dict(folders)
        for path in sorted(hidden):
            if hidden[path].exists():
                files.expect(path)  # someone may have changed it meanwhile
                hidden[path].replace(path)
        _files.reset(token)


@cache
def _start_listening() -> None:
    sys.addaudithook(_listen)  # for good: Python cannot remove a hook


def _listen(event: str, args: tuple[Any, ...]) -> None:
    if (event not in PATHS and event not in TEMPORARY) or not (files := _files.get()):
        return
    if event in TEMPORARY:
        files.private.append(Path(os.fsdecode(args[0])).resolve())
    elif event != "open" or args[2] & (os.O_WRONLY | os.O_RDWR):
        for name in args[: PATHS[event]]:
            with suppress(OSError, TypeError, ValueError):  # the call itself will say what is wrong
                if (text := os.fsdecode(name)) != ":memory:":
                    for suffix in ("", "-journal", "-wal", "-shm") if "sqlite" in event else ("",):
                        files.expect(Path(text + suffix).resolve())
