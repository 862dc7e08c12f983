import pytest

from course_lib.checks.forgetting import forgetter

HIDING_PLACES = {
    "a rebound global": ("N = 0", "global N; N += 1; return N"),
    "a new global": ("", "global N; N = globals().get('N', 0) + 1; return N"),
    "a nested list": ("M = {'a': ([],)}", "M['a'][0].append(0); return len(M['a'][0])"),
    "a counter": ("M = Counter(a=5)", "M['a'] += 1; return M['a'] - 5"),
    "a helper's default": ("def f(*, m=[]): m.append(0); return len(m)", "return f()"),
    "its own attribute": ("", "answer.n = getattr(answer, 'n', 0) + 1; return answer.n"),
    "a class": ("class C: pass", "C.n = getattr(C, 'n', 0) + 1; return C.n"),
    "an object": ("class C: n = 0\nc = C()", "c.n += 1; return c.n"),
    "a namespace": ("c = SimpleNamespace(n=0)", "c.n += 1; return c.n"),
    "slots": ("class C: __slots__ = 'n', 'unset'\nc = C(); c.n = 0", "c.n += 1; return c.n"),
    "a UserDict": ("M = UserDict(n=0)", "M['n'] += 1; return M['n']"),
    "a partial": ("f = partial(lambda m: m.append(0) or len(m), [])", "return f()"),
    "a bound method": ("f = {}.setdefault", "f(0, []).append(0); return len(f(0))"),
    "a static method": (
        "M = []\nclass C: f = staticmethod(lambda: M.append(0) or len(M))",
        "return C.f()",
    ),
    "a cache": ("@cache\ndef f(): return []", "f().append(0); return len(f())"),
    "a closure": (
        "def make(n=0):\n def f(): nonlocal n; n += 1; return n\n return f\nf = make()",
        "return f()",
    ),
}
IMPORTS = "from collections import *; from functools import *; from types import *"


def notebook(given, body):
    variables = {"__name__": "__main__"}
    exec(f"{IMPORTS}\n{given}\ndef answer(): {body}", variables)
    return variables


@pytest.mark.parametrize(("given", "body"), HIDING_PLACES.values(), ids=HIDING_PLACES)
def test_a_count_starts_again(given, body):
    answer = notebook(given, body)["answer"]
    forget = forgetter(answer)
    for _ in range(2):
        assert [answer(), answer()] == [1, 2]
        forget()


def test_the_rest_of_the_notebook_is_left_alone():
    variables = notebook("mine = []; loop = [1]; loop.append(loop)", "return loop[0]")
    forget = forgetter(variables["answer"])
    variables["mine"].append("work")
    forget()
    assert (variables["mine"], variables["answer"]()) == (["work"], 1)


def test_a_helper_that_was_redefined_since_stays_so():
    variables = notebook("def helper(): return 'old'", "return helper()")
    forget = forgetter(variables["answer"])
    exec("def helper(): return 'new'", variables)
    forget()
    assert variables["answer"]() == "new"
