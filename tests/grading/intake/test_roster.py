import csv
import io
import random

import pytest

from course_lib.grading.course import CourseError
from course_lib.grading.intake.roster import import_roster, read_roster
from course_lib.grading.intake.table import read_table

# A header, any rows before the students, and the row of a student with {first}, {last} and {n}.
EXPORTS = {
    "ours": ["id|first_name|last_name|email|lms_user_id", "u{n}|{first}|{last}|u{n}@x.edu|{n}"],
    "moodle users": ["id|username|email|firstname|lastname", "{n}|u{n}|u{n}@x.edu|{first}|{last}"],
    "typed": ["ID|First name|Surname", "{n}|{first}|{last}"],
    "canvas": [
        "Student|ID|SIS User ID|SIS Login ID|Section|Graphs (4321)|Current Score",
        "|||||Manual Posting|",
        "    Points Possible|||||100.00|(read only)",
        "{last}, {first}|{n}|00{n}|u{n}|A|EX|87.50",
    ],
    "canvas split": [
        "LastName|FirstName|ID|Section",
        "    Points Possible|||",
        "{last}|{first}|{n}|A",
    ],
    "participants": ["First name|Last name|Email address|Groups", "{first}|{last}|u{n}@x.edu|"],
    "participantes": ["Nombre|Apellido(s)|Dirección de correo", "{first}|{last}|u{n}@x.edu"],
    "osallistujat": ["Etunimi|Sukunimi|Sähköpostiosoite", "{first}|{last}|u{n}@x.edu"],
    "worksheet": [
        "Identifier|Full name|Email address|Status|Grade|Maximum Grade|Last modified (grade)",
        "Participant {n}|{first} {last}|u{n}@x.edu|Submitted||100.00|-",
    ],
    "tabelle": [
        "ID|Vollständiger Name|E-Mail-Adresse|Status|Bewertung|Bestwertung|Geändert (Bewertung)",
        "Teilnehmer/in{n}|{first} {last}|u{n}@x.edu|Abgegeben||100,00|-",
    ],
    "an unknown language": [
        "Azonosító|Teljes név|Cím|Állapot|Pont|Legfeljebb|Módosítható|Utolsó (osztályzat)",
        "Résztvevö {n}|{first} {last}|u{n}@x.edu|Leadva||100,00|Igen|-",
    ],
    "blackboard": [
        "Last Name|First Name|Username|Student ID|Graphs [Total Pts: 100 Score] ¦409586",
        "{last}|{first}|u{n}|00{n}|Needs Grading",
    ],
    "gradescope": ["Full Name|Email|SID|Role", "{first} {last}|u{n}@x.edu|{n}|Student"],
}
FIRST = ["Zoë", "José", "Ann", "Søren", "=cmd", "François", "Mary Ann", "Åsa"]
LAST = ["Núñez", "O’Brien", "Lee", "Müller", "Žižek", "Groß", "Smith-Jones"]


def saved(rows, chance):
    """As some spreadsheet might save them."""
    header, *below = rows
    rows = [[chance.choice([str, str.upper, str.lower])(name) for name in header], *below]
    for _ in range(chance.choice([0, 0, 3])):
        rows.insert(chance.randrange(len(rows) + 1), chance.choice([[], [""] * len(header)]))
    titles = [["Name", "Flows, spring; 2027"], ["Student list"] + [""] * (len(header) - 1)]
    rows = chance.sample(titles, chance.randrange(3)) + rows
    form = {
        "delimiter": chance.choice(",;\t"),
        "lineterminator": chance.choice(["\n", "\r\n", "\r"]),
    }
    quoting = chance.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])
    csv.writer(text := io.StringIO(), quoting=quoting, **form).writerows(rows)
    return text.getvalue().encode(chance.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))


@pytest.mark.parametrize("export", EXPORTS)
def test_an_export_however_it_is_saved(tmp_path, export):
    *top, row = [[f.replace("¦", "|") for f in line.split("|")] for line in EXPORTS[export]]
    for seed in range(12):
        chance = random.Random(f"{export} {seed}")
        names = [(chance.choice(FIRST), chance.choice(LAST)) for _ in range(chance.choice([1, 9]))]
        rows = [
            [field.format(first=first, last=last, n=n) for field in row]
            for n, (first, last) in enumerate(names, 101)
        ]
        (path := tmp_path / "roster.csv").write_bytes(saved(top + rows, chance))
        people = list(read_roster(read_table(path)).values())
        assert [(each.first_name, each.last_name) for each in people] == names, path.read_bytes()
        for n, each in enumerate(people, 101):
            assert {str(n), f"u{n}", f"u{n}@x.edu"} & {each.id, each.account, each.email}


@pytest.mark.parametrize(
    "text",
    [
        'id,first_name,last_name\n007,Zoë,"Lee, Jr"\n',
        "\ufeffID;First name;Last name;Group\r\n;;;\r\n007; Zoe\u0308 ;Lee, Jr;B\r\n",
        "last_name\tid\tfirst_name\temail\nLee, Jr\t007.0\tZoë",
        'sep=;\nFlows, spring, 2027, group A, B\n\n"id";first_name;last_name\n007;Zoë;Lee, Jr',
        'last_name,first_name,id,section\n"Lee, Jr",Zoë,"=""007""",A',
    ],
)
def test_our_own_columns_give_the_ids(tmp_path, text):
    (tmp_path / "roster.csv").write_bytes(text.encode())
    [person] = read_roster(read_table(tmp_path / "roster.csv")).values()
    assert (person.id, person.first_name, person.last_name) == ("007", "Zoë", "Lee, Jr")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no header"),
        (b"ann,Ann,Lee", "no header"),
        (b"Ann,Lee,al@x.edu\nBo,Wu,bw@x.edu", "no header"),
        (b"id,name\n", "lists no students"),
        (b"PK\x03\x04", "workbook"),
        (b"Spring term\n\nid\nann\nann", "line 5.*twice"),
        (b"id,ID\nann,bo", "two columns named"),
        (b"id\nann\nann", "line 3.*twice"),
        (b"id\n../ann", "line 2.*must be letters"),
        (b"id,email\n,a@example.edu", "line 2.*must be letters"),
        (b"id,last_name\nann,Lee, Jr", "line 2 has more fields"),
        (b'id,last_name\nann,"Lee\nbo,Wu\n', "line 2.*quotation mark"),
    ],
)
def test_a_bad_roster_is_refused(tmp_path, content, message):
    (tmp_path / "roster.csv").write_bytes(content)
    with pytest.raises(CourseError, match=message):
        read_roster(read_table(tmp_path / "roster.csv"))


@pytest.mark.parametrize("name", ["勘颈锄蛋", "Нуво", "Łukasz", "Nguyễn", "Ã©"])
def test_valid_utf_8_is_never_taken_for_another_encoding(tmp_path, name):
    (tmp_path / "roster.csv").write_text(f"id,name\nal,{name}\nzn,Zoë", encoding="utf-8")
    assert read_roster(read_table(tmp_path / "roster.csv"))[2].name == name


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("Zoë", "cp1252"),
        ("Łukasz", "cp1250"),
        ("Иван", "cp1251"),
        ("田中", "cp932"),
        ("Zoë", "mac_roman"),
    ],
)
def test_a_guessed_encoding_is_reported_with_what_was_read(tmp_path, name, encoding):
    path, text = tmp_path / "roster.csv", f"id,first_name\nal,Al\nzn,{name}"
    path.write_text(text, encoding=encoding)
    [warning] = (table := read_table(path)).warnings
    assert f"read as: {read_roster(table)[3].first_name}." in warning
    for certain in text.encode(), text.encode("utf-16"), b"id\nal":
        path.write_bytes(certain)
        assert not read_table(path).warnings


def test_ids_last_when_the_export_is_replaced(desk):
    desk.roster("First name,Last name,Email\nAnn,Lee,al@a.edu\nAnn,Lee,al@b.edu\nBo,Wu,\n")
    before = import_roster(desk.course.coursedir).students.people
    assert {each.id: each.email for each in before.values()} == {
        "al": "al@a.edu",
        "al_2": "al@b.edu",
        "bo_wu": "",
    }
    (desk.root / "roster.csv").unlink()
    text = "Full name\tEmail\nAnn Lee\tal@c.edu\nBo Wu\tbw@a.edu\nAnn Smith\tal@b.edu\n"
    (desk.root / "Roster.txt").write_text(text, encoding="utf-16")
    after = import_roster(desk.course.coursedir).students.people
    assert list(after) == ["al_3", "bo_wu", "al_2"] and desk.names()["al_2"] == ("Ann", "Smith")
