"""Whose file is this? Each platform says so in its own way, and the whole download shows which."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from os.path import commonprefix
from pathlib import PurePosixPath

import yaml

from course_lib.grading.course import CourseError
from course_lib.grading.intake.columns import Platform
from course_lib.grading.intake.files import DAMAGE, File
from course_lib.grading.intake.names import PARTICIPANT, split_name, squash
from course_lib.grading.intake.people import Directory, Person

# lovelaceada_LATE_1815_90210_a1_graphs-1.ipynb: after the name, the account and the attachment
CANVAS_TAIL = r"(?:(?:question_\d+_)?(?P<attachment>\d+)_(?P<file>.+)|(?:text|link)\.html)"
CANVAS = re.compile(rf"_(?P<late>LATE_|late_)?(?P<account>\d+)_{CANVAS_TAIL}")
CANVAS_ANONYMOUS = re.compile(rf"(?P<late>LATE_)?anon_(?P<account>[A-Za-z0-9]+)_{CANVAS_TAIL}")
# Ada Lovelace_4711_assignsubmission_file_a1_graphs.ipynb, or a folder without the last part
MOODLE = re.compile(r"(?P<name>.+?)_(?:(?P<seat>\d*)_)?assignsubmission_[a-z]+_?(?P<file>.*)")
# Homework 1_alovelace_attempt_2026-03-01-17-45-09_a1_graphs.ipynb, beside a .txt receipt
BLACKBOARD = re.compile(
    r"(?P<start>.+?_.+?)_(?P<word>[^\W\d_]+)_(?P<attempt>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)"
)
RECEIPT = re.compile(r"[^:\n]+: *(?P<name>.+) \((?P<account>.+)\)\s*")
# submission_123/a1_graphs.ipynb, beside one file that lists who handed in each
GRADESCOPE = re.compile(r"submission_\d+")
GRADESCOPE_LIST = "submission_metadata.yml"
# Folders with such names wrap a class or are part of the course. None is a student's.
NOT_A_STUDENT = re.compile(
    r"(.*submi(ssion|tted).*|downloads?|exercises|notebooks|(my-)?course|a\d+_[a-z_]+)", re.I
)


@dataclass(frozen=True)
class Sender:
    """A student or a group that handed in files, as the download identifies them."""

    platform: Platform  # "" for a folder or a zip of their own
    label: str  # what their id is made from, if there is no roster
    key: str  # tells namesakes apart: the account, Moodle's participant id, or the folder
    person: Person = field(default=Person(), compare=False)
    anonymous: bool = False
    partners: int = field(default=0, compare=False)  # others whom Gradescope lists for this work


@dataclass(frozen=True)
class Upload:
    """A file under the name that the student gave it."""

    file: File
    attempt: str = ""  # files of one attempt belong together; a later one sorts later
    serial: str = ""  # a later upload sorts later. In Canvas, it is the attachment's id.
    late: bool = False


@dataclass(frozen=True)
class Entry:
    """One reading of a name at the top of the download."""

    senders: list[Sender]
    file: str = ""  # what is left of the name without the platform's part
    attempt: str = ""
    serial: str = ""
    late: bool = False


Entries = dict[str, Entry]
Tops = dict[str, File]  # each name at the top of the download, and a file that has it


def sort_by_sender(
    files: Sequence[File], students: Directory
) -> tuple[dict[Sender, list[Upload]], list[File]]:
    """Each sender's uploads, and the files that are nobody's."""
    files = _unwrap(files)
    entries = _read_names(files, students)
    uploads: dict[Sender, list[Upload]] = defaultdict(list)
    strays = []
    for file in files:
        top, *rest = file.path.parts or [""]
        if entry := entries.get(top):
            path = PurePosixPath(entry.file, *rest)
            renamed = replace(file, path=path) if path.parts else file
            for sender in entry.senders:
                uploads[sender].append(Upload(renamed, entry.attempt, entry.serial, entry.late))
        else:
            strays.append(file)
    return uploads, strays


def _read_names(files: Sequence[File], students: Directory) -> Entries:
    """A name can fit several layouts. The one that fits most of the download comes first."""
    tops = _tops(files)
    canvas, blackboard = _canvas(tops, students), _blackboard(tops, students)
    # If both fit every name, it is Canvas, unless there is a receipt or Blackboard's own word.
    fitting = [parts for top in blackboard if (parts := BLACKBOARD.fullmatch(top))]
    is_blackboard = any(parts["word"] == "attempt" or not parts["file"] for parts in fitting)
    rivals = [blackboard, canvas] if is_blackboard else [canvas, blackboard]
    layouts = [_gradescope(tops), _moodle(tops, students), *rivals, _folders(tops)]
    entries: Entries = {}
    for layout in sorted(layouts, key=len, reverse=True):
        entries = layout | entries
    return entries


def _canvas(tops: Tops, students: Directory) -> Entries:
    readings = {top: _canvas_readings(top, file) for top, file in tops.items()}
    plain = [len(found[0]["account"]) for found in readings.values() if len(found) == 1]
    shortest = min([3, *plain])

    def likelihood(parts: re.Match[str]) -> tuple[bool, bool, bool]:
        """In Team_1_1815_90210_x, the account is 1815. In lee_1815_90210_2_x, it is too."""
        name, owners = parts.string[: parts.start()], students.having("account", parts["account"])
        called_so = students.named(name) | students.having("group", squash(name))
        return bool(owners & called_so), len(parts["account"]) >= shortest, bool(owners)

    hidden = {top: parts for top in tops if (parts := CANVAS_ANONYMOUS.fullmatch(top))}
    if len(hidden) < sum(bool(readings[top]) for top in tops if top not in hidden):
        hidden = {top: parts for top, parts in hidden.items() if not readings[top]}  # a Mr Anon
    entries = {}
    for top, found in readings.items():
        if parts := hidden.get(top):
            label = f"anon_{parts['account']}"
            sender = Sender("Canvas", label, label, anonymous=True)
        elif parts := max(found, key=likelihood, default=None):
            name, account = top[: parts.start()], parts["account"]
            person = Person(last_name=name, account=account)
            sender = Sender("Canvas", f"{name}_{account}", account, person)
        else:
            continue
        serial = (parts["attachment"] or "").zfill(20)
        entries[top] = Entry([sender], parts["file"] or "", "", serial, bool(parts["late"]))
    return entries


def _canvas_readings(top: str, file: File) -> list[re.Match[str]]:
    found = [CANVAS.fullmatch(top, sign.start()) for sign in re.finditer("(?<!LATE)_", top)]
    return [parts for parts in found if parts and (parts["attachment"] or not _is_folder(file))]


def _moodle(tops: Tops, students: Directory) -> Entries:
    found = [parts for top in tops if (parts := MOODLE.fullmatch(top))]
    names, seats = {parts["name"] for parts in found}, {parts["seat"] for parts in found}
    all_one_word = len(names) == 1 and len(seats) > 1 and " " not in min(names)
    entries = {}
    for parts in found:
        name, seat = parts["name"], parts["seat"] or ""
        if seat and (PARTICIPANT.match(name) or all_one_word and not students.named(name)):
            sender = Sender("Moodle", f"participant_{seat}", seat, Person(seat=seat), True)
        else:
            sender = Sender("Moodle", name, seat, Person("", *split_name(name), seat=seat))
        entries[parts.string] = Entry([sender], parts["file"])
    return entries


def _blackboard(tops: Tops, students: Directory) -> Entries:
    """Every name begins with the assignment's title. That and a user name can both hold "_"."""
    found = [parts for top in tops if (parts := BLACKBOARD.fullmatch(top))]
    beginnings = Counter(parts.string.partition("_")[0] for parts in found)
    found = [each for each in found if each.string.partition("_")[0] == _commonest(beginnings)]
    starts = {parts["start"] for parts in found}
    names, titles = {}, Counter[str]()
    for parts in found:
        if not parts["file"] and (who := RECEIPT.fullmatch(tops[parts.string].first_line())):
            names[who["account"]] = who["name"]
    for start in starts:
        for sign in re.finditer("_", start):
            account = start[sign.end() :]
            known = students.having("account", account) or students.having("handle", account)
            if account in names or known:
                titles[start[: sign.end()]] += 1
    title = _commonest(titles) or commonprefix(list(starts)).rpartition("_")[0] + "_"
    entries = {}
    for parts in found:
        start = parts["start"]
        account = start.removeprefix(title) if start.startswith(title) else start.split("_")[-1]
        person = Person("", *split_name(names.get(account, "")), account=account, login=account)
        sender = Sender("Blackboard", account, account, person)
        attempt = parts["attempt"]
        entries[parts.string] = Entry([sender], parts["file"] or "", attempt, attempt)
    return entries


def _gradescope(tops: Tops) -> Entries:
    folders = [top for top, file in tops.items() if GRADESCOPE.fullmatch(top) and _is_folder(file)]
    listed = _submitters(tops[GRADESCOPE_LIST]) if folders and GRADESCOPE_LIST in tops else {}
    entries = {}
    for top in folders:
        people = listed.get(top, [])
        senders = [
            Sender("Gradescope", label, each.email or label, each, partners=len(people) - 1)
            for each in people
            if (label := each.email.partition("@")[0] or each.name or each.number)
        ]
        serial = top.removeprefix("submission_").zfill(20)
        entries[top] = Entry(senders or [Sender("Gradescope", top, top)], serial=serial)
    return entries


def _submitters(file: File) -> dict[str, list[Person]]:
    """Ruby wrote this file, so its keys begin with a colon. The base loader reads text alone."""

    def person(fields: dict[str, str]) -> Person:
        email, number = fields.get(":email", ""), fields.get(":sid", "")
        return Person("", *split_name(fields.get(":name", "")), email=email, number=number)

    try:
        listed = yaml.load(file.read(), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        return {top: list(map(person, each.get(":submitters", []))) for top, each in listed.items()}
    except (*DAMAGE, yaml.YAMLError, AttributeError, TypeError):
        raise CourseError(f"{file.path} is damaged. Export the submissions again.") from None


def _folders(tops: Tops) -> Entries:
    entries = {}
    for top, file in tops.items():
        is_zip = not _is_folder(file) and file.suffix == ".zip" and not file.refusal
        name = file.path.stem if is_zip else top
        if (is_zip or _is_folder(file)) and not NOT_A_STUDENT.fullmatch(name):
            person = Person("", *split_name(name)) if " " in name else Person()
            entries[top] = Entry([Sender("", name, f"{top}/", person)], top if is_zip else "")
    return entries


def _unwrap(files: Sequence[File]) -> Sequence[File]:
    """Leave out the folders that only wrap the class, as after unzipping and zipping again."""
    inside = [file for file in files if _is_folder(file)]
    if len(_tops(inside)) != 1 or _is_from_a_platform(files, inside[0].path.parts[0]):
        return files
    [top] = _tops(inside)
    deeper = _unwrap([replace(file, path=file.path.relative_to(top)) for file in inside])
    work = [file for file in deeper if file.suffix == ".zip" or ".ipynb" in file.path.name.lower()]
    holds_a_class = len(_folders(_tops(work))) > 1 or _is_from_a_platform(deeper)
    if holds_a_class or NOT_A_STUDENT.fullmatch(top):
        return [*deeper, *(file for file in files if not _is_folder(file))]
    return files


def _is_from_a_platform(files: Sequence[File], wrapper: str = "") -> bool:
    """A wrapper's name, such as cs_2026_01_hw, can look like Canvas's by chance."""
    return any(
        MOODLE.fullmatch(top)
        or GRADESCOPE.fullmatch(top)
        or (top != wrapper and (BLACKBOARD.fullmatch(top) or _canvas_readings(top, file)))
        or CANVAS_ANONYMOUS.fullmatch(top)
        for top, file in _tops(files).items()
    )


def _tops(files: Sequence[File]) -> Tops:
    return {file.path.parts[0]: file for file in files if file.path.parts}


def _is_folder(file: File) -> bool:
    return len(file.path.parts) > 1


def _commonest(counts: Counter[str]) -> str:
    """The shortest of them, if there is a tie."""
    return min(counts, key=lambda text: (-counts[text], len(text)), default="")
