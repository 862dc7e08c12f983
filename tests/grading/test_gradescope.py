"""The zip's own run_autograder, with this Python. `make test-gradescope` runs its setup.sh too."""

import io
import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import chdir
from zipfile import ZipFile

import nbformat
import pytest
from nbformat.v4 import new_code_cell

from course_lib.cli import main
from course_lib.grading import batch
from course_lib.grading.gradescope import autograder
from course_lib.grading.kernel import sandbox
from course_lib.grading.scheme import read_scheme

pytestmark = pytest.mark.skipif(
    not sandbox.landlock_version(), reason="the autograder never runs without a sandbox"
)
HALF = "def double(n): return abs(2 * n)"


@pytest.fixture(scope="module")
def room(make_classroom):
    room = make_classroom()
    room.submit("ada", double=HALF, colours='colours = {"sky": "green", "grass": "green"}')
    with chdir(room.root):
        assert main(["gradescope", "tiny", "tiny.zip"]) == 0
    return room


@pytest.fixture
def top(room, tmp_path):
    """Gradescope's /autograder, less the library, which is installed already."""
    with ZipFile(room.root / "tiny.zip") as archive:
        wanted = [name for name in archive.namelist() if not name.startswith("course_lib/")]
        archive.extractall(tmp_path / "source", wanted)
    for name in "submission", "results":
        (tmp_path / name).mkdir()
    return tmp_path


@pytest.fixture
def submit(top, launcher):
    def run(files, seconds=600):
        shutil.rmtree(top / "submission")
        (top / "submission").mkdir()
        for name, content in files.items():
            (top / "submission" / name).write_bytes(content)
        allowance = autograder.Allowance(time.monotonic(), seconds, 768 * 10**6)
        autograder.autograde(top, launcher, allowance)
        return read(top)

    return run


def read(top):
    """The results, checked against Gradescope's rules."""
    results = json.loads((top / "results/results.json").read_bytes())
    tests = results.get("tests", [])
    assert "score" in results or (tests and all("score" in test for test in tests))
    assert results["output"].encode() and "\0" not in results["output"]
    return results


def scores(results):
    return {test["name"]: test["score"] for test in results["tests"] if "max_score" in test}


def shown_at_once(results):
    tests = [test for test in results["tests"] if test["visibility"] != "after_published"]
    return json.dumps(results | {"tests": tests})


def as_file(notebook):
    return nbformat.v4.writes(notebook).encode()


def run_autograder(top, python):
    settings = {"AUTOGRADER": str(top), "COURSE_PYTHON": python}
    subprocess.run(["bash", top / "source/run_autograder"], env=os.environ | settings, check=True)
    return read(top)


def test_the_zip_has_what_gradescope_runs_and_no_students_work(room):
    with ZipFile(room.root / "tiny.zip") as archive:
        for name in "setup.sh", "run_autograder":
            assert archive.getinfo(name).external_attr >> 16 & 0o111
            assert archive.read(name).startswith(b"#!") and b"\r" not in archive.read(name)
        assert {name for name in archive.namelist() if name.startswith("course/")} == {
            *("course/nbgrader_config.py", "course/course.seed"),
            *("course/solutions/tiny/tiny.ipynb", "course/solutions/tiny/tiny_checks.py"),
        }


def test_run_autograder_gives_the_scores_of_course_grade(room, top):
    shutil.copy(room.root / "submitted/ada/tiny/tiny.ipynb", top / "submission/Copy of it.ipynb")
    results = run_autograder(top, sys.executable)
    marks = [mark for mark in room.grade()["ada"].marks if mark.item.kind != "manual"]
    assert scores(results) == {mark.item.name: mark.score for mark in marks}
    assert list(scores(results).values()) == [2, 2, 1, 1]
    assert "The product is wrong." in results["output"]
    assert marks[0].verdict.faults["negative numbers"].evidence in results["tests"][0]["output"]


def test_a_right_answer_is_reported_as_passed(room, submit):
    results = submit({"tiny.ipynb": as_file(room.notebook())})
    assert "double: passed." in results["tests"][0]["output"]


def test_there_is_a_result_even_if_the_grader_dies(top):
    assert "stopped before" in run_autograder(top, "false")["output"]


def test_resubmitting_reveals_no_key_and_no_case(room, submit):
    [paper] = read_scheme(room.course.coursedir, "tiny")
    secret = str(abs(paper.items["double_check"].check.cases[0]["n"]))
    tells = "def double(n): raise ValueError(n)"
    right, wrong = (
        submit({"tiny.ipynb": as_file(room.notebook(double=tells, **answers))})
        for answers in [
            {},
            {
                "colours": 'colours = {"sky": "green", "grass": "blue"}',
                "square": "square = lambda n: 4",
            },
        ]
    )
    assert scores(right) != scores(wrong) and shown_at_once(right) == shown_at_once(wrong)
    assert secret in json.dumps(right) and secret not in shown_at_once(right)


def test_work_that_is_done_in_time_keeps_its_points(room, submit):
    notebook = room.notebook()
    notebook.cells[7:7] = [new_code_cell(f"import time; time.sleep({n})") for n in (98, 99)]
    results = submit({"tiny.ipynb": as_file(notebook)}, seconds=4)
    assert list(scores(results).values()) == [4, 2, 0, 0]
    assert "used up the time" in results["tests"][2]["output"]


def test_a_notebook_in_a_zip_is_graded_with_its_module(room, submit):
    packed = io.BytesIO()
    with ZipFile(packed, "w") as archive:
        archive.writestr("mine/work.ipynb", as_file(room.notebook(double="from own import double")))
        archive.writestr("mine/own.py", HALF)
    assert scores(submit({"work.zip": packed.getvalue()}))["double"] == 2


def test_whatever_is_submitted_the_result_says_what_happened(room, submit):
    one, other = as_file(room.notebook()), as_file(room.notebook(double=HALF))
    for words, files in {
        "No file was uploaded": {},
        "essay.pdf": {"essay.pdf": b"%PDF\0\xff"},
        "not whole JSON": {"tiny.ipynb": one[:200]},
        "cannot be opened": {"work.zip": b"PK"},
        "final.ipynb": {"tiny.ipynb": one, "final.ipynb": other},
    }.items():
        results = submit(files)
        assert results["score"] == 0 and words in results["output"]


def test_without_a_sandbox_nothing_is_run(room, submit, monkeypatch, capsys):
    monkeypatch.setattr(sandbox, "landlock_version", lambda: 0)
    monkeypatch.setattr(batch.users.os, "geteuid", lambda: 1000)
    results = submit({"tiny.ipynb": as_file(room.notebook())})
    assert results["score"] == 0 and "your work is not the cause" in results["output"]
    assert "cannot confine" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "problem"),
    [
        (["solutions/tiny/a.zip"], "Students would get"),
        (["course.seed"], "is a zip"),
        (["a.zip", "--minutes", "60"], "5 to 40 minutes"),
    ],
)
def test_a_bad_request_is_refused(room, words, problem, capsys):
    with chdir(room.root):
        assert main(["gradescope", "tiny", *words]) == 2
    assert problem in capsys.readouterr().err
