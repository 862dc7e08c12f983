"""Ordinary code works at grading. A loss that the grader's machine may explain is never silent."""

import sys
from tempfile import gettempdir

import pytest

from course_lib.grading.intake.names import slug
from course_lib.grading.kernel import sandbox

pytestmark = pytest.mark.skipif(
    not sandbox.landlock_version() or any(sandbox.gaps()), reason="this system has no full sandbox"
)

RIGHT = "def double(n): return 2 * n"
TWICE = "def twice(n): return 2 * n\n"
WORKS = {
    "a pool": f"import multiprocessing\n{TWICE}def double(n):\n"
    "    with multiprocessing.Pool(2) as pool: return pool.map(twice, [n])[0]",
    "an executor": f"from concurrent.futures import ProcessPoolExecutor\n{TWICE}def double(n):\n"
    "    with ProcessPoolExecutor(2) as pool: return pool.submit(twice, n).result()",
    "a shared value": "import multiprocessing as mp\ndef double(n):\n    total = mp.Value('q', n)\n"
    "    def add():\n        with total.get_lock(): total.value += n\n"
    "    child = mp.Process(target=add); child.start(); child.join(); return total.value",
    "a temporary log": "import logging, os, tempfile\nlog = logging.getLogger('mine')\n"
    "log.addHandler(logging.FileHandler(os.path.join(tempfile.gettempdir(), 'a.log')))\n"
    "def double(n): log.error(n); return 2 * n",
    "a refusal that costs nothing": f"import socket\nsocket.socket()\n{RIGHT}",
}
LOG = f"{gettempdir()}/course-test.log"
REVIEWED = {
    "a log outside": (f"def double(n): open({LOG!r}, 'a'); return 2 * n", f'writes "{LOG}"'),
    "a swallowed refusal": (
        f"def double(n):\n    try: open({LOG!r}, 'a')\n    except OSError: return 0\n"
        "    return 2 * n",
        "only its own folder",
    ),
    "a socket": ("import socket\ndef double(n): socket.socket(); return 2 * n", "no network"),
    "a module beside it": ("from helper import double", 'imports "helper"'),
    "all of a module": ("from helper import *", 'imports "helper"'),
    "a swallowed import": (
        "try: import pandaz\nexcept ImportError: pandaz = None\ndouble = lambda n: pandaz.twice(n)",
        'imports "pandaz"',
    ),
    "a file beside it": ("k = int(open('k.txt').read())\ndouble = lambda n: k * n", "k.txt"),
    "a variable": ("import os\ndef double(n): return int(os.environ['K']) * n", 'variable "K"'),
    "a newer function": ("import math\ndouble = lambda n: math.twice(n)", "math.twice"),
}
if sys.version_info < (3, 12):
    REVIEWED["an f-string"] = ('def double(n): return int(f"{dict(k=2)["k"]}") * n', "Python 3.12")
    REVIEWED["a type parameter"] = ("def double[T](n: T): return 2 * n", "Python 3.12")
NEW_USES = {
    (3, 12): ["(1).is_integer()", "sqlite3.connect(':memory:', autocommit=True)"],
    (3, 13): ["asyncio.Queue().shutdown()", "'a'.replace('a', 'b', count=1)"],
    (3, 14): ["datetime.date.strptime('2026', '%Y')", "map(abs, [], strict=True)"],
}
for version, uses in NEW_USES.items():
    for use in uses if sys.version_info < version else ():
        source = f"import asyncio, datetime, sqlite3\ndef double(n): {use}; return 2 * n"
        REVIEWED[slug(use)] = (source, f"Python 3.{version[1]}")
NEW_METHOD = "import decimal\ndef double(n): return decimal.Decimal(n).twice()"
NEW_ARGUMENT = "import statistics\ndef double(n): return statistics.mean([n], times=2)"
FINAL = {
    "a method that no Python has": "def double(n): return n.twice()",
    "a method of a class that lacks it": NEW_METHOD,
    "an optional variable": "import os\ndef double(n): return int(os.getenv('K', 1)) * n",
    "wrong": "def double(n): return n",
    "raises": "def double(n): return n / 0",
    "a missing colon": "def double(n)\n    return 2 * n",
    "imports and draws": "import matplotlib.pyplot as plt, networkx, mimetypes\nplt.plot([1])\n"
    "plt.savefig('a.png')\nimport asyncio\ndef double(n): return asyncio.run(asyncio.sleep(0, n))",
}
LATER_REVIEWED = {"a later method": NEW_METHOD, "a later argument": NEW_ARGUMENT}
LATER_FINAL = {
    "a later Python's missing colon": FINAL["a missing colon"],
    "a later Python's None": "def double(n): return [n].sort().pop()",
    "a later Python's division": FINAL["raises"],
}


@pytest.fixture(scope="module")
def graded(make_classroom):
    room = make_classroom()
    clean = room.notebook()
    [answer] = [cell for cell in clean.cells if cell.id == "double"]
    for student, source in (WORKS | FINAL | {s: each[0] for s, each in REVIEWED.items()}).items():
        answer.source = source
        room.submit(student, clean)
    clean.metadata.language_info = {"name": "python", "version": "3.99.0"}
    answer.source = "def double(n: Later): return 2 * n"
    room.submit("a later Python", clean)
    for student, source in (LATER_REVIEWED | LATER_FINAL).items():
        answer.source = source
        room.submit(student, clean)
    return room.grade()


@pytest.mark.parametrize("student", WORKS)
def test_ordinary_code_works(graded, student):
    double = graded[student].marks[0]
    assert (double.score, double.review) == (4, "")


@pytest.mark.parametrize("student", REVIEWED)
def test_a_loss_to_the_environment_is_up_for_review(graded, student):
    double, triple, *_ = graded[student].marks
    assert double.score == 0 and REVIEWED[student][1] in double.review
    assert (triple.score, triple.review) == (2, "")


@pytest.mark.skipif(sys.version_info >= (3, 14), reason="annotations are not evaluated")
def test_the_notebook_says_which_python_it_was_written_with(graded):
    assert "Python 3.99" in graded["a later Python"].marks[0].review


@pytest.mark.parametrize("student", LATER_REVIEWED)
def test_any_method_or_argument_may_be_a_later_pythons(graded, student):
    assert "Python 3.99" in graded[student].marks[0].review


@pytest.mark.parametrize("student", [*FINAL, *LATER_FINAL])
def test_the_students_own_mistake_is_final(graded, student):
    double = graded[student].marks[0]
    assert (double.score, double.review) == (0, "")


def test_the_first_error_is_recorded(graded):
    double = graded["a missing colon"].marks[0]
    assert "SyntaxError" in double.error
    assert "SyntaxError" in next(iter(double.verdict.faults.values())).evidence


def test_an_error_that_a_story_catches_is_up_for_review_too(make_classroom):
    room = make_classroom("a10_own_engine")
    room.submit("ada", solved=False, admit="import math\ndef admit(*given, **named): math.twice")
    [admit] = [mark for mark in room.grade()["ada"].marks if mark.name == "admit"]
    assert admit.score == 0 and "math.twice" in admit.review
