"""What the columns of a roster or a grade sheet hold, and which platform wrote it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from course_lib.grading.intake.names import PARTICIPANT, squash

Platform = Literal["Canvas", "Moodle", "Blackboard", "Gradescope", ""]
Rows = Sequence[Sequence[str]]

# Headers as `squash` leaves them. If a sheet has two for one role, the earlier here counts.
HEADERS = {
    "id": "id",
    "account": "lmsuserid canvasuserid canvasid",
    "login": "username sisloginid loginid login netid benutzername anmeldename nomdutilisateur "
    "nombredeusuario nomedeusuario gebruikersnaam",
    "number": "studentid sisuserid idnumber sid studentnumber studentno userid matrikelnummer "
    "idnummer numerodeid numerodidentification matricule",
    "email": "email emailaddress mail",
    "first_name": "firstname givenname forename first vorname prenom voornaam",
    "last_name": "lastname surname familyname last nachname nomdefamille apellidos apellido "
    "sobrenome apelido cognome achternaam",
    "name": "fullname studentname name student nomcomplet nom nombrecompleto nombre nomecompleto "
    "nome vollstandigername volledigenaam naam",
    "groups": "group groups groupname team teamname gruppe gruppen groupe groupes grupo grupos "
    "gruppo gruppi groep groepen",
    "section": "section",
    "status": "status statut estado stato",
    "maximum": "maximumgrade",
    "changeable": "gradecanbechanged",
    "comments": "feedbackcomments",
}
EMAIL = re.compile(r"[^\s@,;]+@[^\s@,;]+\.\w+")
IDENTIFIER = re.compile(r"(?P<word>\D+?) *(?P<seat>\d+)")  # Moodle's "Participant 4711"
NUMBER = re.compile(r"\d[\d.,]*")
TWO_DECIMALS = re.compile(r"\d+[.,]\d\d")  # as Moodle writes a maximum
BLACKBOARD_COLUMN = re.compile(r"(?P<title>.*?) *(?:\[(?P<points>[^\[]*)\])? *\|(?P<id>\d+)")
YES_OR_NO = re.compile(r"[^\W\d]{1,4}")
IN_BRACKETS = re.compile(r".+[(（](.+)[)）]")


@dataclass(frozen=True)
class Columns:
    """The place of each role. A Moodle worksheet adds seat, grade and modified."""

    platform: Platform  # "" for a plain list of people, as Moodle's participants are too
    places: dict[str, int]


def recognise_columns(header: Sequence[str], rows: Rows) -> Columns:
    """Go by the headers that we know, and in other languages by what stands below them."""
    words = [squash(name) for name in header]
    places = {}
    for role, known in HEADERS.items():
        if found := [words.index(word) for word in known.split() if word in words]:
            places[role] = found[0]
    for place, name in enumerate(header):
        if name and not EMAIL.fullmatch(name) and _all(EMAIL, rows, place):
            places.setdefault("email", place)
    # The last row may be a total that the instructor added.
    if worksheet := _worksheet(header, rows, places) or _worksheet(header, rows[:-1], places):
        return Columns("Moodle", worksheet)
    if any(map(BLACKBOARD_COLUMN.fullmatch, header)) and len(header) > 1:
        if "login" not in places and len(header) > 3:
            places |= {"last_name": 0, "first_name": 1, "login": 2}
        if "login" in places:
            return Columns("Blackboard", places | {"account": places["login"]})
    named = {name.lower() for name in header}
    like_canvas = "section" in named and named & {"student", "lastname"} or "sis login id" in named
    if like_canvas and "id" in places and _all(NUMBER, rows, places["id"]):
        places["account"] = places.pop("id")
        return Columns("Canvas", places)
    if "name" in places and len(lacking := {"first_name", "last_name"} - places.keys()) == 1:
        places[lacking.pop()] = places.pop("name")  # "Nombre, Apellido" and "Prénom, Nom"
    if places.keys() == {"email"} and places["email"] >= 2:  # Moodle's participants
        places |= {"first_name": 0, "last_name": 1}
    return Columns("", places)


def _worksheet(header: Sequence[str], rows: Rows, places: dict[str, int]) -> dict[str, int]:
    """Moodle translates every header of its grading worksheet, but keeps their order."""
    everywhere = range(len(header))
    seats = [p for p in everywhere if _all(IDENTIFIER, rows, p) and header[p]]
    seats = [p for p in seats if not IDENTIFIER.fullmatch(header[p])]
    worded = [p for p in seats if PARTICIPANT.match(min(_values(rows, p)))]
    found = _grade_places(header, rows) | {r: p for r, p in places.items() if r != "id"}
    by_shape = 0 in seats and found.keys() >= {"grade", "maximum", "changeable"}
    if not (worded or by_shape):
        return {}
    found["seat"] = (worded or seats)[0]
    if found["seat"] == 0 and found.get("grade", 0) > 2 and 1 not in found.values():
        found["name"] = 1
    return found


def _grade_places(header: Sequence[str], rows: Rows) -> dict[str, int]:
    """The grade, its maximum, whether it can be changed, and when it last was."""
    everywhere, words = range(len(header)), [squash(name) for name in header]
    dated = {p: squash(part[1]) for p in everywhere if (part := IN_BRACKETS.fullmatch(header[p]))}
    constant = [p for p in everywhere if _all(NUMBER, rows, p) and len(_values(rows, p)) == 1]
    if naming := [p for p, word in dated.items() if word in words]:  # "Last modified (grade)"
        grade, modified = words.index(dated[naming[-1]]), naming[-1]
    elif dated and constant:
        grade, modified = constant[-1] - 1, max(dated)
    else:
        return {}
    found = {"grade": grade, "modified": modified}
    elsewhere = [p for p in constant if p != grade and _all(TWO_DECIMALS, rows, p)]
    if grade + 1 in constant or len(elsewhere) == 1:
        found["maximum"] = grade + 1 if grade + 1 in constant else elsewhere[0]
    for place in everywhere[grade + 2 : modified]:  # a marking workflow's state may come first
        if _all(YES_OR_NO, rows, place):
            return found | {"changeable": place}
    return found


def _values(rows: Rows, place: int) -> set[str]:
    return {row[place] for row in rows if place < len(row)} - {""}


def _all(pattern: re.Pattern[str], rows: Rows, place: int) -> bool:
    values = _values(rows, place)
    return bool(values) and all(map(pattern.fullmatch, values))
