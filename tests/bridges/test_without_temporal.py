"""Where Temporal is missing, the student is told how to get it."""

import asyncio
import sys

import nbformat
import pytest
from nbclient import NotebookClient

from course_lib.bridges.temporal import dev_server
from course_lib.bridges.temporal.processes import running


def test_no_server_is_started_or_fetched_without_the_program(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(RuntimeError, match="conda install -c conda-forge temporalio-cli"):
        asyncio.run(dev_server().__aenter__())


def test_the_missing_sdk_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "temporalio", None)
    with pytest.raises(RuntimeError, match="pip install temporalio"):
        asyncio.run(dev_server().__aenter__())


@pytest.mark.parametrize(
    ("removal", "advice"),
    [
        ("import sys; sys.modules['temporalio'] = None", "pip install temporalio"),
        ("import os; os.environ['PATH'] = ''", "temporalio-cli"),
    ],
    ids=["sdk", "program"],
)
def test_the_lesson_runs_to_its_end_with_advice(root, removal, advice):
    lesson = nbformat.read(root / "notebooks/16_on_a_real_engine.ipynb", as_version=4)
    lesson.cells.insert(0, nbformat.v4.new_code_cell(removal))
    NotebookClient(lesson, kernel_name="python3").execute()
    assert any(advice in o.get("text", "") for c in lesson.cells for o in c.get("outputs", []))


def test_a_program_that_does_not_start_is_quoted():
    command = [sys.executable, "-c", "raise SystemExit('the port is taken')"]
    with pytest.raises(RuntimeError, match="the server did not start: the port is taken"):
        asyncio.run(running("the server", command).__aenter__())


def test_a_program_that_stays_silent_is_given_up(monkeypatch):
    monkeypatch.setattr("course_lib.bridges.temporal.processes.LONGEST_START", 0.1)
    command = [sys.executable, "-c", "input()"]
    with pytest.raises(RuntimeError, match="the server did not start: it printed nothing"):
        asyncio.run(running("the server", command).__aenter__())
