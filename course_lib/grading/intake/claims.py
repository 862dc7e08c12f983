"""The matches that the instructor has made, remembered for later downloads and assignments."""

import json
from pathlib import Path

from course_lib.grading.course import CourseError
from course_lib.grading.intake.layouts import Sender
from course_lib.grading.records import GRADES


class Claims:
    """grades/matches.json, which gives a student's id for each sender."""

    def __init__(self, root: str, assignment: str) -> None:
        self._path, self._assignment = Path(root, GRADES, "matches.json"), assignment
        self._owners: dict[str, str] = {}
        try:
            if self._path.exists():
                self._owners = dict(json.loads(self._path.read_bytes()))
        except (ValueError, TypeError) as error:
            raise CourseError(f"{self._path} cannot be read: {error}.") from None

    def owner(self, sender: Sender) -> set[str]:
        """The student to whom this very sender's work was given, if it was."""
        student = self._owners.get(self._key(sender))
        return {student} if student else set()

    def names(self) -> list[tuple[str, str]]:
        """Other names that students go by. One that two of them share still decides nothing."""
        named = [each for each in self._owners.items() if each[0].startswith("name: ")]
        return [(key.removeprefix("name: ").rpartition(" | ")[0], owner) for key, owner in named]

    def remember(self, sender: Sender, student: str) -> None:
        self._owners[self._key(sender)] = student
        self._save()

    def correct(self, key: str, wrong: str, right: str) -> bool:
        """Whether the sender with this key had been matched to `wrong`. Now it is to `right`."""
        found = [k for k, owner in self._owners.items() if owner == wrong and k.endswith(f" {key}")]
        if found:
            self._owners |= dict.fromkeys(found, right)
            self._save()
        return bool(found)

    def _save(self) -> None:
        self._path.parent.mkdir(exist_ok=True)
        draft = self._path.with_suffix(".part")
        draft.write_text(json.dumps(self._owners, indent=1, ensure_ascii=False), encoding="utf-8")
        draft.replace(self._path)

    def _key(self, sender: Sender) -> str:
        """An account lasts. Moodle's participant id and a folder's name hold for one assignment."""
        if sender.platform == "Moodle":
            return f"name: {sender.label} | Moodle {sender.key}"
        if sender.platform:
            return f"{sender.platform}: {sender.key}"
        return f"name: {sender.label} | {self._assignment} {sender.key}"
