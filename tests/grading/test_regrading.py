"""Grading more than once, and by each of the three routes."""

import sys
from datetime import datetime

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell
from nbgrader.apps import AutogradeApp, ExportApp
from nbgrader.utils import temp_attrs

from course_lib.cli import main
from course_lib.grading import batch, session
from course_lib.grading.batch import Grader
from course_lib.grading.kernel.launcher import Launcher
from course_lib.grading.scheme import read_scheme
from tests.grading.conftest import nbgrader_cell, tiny_notebook

HALF = "def double(n): return abs(2 * n)"


def automatic(result):
    return [mark.auto for mark in result.marks]


def nbgrader(command, *arguments):
    """Run one of nbgrader's commands in this process, with the config in the current folder."""
    app = command()
    with temp_attrs(sys, excepthook=sys.excepthook):
        app.initialize(list(arguments))
        app.start()
    app.reset()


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


def test_an_interrupted_run_resumes(classroom, monkeypatch):
    monkeypatch.setattr(batch, "Launcher", Launcher)  # its own, for the interrupt to close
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
    assert classroom.results()["a"].not_final == "to regrade"
    assert classroom.results()["a"].marks[0].verdict is None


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

    classroom.mark("bob", "why", 3)
    assert classroom.results()["bob"].score == 0
    classroom.configure("c.LateSubmissionPlugin.penalty_method = 'none'")
    assert classroom.results()["bob"].score == 10
    classroom.configure("c.LateSubmissionPlugin.penalty_method = 'zero'")
    assert classroom.results()["bob"].score == 0
    with classroom.gradebook() as gradebook:
        gradebook.update_or_create_assignment("tiny", duedate=datetime(2030, 1, 3))
    assert classroom.course.autograde("tiny", "bob", force=False)["success"]
    with classroom.gradebook() as gradebook:
        assert gradebook.find_submission("tiny", "bob").late_submission_penalty == 0


def test_formgraders_button_invents_no_student(classroom):
    (classroom.root / "roster.csv").write_text("id,first_name\nada,Ada", encoding="utf-8")
    classroom.submit("adda")
    outcome = classroom.course.autograde("tiny", "adda")
    assert not outcome["success"]
    assert "not in roster.csv. Nearest: ada (Ada)" in outcome["log"]
    statuses = {student: result.status for student, result in classroom.results().items()}
    assert statuses == {"ada": "missing", "adda": "unclaimed"}


def test_revising_an_assignment_keeps_marks_and_comments(classroom, monkeypatch, capsys):
    monkeypatch.chdir(classroom.root)
    classroom.submit("ada")
    classroom.grade()
    classroom.mark("ada", "why", 2.5, "Good.")
    notebook = tiny_notebook()
    notebook.cells = [cell for cell in notebook.cells if not cell.id.startswith("triple")]
    notebook.cells.append(nbgrader_cell("zero_test", "assert square(0) == 0", points=5))
    nbformat.write(notebook, classroom.source())
    assert main(["build", "tiny"]) == 0
    notebook.cells.append(
        nbgrader_cell("more", "Say more.", new_markdown_cell, answer=True, points=1)
    )
    nbformat.write(notebook, classroom.source())  # and this one is not built

    marks = {mark.name: mark for mark in classroom.grade()["ada"].marks}

    scores = {"double": 4, "colours": 2, "square_test": 1, "why": 2.5, "zero_test": 5}
    assert {name: mark.score for name, mark in marks.items()} == scores | {"more": 0}
    assert (marks["why"].comment, marks["why"].needs_review) == ("Good.", False)
    classroom.mark("ada", "more", 1, "Thanks.")
    with classroom.gradebook() as gradebook:
        entry = gradebook.find_submission("tiny", "ada")
        assert (entry.score, entry.max_score) == (15.5, 16)

    nbformat.write(tiny_notebook(), classroom.source())
    for command in "build", "grade":
        assert main([command, "tiny"]) == 2
        said = capsys.readouterr().err
        assert 'Cell "more" is gone' in said and "for ada" in said and "Traceback" not in said
    nbformat.write(notebook, classroom.source())
    assert classroom.results()["ada"].score == 15.5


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
    table = classroom.rows()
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
    assert [classroom.rows()["zoe"][name] for name in ("score", "status")] == ["10", "to regrade"]


def test_namesakes_show_until_their_work_is_claimed(classroom, monkeypatch, tmp_path):
    monkeypatch.chdir(classroom.root)
    roster = "id,first_name,last_name,lms_user_id\nal1,Ann,Lee\nal2,Ann,Lee\nbo,Bo,Wu,16\ncy\n"
    (classroom.root / "roster.csv").write_text(roster, encoding="utf-8-sig")
    nbformat.write(classroom.notebook(), tmp_path / "wubo_LATE_16_7_tiny.ipynb")
    for seat, answers in enumerate([{}, {"double": HALF}]):
        name = f"Ann Lee_{seat}_assignsubmission_file_tiny.ipynb"
        nbformat.write(classroom.notebook(**answers), tmp_path / name)

    assert main(["grade", "tiny", "--from", str(tmp_path)]) == 1
    assert main(["grade", "tiny", "--csv-only"]) == 1
    assert main(["feedback", "tiny"]) == 0

    rows = classroom.rows()
    statuses = ["ambiguous", "ambiguous", "graded", "missing", "unclaimed", "unclaimed"]
    assert [row["status"] for row in rows.values()] == statuses
    assert "Canvas marks this submission as late" in rows["bo"]["notes"]
    assert len(list(classroom.root.glob("feedback/*"))) == 4
    for folder in classroom.root.glob("grades/unclaimed/tiny/*"):
        is_first = '"Ann Lee" (0) could be al1 or al2' in rows[folder.name]["notes"]
        classroom.submit("al1" if is_first else "al2", (folder / "tiny.ipynb").read_bytes())
        (folder / "tiny.ipynb").unlink()

    assert main(["grade", "tiny", "--from", str(tmp_path)]) == 0
    scores = {student: row["score"] for student, row in classroom.rows().items()}
    assert scores == {"al1": "9", "al2": "7", "bo": "9", "cy": ""}

    classroom.mark("al1", "why", 3)
    nbgrader(ExportApp)
    totals = [row["tiny (12)"] for row in classroom.rows("totals").values()]
    assert totals == ["12", "to mark", "to mark", "missing"]


def test_plain_nbgrader_gives_solutions_every_point_and_exercises_none(
    make_classroom, root, monkeypatch
):
    names = sorted(path.stem for path in root.glob("solutions/*/*.ipynb"))
    room = make_classroom(*names)
    (room.root / "course.seed").write_text("the same on every run", encoding="utf-8")
    for name in names:
        solution = b"\xef\xbb\xbf" + room.source(name).read_bytes()
        room.submit("solver", solution, assignment=name, filename=f"{name} (1).ipynb")
        released = root / "exercises" / name / f"{name}.ipynb"
        room.submit("idler", released.read_bytes(), assignment=name)

    monkeypatch.chdir(room.root)
    nbgrader(AutogradeApp, "*")

    for name in names:
        results = room.results(name)
        marks = [mark for mark in results["solver"].marks if mark.item.kind != "manual"]
        assert marks, name
        assert {m.name: m.auto for m in marks} == {m.name: m.points for m in marks}, name
        assert (results["idler"].score, results["solver"].notes) == (0, []), name
