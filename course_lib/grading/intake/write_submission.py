"""Write one student's submission. What it replaces is moved aside, never deleted."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from tempfile import mkdtemp

from nbgrader.coursedir import CourseDirectory

from course_lib.grading.course import folder_of, submitters


@dataclass(frozen=True)
class Receipt:
    """What was last collected from a student for an assignment."""

    digest: str = ""
    seat: str = ""  # the sender's key: the account, Moodle's participant id, or the folder
    serial: str = ""
    late: bool = False  # as the platform says
    platform: str = ""
    attachment: str = ""  # Canvas's id of the upload that held the notebook
    filename: str = ""  # of that upload
    group: str = ""  # if the download named one
    handed_in_by: str = ""  # the member of the team who did, if this student did not
    shared_with: list[str] = field(default_factory=list)  # the other ids that this work is under
    formerly: str = ""  # the sender's id before the roster gave them this one
    notes: list[str] = field(default_factory=list)  # why there is no notebook, or several


def digest(files: Mapping[str, bytes]) -> str:
    """The same for the same files."""
    parts = sorted((name, hashlib.sha256(content).hexdigest()) for name, content in files.items())
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def last_receipt(folder: Path) -> Receipt:
    """The receipt for a submission's folder; a blank one if it was filled or emptied by hand."""
    receipt = stored_receipt(folder)
    return receipt if holds(folder) == bool(receipt.digest) else Receipt()


def stored_receipt(folder: Path) -> Receipt:
    """The receipt that was last written, whatever has become of the files."""
    path = history_of(folder) / "receipt.json"
    return Receipt(**json.loads(path.read_bytes())) if path.exists() else Receipt()


def receipts_of(coursedir: CourseDirectory, assignment: str) -> dict[str, Receipt]:
    """For each student who has a folder for the assignment."""
    return {
        student: last_receipt(folder_of(coursedir, "submitted", assignment, student))
        for student in submitters(coursedir, assignment)
    }


def holds(folder: Path) -> bool:
    """Whether anything is in the folder."""
    return folder.is_dir() and any(folder.iterdir())


def write(folder: Path, files: Mapping[str, bytes], receipt: Receipt) -> Path | None:
    """Make `files` the submission, and say where the one before it went."""
    history = history_of(folder)
    history.mkdir(parents=True, exist_ok=True)
    earlier = None
    if files != work_in(folder):
        staged = Path(mkdtemp(dir=history, prefix=".new-")) / folder.name
        staged.mkdir()
        for name, content in files.items():
            (staged / name).write_bytes(content)
        if holds(folder):
            earlier = keep_earlier(folder, history)
        elif folder.exists():
            folder.rmdir()
        staged.rename(folder)
        staged.parent.rmdir()
    write_receipt(folder, receipt)
    return earlier


def write_receipt(folder: Path, receipt: Receipt) -> None:
    if receipt == last_receipt(folder):
        return
    draft = history_of(folder) / ".receipt.json"
    draft.parent.mkdir(parents=True, exist_ok=True)
    draft.write_text(json.dumps(vars(receipt)), encoding="utf-8")
    draft.replace(draft.with_name("receipt.json"))


def keep_earlier(folder: Path, history: Path) -> Path:
    """Move the folder into `history`, under the next free number."""
    history.mkdir(parents=True, exist_ok=True)
    return folder.rename(next(path for n in count(1) if not (path := history / str(n)).exists()))


def work_in(folder: Path) -> dict[str, bytes]:
    """The notebooks and modules in a folder. A timestamp from the exchange may lie beside them."""
    paths = [path for path in folder.glob("*") if path.suffix in (".ipynb", ".py")]
    return {p.name: p.read_bytes() for p in paths if p.is_file() and not p.is_symlink()}


def history_of(folder: Path) -> Path:
    return folder.parent / "earlier" / folder.name
