"""Whose file is this? Canvas, Moodle and Blackboard each say so in its name."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from course_lib.grading.intake.files import File

# lovelaceada_LATE_1815_90210_a1_graphs-1.ipynb: the account, then the upload's serial number
CANVAS = re.compile(
    r"(?P<name>.*?)_(?P<late>LATE_|late_)?(?P<account>\d+)_"
    r"(?:(?:question_\d+_)?(?P<upload>\d+)_(?P<file>.+)|(?:text|link)\.html)"
)
# Ada Lovelace_4711_assignsubmission_file_a1_graphs.ipynb, or a folder without the last part
MOODLE = re.compile(r"(?P<name>.+?)_(?P<seat>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)")
# Homework 1_alovelace_attempt_2026-03-01-17-45-09_a1_graphs.ipynb, beside a .txt receipt
BLACKBOARD = re.compile(
    r"(?P<title_and_account>.+?_.+?)_[^\W\d_]+_(?P<attempt>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)"
)
RECEIPT = re.compile(r"[^:\n]+: *(?P<name>.+) \((?P<account>.+)\)\s*")
# Folders with such names wrap a class or are part of the course. None is a student's.
NOT_A_STUDENT = re.compile(
    r"(.*submi(ssion|tted).*|downloads?|exercises|notebooks|(my-)?course|a\d+_[a-z_]+)", re.I
)


@dataclass(frozen=True)
class Sender:
    """Someone who handed in files, as the download identifies them."""

    label: str  # what their id is made from
    account: str = ""  # the same in every assignment
    seat: str = ""  # tells namesakes apart, but Moodle's differs in each assignment
    name: str = field(default="", compare=False)


@dataclass(frozen=True)
class Upload:
    """A file under the name that the student gave it."""

    file: File
    attempt: str = ""  # files of one attempt belong together; a later one sorts later
    serial: str = ""  # a later upload sorts later
    late: bool = False


def sort_by_sender(files: Sequence[File]) -> tuple[dict[Sender, list[Upload]], list[File]]:
    """Each sender's uploads, and the files that are nobody's."""
    files = _unwrap(files)
    uploads: dict[Sender, list[Upload]] = defaultdict(list)
    strays = []
    receipts = _receipts(files)
    for file in files:
        if found := _from_platform(file, receipts) or _from_folder(file):
            uploads[found[0]].append(found[1])
        else:
            strays.append(file)
    return uploads, strays


def _from_platform(file: File, receipts: dict[str, Sender]) -> tuple[Sender, Upload] | None:
    top, *rest = file.path.parts or [""]

    def renamed(parts: re.Match[str]) -> File:
        path = PurePosixPath(parts["file"] or "", *rest)
        return replace(file, path=path) if path.parts else file

    if parts := MOODLE.fullmatch(top):
        name, seat = parts["name"], parts["seat"]
        if name == "Participant":  # anonymous marking
            return Sender(f"{name} {seat}"), Upload(renamed(parts))
        return Sender(name, seat=seat, name=name), Upload(renamed(parts))
    if parts := BLACKBOARD.fullmatch(top):
        sender = _blackboard_sender(parts["title_and_account"], receipts)
        return sender, Upload(renamed(parts), parts["attempt"], parts["attempt"])
    if (parts := CANVAS.fullmatch(top)) and (not rest or parts["upload"]):
        sender = Sender(f"{parts['name']}_{parts['account']}", parts["account"], name=parts["name"])
        serial = (parts["upload"] or "").zfill(20)
        return sender, Upload(renamed(parts), serial=serial, late=bool(parts["late"]))
    return None


def _from_folder(file: File) -> tuple[Sender, Upload] | None:
    top, *rest = file.path.parts or [""]
    name = top if rest else file.path.stem
    if not (rest or file.suffix == ".zip" and not file.refusal) or NOT_A_STUDENT.fullmatch(name):
        return None
    sender = Sender(name, seat=f"{top}/", name=name if " " in name else "")
    return sender, Upload(replace(file, path=PurePosixPath(*rest or [top])))


def _receipts(files: Sequence[File]) -> dict[str, Sender]:
    """Blackboard's receipts give the name, and show where a user name with "_" in it starts."""
    senders = {}
    for file in files:
        parts = BLACKBOARD.fullmatch(str(file.path))
        if parts and not parts["file"] and (who := RECEIPT.fullmatch(file.first_line())):
            account = who["account"]
            senders[parts["title_and_account"]] = Sender(account, account, name=who["name"])
    return senders


def _blackboard_sender(title_and_account: str, receipts: dict[str, Sender]) -> Sender:
    if title_and_account in receipts:
        return receipts[title_and_account]
    titles = (start.removesuffix(sender.account) for start, sender in receipts.items())
    title = next(filter(title_and_account.startswith, titles), "")
    account = title_and_account[len(title) :] if title else title_and_account.rpartition("_")[2]
    return Sender(account, account)


def _unwrap(files: Sequence[File]) -> Sequence[File]:
    """Leave out the folders that only wrap the class, as after unzipping and zipping again."""
    inside = [file for file in files if len(file.path.parts) > 1]
    tops = {file.path.parts[0] for file in inside}
    loose = [file for file in files if len(file.path.parts) <= 1]
    if len(tops) != 1 or MOODLE.fullmatch(min(tops)) or any(_from_platform(f, {}) for f in loose):
        return files
    [top] = tops
    inner = [replace(file, path=file.path.relative_to(top)) for file in inside]
    deeper = _unwrap(inner)
    folders = {
        found[0]
        for file in deeper
        if (file.suffix == ".zip" or ".ipynb" in file.path.name.lower())
        and (found := _from_folder(file))
    }
    holds_a_class = len(folders) > 1 or any(_from_platform(file, {}) for file in deeper)
    if holds_a_class or NOT_A_STUDENT.fullmatch(top):
        return [*deeper, *loose]
    return files
