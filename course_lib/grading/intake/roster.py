"""Give each sender the id that the gradebook knows them by, or a new one."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence

from nbgrader.api import Gradebook, Student

from course_lib.grading.intake.layouts import Sender


def identify(senders: Iterable[Sender], known: Sequence[Student]) -> dict[str, list[Sender]]:
    """The senders who could be each student. It takes exactly one to go on."""
    by_account, by_id, by_name = defaultdict(list), defaultdict(list), defaultdict(list)
    for student in known:
        by_account[student.lms_user_id].append(student.id)
        by_id[slug(student.id)].append(student.id)
        by_name[slug(f"{student.first_name or ''} {student.last_name or ''}")].append(student.id)
    claims = defaultdict(list)
    for sender in senders:
        label = slug(sender.label)
        if sender.account:
            ids = by_account[sender.account] or by_id[label]
        else:
            ids = by_id[label] or by_name[label]
        claims[" or ".join(sorted(ids)) or label].append(sender)
    return dict(sorted(claims.items()))


def enrol(gradebook: Gradebook, student_id: str, sender: Sender) -> None:
    """Add the student, or fill in what the gradebook lacks. What the instructor typed stays."""
    student = gradebook.update_or_create_student(student_id)
    if sender.name and not (student.first_name or student.last_name):
        name = re.sub("[<>]", "", sender.name).strip()  # Formgrader does not escape a name
        if "," in name:
            last, _, first = name.partition(",")
        else:
            first, _, last = name.rpartition(" ")
        student.first_name, student.last_name = first.strip(), last.strip()
    student.lms_user_id = student.lms_user_id or sender.account or None
    gradebook.db.commit()


def slug(label: str) -> str:
    """A name as an id that is safe in a path, a URL and a glob. Its accents stay."""
    letters = (
        letter if letter in ".-@" or unicodedata.category(letter)[0] in "LMN" else " "
        for letter in unicodedata.normalize("NFC", re.sub("['’]", "", label).lower())
    )
    words = "_".join("".join(letters).split()).strip(".-@_")
    return words.encode()[:120].decode(errors="ignore") or "unnamed"
