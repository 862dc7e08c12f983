"""The simulated restart, on answers that live in each kind of place."""

import linecache
import sqlite3
import subprocess
import sys
from importlib import import_module, invalidate_caches
from itertools import count
from pathlib import Path

import pytest

from course_lib.checks.restarting import another_process
from course_lib.sim.crashes import Scenario, every_crash
from course_lib.sim.restart import Program, separate_files

numbers = count()


@pytest.fixture
def module(imports, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)

    def run(*cells):
        name = f"answers_{next(numbers)}"
        (tmp_path / f"{name}.py").write_text("\n".join([imports, *cells]))
        invalidate_caches()
        return vars(import_module(name))

    return run


@pytest.fixture
def sourceless(imports, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*cells):
        exec("\n".join([imports, *cells]), namespace := {})
        return namespace

    return run


@pytest.fixture(params=["kernel", "module"])
def with_source(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["kernel", "module", "sourceless"])
def anywhere(request):
    return request.getfixturevalue(request.param)


def table(rows):
    return pytest.mark.parametrize(("given", "body"), rows.values(), ids=rows)


HIDING_PLACES = {
    "a rebound global": ("N = 0", "global N; N += 1; return N"),
    "a new global": ("", "global N; N = globals().get('N', 0) + 1; return N"),
    "a nested list": ("M = {'a': ([],)}", "M['a'][0].append(0); return len(M['a'][0])"),
    "a counter": ("M = Counter(a=5)", "M['a'] += 1; return M['a'] - 5"),
    "a helper's default": ("def f(*, m=[]): m.append(0); return len(m)", "return f()"),
    "a class": ("class C: pass", "C.n = getattr(C, 'n', 0) + 1; return C.n"),
    "an object": ("class C: n = 0\nc = C()", "c.n += 1; return c.n"),
    "a namespace": ("c = SimpleNamespace(n=0)", "c.n += 1; return c.n"),
    "slots": ("class C: __slots__ = 'n', 'unset'\nc = C(); c.n = 0", "c.n += 1; return c.n"),
    "a UserDict": ("M = UserDict(n=0)", "M['n'] += 1; return M['n']"),
    "a static method": (
        "M = []\nclass C: f = staticmethod(lambda: M.append(0) or len(M))",
        "return C.f()",
    ),
    "a cache": ("@cache\ndef f(): return []", "f().append(0); return len(f())"),
    "its own attribute": ("", "answer.n = getattr(answer, 'n', 0) + 1; return answer.n"),
    "an object's method": (
        "class C:\n def __init__(s): s.m = []\n def f(s): s.m.append(0); return len(s.m)\nc = C()",
        "return c.f()",
    ),
    "an argument": ("M = []\ndef f(m): m.append(0); return len(m)", "return f(M)"),
    "a partial": ("f = partial(lambda m: m.append(0) or len(m), [])", "return f()"),
    "a bound method": ("f = {}.setdefault", "f(0, []).append(0); return len(f(0))"),
    "a closure": (
        "def make(n=0):\n def f(): nonlocal n; n += 1; return n\n return f\nf = make()",
        "return f()",
    ),
}


@table(HIDING_PLACES)
def test_a_count_starts_again_and_the_live_one_is_not_touched(anywhere, given, body):
    live = anywhere(given, f"def answer(): {body}")["answer"]
    for number in range(2):
        answer = Program(live).start(number)
        assert [answer(), answer()] == [1, 2]
    assert live() == 1


@table(dict(list(HIDING_PLACES.items())[:12]))
def test_what_an_experiment_left_behind_is_gone_too(with_source, given, body):
    live = with_source(given, f"def answer(): {body}", "answer()", "tried = answer()")["answer"]
    assert Program(live).start(1)() == 1


@table(HIDING_PLACES)
def test_another_process_lends_the_live_answer_new_variables(kernel, given, body):
    answer, hashes = kernel(given, f"def answer(): {body}")["answer"], set()
    for number in 1, 2:
        with another_process(answer, number):
            assert [answer(), answer()] == [1, 2]
            hashes.add(hash("text"))
    assert (answer(), len({*hashes, hash("text")})) == (1, 3)


IN_LIBRARIES = {
    "the environment": ("", "os.environ['PAID'] = n = os.getenv('PAID', '') + '.'; return len(n)"),
    "a module": ("", "json.paid = getattr(json, 'paid', 0) + 1; return json.paid"),
    "a late import": (
        "",
        "import csv; vars(csv).setdefault('paid', []).append(0); return len(csv.paid)",
    ),
    "a module's constant": ("", "logging.DEBUG += 1; return logging.DEBUG - 10"),
}


@table(IN_LIBRARIES)
def test_what_is_kept_in_a_library_ends_with_the_process(anywhere, given, body):
    live = anywhere(given, f"def answer(): {body}")["answer"]
    for _story in range(2):
        with separate_files():
            for number in range(2):
                answer = Program(live).start(number)
                assert [answer(), answer()] == [1, 2]


IN_FUNCTIONS = {
    "hash": ("", "return hash('a')"),
    "hash of a tuple": ("", "return hash((1, 'a'))"),
    "today": ("", "return date.today().year"),
    "now": ("", "return datetime.datetime.now(datetime.UTC).month"),
    "a late import": ("", "from datetime import datetime; return datetime.now().weekday()"),
    "time": ("from time import time as now", "return now() // 86400"),
    "strftime": ("", "return time.strftime('%Y')"),
    "the pid": ("", "return os.getpid()"),
}
AT_THE_TOP = {
    "a constant": ("RUN = uuid4()", "return RUN"),
    "made from one": ("RUN = uuid4().hex\nKEY = f'k{RUN}'\ndel RUN", "return KEY"),
    "the day": ("DAY = str(date.today())", "return DAY"),
    "a default": ("def f(run=uuid4()): return run", "return f()"),
    "a class attribute": ("class C: run = uuid4()", "return C.run"),
    "a field": ("@dataclass\nclass C: run: str = uuid4().hex", "return C().run"),
    "a later change": ("M = {}\nX = 1\nM['run'] = uuid4()", "return M['run']"),
    "a loop": ("M = {}\nfor n in 'ab': M[n] = random.random()", "return M['b']"),
    "a set-up call": ("def go():\n global R\n R = uuid4()\ngo()", "return R"),
    "a closure": ("def make():\n r = uuid4()\n return lambda: r\nf = make()", "return f()"),
    "a set": ("", "return '|'.join({'a', 'b', 'c'})"),
    "a set's text": ("S = set('abc') - {'c'}", "return str(S)"),
    "a frozenset": ("", "return list(frozenset(x for x in 'abc'))"),
}


def differs(live):
    program = Program(live)
    return all(program.start(n)() != program.start(n + 1)() for n in range(2))


@table(IN_FUNCTIONS)
def test_the_next_process_sees_another(anywhere, given, body):
    assert differs(anywhere(given, f"def answer(): {body}")["answer"])


@table(AT_THE_TOP)
def test_the_next_process_makes_another(with_source, given, body):
    assert differs(with_source(given, f"def answer(): {body}")["answer"])


STEADY = {
    "numbers hash alike": ("", "return hash((1, 2.5)), list({3, 1, 2})"),
    "a sorted set": (
        "S = {'a', 'b'} | {'c'}",
        "return sorted(S), isinstance(S, set), S == {*'abc'}",
    ),
    "rebound since": ("X = 5\nY = X\nX = 6", "return X, Y"),
    "added to": ("X = [1]\nX += [2]\nX.append(3)\nY = X\nY.append(4)", "return X, X is Y"),
    "filled by a helper": ("M = {}\ndef put(m): m['a'] = 1\nput(M)", "return M"),
    "filled by a result": ("M = []\ndef f(): M.append(1)\nx = f()", "return M"),
    "a registry": (
        "M = {}\ndef known(f): M[f.__name__] = f; return f\n@known\ndef g(): return 1",
        "return M['g'](), M['g'] is g",
    ),
    "a registry that it adds to": (
        "M = {}\ndef put(k): M[k] = 1\nput('a')\nfor k in 'bc': put(k)",
        "put('d'); return M",
    ),
    "an enum in a table": (
        "class E(enum.Enum): A = 1\nM = {}\ndef put(m): m['a'] = E.A\nput(M)",
        "return M['a'] is E.A",
    ),
    "a sentinel": ("NO = object()\ndef f(x=NO): return x is NO", "return f(), f(NO)"),
    "an error": (
        "class No(Exception): pass\ndef f():\n try: raise No\n except No: return 1",
        "return f()",
    ),
    "super": (
        "class A:\n def f(s): return 1\nclass B(A):\n def f(s): return super().f() + 1",
        "return B().f(), isinstance(B(), A)",
    ),
    "a frozen dataclass": (
        "@dataclass(frozen=True)\nclass P: x: int\np = P(1)",
        "return p == P(1)",
    ),
    "a namedtuple": ("P = namedtuple('P', 'x')\np = P(1)", "return p.x, isinstance(p, P)"),
    "a decorator": (
        "def twice(f):\n @wraps(f)\n def g(): return 2 * f()\n return g\n@twice\ndef h(): return 2",
        "return h(), h.__name__",
    ),
    "a lock and a log": (
        "L = threading.Lock()\nG = logging.getLogger(__name__)",
        "G.info(0); return L.locked()",
    ),
    "a database": (
        "D = sqlite3.connect(':memory:')\nD.execute('create table t (x)')",
        "return D.execute('select count(*) from t').fetchone()",
    ),
    "a seeded generator": ("R = random.Random(1)\nM = [R.random() for _ in 'ab']", "return M"),
    "dates": (
        "K = {date: 'day'}",
        "d = date.today(); return isinstance(d, date), K[type(d)], date(2020, 1, 2)",
    ),
    "a seeded module": ("random.seed(7)\nSALT = random.random()", "return SALT"),
    "a union of classes": ("class A: pass\nEither = A | int", "return isinstance(A(), Either)"),
    "a name looked up": ("def g(): return 1", "return globals()['g']()"),
    "one of two branches": (
        "X = 1\nif X > 1: X = 2\ntry: Y = Z\nexcept NameError: Y = 3",
        "return X, Y",
    ),
    "under a main guard": ("X = 1\nif __name__ == '__main__': X = 2", "return X"),
}


@table(STEADY)
def test_what_works_goes_on_working(anywhere, given, body):
    live = anywhere(given, f"def answer(): {body}")["answer"]
    program = Program(live)
    results = [program.start(number)() for number in range(3)]
    assert results == [live()] * 3


@pytest.mark.parametrize(
    "cells",
    [
        ["def f(): return 1", "def answer(): return f()", "def f(): return 2"],
        ["X = 2", "def answer(): return X", "1 / 0\nX = 3"],
        ["def answer(): return 2", "1 / 0\ndef answer(): return 3", "def answer(:"],
        ["X = 1", "X = 2", "def answer(): return X", "X = missing"],
        ["X = 2", "def answer(): return X", "if X: X = 3; return"],
        [
            "from functools import singledispatch\nclass A: pass\n@singledispatch\ndef f(x): pass",
            "@f.register\ndef _(x: A): return 2",
            "def answer(): return f(A())",
        ],
        [
            "from pydantic import TypeAdapter\n@dataclass\nclass A: n: int",
            "READ = time.sleep(0.01) or TypeAdapter(A)",
            "def answer(): return 2 * (READ.validate_python({'n': 1}) == A(1))",
        ],
        ["X = 0\nY = X + 1", "%time X = 1", "def answer(): return X + Y"],
        [
            "SLOW, SEEN = [], []",
            "for n in [1]: time.sleep(0.01); SLOW.append(n); SEEN.append(n)",
            "def answer(): SEEN.append(0); return len(SLOW) * len(SEEN)",
        ],
        ["%%time\nX = 2", "def answer(): return X"],
        ["import asyncio\nX = await asyncio.sleep(0, 2)", "def answer(): return X"],
        ["1 + 1", "X = Out[2]", "7", "def answer(): return X"],
        ["from math import *", "def answer(): return floor(e)"],
        ["from __future__ import annotations", "def answer(x: Nothing = 2): return x"],
        [
            "from pydantic import BaseModel\nclass A(BaseModel): day: date",
            "class B(BaseModel): a: 'A'",
            "def answer(): return len([B(a=A(day=date.today())), pickle.dumps(A(day=date.min))])",
        ],
    ],
)
def test_an_untidy_kernel(kernel, cells):
    program = Program(kernel(*cells)["answer"])
    assert [program.start(number)() for number in range(3)] == [2, 2, 2]


def test_experiments_and_their_output_are_not_repeated(with_source, capsys):
    live = with_source(
        "def trace(): open('log', 'a').write('x')",
        "M = {}\nfor n in 'ab':\n M[n] = 1\n print(n)",
        "story = trace()",
        "def answer(): return SimpleNamespace(story=len(M)).story",
        "for n in 'ab':\n M.update(a=1)\n answer()\n trace()",
    )["answer"]
    capsys.readouterr()
    assert Program(live).start(1)() == 2
    assert (Path("log").read_text(), capsys.readouterr().out) == ("xxx", "")


def test_a_slow_table_is_not_made_again(with_source):
    live = with_source("M = [time.sleep(0.01)]", "def answer(): return M")["answer"]
    assert Program(live).start(1)() is live()


def test_a_program_keeps_to_the_code_that_it_was_made_from(kernel):
    live = kernel("def f(): return 'old'", "def answer(): return f()")["answer"]
    before = Program(live)
    kernel("def f(): return 'new'")
    assert (before.start(1)(), Program(live).start(1)()) == ("old", "new")


def test_a_module_beside_the_notebook_starts_again_too(kernel, module):
    name = module("RUN = uuid4()", "def run(): return RUN")["__name__"]
    assert differs(kernel(f"from {name} import run", "def answer(): return run()")["answer"])
    assert differs(kernel(f"import {name} as mine", "def answer(): return mine.RUN")["answer"])


def test_an_error_names_the_line_of_the_cell(kernel):
    with pytest.raises(ZeroDivisionError) as raised:
        Program(kernel("def answer():\n    return 1 / 0")["answer"]).start(1)()
    place = raised.traceback[-1]
    assert linecache.getline(str(place.path), place.lineno + 1).strip() == "return 1 / 0"


def test_the_grading_kernel_has_the_source_too():
    program = """
from course_lib.grading.kernel.shell import prepare, run
from course_lib.sim.restart import Program
shell = prepare()
run(shell, "from uuid import uuid4; RUN = uuid4()")
run(shell, "def answer(): return RUN")
program = Program(shell.user_ns["answer"])
assert program.start(0)() != program.start(1)()
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_files_are_put_back(tmp_path):
    for name in "changed", "removed", "moved":
        (tmp_path / name).write_text(name)
    with separate_files():
        (tmp_path / "changed").write_text("other")
        (tmp_path / "removed").unlink()
        (tmp_path / "folder").mkdir()
        (tmp_path / "moved").replace(tmp_path / "folder" / "moved")
        database = sqlite3.connect(tmp_path / "folder" / "notes.db")
        database.execute("CREATE TABLE notes (text)")
        database.close()
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {
        name: name for name in ("changed", "removed", "moved")
    }


SHOP = """
from course_lib.sim.crashes import crash_point, note
from course_lib.workflow import End, Step, Workflow

class Repeated(Exception): pass

class Bank:
    def __init__(self): self.keys = set()
    def pay(self, key):
        if key in self.keys: raise Repeated
        self.keys.add(key)
        note("engine", "bank", "pay", "effect")
        crash_point("after bank: pay")

def shop(pay_at_bank, key_of):
    def pay(context):
        try: pay_at_bank(key_of(context))
        except Repeated: pass
    step = Step("pay", effect="bank", key=["input"])
    return Workflow("shop", [step, End("completed", after=["pay"])]).bind(pay)
"""
BUILDS = {
    "an object": "def build(): bank = Bank(); return shop(lambda k: bank.pay(k), KEY), bank",
    "a method": "def build(): bank = Bank(); return shop(bank.pay, KEY), bank",
    "in a dict": "def build(): bank = Bank(); return shop(bank.pay, KEY), {'bank': bank}",
    "a global": "B = Bank()\ndef build(): return shop(lambda k: B.pay(k), KEY), B",
    "set by build": "def build(): global B; B = Bank(); return shop(lambda k: B.pay(k), KEY), (B,)",
}


@pytest.mark.parametrize("build", BUILDS.values(), ids=BUILDS)
@pytest.mark.parametrize(("key", "most"), [("context.key", 1), ("hash(context.key)", 2)])
def test_without_rebuild_the_services_alone_survive(anywhere, build, key, most):
    live = anywhere(SHOP, f"KEY = lambda context: {key}", build)
    stories = list(every_crash(Scenario(live["build"], [("/shop", "1", "A-1")])))
    assert max(len(story.effects) for story in stories) == most
    assert {story.endings[0].state for story in stories} == {"completed"}


def test_a_file_survives_a_restart_but_not_its_story(kernel):
    live = kernel(
        SHOP,
        "def KEY(context):\n"
        " if not Path('key').exists(): Path('key').write_text(uuid4().hex)\n"
        " return Path('key').read_text()",
        BUILDS["a method"],
        "def rebuild(bank): return shop(bank.pay, KEY)",
    )
    stories = list(every_crash(Scenario(live["build"], [("/", "1", 0)], rebuild=live["rebuild"])))
    assert {(len(story.effects), story.endings[0].state) for story in stories} == {(1, "completed")}
    assert len({key for story in stories for key in story.services.keys}) == len(stories)
    assert not Path("key").exists()


def test_ordinary_definitions_run_again_and_are_not_copied(kernel):
    live = kernel(
        "from pydantic import BaseModel\nclass Line(BaseModel): cents: int = 0",
        "class Kind(enum.Enum): A = 1",
        "@dataclass\nclass Bill:\n lines: list[Line]\n kind: Kind = Kind.A",
        "def answer(): return Line, Kind, Bill",
    )["answer"]
    classes = Program(live).start(1)()
    assert [each.__module__ for each in classes] == ["__main__ restarted"] * 3


def test_a_kernel_that_keeps_no_history(shell):
    shell.run_cell("from uuid import uuid4\nUNRECORDED = uuid4()", store_history=False)
    shell.run_cell("def unrecorded(): return UNRECORDED", store_history=False)
    assert differs(shell.user_ns["unrecorded"])
