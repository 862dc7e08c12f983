"""The people in a table, and how to find one of them again from what another source says."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches

from course_lib.grading.course import CourseError
from course_lib.grading.intake.columns import IDENTIFIER
from course_lib.grading.intake.names import any_order, split_name, squash
from course_lib.grading.intake.table import Table

# Canvas's Student View, whose login is a hash in every language, and Blackboard's preview.
TEST_NAMES = {"studenttest", "teststudent"}
TEST_LOGIN = re.compile(r"[0-9a-f]{40}|.+_previewuser")


@dataclass(frozen=True)
class Person:
    """What one source knows about somebody. Any of it may be empty."""

    id: str = ""  # in the gradebook
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    account: str = ""  # Canvas's user id or Blackboard's user name; nbgrader's lms_user_id
    login: str = ""
    number: str = ""  # the institution's student number
    seat: str = ""  # Moodle's participant id, which differs in each assignment
    groups: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()

    @property
    def is_test_student(self) -> bool:
        by_name = self.account and not self.number and squash(self.name) in TEST_NAMES
        return bool(by_name or TEST_LOGIN.fullmatch(self.login))

    def is_not(self, other: "Person") -> bool:
        """Whether an account or an address shows these to be two people, whatever their names."""
        pairs = (self.account, other.account), (self.email, other.email)
        return any(mine and theirs and mine.lower() != theirs.lower() for mine, theirs in pairs)


def read_people(table: Table) -> dict[int, Person]:
    """By line number. A platform's rows on points, posting or totals are nobody."""
    people = {}
    for line, row in table.rows.items():
        field = {role: table.field(row, role) for role in table.columns.places}
        seat = IDENTIFIER.fullmatch(field.get("seat", ""))
        if table.columns.platform and not (seat if "seat" in field else field.get("account")):
            continue
        first, last = field.get("first_name", ""), field.get("last_name", "")
        if not (first or last):
            first, last = split_name(field.get("name", ""))
        groups = [group.strip() for group in field.get("groups", "").split(",")]
        people[line] = Person(
            first_name=first,
            last_name=last,
            seat=seat["seat"] if seat else "",
            groups=tuple(filter(squash, groups)),
            **{role: field.get(role, "") for role in ("id", "email", "account", "login", "number")},
        )
    if not people:
        raise CourseError(f"{table.name} lists no students.")
    return people


class Directory:
    """People who have ids, indexed by all that could identify them."""

    def __init__(self, people: Iterable[Person]) -> None:
        self.people = {person.id: person for person in people}
        self._index: dict[tuple[str, str], set[str]] = defaultdict(set)
        for person in self.people.values():
            for key in _identifiers(person):
                self._index[key].add(person.id)
            self.add_name(person.id, person.name)
            for group in person.groups:
                self._index["group", squash(group)].add(person.id)
                self.add_name(person.id, f"{group} {person.name}")  # as Moodle names a folder

    def add_name(self, student: str, name: str) -> None:
        """Let the student be found under this name too."""
        self._index["name", any_order(name)].add(student)
        words = name.split()
        for turn in range(len(words)):  # Canvas runs the last name and the first together
            joined = "".join(words[turn:] + words[:turn])
            for spelling in joined, joined.encode("ascii", "ignore").decode():
                self._index["letters", squash(spelling)].add(student)

    def having(self, kind: str, value: str) -> set[str]:
        """The ids of those with this "account", "email", "seat" or "group", or any "handle"."""
        return self._index.get((kind, value.lower()), set()) if value else set()

    def named(self, name: str, *, loosely: bool = True) -> set[str]:
        """In any order. Failing that, and `loosely`, whatever the accents and spaces."""
        exactly = self.having("name", any_order(name))
        return exactly or (self.having("letters", squash(name)) if loosely else set())

    def identified(self, person: Person) -> set[str]:
        """Who this is, by something surer than a name."""
        for kind in "account", "email", "number":
            if found := self.having(kind, getattr(person, kind)):
                return found
        for handle in person.login, person.number, person.email, person.email.partition("@")[0]:
            if found := self._unless_another(person, self.having("handle", handle)):
                return found
        return set()

    def namesakes(self, person: Person, *, loosely: bool = True) -> set[str]:
        """Those of this name who could be this person."""
        return self._unless_another(person, self.named(person.name, loosely=loosely))

    def pair(self, people: dict[int, Person]) -> dict[int, str]:
        """The id of each person who can be only one of ours, and whom nobody else could be."""
        sure = {line: self.identified(person) for line, person in people.items()}
        taken = {student for found in sure.values() for student in found}
        found = {line: sure[line] or self.namesakes(people[line]) - taken for line in people}
        rivals = defaultdict(list)
        for line, students in found.items():
            for student in students:
                rivals[student].append(line)
        return {
            line: student
            for student, (line, *others) in rivals.items()
            if not others and len(found[line]) == 1
        }

    def nearest(self, name: str) -> list[str]:
        """The ids of up to three whose names or ids are most like this."""
        index = self._index.items()
        spellings = {text: ids for (kind, text), ids in index if kind in ("letters", "id") and text}
        close = get_close_matches(squash(name), spellings, n=6, cutoff=0.5)
        return list(dict.fromkeys(each for text in close for each in sorted(spellings[text])))[:3]

    def describe(self, student: str) -> str:
        """Such as "alee (Ann Lee)"."""
        name = self.people[student].name if student in self.people else ""
        return f"{student} ({name})" if name else student

    def _unless_another(self, person: Person, students: set[str]) -> set[str]:
        return {each for each in students if not person.is_not(self.people.get(each, person))}


def _identifiers(person: Person) -> Iterator[tuple[str, str]]:
    yield "id", squash(person.id)
    yield "account", person.account.lower()
    yield "email", person.email.lower()
    yield "number", person.number.lower()
    yield "seat", person.seat
    address = person.email.partition("@")[0]
    for handle in person.id, person.login, person.number, person.email, address:
        yield "handle", handle.lower()
