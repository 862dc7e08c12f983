import json

import pytest

from course_lib.cases.workflow_files import ORDER_INTAKE, SHOP_CI
from course_lib.cli import main
from course_lib.cli.edition import edition
from tests.bridges.files import content, n8n


@pytest.fixture
def course(capfd):
    def run(*words):
        status = main(["analyze", *map(str, words)])
        return status, *capfd.readouterr()

    return run


def test_json_holds_the_graph_as_read_and_nothing_else_is_printed(course, tmp_path):
    status, out, _ = course(ORDER_INTAKE, "--json", "--plot", tmp_path / "plot.png")
    data = json.loads(out)
    assert (status, data["tasks"]["Charge"], data["seconds"]) == (0, ["Merge", "Wait"], None)
    assert data["loops"] == {"loop at Charge": ["Charge", "Paid?", "Wait"]}
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


def test_typed_durations(course):
    _, out, _ = course(SHOP_CI, "--duration", "build=4:00", "--duration", "docs=1m")
    assert "critical path  build -> docs -> deploy" in out
    assert "for want of a duration: lint, unit, browser, deploy." in out


def test_a_problem_is_one_line(course, tmp_path):
    (tmp_path / "notes.txt").write_text("Buy milk", encoding="utf-8")
    for words, cause in [
        ([tmp_path / "notes.txt"], "not an n8n export"),
        ([tmp_path / "absent"], "Cannot open"),
        ([tmp_path], "is a folder"),
        ([SHOP_CI, "--duration", "biuld=1"], '"build"'),
        ([SHOP_CI, "--plot", tmp_path / "notes.txt"], ".png, .svg or .pdf"),
    ]:
        status, out, err = course(*words)
        assert (status, out, err.count("\n")) == (2, "", 1)
        assert cause in err


@pytest.mark.parametrize("options", [[], ["--json"], ["--duration", "*=1"]])
def test_names_cannot_control_the_terminal(course, tmp_path, options):
    name = "\x1b[2J\x07\x9b\r\u202e\ud800$\\frac{$"
    data = n8n({name: [[name], ["b"]]}) | {"name": name}
    (tmp_path / "file").write_bytes(content(data))
    status, out, _ = course(tmp_path / "file", *options, "--plot", tmp_path / "plot.svg")
    assert status == 0 and out.replace("\n", "").isprintable()
    assert name in json.loads(out)["tasks"] if "--json" in options else "\\x1b[2J" in out


def test_the_examples_reach_the_student_edition():
    assert f"course_lib/cases/workflow_files/{SHOP_CI.name}" in edition()
