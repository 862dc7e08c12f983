import pytest

from course_lib.grading.course import CourseError
from course_lib.grading.intake.roster import read_roster


@pytest.mark.parametrize(
    "text",
    [
        'id,first_name,last_name\n007,Zoë,"Lee, Jr"\n',
        "\ufeffID;First name;Last name;Group\r\n;;;\r\n007; Zoe\u0308 ;Lee, Jr;B\r\n",
        "last_name\tid\tfirst_name\temail\nLee, Jr\t007.0\tZoë",
        'sep=;\nFlows, spring, 2027, group A, B\n\n"id";first_name;last_name\n007;Zoë;Lee, Jr',
    ],
)
def test_a_roster_as_spreadsheets_save_it(tmp_path, text):
    (tmp_path / "roster.csv").write_bytes(text.encode())
    expected = {"007": {"first_name": "Zoë", "last_name": "Lee, Jr"}}
    assert read_roster(tmp_path / "roster.csv") == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no column named id"),
        (b"ann,Ann,Lee", "no column named id"),
        (b"Spring term\n\nid\nann\nann", "line 5.*twice"),
        (b"id,ID\nann,bo", "each column once"),
        (b"id\nzo\xeb", "CSV UTF-8"),
        (b"id\nann\nann", "line 3.*twice"),
        (b"id\n../ann", "line 2.*must be letters"),
        (b"id,email\n,a@example.edu", "line 2.*must be letters"),
        (b"id,last_name\nann,Lee, Jr", "line 2 has more fields"),
    ],
)
def test_a_bad_roster_is_refused(tmp_path, content, message):
    (tmp_path / "roster.csv").write_bytes(content)
    with pytest.raises(CourseError, match=message):
        read_roster(tmp_path / "roster.csv")
