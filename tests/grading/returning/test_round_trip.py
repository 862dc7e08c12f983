"""A platform's roster and download in, and its sheet and archive out."""

import io
import json
import shutil
from zipfile import ZipFile

import nbformat
import pytest
from nbgrader.apps import ExportApp

from course_lib.cli import main
from tests.grading.returning.platforms import Blackboard, Canvas, Moodle, Student
from tests.grading.test_regrading import nbgrader

HALF = "def double(n): return abs(2 * n)"  # costs 2 of the 12 points


@pytest.fixture
def work(classroom, monkeypatch):
    """Makes a notebook whose written answer says whose it is."""
    monkeypatch.chdir(classroom.root)

    def make(owner, **answers):
        notebook = classroom.notebook(why=f"Written by {owner}.", **answers)
        return nbformat.v4.writes(notebook).encode()

    return make


def grade(lms, folder, *options):
    return main(["grade", "tiny", "--from", str(lms.download(folder / "all.zip")), *options])


def send_back(lms, folder, encoding="utf-8-sig"):
    sheet, out = lms.export(folder / "sheet.csv", encoding), folder / "out"
    shutil.rmtree(out, ignore_errors=True)
    for student in lms.students:
        student.feedback.clear()
    status = main(["return", "tiny", "--sheet", str(sheet), "--to", str(out)])
    for path in out.glob("tiny-grades.*"):
        lms.upload_grades(path)
    for path in out.glob("tiny-feedback.zip"):
        lms.upload_feedback(path)
    return status


def opened(student):
    """The feedback's text, read as its name tells the student's computer to."""
    [(name, content)] = student.feedback.items()
    if name.endswith(".ipynb"):
        nbformat.validate(notebook := nbformat.reads(content.decode(), 4))
        return " ".join(cell.source for cell in notebook.cells)
    if name.endswith(".zip"):
        return ZipFile(io.BytesIO(content)).read("tiny-feedback.html").decode()
    assert content.startswith(b"<!DOCTYPE html>") == name.endswith(".html")
    return content.decode()


def zipped(content):
    with ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("course/mine.ipynb", content)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("platform", "separator", "decimal", "encoding", "test_login"),
    [
        (Canvas, ";", ",", "cp1252", "0123456789" * 4),
        (Moodle, ",", ",", "utf-8-sig", ""),
        (Blackboard, "\t", ".", "utf-16", "prof_previewuser"),
    ],
)
def test_round_trip(
    classroom, work, tmp_path, capsys, platform, separator, decimal, encoding, test_login
):
    students = ann1, ann2, zoe, formula, excused, unmarked, absent = [
        Student("Ann", "Lee", "a_lee", 1815),
        Student("Ann", "Lee", "a_lee2", 1816),
        Student("Zoë", "Núñez", "znunez", 1817, grade=1),
        Student("=1+1", "=cmd", "eve", 1818),
        Student("Ed", "Poe", "epoe", 1819, grade="EX"),
        Student("Uma", "Ray", "uray", 1820, grade=4),
        Student("Abe", "Sent", "asent", 1821, grade=3),
    ]
    test = Student("Test", "Student", test_login, 9999)
    lms = platform([*students, test] if test_login else students, separator, decimal)
    lms.hand_in(ann1, work("a_lee"), "graphs_2027-01-03-17-45-09_1.ipynb")
    lms.hand_in(ann2, zipped(work("a_lee2", double=HALF)), "work.zip")
    lms.hand_in(zoe, work("an earlier Zoë", double=HALF))
    lms.hand_in(formula, work("eve"), "tiny.ipynb.txt")
    for student in excused, unmarked, test:
        lms.hand_in(student, work(student.login))
    options = []
    if platform is Moodle:
        lms.participants(classroom.root / "roster.csv")
        options = ["--sheet", str(lms.export(tmp_path / "worksheet.csv"))]
    else:
        lms.export(classroom.root / "roster.csv", encoding)

    assert grade(lms, tmp_path, *options) == 0
    lms.hand_in(zoe, work("znunez"), late=True)
    assert grade(lms, tmp_path) == 0
    assert set(classroom.rows()) == {student.login for student in students}
    for student, mark in (ann1, 3), (ann2, 0.5), (zoe, 2.25), (formula, 0), (excused, 3):
        classroom.mark(student.login, "why", mark)
    capsys.readouterr()
    assert send_back(lms, tmp_path, encoding) == 1

    assert [student.grade for student in lms.students][:7] == [12, 7.5, 11.25, 9, "EX", 4, 3]
    assert {(s.other_grade, s.comment) for s in students} == {(5, "See me.")}
    for student in ann1, ann2, zoe, formula:
        assert f"Written by {student.login}." in opened(student)
    assert not any(each.feedback for each in (excused, unmarked, absent, test)) and not test.grade
    said = capsys.readouterr().out
    assert "to mark: uray" in said and "missing: asent" in said and ": epoe" in said
    assert "11.25 replaces the sheet's 1" in said and "Test" not in said


@pytest.mark.parametrize("platform", [Canvas, Moodle])
def test_anonymous_marks_outlast_the_anonymity(classroom, work, tmp_path, platform):
    students = ann, _ = [Student("Ann", "Lee", "al", 1815), Student("Bo", "Wu", "bw", 1816)]
    lms = platform(students, maximum=24)
    lms.hand_in(ann, work("al"))
    lms.export(classroom.root / "roster.csv")
    lms.anonymous, lms.seats = True, 5000  # the roster is another assignment's worksheet
    assert grade(lms, tmp_path) == 0
    [pseudonym] = classroom.rows()
    classroom.mark(pseudonym, "why", 1)
    assert send_back(lms, tmp_path) == 0
    assert ann.grade == (20 if platform is Moodle else None) and "Written by al" in opened(ann)

    lms.anonymous, ann.grade = False, None
    assert grade(lms, tmp_path) == 0
    assert {name: row["score"] for name, row in classroom.rows().items()} == {"al": "10", "bw": ""}
    assert send_back(lms, tmp_path) == 0 and ann.grade == 20
    nbgrader(ExportApp)
    assert set(classroom.rows("totals")) == {"al", "bw"}

    lms.anonymous = True  # work under a pseudonym would now be left out of every list
    lms.hand_in(students[1], work("bw"))
    assert grade(lms, tmp_path) == 2


@pytest.mark.parametrize("old_receipt", [False, True])
def test_marks_follow_a_student_to_the_id_of_a_later_roster(classroom, work, tmp_path, old_receipt):
    lms = Canvas([ann := Student("Ann", "Lee", "al", 1815)])
    lms.hand_in(ann, work("al"))
    assert grade(lms, tmp_path) == 0
    classroom.mark("leeann_1815", "why", 2)
    if old_receipt:  # as version 0.1.0 wrote it
        [path] = classroom.root.rglob("receipt.json")
        stored = json.loads(path.read_bytes())
        path.write_text(json.dumps({key: stored[key] for key in ("digest", "serial")}))
    (classroom.root / "roster.csv").write_text("id,name\nal,Ann Lee")
    for _ in range(2):
        assert grade(lms, tmp_path) == 0 and list(classroom.rows()) == ["al"]
        assert send_back(lms, tmp_path) == 0 and ann.grade == 11


def test_a_group_is_marked_once(classroom, work, tmp_path):
    students = ann, bo = [Student("Ann", "Lee", "al", 1815), Student("Bo", "Wu", "bw", 1816)]
    lms = Canvas(students)
    lms.files = lambda student: [("team_1_1816_90211_tiny.ipynb", student.uploads[0][2])]
    lms.hand_in(bo, work("both"))
    roster = "id,name,lms_user_id,group\nal,Ann Lee,1815,Team 1\nbw,Bo Wu,1816,Team 1"
    (classroom.root / "roster.csv").write_text(roster)
    assert grade(lms, tmp_path) == 0
    classroom.mark("al", "why", 2, "Well argued.")
    assert send_back(lms, tmp_path) == 0
    assert ann.grade == bo.grade == 11
    assert "Feedback for team_1" in opened(bo) and "Well argued." in opened(bo)


def test_gradescope_work_goes_back_to_another_platform(classroom, work, tmp_path, capsys):
    students = ann, bo = [Student("Ann", "Lee", "al", 1815), Student("Bo", "Wu", "bw", 1816)]
    lms = Canvas(students)
    lms.export(classroom.root / "roster.csv")
    (export := tmp_path / "assignment_555_export/submission_7").mkdir(parents=True)
    (export / "tiny.ipynb").write_bytes(work("both", double=HALF))
    listed = "submission_7:\n  :submitters:\n  - :sid: '001815'\n  - :email: bw@example.edu\n"
    (export.parent / "submission_metadata.yml").write_text(listed)
    assert main(["grade", "tiny", "--from", str(export.parent)]) == 0
    classroom.mark("bw", "why", 3)
    assert send_back(lms, tmp_path) == 0 and ann.grade == bo.grade == 10
    assert "No Canvas upload is known to attach feedback to: al, bw" in capsys.readouterr().out


def test_moodle_takes_no_more_than_its_maximum_and_only_its_own_worksheet(
    classroom, work, tmp_path, capsys
):
    lms = Moodle([ann := Student("Ann", "Lee", "al", 1815)])
    lms.hand_in(ann, work("al"))
    grade(lms, tmp_path)
    classroom.mark("ann_lee", "why", 3)
    with classroom.gradebook() as gradebook:
        gradebook.find_grade("why", "tiny", "tiny", "ann_lee").extra_credit = 2
        gradebook.db.commit()
    assert send_back(lms, tmp_path) == 0 and ann.grade == 12
    assert "14 is cut to 12" in capsys.readouterr().out
    lms.seats, ann.grade = lms.seats + 100, None
    assert send_back(lms, tmp_path) == 2 and ann.grade is None
    assert "worksheet of another assignment" in capsys.readouterr().err


def test_folders_filled_by_hand_are_checked_against_the_roster(classroom, work):
    (classroom.root / "roster.csv").write_text("id,name\nALee,Ann Lee\nbwu,Bo Wu\n")
    main(["grade", "tiny"])
    classroom.submit("alee")
    stray = classroom.submit("bwuu")
    assert main(["grade", "tiny"]) == 1
    rows = classroom.rows()
    statuses = {name: row["status"] for name, row in rows.items()}
    assert statuses == {"alee": "graded", "bwu": "missing", "bwuu": "unclaimed"}
    assert rows["alee"]["last_name"] == "Lee" and "Nearest: bwu (Bo Wu)" in rows["bwuu"]["notes"]
    classroom.submit("bwu", stray.read_bytes())
    stray.unlink()
    assert main(["grade", "tiny"]) == 0 and list(classroom.rows()) == ["alee", "bwu"]
