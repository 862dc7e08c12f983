"""A stall, a full disk, a locked gradebook or a second run never costs a student anything."""

import os
import random
import shutil
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pytest
from nbgrader.apps import ExportApp

from course_lib.cli import main
from course_lib.grading import batch, confirming, disk
from course_lib.grading.guards import only_grader
from course_lib.grading.kernel import client
from course_lib.grading.marking import mark
from course_lib.grading.scheme import read_scheme
from tests.grading.test_regrading import nbgrader

# For the long form of the test of freezes, set COURSE_FREEZES="20 60": how many, and the longest.
FREEZES, LONGEST_FREEZE = map(int, os.environ.get("COURSE_FREEZES", "4 6").split())
GRADE = [sys.executable, "-m", "course_lib.cli", "grade"]


@pytest.mark.parametrize(
    ("first", "later", "score", "runs"),
    [
        ("time.sleep(9)", "return 2 * n", 4, 2),
        ("time.sleep(9)", "time.sleep(9)", 0, 2),
        ("raise OSError(28, 'No space left on device')", "return 2 * n", 4, 2),
        ("return n", "return 2 * n", 0, 1),
    ],
)
def test_only_a_loss_that_may_be_the_machines_is_confirmed(
    classroom, monkeypatch, first, later, score, runs
):
    def run_once_more(paper, work, files, *rest):
        made.append(
            mark(paper, work, {**files, "later": files["tiny_checks.py"]} if made else files, *rest)
        )
        return made[-1]

    made = []
    monkeypatch.setattr(batch, "mark", run_once_more)
    answer = f"import os, time\ndef double(n):\n    if os.path.exists('later'): {later}\n"
    answer += f"    else: {first}"
    classroom.submit("ada", double=answer)
    double = classroom.grade()["ada"].marks[0]
    assert (double.score, double.review, len(made)) == (score, "", runs)


def test_a_loss_is_up_for_review_if_no_run_is_quiet(classroom, monkeypatch):
    monkeypatch.setattr(client, "LONGEST_LAP", 0)
    monkeypatch.setattr(confirming, "MOST_RUNS", 2)
    classroom.submit("ada", double="def double(n): return n")
    double, triple, *_ = classroom.grade()["ada"].marks
    assert "stalled in every run" in double.review and not triple.review


def one_sentence(capsys):
    *_, last = capsys.readouterr().err.strip().splitlines()
    assert last.startswith("course grade: ")
    return last


def test_a_locked_gradebook(classroom, monkeypatch, capsys):
    monkeypatch.chdir(classroom.root)
    classroom.configure(
        f"c.CourseDirectory.db_url = {f'sqlite:///{classroom.root}/gradebook.db?timeout=0.1'!r}"
    )
    classroom.submit("ada")
    assert main(["grade", "tiny"]) == 0
    classroom.mark("ada", "why", 3)
    classroom.submit("ada", double="def double(n): return abs(2 * n)")
    for lock in "EXCLUSIVE", "IMMEDIATE":  # stops reading; stops only writing
        with closing(sqlite3.connect(classroom.root / "gradebook.db")) as other:
            other.execute(f"BEGIN {lock}")
            assert main(["grade", "tiny"]) == 2
        assert "locked the gradebook" in one_sentence(capsys)
    assert main(["grade", "tiny"]) == 0
    assert (classroom.results()["ada"].score, classroom.results()["ada"].final) == (10, True)


@pytest.mark.parametrize("trouble", ["locked", "damaged"])
def test_build_and_export_name_a_gradebook_that_they_cannot_use(
    classroom, monkeypatch, capsys, trouble
):
    monkeypatch.chdir(classroom.root)
    path = classroom.root / "gradebook.db"
    classroom.configure(f"c.CourseDirectory.db_url = {f'sqlite:///{path}?timeout=0.1'!r}")
    assert main(["build", "tiny"]) == 0
    with closing(sqlite3.connect(path)) as other:
        if trouble == "locked":
            other.execute("BEGIN IMMEDIATE")
        else:
            path.write_bytes(b"not a database")
        assert main(["build", "tiny"]) == 2
        [sentence] = capsys.readouterr().err.splitlines()
        with pytest.raises(SystemExit):
            nbgrader(ExportApp)
    assert trouble in sentence and (classroom.root / "exercises/tiny/tiny.ipynb").exists()


def test_a_second_run(classroom, monkeypatch, capsys):
    monkeypatch.chdir(classroom.root)
    classroom.submit("ada")
    with only_grader(classroom.root):
        assert main(["grade", "tiny"]) == 2
        assert "being graded already" in one_sentence(capsys)
        assert "being graded already" in classroom.course.autograde("tiny", "ada")["log"]
    assert main(["grade", "tiny"]) == 0


def test_a_full_disk_leaves_no_empty_seed(classroom, monkeypatch, capsys):
    def no_room(*args, **kwargs):
        raise OSError(disk.NO_ROOM[0], "No space left on device")

    monkeypatch.chdir(classroom.root)
    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_text", no_room)
        assert main(["grade", "tiny"]) == 2
    assert "disk is full" in one_sentence(capsys)
    assert not list(classroom.root.glob("*course.seed*"))
    assert read_scheme(classroom.course.coursedir, "tiny")


def assert_full_marks(room, size):
    results = room.results().values()
    assert [result.status for result in results] == ["graded"] * size
    marks = [mark for result in results for mark in result.marks if mark.item.kind != "manual"]
    assert [(m.name, m.auto, m.review) for m in marks if m.auto != m.points or m.review] == []


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="it needs SIGSTOP")
def test_a_faultless_class_keeps_full_marks_through_freezes(make_classroom):
    room, chance, size = make_classroom("a5_steps"), random.Random(1), 3 * FREEZES
    notebook = room.notebook()
    for number in range(size):
        room.submit(f"s{number}", notebook)
    left = FREEZES
    while left:  # a fast machine grades the class several times over
        with psutil.Popen([*GRADE, "a5", "--force"], cwd=room.root) as grader:
            while left and grader.poll() is None:
                time.sleep(chance.uniform(0.05, 0.4))
                with suppress(psutil.NoSuchProcess):
                    family = [grader, *grader.children(recursive=True)]
                    if len(family) > 2:  # a kernel is at work
                        whole_machine = chance.random() < 0.7  # otherwise, Ctrl+Z
                        freeze(
                            family if whole_machine else [grader], chance.uniform(3, LONGEST_FREEZE)
                        )
                        left -= 1
        assert grader.returncode == 0
        assert_full_marks(room, size)


def freeze(processes, seconds):
    try:
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.suspend()
        time.sleep(seconds)
    finally:
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.resume()


@pytest.fixture
def small_disk(tmp_path):
    """An empty folder with room for 30 MB."""
    mount = ["mount", "-t", "tmpfs", "-o", "size=30m", "small", tmp_path]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("only root on Linux can mount a small disk")
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


def fill(folder, leave=0):
    with suppress(OSError), (folder / "filler").open("ab", buffering=0) as filler:
        filler.write(bytes(max(0, shutil.disk_usage(folder).free - leave)))


@pytest.mark.slow
def test_a_faultless_class_keeps_full_marks_as_the_temporary_folder_fills(classroom, small_disk):
    padded = "%%writefile mine.py\n" + "# padding\n" * 1000 + "def double(n): return 2 * n"
    notebook = classroom.notebook(double=padded, triple="from mine import *\ntriple = (3).__mul__")
    for number in range(30):
        classroom.submit(f"s{number}", notebook)
    settings = os.environ | {"TMPDIR": str(small_disk)}

    def grade():
        done = subprocess.run(
            [*GRADE, "tiny"], cwd=classroom.root, env=settings, capture_output=True
        )
        assert b"Traceback" not in done.stderr
        return done

    def fill_once_some_are_graded():
        while not list(classroom.root.glob("autograded/*")):
            time.sleep(0.01)
        fill(small_disk, leave=8192)

    threading.Thread(target=fill_once_some_are_graded, daemon=True).start()
    stopped = grade()
    assert stopped.returncode == 2 and b"is full" in stopped.stderr.splitlines()[-1]
    assert {result.score for result in classroom.results().values()} == {9, None}
    (small_disk / "filler").unlink()
    assert grade().returncode == 0
    assert_full_marks(classroom, 30)
    assert not list(small_disk.iterdir())


@pytest.mark.slow
@pytest.mark.parametrize("leave", [0, 20_000, 300_000, 400_000])
def test_the_courses_own_disk_fills(classroom, small_disk, monkeypatch, capsys, leave):
    for number in range(12):
        classroom.submit(f"s{number}")
    (classroom.root / "course.seed").unlink()
    (classroom.root / "gradebook.db").unlink()
    classroom.root = shutil.copytree(classroom.root, small_disk / "course")
    monkeypatch.chdir(classroom.root)
    monkeypatch.setattr("nbgrader.api.get_alembic_version", lambda: "never upgraded")
    fill(small_disk, leave)
    if main(["grade", "tiny"]):
        assert "disk is full" in one_sentence(capsys)
    (small_disk / "filler").unlink()
    assert main(["grade", "tiny"]) == 0
    assert_full_marks(classroom, 12)
