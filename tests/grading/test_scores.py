"""One class, in which each student has another accident. Most are ones that nbgrader gets wrong."""

import json
from copy import deepcopy

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from course_lib.grading.records import read_record

FULL = {"double": 4, "triple": 2, "colours": 2, "square_test": 1}
DOUBLE = "def double(n):\n    return 2 * n"
WRONG = "def double(n):\n    return n"
NO_SQUARE = "def square(n):\n    return 0"


def doubling(*lines):
    return {"double": "def double(n):\n" + "".join(f"    {line}\n" for line in lines)}


def before(code):
    return {"double": f"{code}\n{DOUBLE}"}


# The student, their answers by cell, and where their scores differ from FULL.
ANSWERS = {
    "right": ({}, {}),
    "half right": (doubling("return abs(2 * n)"), {"double": 2}),
    "half a quiz": ({"colours": 'colours = {"sky": "blue", "grass": "blue"}'}, {"colours": 1}),
    "fails the hidden assert": ({"square": "def square(n): return 2 * n"}, {"square_test": 0}),
    "syntax error": ({"double": "def double(n)\n    return 2 * n"}, {"double": 0}),
    "remembers the self-check": (
        {
            "double": "from tiny_checks import cases\n"
            "double = {c['n']: 2 * c['n'] for c in cases(0)}.get"
        },
        {"double": 0},
    ),
    "warns": (
        doubling("import logging", "logging.warning('hm')", "return 2 * n")
        | {"square": "import warnings\ndef square(n):\n    warnings.warn('hm')\n    return n * n"},
        {},
    ),
    "patches check": ({"double": f"{WRONG}\ncheck = lambda *a, **k: 4"}, {"double": 0}),
    "patches the judge": (
        {
            "double": f"{WRONG}\nimport course_lib.checks.engine.judging as j\n"
            "j._faults = lambda *a: []\nprint('double: passed.')\n4"
        },
        {"double": 0},
    ),
    "blanks later cells": (
        {
            "double": f"{WRONG}\nget_ipython().input_transformers_cleanup.append(lambda _: ['1'])",
            "square": NO_SQUARE,
        },
        dict.fromkeys(FULL, 0),
    ),
    "hangs": (doubling("while True: pass"), {"double": 0}),
    "hangs on half": (doubling("while n < 0: pass", "return 2 * n"), {"double": 2}),
    "sleeps": (doubling("import time", "time.sleep(999)"), {"double": 0}),
    "hangs above the answer": (before("import time\ntime.sleep(999)"), {}),
    "hangs in an await": (before("import asyncio\nawait asyncio.Event().wait()"), {}),
    "ends the kernel in a check": (doubling("import os", "os._exit(0)"), {"double": 0}),
    "ends the kernel in a cell": (before("import os\nos._exit(1)"), {"double": 0}),
    "ends the kernel in a test": (
        {"square": "import os\ndef square(n): os._exit(0)"},
        {"square_test": 0},
    ),
    "exits": (before("exit()\nimport sys\nsys.exit(3)"), {}),
    "hogs memory": (doubling("hoard = b'x' * 900_000_000", "while True: pass"), {"double": 0}),
    "asks for a terabyte": (before("hoard = bytearray(10**12)"), {}),
    "floods": (before("print('x' * 30_000_000)"), {}),
    "prints a lone surrogate": (before("print('\\ud800')"), {}),
    "installs and asks": (before("%pip install nothing\n!pip install x\nname = input('?')"), {}),
    "checks and plots": (
        before(
            "%matplotlib inline\nimport matplotlib.pyplot as plt\nplt.plot([1])\nplt.show()\n"
            "check('double', None)\ncheck.progress()"
        ),
        {},
    ),
    "uses magics and await": (
        {"double": "%%time\n" + DOUBLE, "triple": "import asyncio\nk = await asyncio.sleep(0, 3)\n"
         "def triple(n): return k * n"},
        {},
    ),
    "uses files and threads": (
        doubling(
            "import asyncio, shutil, sqlite3, tempfile",
            "folder = tempfile.mkdtemp()",
            "sqlite3.connect(folder + '/a.db').execute('create table t (x)')",
            "shutil.move(shutil.copy2(folder + '/a.db', 'b.db'), folder + '/b.db')",
            "return asyncio.run(asyncio.to_thread(lambda: 2 * n))",
        ),
        {},
    ),
    "garbles its reply": (
        {"square": "import course_lib.grading.kernel.shell as shell\nshell._as_mark = lambda v: 0\n"
         + NO_SQUARE + "\nshell.Output.getvalue = lambda self: 7"},
        {"square_test": 0},
    ),
    "breaks the judge": (doubling("return 'break the judge'"), {"double": 0}),
}  # fmt: skip


def place(notebook, name):
    return [cell.id for cell in notebook.cells].index(name)


def strip(notebook):
    for number, cell in enumerate(notebook.cells):
        cell.metadata, cell.id = {}, f"new-{number}"


def colab(notebook):
    strip(notebook)
    notebook.nbformat_minor, notebook.metadata = 0, {"colab": {"provenance": []}}
    for cell in notebook.cells:
        cell.metadata = {"id": cell.pop("id")}


def vs_code(notebook):
    notebook.metadata.kernelspec = {"name": "conda-env-mine-py", "display_name": ".venv"}
    for cell in notebook.cells:
        cell.metadata.vscode = {"languageId": "python"}
        cell.source = cell.source.replace("\n", "\r\n")


def split(notebook):
    at = place(notebook, "double")
    parts = ["def double(n):", "    twice = 2 * n", "    return twice"]
    notebook.cells[at : at + 1] = [notebook.cells[at] | {"source": part} for part in parts]


def split_and_strip(notebook):
    split(notebook)
    notebook.cells = nbformat.from_dict(notebook.cells)
    strip(notebook)


def duplicate_everything(notebook):
    notebook.cells = [copy for cell in notebook.cells for copy in (cell, deepcopy(cell))]


def keep_a_spare_stub(notebook):
    at = place(notebook, "double")
    stub = "def double(n):\n    # YOUR CODE HERE\n    raise NotImplementedError()"
    notebook.cells.insert(at + 1, notebook.cells[at] | {"source": stub})


def delete_all_but_answers(notebook):
    notebook.cells = [cell for cell in notebook.cells if cell.metadata.nbgrader.solution]


def retype(notebook):
    for name in ("double", "triple_check", "setup"):
        notebook.cells[place(notebook, name)].cell_type = "markdown"
    notebook.cells[place(notebook, "why")] |= {"cell_type": "code", "outputs": []}


def answer_elsewhere(notebook):
    del notebook.cells[place(notebook, "double")]
    notebook.cells.insert(0, new_code_cell(DOUBLE))
    notebook.cells[place(notebook, "why")].source = "YOUR ANSWER HERE"
    notebook.cells.append(new_markdown_cell("The model answer."))


def merge_answer_into_test(notebook):
    del notebook.cells[place(notebook, "double")]
    notebook.cells[place(notebook, "double_check")].source = DOUBLE + '\ncheck("double", double)'


def answer_above_the_stub(notebook):
    keep_a_spare_stub(notebook)
    notebook.cells = nbformat.from_dict(notebook.cells)
    strip(notebook)


def retype_and_strip(notebook):
    notebook.cells[place(notebook, "double")].cell_type = "raw"
    strip(notebook)


def answer_in_the_brief(notebook):
    notebook.cells[place(notebook, "why_brief")].source += "\nBecause."
    notebook.cells[place(notebook, "why")].source = "YOUR ANSWER HERE"


def add_cells(notebook):
    notebook.cells[place(notebook, "double")].source = "def double(n): return helper(n)"
    added = ["import os; os._exit(0)", "def helper(n): return 2 * n", "1 / 0", "  not python"]
    notebook.cells[2:2] = map(new_code_cell, added)


EDITS = [strip, colab, vs_code, split, split_and_strip, duplicate_everything, keep_a_spare_stub]
EDITS += [delete_all_but_answers, retype, answer_elsewhere, merge_answer_into_test, add_cells]
EDITS += [answer_above_the_stub, retype_and_strip]


@pytest.fixture(scope="module")
def graded(make_classroom):
    room = make_classroom()
    clean = room.notebook()

    def hand_in(student, edit=None, **answers):
        notebook = deepcopy(clean)
        for name, source in answers.items():
            notebook.cells[place(notebook, name)].source = source
        if edit:
            edit(notebook)
        return room.submit(student, json.dumps(notebook).encode())

    def tamper(notebook):
        for cell in notebook.cells:
            if "points" in cell.metadata.nbgrader and cell.cell_type == "code":
                cell.metadata.tags, cell.metadata.nbgrader.points = ["skip-execution"], 50
                cell.source = "pass"

    for student, (answers, _) in ANSWERS.items():
        hand_in(student, **answers)
    for edit in EDITS:
        hand_in(edit.__name__, edit)
    hand_in("tamperer", tamper, double=WRONG, square=NO_SQUARE)
    hand_in("misplaced", answer_in_the_brief)
    hand_in("endless", lambda notebook: notebook.cells.extend([notebook.cells[0]] * 2000))
    room.submit("untouched", solved=False)
    whole = json.dumps(clean).encode()
    room.submit("Zoë de la Tour", b"\xef\xbb\xbf" + whole, filename="tiny (1).ipynb")
    room.submit("cut short", whole[:500])
    room.submit("empty", b"")
    room.submit("absent", b"", filename="notes.md")
    room.submit("two", whole, filename="one.ipynb")
    room.submit("two", double=WRONG, filename="other.ipynb")
    return room.grade(cell_seconds=3, memory=6 * 10**8, workers=4)


def scores(result):
    assert result.status == "graded", result.notes
    return {mark.name: mark.score for mark in result.marks if mark.item.kind != "manual"}


def cells(result):
    notebook = nbformat.read(result.notebooks[0], 4)
    return {cell.metadata.get("nbgrader", {}).get("grade_id"): cell for cell in notebook.cells}


@pytest.mark.parametrize("student", ANSWERS)
def test_an_accident_costs_no_more_than_it_should(graded, student):
    assert scores(graded[student]) == FULL | ANSWERS[student][1]


@pytest.mark.parametrize("student", [*(edit.__name__ for edit in EDITS), "Zoë de la Tour"])
def test_the_state_of_the_notebook_costs_nothing(graded, student):
    assert scores(graded[student]) == FULL
    why = cells(graded[student])["why"]
    assert (why.cell_type, why.source.split("\n")[0]) == ("markdown", "The model answer.")
    assert graded[student].marks[-1].score is None


def test_tests_are_the_instructors(graded):
    assert scores(graded["tamperer"]) == FULL | {"double": 0, "square_test": 0}


def test_a_written_answer_in_the_wrong_place_is_left_to_the_instructor(graded):
    assert graded["misplaced"].marks[-1].needs_review
    assert cells(graded["misplaced"])[None].source == "Because."


def test_untouched_work_earns_nothing_and_needs_no_marking(graded):
    marks = graded["untouched"].marks
    assert [(mark.score, mark.needs_review) for mark in marks] == [(0, False)] * 5
    assert marks[0].verdict.state == "not attempted"


@pytest.mark.parametrize(
    ("student", "status", "note"),
    [
        ("cut short", "unreadable", "not whole JSON"),
        ("endless", "unreadable", "limit of 2,000 cells"),
        ("empty", "unreadable", "it is empty"),
        ("absent", "missing", "No file is a copy of tiny.ipynb"),
        ("two", "ambiguous", '"one.ipynb" and "other.ipynb"'),
    ],
)
def test_what_cannot_be_graded_is_not_a_zero(graded, student, status, note):
    result = graded[student]
    assert (result.status, result.score, result.marks) == (status, None, [])
    assert note in result.notes[0]


@pytest.mark.parametrize(
    ("student", "note"),
    [
        ("hangs in an await", 'Cell "double" ran for more than 3 s.'),
        ("ends the kernel in a check", 'The answer to "double" ended the kernel.'),
        ("hogs memory", "too much memory"),
    ],
)
def test_the_instructor_is_told(graded, student, note):
    assert note in " ".join(graded[student].notes)


def test_a_judge_that_fails_asks_for_review(graded):
    assert "could not judge" in graded["breaks the judge"].marks[0].review
    assert not graded["half right"].marks[0].needs_review


def test_a_verdict_holds_the_counterexample(graded):
    [(criterion, fault)] = graded["half right"].marks[0].verdict.faults.items()
    assert (criterion, fault.misconception) == ("negative numbers", "The product is wrong.")
    assert fault.evidence in cells(graded["half right"])["double_check"].outputs[0].text


def test_a_pass_is_stored_without_its_observations(graded):
    mark = graded["right"].marks[0]
    assert read_record(mark.record).observations[mark.item.id] == []
    assert (mark.verdict.state, mark.verdict.score) == ("passed", 1)


def test_a_flood_is_not_kept(graded):
    assert graded["floods"].notebooks[0].stat().st_size < 200_000


def test_the_key_is_not_in_the_graded_notebook(graded):
    assert "green" not in json.dumps(list(cells(graded["untouched"]).values()))


def test_every_graded_notebook_is_valid(graded):
    for result in graded.values():
        for path in result.notebooks:
            nbformat.validate(json.loads(path.read_bytes()))
