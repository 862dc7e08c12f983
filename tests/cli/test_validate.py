import nbformat
import pytest

from course_lib.cli import main, validate

A1 = "a1_graphs/a1_graphs.ipynb"


def test_the_solution_passes_however_it_was_saved(root, tmp_path, capsys):
    text = (root / "solutions" / A1).read_text(encoding="utf-8").replace('"python3"', '"my-env"')
    path = tmp_path / "a1_graphs (1).ipynb"
    path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert main(["validate", str(path)]) == 0
    assert "100 of the 100 points" in capsys.readouterr().out


def test_the_untouched_exercise_does_not(root, capsys):
    assert main(["validate", str(root / "exercises" / A1)]) == 1
    assert ": 0 of the 100 points" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("def blocked_by(:", "blocked_by: not run. NameError"),
        ("import os; os._exit(1)", "killed the kernel: import os"),
        pytest.param("while True: pass", "ran for more than 10 s", marks=pytest.mark.slow),
    ],
)
def test_a_mishap_costs_only_its_exercise(root, tmp_path, capsys, monkeypatch, source, words):
    if "while" in source:
        monkeypatch.setattr(validate, "SECONDS_A_CELL", 10)
    notebook = nbformat.read(root / "solutions" / A1, as_version=4)
    next(cell for cell in notebook.cells if "def blocked_by" in cell.source).source = source
    nbformat.write(notebook, tmp_path / "mine.ipynb")
    assert main(["validate", str(tmp_path / "mine.ipynb")]) == 1
    out = capsys.readouterr().out
    assert words in out
    assert "6 of 7 checks pass" in out


@pytest.mark.parametrize("content", [b"", b"[]", b"{}", b"<html>", b"\xff\xfe", None])
def test_a_file_that_is_no_notebook_is_named(tmp_path, capsys, content):
    if content is not None:
        (tmp_path / "x.ipynb").write_bytes(content)
    assert main(["validate", str(tmp_path / "x.ipynb")]) == 2
    assert "x.ipynb" in capsys.readouterr().err
