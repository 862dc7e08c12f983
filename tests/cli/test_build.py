import shutil

import nbformat
import pytest
from nbgrader.api import Gradebook

from course_lib.cli import main


@pytest.fixture
def clone(tmp_path, root, monkeypatch):
    shutil.copytree(root / "solutions", tmp_path / "solutions")
    shutil.copy(root / "nbgrader_config.py", tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def released(folder):
    return {path.name: path.read_bytes() for path in folder.glob("exercises/*/[!.]*")}


def test_the_committed_exercises_are_what_build_writes(clone, root):
    (clone / "solutions/a1_graphs/a1_graphs.py").write_text("an export of the solution")
    assert main(["build"]) == 0
    assert released(clone) == released(root), "exercises/ is stale: run `course build`"
    with Gradebook(f"sqlite:///{clone / 'gradebook.db'}") as gradebook:
        points = {assignment.name: assignment.max_score for assignment in gradebook.assignments}
    assert points == {path.name: 100 for path in root.glob("solutions/a*")}


def test_building_never_erases_answers(clone, capsys):
    assert main(["build", "a1"]) == main(["build", "A1_graphs"]) == 0
    path = clone / "exercises/a1_graphs/a1_graphs.ipynb"
    notebook = nbformat.read(path, as_version=4)
    answer = next(cell for cell in notebook.cells if cell.metadata.nbgrader.solution)
    answer.source = "my work"
    nbformat.write(notebook, path)
    assert main(["build"]) == 2
    assert "holds someone's answers" in capsys.readouterr().err
    assert "my work" in path.read_text(encoding="utf-8")


def test_a_wrong_name_or_folder_is_explained(clone, tmp_path_factory, monkeypatch, capsys):
    assert main(["build", "a1_grpahs"]) == 2
    assert 'Did you mean "a1_graphs"' in capsys.readouterr().err
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    assert main(["build"]) == 2
    assert "no nbgrader_config.py" in capsys.readouterr().err
