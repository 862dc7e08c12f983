"""Grading more than once, and by each of the three routes."""

import csv
import subprocess
import sys
from datetime import datetime

import pytest

from course_lib.cli import main
from course_lib.grading import session
from course_lib.grading.batch import Grader
from course_lib.grading.course import CourseError
from course_lib.grading.scheme import read_scheme

HALF = "def double(n): return abs(2 * n)"


def automatic(result):
    return [mark.auto for mark in result.marks]


def rows(room):
    with (room.root / "grades/tiny.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def test_a_resubmission_replaces_scores_and_a_regrade_keeps_marks(classroom):
    students = ["same", "no tests", "crash", "corrupt", "rewritten"]
    for student in students:
        classroom.submit(student)
    classroom.grade()
    for student in students:
        classroom.mark(student, "why", 2.5, "Good.")
    notebook = classroom.notebook(double="def double(n): return n", square="square = abs")
    notebook.cells = [cell for cell in notebook.cells if cell.metadata.nbgrader.solution]
    classroom.submit("no tests", notebook)
    classroom.submit("crash", double="import os\nos._exit(0)")
    classroom.submit("corrupt", b"{")
    classroom.submit("rewritten", why="On second thoughts.")

    results = classroom.grade(force=True)

    assert automatic(results["no tests"]) == [0, 2, 2, 0, None]
    assert automatic(results["crash"]) == [0, 2, 2, 1, None]
    assert results["same"].score == 11.5
    for student, review in ("same", False), ("crash", False), ("rewritten", True):
        why = results[student].marks[-1]
        assert (why.manual, why.comment, why.needs_review) == (2.5, "Good.", review)
    assert (results["corrupt"].status, results["corrupt"].score) == ("unreadable", None)
    with classroom.gradebook() as gradebook:
        assert gradebook.find_submission("tiny", "corrupt").code_score == 0


def test_an_interrupted_run_resumes(classroom):
    for student in "abcd":
        classroom.submit(student)
    grader = Grader(classroom.course.coursedir, "tiny", workers=1)
    outcomes = grader.grade(grader.due())
    first = next(outcomes).student
    with pytest.raises(KeyboardInterrupt):
        outcomes.throw(KeyboardInterrupt)
    assert [result.status for result in classroom.results().values()].count("not graded") == 3

    rest = grader.due()
    assert sorted([first, *rest]) == list("abcd")
    assert [outcome.record.status for outcome in grader.grade(rest)] == ["graded"] * 3
    assert grader.due() == []
    classroom.submit("b", double=HALF)
    assert grader.due() == ["b"]

    (classroom.root / "course.seed").unlink()
    assert len(Grader(classroom.course.coursedir, "tiny").due()) == 4
    with pytest.raises(CourseError, match="cases have changed"):
        assert classroom.results()["a"].marks[0].verdict


def test_cases_follow_the_courses_seed(make_classroom):
    def cases(room):
        [paper] = read_scheme(room.course.coursedir, "tiny")
        return [paper.items[name].check.cases for name in ("double_check", "triple_check")]

    one, other = make_classroom(), make_classroom()
    assert cases(one) == cases(one) != cases(other)
    assert cases(one)[0] != cases(one)[1]


def test_a_run_that_cannot_finish_is_not_a_zero(classroom, monkeypatch):
    monkeypatch.setattr(session, "CELLS_OF_TIME", -1000)
    classroom.submit("ada")
    result = classroom.grade()["ada"]
    assert (result.status, result.score) == ("crashed", None)
    assert Grader(classroom.course.coursedir, "tiny").due() == ["ada"]


def test_formgraders_button_grades_one_student_and_applies_the_late_penalty(classroom):
    classroom.configure("c.LateSubmissionPlugin.penalty_method = 'zero'")
    classroom.submit("ada")
    path = classroom.submit("bob", double=HALF)
    path.with_name("timestamp.txt").write_text("2030-01-02 00:00:00 UTC", encoding="utf-8")
    with classroom.gradebook() as gradebook:
        gradebook.update_or_create_assignment("tiny", duedate=datetime(2030, 1, 1))
    assert classroom.course.autograde("tiny", "bob")["success"]
    results = classroom.results()
    assert automatic(results["bob"]) == [2, 2, 2, 1, None]
    assert (results["bob"].late_penalty, results["bob"].score) == (7, 0)
    assert results["ada"].status == "not graded"


def test_course_grade(classroom, monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(classroom.root)
    assert main(["grade", "tiny"]) == 2
    assert "Nobody has handed in tiny" in capsys.readouterr().err
    classroom.submit("Zoë", double=HALF).parents[1].rename(tmp_path / "zoe")
    classroom.submit("=1+1")
    classroom.submit("bob", b"{")
    with classroom.gradebook() as gradebook:
        gradebook.add_student("cy", last_name="@SUM(A1)", first_name="Zoë")

    assert main(["grade", "tiny", "--from", str(tmp_path), "--no-sandbox"]) == 1

    output = capsys.readouterr()
    assert "There is no sandbox" in output.out
    assert "2 graded, 1 unreadable, 1 missing." in output.out
    assert "why (2)" in output.out
    assert "3/3" in output.err
    table = rows(classroom)
    assert {name: (row["status"], row["score"]) for name, row in table.items()} == {
        "'=1+1": ("graded", "9"),
        "bob": ("unreadable", ""),
        "cy": ("missing", ""),
        "zoe": ("graded", "7"),
    }
    assert (table["cy"]["last_name"], table["cy"]["first_name"]) == ("'@SUM(A1)", "Zoë")
    assert [table["zoe"][name] for name in ("double (4)", "why (3)", "to_mark")] == ["2", "", "why"]

    classroom.mark("zoe", "why", 3)
    classroom.submit("zoe")
    main(["grade", "tiny", "--csv-only"])
    assert [rows(classroom)["zoe"][name] for name in ("score", "to_mark")] == ["10", ""]


def test_plain_nbgrader_gives_solutions_every_point_and_exercises_none(make_classroom, root):
    names = sorted(path.stem for path in root.glob("solutions/*/*.ipynb"))
    room = make_classroom(*names)
    (room.root / "course.seed").write_text("the same on every run", encoding="utf-8")
    for name in names:
        solution = b"\xef\xbb\xbf" + room.source(name).read_bytes()
        room.submit("solver", solution, assignment=name, filename=f"{name} (1).ipynb")
        released = root / "exercises" / name / f"{name}.ipynb"
        room.submit("idler", released.read_bytes(), assignment=name)

    subprocess.run([sys.executable, "-m", "nbgrader", "autograde", "*"], cwd=room.root, check=True)

    for name in names:
        results = room.results(name)
        marks = [mark for mark in results["solver"].marks if mark.item.kind != "manual"]
        assert marks, name
        assert {m.name: m.auto for m in marks} == {m.name: m.points for m in marks}, name
        assert (results["idler"].score, results["solver"].notes) == (0, []), name
