"""Whether a score is final, and that everything which shows a score says the same."""

import json
import random
from datetime import datetime

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_output
from nbgrader.apps import ExportApp

from course_lib.cli import main
from course_lib.grading.answers import answer_digests
from course_lib.grading.formgrader import FormgraderAPI
from course_lib.grading.merging import merge, read_work
from course_lib.grading.scheme import read_scheme
from tests.grading.conftest import nbgrader_cell
from tests.grading.test_regrading import HALF, nbgrader


@pytest.fixture
def room(classroom, monkeypatch):
    """Ada has all 12 points, of which 3 were given by hand."""
    monkeypatch.chdir(classroom.root)
    classroom.submit("ada", why="Mine.")
    classroom.grade()
    classroom.mark("ada", "why", 3)
    return classroom


def edit(room, name, *, points=None, old="", new=""):
    notebook = nbformat.read(room.source(), 4)
    [cell] = [cell for cell in notebook.cells if cell.id == name]
    cell.source = cell.source.replace(old, new)
    if points:
        cell.metadata.nbgrader.points = points
    nbformat.write(notebook, room.source())


def formgrader(room):
    course = room.course
    return FormgraderAPI(course.coursedir, config=course.config)


def exported(room, capsys):
    """Ada's field in the export, once every other place is seen to agree on whether it is final."""
    capsys.readouterr()
    main(["grade", "tiny", "--csv-only"])
    summary = capsys.readouterr().out
    main(["feedback", "tiny"])
    nbgrader(ExportApp)
    *_, total = room.rows("totals")["ada"].values()
    [listed] = formgrader(room).get_submissions("tiny")
    final = {
        "summary": "Not final" not in summary,
        "CSV": room.rows()["ada"]["final"] == "yes",
        "page": "not final" not in (room.root / "feedback/ada/tiny/tiny.html").read_text("utf-8"),
        "report": "not final" not in (room.root / "grades/tiny-report.html").read_text("utf-8"),
        "Formgrader": listed["autograded"] and not listed["needs_manual_grade"],
    }
    assert final == dict.fromkeys(final, total[0].isdigit())
    return total


def test_points_lowered_below_a_mark(room, capsys):
    assert exported(room, capsys) == "12"
    edit(room, "why", points=2)
    room.grade()
    room.mark("ada", "why", 3)  # resolved without a look
    assert exported(room, capsys) == "to mark"
    assert "The mark of 3 is more than its 2 points" in room.rows()["ada"]["notes"]
    room.mark("ada", "why", 2)
    assert exported(room, capsys) == "11"


def test_points_raised_and_built_but_not_regraded(room, capsys):
    edit(room, "double_check", points=24)
    edit(room, "why", points=6)
    assert main(["build", "tiny"]) == 0
    assert exported(room, capsys) == "to regrade"
    result = room.grade()["ada"]
    assert (result.score, [m.name for m in result.marks if m.review]) == (32, ["why"])
    room.mark("ada", "why", 6)
    assert exported(room, capsys) == "35"


CHANGES = {
    "wording": lambda room: edit(room, "why_brief", old="Say", new="Explain"),
    "a hidden test": lambda room: edit(room, "square_test", old="(9) == 81", new="(8) == 64"),
    "a key": lambda room: edit(room, "colours_check", old='"sky": "blue"', new='"sky": "green"'),
    "a file": lambda room: room.source().with_name("data.csv").write_text("1", encoding="utf-8"),
    "the work": lambda room: room.submit("ada", why="Mine.", double=HALF),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_holds_the_score_back_until_it_is_regraded(room, change):
    CHANGES[change](room)
    result = room.results()["ada"]
    assert (result.score, result.not_final) == (12, "to regrade")
    assert room.grade()["ada"].final


def test_a_new_cell_leaves_the_other_marks_readable(room, capsys):
    notebook = nbformat.read(room.source(), 4)
    notebook.cells.append(nbgrader_cell("zero_test", "assert square(0) == 0", points=5))
    nbformat.write(notebook, room.source())
    assert exported(room, capsys) == "to regrade"
    assert [room.rows()["ada"][name] for name in ("why (3)", "zero_test (5)")] == ["3", ""]


def test_a_question_that_a_student_never_saw_is_not_a_final_zero(room):
    assert main(["build", "tiny"]) == 0
    notebook = nbformat.read(room.source(), 4)
    notebook.cells += [
        nbgrader_cell("one", "### BEGIN SOLUTION\none = 1\n### END SOLUTION", answer=True),
        nbgrader_cell("one_test", "assert one == 1", points=5),
        nbgrader_cell("how", "Like so.", nbformat.v4.new_markdown_cell, answer=True, points=1),
    ]
    nbformat.write(notebook, room.source())
    assert main(["build", "tiny"]) == 0
    room.submit("bob", solved=False)
    results = room.grade()
    assert [mark.name for mark in results["ada"].marks if mark.review] == ["one_test", "how"]
    assert results["bob"].final


def test_running_the_solution_or_mending_a_rubric_changes_nothing(room):
    edit(room, "why", old="The model", new="A better")
    edit(room, "double", old="n + n", new="2 * n")
    notebook = nbformat.read(room.source(), 4)
    notebook.cells[0].outputs = [new_output("stream", text="ran")]
    nbformat.write(notebook, room.source())
    assert room.results()["ada"].final


def test_a_resubmission_reopens_only_the_marks_whose_answers_changed(room):
    def reopened(**answers):
        room.submit("ada", **{"why": "Mine.", "triple": "def triple(n)\n    return 3"} | answers)
        marks = [mark for mark in room.grade()["ada"].marks if mark.review]
        for cell in "double_check", "triple_check", "square_test":
            room.mark("ada", cell, 1)
        return [mark.name for mark in marks]

    assert reopened() == []
    assert reopened(double=HALF) == ["double"]
    assert reopened(double=HALF, square="def square(n): return double(n) * n / 2") == [
        "square_test"
    ]
    assert reopened(square="def square(n): return double(n) * n / 2") == ["double", "square_test"]
    mended = {"square": "def square(n): return double(n) * n / 2", "triple": "def triple(m)\n 3"}
    assert reopened(**mended) == ["triple"]
    room.submit("ada", b"{")
    room.grade()
    assert reopened(**mended) == []


def test_a_resolved_doubt_stays_resolved_while_the_answer_stands(room):
    odd = "def double(n): return 'break the judge'"
    room.submit("ada", why="Mine.", double=odd)
    assert "could not judge" in room.grade()["ada"].marks[0].review
    room.mark("ada", "double_check", None)  # Formgrader's Resolve button
    assert room.grade(force=True)["ada"].final
    room.submit("ada", why="Mine.", double=odd + " + ''")
    assert not room.grade()["ada"].final


def test_a_digest_changes_exactly_when_the_answer_calls_the_helper_that_changed(classroom):
    [paper] = read_scheme(classroom.course.coursedir, "tiny")
    blank, chance = nbformat.v4.writes(classroom.notebook(solved=False)), random.Random(0)

    def digest_and_value(helpers):
        notebook = json.loads(blank)
        notebook["cells"][2]["source"] = answer = "def double(n): return helper5()"
        notebook["cells"][1:1] = [new_code_cell(helper) for helper in helpers]
        merged = merge(paper, read_work(json.dumps(notebook).encode()).pieces)
        exec("\n".join([*helpers, answer]), names := {})
        return answer_digests(paper, merged)["tiny/double_check"], names["double"](0)

    outcomes = set()
    for _ in range(25):
        calls = [[f"helper{m}()" for m in range(n) if chance.random() < 0.3] for n in range(6)]
        helpers = [f"def helper{n}(): return {' + '.join([*calls[n], '1'])}" for n in range(6)]
        chance.shuffle(helpers)
        before = digest_and_value(helpers)
        helpers[chance.randrange(6)] += "0"
        after = digest_and_value(helpers)
        outcomes.add((before[0] == after[0], before[1] == after[1]))
    assert outcomes == {(True, True), (False, False)}


def test_formgrader_takes_off_a_late_penalty_and_names_a_student_by_id(room):
    room.configure("c.LateSubmissionPlugin.penalty_method = 'zero'")
    stamp = room.root / "submitted/ada/tiny/timestamp.txt"
    stamp.write_text("2030-01-02 00:00:00 UTC", encoding="utf-8")
    room.grade()
    with room.gradebook() as gradebook:
        gradebook.update_or_create_assignment("tiny", duedate=datetime(2030, 1, 1))
    api = formgrader(room)
    rows = [
        *api.get_students(),
        api.get_student("ada"),
        *api.get_submissions("tiny"),
        *api.get_student_submissions("ada"),
        *api.get_notebook_submissions("tiny", "tiny"),
        *api.get_student_notebook_submissions("ada", "tiny"),
    ]
    assert [(row["score"], row["last_name"], row["first_name"]) for row in rows] == [
        (0, "ada", "")
    ] * 6


def test_a_score_goes_with_work_that_is_moved_but_outlasts_archiving(room):
    submitted = room.root / "submitted"
    submitted.rename(archive := room.root / "archive")
    assert room.results()["ada"].final
    archive.rename(submitted)
    (submitted / "ada").rename(submitted / "bo")
    scores = {student: result.score for student, result in room.grade().items()}
    assert scores == {"ada": None, "bo": 9}
