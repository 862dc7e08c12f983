"""Put matched work into its students' folders, and set the rest aside."""

from collections.abc import Container
from dataclasses import replace
from pathlib import Path

from nbgrader.coursedir import CourseDirectory

from course_lib.grading.course import folder_of
from course_lib.grading.intake import unclaimed, write_submission
from course_lib.grading.intake.choosing import Choice
from course_lib.grading.intake.layouts import Sender
from course_lib.grading.intake.matching import Match, describe
from course_lib.grading.intake.names import PSEUDONYM
from course_lib.grading.intake.write_submission import Receipt, receipts_of


class Folders:
    """One assignment's folders under submitted/, while a download is put into them."""

    def __init__(self, places: CourseDirectory, assignment: str, listed: Container[str]) -> None:
        self.places, self.assignment = places, assignment
        self.students: set[str] = set()  # who have got something from this download
        self.given: set[tuple[str, str]] = set()  # its senders' platforms and keys
        self.before = receipts_of(places, assignment)
        self.pseudonyms = {
            _ticket(receipt): student
            for student, receipt in self.before.items()
            if PSEUDONYM.fullmatch(student) and receipt.digest
        }
        self.unlisted = {  # version 0.1.0 kept no account in a receipt
            receipt.seat or _upload(receipt): student
            for student, receipt in self.before.items()
            if student not in listed and not PSEUDONYM.fullmatch(student)
            if (receipt.seat or receipt.serial) and not (receipt.group or receipt.handed_in_by)
        }
        self.replaced: set[str] = set()  # those of them who have got another id

    def put(self, sender: Sender, match: Match, choice: Choice, team: list[str]) -> list[str]:
        """Give the work to its students, or set it aside. Says what is amiss."""
        place = self.places, self.assignment, sender
        if doubt := match.doubt or self._namesake_was_first(sender, match):
            if not choice.files:
                return [" ".join([doubt, *choice.problems])]
            unclaimed.hold(*place, choice.files, choice.receipt, match.students, doubt)
            return []
        first = match.students[0]
        if not choice.files:
            return [each for student in match.students for each in self._got_none(student, choice)]
        problems = [f"{match.group or first}: {each}" for each in choice.problems]
        # Work that was marked under a pseudonym keeps its marks when the names are revealed.
        pseudonym = self.pseudonyms.get(_ticket(choice.receipt), first)
        # So does work that was marked before the roster gave its sender another id.
        former = self.unlisted.get(sender.key) or self.unlisted.get(_upload(choice.receipt), "")
        former = "" if former in match.students else former
        self.replaced.add(former)
        owners = {*match.students, *match.partners, *team, pseudonym, former or first}
        for student in [*match.students, *match.partners]:
            receipt = replace(
                choice.receipt,
                group=match.group,
                shared_with=sorted(owners - {student}),
                formerly=former,
            )
            if student in match.partners:
                last = self.before.get(student, Receipt())
                if write_submission.holds(self._folder(student)) and not last.handed_in_by:
                    continue  # their own work, from another download
                receipt = replace(receipt, handed_in_by=first)
                problems.append(f"{student}: Shares the work that {first} handed in for the group.")
            self.students.add(student)
            problems += [
                f"{student}: {each}" for each in self._take(student, choice.files, receipt)
            ]
        unclaimed.release(*place, choice.receipt.digest, first)
        self.given.add((sender.platform, sender.key))
        return problems

    def take_back(self) -> list[str]:
        """Work that this download has given to others, as after a change to the roster's groups."""
        problems = []
        for student, last in self.before.items():
            elsewhere = last.platform and (last.platform, last.seat) in self.given
            if student in self.students | self.replaced or PSEUDONYM.fullmatch(student):
                continue
            if elsewhere or last.handed_in_by in self.students:
                kept = write_submission.write(self._folder(student), {}, Receipt())
                problems.append(f"{student}: The work collected before is not theirs. See {kept}.")
        return problems

    def _got_none(self, student: str, choice: Choice) -> list[str]:
        self.students.add(student)
        if write_submission.holds(folder := self._folder(student)):
            return [" ".join([f"{student}:", *choice.problems, "The earlier submission stands."])]
        folder.mkdir(parents=True, exist_ok=True)
        write_submission.write_receipt(folder, choice.receipt)
        return []

    def _take(self, student: str, files: dict[str, bytes], receipt: Receipt) -> list[str]:
        folder, last = self._folder(student), self.before.get(student, Receipt())
        is_older = len(receipt.serial) == len(last.serial) and receipt.serial < last.serial
        if is_older and (receipt.handed_in_by or not last.handed_in_by):
            return ["This download is older than the submission already collected, which stands."]
        if receipt.digest == last.digest:  # the files stay: the instructor may have put them right
            write_submission.write_receipt(folder, receipt)
        elif earlier := write_submission.write(folder, files, receipt):
            return [f"This replaces an earlier submission, which is kept in {earlier}."]
        return []

    def _namesake_was_first(self, sender: Sender, match: Match) -> str:
        last = self.before.get(match.students[0], Receipt())
        is_own = last.seat.isdigit() and not (last.group or last.handed_in_by)
        if match.sure or not (is_own and sender.key.isdigit()) or last.seat == sender.key:
            return ""
        return (
            f"{describe(sender)} has a namesake ({last.seat}), who has handed this in as "
            f"{match.students[0]}."
        )

    def _folder(self, student: str) -> Path:
        return folder_of(self.places, "submitted", self.assignment, student)


def _upload(receipt: Receipt) -> str:
    return receipt.digest + receipt.serial


def _ticket(receipt: Receipt) -> tuple[str, str]:
    """What stays the same between an anonymous download and a later one with names."""
    return receipt.digest, receipt.attachment or receipt.seat
