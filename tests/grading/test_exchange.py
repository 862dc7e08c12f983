import sys

import nbformat
import pytest
from nbgrader.utils import temp_attrs

from course_lib.grading.feedback.writing import write_feedback

pytestmark = [
    pytest.mark.skipif(sys.platform == "win32", reason="Windows has no exchange"),
    pytest.mark.filterwarnings("ignore:.*authentictor"),  # a typo in nbgrader
]


@pytest.fixture
def room(classroom, tmp_path):
    (tmp_path / "exchange").mkdir()
    classroom.configure(f"c.Exchange.root = {str(tmp_path / 'exchange')!r}")
    assert classroom.course.generate_assignment("tiny")["success"]
    assert classroom.course.release_assignment("tiny")["success"]
    return classroom


def as_student(room, home, action):
    """Run one of the student's nbgrader commands."""
    course = room.course
    home.mkdir(exist_ok=True)
    with temp_attrs(course.coursedir, assignment_id="tiny", student_id=home.name):
        command = getattr(course.exchange, action)(
            coursedir=course.coursedir, authenticator=course.authenticator, parent=course
        )
        command.assignment_dir, command.cache = str(home), str(home / "cache")
        command.start()


def hand_in(room, home, name="tiny.ipynb"):
    as_student(room, home, "FetchAssignment")
    (home / "tiny/tiny.ipynb").unlink()
    nbformat.write(room.notebook(why=f"By {home.name}."), home / "tiny" / name)
    as_student(room, home, "Submit")


@pytest.mark.parametrize("ours", [True, False])
def test_each_student_fetches_their_own_page(room, tmp_path, ours):
    hand_in(room, tmp_path / "bob")
    hand_in(room, tmp_path / "cy", "tiny (1).ipynb")
    room.submit("ada")  # by e-mail
    assert room.course.collect("tiny")["success"]
    room.grade()
    if ours:
        write_feedback(room.course, "tiny")
    else:
        assert room.course.generate_feedback("tiny")["success"]
    outcome = room.course.release_feedback("tiny")
    assert outcome["success"] and "ada did not hand in through the exchange" in outcome["log"]
    for student in "bob", "cy":
        as_student(room, tmp_path / student, "FetchFeedback")
        [page] = (tmp_path / student).glob("tiny/feedback/*/*.html")
        assert f"By {student}." in page.read_text(encoding="utf-8")


def test_collecting_follows_no_link(room, tmp_path):
    hand_in(room, tmp_path / "eve")
    [sent] = tmp_path.glob("exchange/*/inbound/eve+*")
    (sent / "tiny.ipynb").unlink()
    (sent / "tiny.ipynb").symlink_to(room.source())
    sent.with_name(sent.name.replace("eve", "mal", 1)).symlink_to(room.source().parent)
    outcome = room.course.collect("tiny")
    assert outcome["success"] and outcome["log"].count("a symbolic link") == 2
    assert (room.root / "submitted/eve/tiny/timestamp.txt").exists()
    assert not list((room.root / "submitted").rglob("*.ipynb"))
