"""Test cells without a `check`, as an instructor may add them."""

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from course_lib.grading.course import CourseError
from course_lib.grading.scheme import read_scheme

# A cell worth 2 points: what it earns, and whether the instructor is asked to look.
TESTS = {
    "assert square(3) == 9": (2, False),
    "square(3) == 9": (2, False),
    "[square(3)]": (2, False),
    "1.5": (1.5, False),
    "import sys\nprint('careful', file=sys.stderr)": (2, False),
    "import asyncio\nassert await asyncio.sleep(0, True)": (2, False),
    "from ipywidgets import interact\ninteract(square, n=1)": (2, False),
    "square(3) == 8": (0, False),
    "import numpy as np\nnp.float64(0)": (0, False),
    "np.array(1) == 2": (0, False),
    "-1": (0, True),
    "float('nan')": (0, True),
    "99": (0, True),
    "async def test(): assert False\ntest()": (0, True),
    "await asyncio.Event().wait()": (0, False),
    "@interact(n=1)\ndef test(n): assert False": (0, False),
    "from ipywidgets import Output\nwith Output(): assert False": (0, False),
    "check('double', double)\nassert False": (0, False),
    "from tiny_checks import check as verify\nverify('double', None)": (0, False),
    "assert square(4) == 16": (2, False),
}


def add_tests(room, sources):
    notebook = nbformat.read(room.source(), 4)
    for number, source in enumerate(sources):
        marks = {"grade_id": f"t{number}", "grade": True, "points": 2, "locked": True}
        marks |= {"solution": False, "schema_version": 3}
        notebook.cells.append(new_code_cell(source, metadata={"nbgrader": marks}))
    nbformat.write(notebook, room.source())


@pytest.fixture(scope="module")
def marks(make_classroom):
    room = make_classroom()
    room.submit("ada")  # before the tests are added
    add_tests(room, TESTS)
    return dict(zip(TESTS, room.grade(cell_seconds=4)["ada"].marks[5:], strict=True))


@pytest.mark.parametrize("source", TESTS)
def test_a_plain_test_earns(marks, source):
    mark = marks[source]
    assert (mark.score, mark.needs_review) == TESTS[source]
    assert bool(mark.reason) == (mark.score < 2)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("if True:\n    check('double', double)", "a statement of its own"),
        ("check('double', double)\ncheck('triple', triple)", "a test cell of its own"),
        ("check('dubble', double)", 'no exercise "dubble"'),
        ("check('colours', colours)", "needs a hidden check"),
        ("check('colours', colours, key=colours)", "as a literal"),
        ("### AUTOTEST square(2)", "AUTOTEST"),
        ("assert (", "never closed"),
    ],
)
def test_a_test_that_would_pass_everyone_or_nobody_is_refused(classroom, source, message):
    add_tests(classroom, [source])
    with pytest.raises(CourseError, match=f'cell "t0" cannot be graded: .*{message}'):
        read_scheme(classroom.course.coursedir, "tiny")


def test_a_second_notebook_with_a_plot_to_mark_by_hand(classroom):
    marks = {"grade_id": "plot", "grade": True, "solution": True, "locked": False, "points": 5}
    cell = new_code_cell("pass", metadata={"nbgrader": marks | {"schema_version": 3}})
    notebook = new_notebook(cells=[new_markdown_cell("Draw a line."), cell])
    classroom.submit("ada")
    classroom.submit("bob")
    nbformat.write(notebook, classroom.source().with_name("drawing.ipynb"))
    notebook.cells[1].source = "import matplotlib.pyplot as plt\nplt.plot([1, 2]);"
    classroom.submit("ada", notebook, filename="drawing.ipynb")

    ada, bob = classroom.grade().values()

    assert [mark.score for mark in ada.marks] == [None, 4, 2, 2, 1, None]
    [output] = nbformat.read(ada.notebooks[0], 4).cells[1].outputs
    assert output.data["image/png"].startswith("iVBOR")
    assert (bob.marks[0].score, bob.notes) == (0, ["No file is a copy of drawing.ipynb."])
