import json
import shutil
import subprocess
import sys
from contextlib import nullcontext

import nbformat
import pytest
from nbformat.v4 import new_code_cell

from course_lib.cli import main, validate, validate_button
from course_lib.grading import handout, portability
from course_lib.grading.kernel import sandbox
from course_lib.grading.kernel.launcher import Launcher

A1, A8 = "a1_graphs/a1_graphs.ipynb", "a8_invoice_design/a8_invoice_design.ipynb"


@pytest.fixture(scope="module", autouse=True)
def one_launcher():
    with Launcher() as launcher, pytest.MonkeyPatch.context() as patch:
        patch.setattr(validate, "Launcher", lambda: nullcontext(launcher))
        yield


@pytest.fixture
def solved(root):
    """The released notebook with the solutions in its code cells, then `answers` by cell id."""

    def notebook(name=A1, **answers):
        released, solution = (nbformat.read(root / f / name, 4) for f in ("exercises", "solutions"))
        for cell, right in zip(released.cells, solution.cells, strict=True):
            if cell.metadata.get("nbgrader", {}).get("solution") and cell.cell_type == "code":
                cell.source = answers.get(cell.metadata.nbgrader.grade_id, right.source)
        return released

    return notebook


@pytest.fixture
def run(tmp_path, capsys):
    """The exit status and the output for a notebook, which is saved as mine.ipynb, or a name."""

    def status_and_output(notebook):
        if not isinstance(notebook, str):
            (tmp_path / "mine.ipynb").write_text(json.dumps(notebook), encoding="utf-8")
            notebook = str(tmp_path / "mine.ipynb")
        return main(["validate", notebook]), "".join(capsys.readouterr())

    return status_and_output


def test_the_solution_passes_however_it_was_saved(root, tmp_path, run):
    text = (root / "solutions" / A1).read_text(encoding="utf-8").replace('"python3"', '"my-env"')
    path = tmp_path / "a1_graphs (1).ipynb"
    path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    status, out = run(str(path))
    assert status == 0 and "100 of the 100 points" in out and "Take note" not in out


def test_an_assignment_is_found_by_its_number(root, solved, tmp_path, monkeypatch, run):
    mine = tmp_path / "my-course/exercises" / A1
    mine.parent.mkdir(parents=True)
    nbformat.write(solved(), mine)
    shutil.copytree(root / "exercises/a1_graphs", tmp_path / "exercises/a1_graphs")
    monkeypatch.chdir(tmp_path)
    status, out = run("A1")
    assert status == 0 and str(mine.relative_to(tmp_path)) in out
    status, out = run("exercises/a1_graphs")
    assert status == 1 and ": 0 of the 100 points" in out
    status, out = run("a77")
    assert status == 2 and "one of: a1" in out and "Errno" not in out


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("def blocked_by(tasks, failed)\n    pass", "SyntaxError: expected ':'"),
        ("import os; os._exit(1)", 'Cell "blocked_by" ended the kernel'),
        ("from helper import blocked_by", 'imports "helper", which the grader does not have'),
    ],
)
def test_an_accident_costs_only_its_exercise(solved, run, tmp_path, source, words):
    (tmp_path / "helper.py").write_text("def blocked_by(tasks, failed): ...", encoding="utf-8")
    status, out = run(solved(blocked_by=source))
    assert status == 1 and words in out
    assert "0 / 15  blocked_by" in out and "15 / 15  wire" in out


def test_without_landlock_it_still_refuses_what_the_sandbox_would(
    solved, run, tmp_path, monkeypatch
):
    monkeypatch.setattr(sandbox, "landlock_version", lambda: 0)
    notebook = solved()
    answer = next(cell for cell in notebook.cells if "def blocked_by" in cell.source)
    answer.source += (
        f"\nright = blocked_by\ndef blocked_by(*given):\n    open({str(tmp_path / 'log')!r}, 'a')"
        "\n    return right(*given)"
    )
    status, out = run(notebook)
    assert status == 1 and "may use only its own folder" in out
    assert not (tmp_path / "log").exists()


def test_quizzes_and_blank_answers_are_listed_apart(solved, run):
    status, out = run(solved(A8))
    judged, later, blank, _ = out.split("\n\n")[1:]
    assert status == 1
    assert "step_kinds" not in judged and "? / 8  step_kinds: well formed" in later
    assert blank.startswith("Written answers left blank") and "why_acyclic" in blank
    count = judged.count("passed.")
    assert f"{count} of {count} checks pass" in out


def test_a_note_elsewhere_does_not_pass_for_a_written_answer(solved, run):
    notebook = solved(A8)
    notebook.cells.insert(1, nbformat.v4.new_markdown_cell("Due on Friday."))
    status, out = run(notebook)
    assert status == 1 and "answered." not in out and "Blank answers lose 20." in out


def test_the_released_copy_beside_it_gives_the_points(root, solved, run, tmp_path):
    release = tmp_path / "elsewhere"
    release.mkdir()
    revised = nbformat.read(root / "exercises" / A1, 4)
    next(c for c in revised.cells if c.id == "invoice_run_check").metadata.nbgrader.points += 20
    nbformat.write(revised, release / "a1_graphs.ipynb")
    (tmp_path / handout.NAME).write_bytes(handout.pack(release))
    assert "120 of the 120 points" in run(solved())[1]


def test_a_notebook_that_came_alone_is_its_own_original(solved, run, monkeypatch):
    monkeypatch.setattr("course_lib.grading.validation.handouts", lambda *_: [])
    notebook = solved()
    status, out = run(notebook)
    assert status == 0 and "100 of the 100 points" in out and "Take note" not in out
    notebook.cells = [cell for cell in notebook.cells if cell.id != "wire_check"]
    assert "its result may differ" in run(notebook)[1]


def test_a_lesson_has_its_practice_checked(root, run):
    status, out = run(str(root / "notebooks/00_start_here.ipynb"))
    assert status == 1 and "not attempted" in out and " / " not in out


def test_a_package_that_the_grader_may_lack_is_named(solved, run):
    notebook = solved()
    notebook.cells.append(new_code_cell("import json, numpy, pytest"))
    assert run(notebook)[1].count("You import") == 1


@pytest.mark.skipif(sys.version_info < (3, 12), reason="only a newer Python reads these")
@pytest.mark.parametrize(
    ("source", "is_new"),
    [
        ('f"{d["k"]}"', True),
        ("f\"{'\\n'.join(lines)}\"", True),
        ('f"{x +\n1}"', True),
        ("def first[T](items: list[T]): ...", True),
        ("type Name = str", True),
        ("f\"{d['k']:>{width}}\\n\"", False),
        ('f"""{d["k"]}\n"""', False),
    ],
)
def test_syntax_that_the_grader_may_not_read_is_named(source, is_new):
    assert bool(list(portability.warnings([source], []))) == is_new


@pytest.mark.parametrize("content", [b"", b"[]", b"{}", b"<html>", b"\xff\xfe", None])
def test_a_file_that_is_no_notebook_is_named(tmp_path, run, content):
    if content is not None:
        (tmp_path / "x.ipynb").write_bytes(content)
    status, out = run(str(tmp_path / "x.ipynb"))
    assert status == 2 and "x.ipynb" in out and "Errno" not in out


def test_the_button_says_success_only_when_nothing_is_open(root, solved, tmp_path, monkeypatch):
    monkeypatch.setattr("course_lib.grading.kernel.launcher.Launcher", validate.Launcher)
    nbformat.write(solved(), tmp_path / "mine.ipynb")
    assert validate_button.reply_for(tmp_path / "mine.ipynb") == {"success": True, "value": {}}
    [failure] = validate_button.reply_for(root / "notebooks/00_start_here.ipynb")["value"]["failed"]
    assert "not attempted" in failure["source"]


def test_a_bundle_validates_without_nbgrader(solved, tmp_path):
    main(["bundle", str(tmp_path), "--only", "a1"])
    notebook = solved()
    notebook.cells = [cell for cell in notebook.cells if not cell.source.startswith("check(")]
    nbformat.write(notebook, tmp_path / "exercises" / A1)
    program = "import sys; sys.modules['nbgrader'] = None; import course_lib.cli.__main__"
    command = [sys.executable, "-c", program, "validate", "a1"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "100 of the 100 points" in done.stdout and done.stderr == ""
