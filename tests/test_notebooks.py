"""What nbval does not look at in the committed notebooks."""

import re
from importlib import import_module
from pathlib import Path

import nbformat
import pytest

from tests.checks.test_exercises import NOTEBOOKS

ROOT = Path(__file__).parents[1]
LESSONS = sorted(ROOT.glob("notebooks/[0-9]*.ipynb"))
MANUAL = sorted(ROOT.glob("docs/*.md"))
PAGES = [*LESSONS, *sorted(ROOT.glob("exercises/*/*.ipynb")), *MANUAL]


@pytest.mark.parametrize("path", [*PAGES, ROOT / "README.md"], ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    targets = re.findall(r"\]\((?!\w+:|#)([\w./-]+\.\w+)", path.read_text(encoding="utf-8"))
    assert [target for target in targets if not (path.parent / target).exists()] == []


@pytest.mark.parametrize("path", [*MANUAL, ROOT / "README.md"], ids=lambda path: path.name)
def test_links_to_a_section_find_its_heading(path):
    links = re.findall(r"\]\(([\w./-]+\.md)?#([\w-]+)\)", path.read_text(encoding="utf-8"))
    for page, section in links:
        text = (path.parent / (page or path.name)).read_text(encoding="utf-8").lower()
        headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
        assert section in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.name)
def test_a_lesson_is_stored_as_a_static_page_with_its_practice_unattempted(path):
    cells = nbformat.read(path, as_version=4).cells
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    bundles = [output.get("data", {}) for output in outputs]
    assert any("image/png" in bundle for bundle in bundles)
    assert not any("widget-view" in kind for bundle in bundles for kind in bundle)
    assert not any(output.output_type == "error" for output in outputs)
    states = [o.get("metadata", {}).get("course_check", {}).get("state") for o in outputs]
    assert states.count("not attempted") >= 2


def test_the_table_of_ideas_names_only_exercises_that_exist():
    table = (ROOT / "docs/teaching.md").read_text(encoding="utf-8").split("| graded |")[1]
    named = set()
    for lesson, practice, graded in re.findall(r"\| (\d\db?) \|(.*)\|(.*)\|", table):
        named |= {(lesson, name) for name in re.findall(r"`(\w+)`", practice)}
        named |= set(re.findall(r"(a\d+) `(\w+)`", graded))
    assert named
    assert named <= {
        (notebook.removeprefix("lesson_").split("_")[0], name)
        for notebook, module in NOTEBOOKS.items()
        for name in import_module(module).check.exercises
    }
