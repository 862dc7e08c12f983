"""The files in a zip or a folder, as one list. Nothing is unpacked under a name that it chose."""

import lzma
import os
import shutil
import stat
import unicodedata
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath, PureWindowsPath
from tempfile import TemporaryFile
from typing import IO
from zipfile import BadZipFile, ZipFile

from course_lib.grading.course import CourseError

MOST_FILES = 20_000
MOST_BYTES = 5 * 10**9
MOST_BYTES_IN_A_FILE = 100 * 10**6
MOST_NESTED_ZIPS = 2

# zipfile raises RuntimeError for a password, and for a compression method that it lacks.
DAMAGE = (OSError, EOFError, ValueError, RuntimeError, BadZipFile, zlib.error, lzma.LZMAError)
CLUTTER = {"__MACOSX", "__pycache__", "site-packages", "Thumbs.db", "desktop.ini"}


@dataclass(frozen=True)
class File:
    """A file that may be read, unless `refusal` says why not."""

    path: PurePosixPath
    size: int
    open: Callable[[], IO[bytes]]
    refusal: str = ""

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    def read(self) -> bytes:
        if self.size > MOST_BYTES_IN_A_FILE:
            raise CourseError(f"it is over the limit of {MOST_BYTES_IN_A_FILE // 10**6} MB")
        with self.open() as stream:
            return stream.read(self.size)

    def first_line(self) -> str:
        """The start of a text file, or "" if it cannot be read."""
        if self.refusal:
            return ""
        try:
            with self.open() as stream:
                return "".join(stream.read(1000).decode(errors="replace").splitlines()[:1])
        except DAMAGE:
            return ""


def list_files(source: Path, stack: ExitStack) -> list[File]:
    """The files in a download. They can be read until `stack` closes."""
    if source.is_dir():
        return list_folder(source)
    if not source.is_file():
        raise CourseError(f"There is no zip or folder called {source}.")
    try:
        archive = stack.enter_context(_open_zip(source))
    except DAMAGE as error:
        raise CourseError(
            f"{source} cannot be read as a zip ({error}). Download it again, or name a folder."
        ) from None
    return _within_limits(_in_zip(archive), source)


def list_folder(folder: Path) -> list[File]:
    """The files below a folder, without following any link."""
    return _within_limits(_in_folder(folder), folder)


def open_zips(files: Iterable[File], stack: ExitStack, depth: int = MOST_NESTED_ZIPS) -> list[File]:
    """One student's files, with each zip among them replaced by what it holds."""
    found: list[File] = []
    for file in files:
        if file.suffix != ".zip" or file.refusal:
            found.append(file)
        elif not depth:
            found.append(replace(file, refusal=f"zips are opened only {MOST_NESTED_ZIPS} deep"))
        else:
            try:
                inside = open_zips(_unzip(file, stack), stack, depth - 1)
                found = _within_limits(found + inside, "it")
            except DAMAGE as error:
                found.append(replace(file, refusal=f"it cannot be opened ({error})"))
    return found


def _unzip(file: File, stack: ExitStack) -> list[File]:
    copy = stack.enter_context(TemporaryFile())  # noqa: SIM115 (the stack closes it)
    with file.open() as stream:
        shutil.copyfileobj(stream, copy)  # seeking in a compressed stream starts it afresh
    inside = _within_limits(_in_zip(stack.enter_context(_open_zip(copy))), "it")
    return [replace(each, path=file.path / each.path) for each in inside]


def _open_zip(file: Path | IO[bytes]) -> ZipFile:
    try:
        return ZipFile(file, metadata_encoding="utf-8")  # macOS writes UTF-8 and does not say so
    except UnicodeDecodeError:
        return ZipFile(file)


def _in_zip(archive: ZipFile) -> Iterator[File]:
    for entry in archive.infolist():
        name = unicodedata.normalize("NFC", entry.filename).replace("\\", "/")
        path = PurePosixPath(name)
        file = File(path, entry.file_size, partial(archive.open, entry))
        if name.endswith("/") or not path.parts:
            continue
        if ".." in path.parts or path.is_absolute() or PureWindowsPath(name).is_absolute():
            escaping = PurePosixPath(name.replace("/", "\\"))  # one part, so in nobody's folder
            yield replace(file, path=escaping, refusal="its path leads out of the archive")
        elif not any(map(_is_clutter, path.parts)):
            link = stat.S_ISLNK(entry.external_attr >> 16)
            yield replace(file, refusal="it is a symbolic link" if link else "")


def _in_folder(top: Path) -> Iterator[File]:
    waiting = [(top, PurePosixPath())]
    while waiting:
        folder, inside = waiting.pop()
        try:
            names = [child.name for child in folder.iterdir()]
        except OSError as error:
            yield File(inside, 0, _opener(folder), f"it cannot be opened ({error})")
            continue
        for name in names:
            text = os.fsencode(name).decode(errors="replace")
            path, status = inside / unicodedata.normalize("NFC", text), (folder / name).lstat()
            file = File(path, status.st_size, _opener(folder / name))
            if _is_clutter(name):
                continue
            if stat.S_ISDIR(status.st_mode):
                waiting.append((folder / name, path))
            elif stat.S_ISREG(status.st_mode):
                yield file
            else:
                link = stat.S_ISLNK(status.st_mode)
                yield replace(file, refusal=f"it is a {'symbolic link' if link else 'device'}")


def _opener(path: Path) -> Callable[[], IO[bytes]]:
    return lambda: path.open("rb")


def _is_clutter(name: str) -> bool:
    """Checkpoints, a .venv, and what file managers leave behind."""
    return name.startswith(".") or name in CLUTTER


def _within_limits(files: Iterable[File], holder: object) -> list[File]:
    kept, size = [], 0
    for file in files:
        kept.append(file)
        size += file.size
        if len(kept) > MOST_FILES:
            raise CourseError(f"{holder} holds more than the limit of {MOST_FILES:,} files")
        if size > MOST_BYTES:
            raise CourseError(f"{holder} holds more than the limit of {MOST_BYTES // 10**9} GB")
    return sorted(kept, key=lambda file: file.path)
