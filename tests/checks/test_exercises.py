"""Every exercise is itself tested: with its stub, its solution, and other people's answers."""

import ast
import pkgutil
from dataclasses import replace
from functools import cache
from importlib import import_module
from pathlib import Path

import nbformat
import pytest
from IPython.core.inputtransformer2 import TransformerManager

from course_lib.checks import assess, practice
from course_lib.checks.engine import report
from course_lib.checks.engine.judging import UNJUDGED, assess_until_fault
from course_lib.checks.engine.plain import from_json, to_json

ROOT = Path(__file__).parents[2]
SEEDS = [0, 20270102, 2**63 + 5]  # the self-check's, and two as grading might draw them
IN_FULL = ["test_right_answers_score_full", "test_a_judge_wants_evidence"]  # run every case

NOTEBOOKS = {
    **{path.name: f"course_lib.checks.{path.name}" for path in sorted(ROOT.glob("solutions/a*"))},
    **{
        module.name: f"{practice.__name__}.{module.name}"
        for module in pkgutil.iter_modules(practice.__path__)
        if module.name.startswith("lesson_")
    },
}


def pytest_generate_tests(metafunc):
    if "exercise" in metafunc.fixturenames:
        pairs = {
            f"{notebook}-{name}": (notebook, exercise)
            for notebook, module in NOTEBOOKS.items()
            if metafunc.config.option.keyword not in NOTEBOOKS
            or metafunc.config.option.keyword == notebook
            for name, exercise in import_module(module).check.exercises.items()
        }
        test = metafunc.function.__name__
        params = [
            pytest.param(*pair, marks=[pytest.mark.slow] if is_slow(test, *pair) else [])
            for pair in pairs.values()
        ]
        metafunc.parametrize(("notebook", "exercise"), params, ids=pairs)


def is_slow(test, notebook, exercise):
    """nbval runs each solution once, and test_own_engine.py tries a10's wrong answers quickly."""
    if notebook == "a10_own_engine":
        return test in [*IN_FULL, "test_each_wrong_answer_gets_its_message"]
    return test in IN_FULL and is_long(exercise)


def is_long(exercise):
    return exercise.long or exercise.seconds > exercise.seconds_in_all


@cache
def answers_in(folder, assignment):
    """What each `check` call in an assignment is given, as {name: (answer, key)}."""
    found = {}
    namespace = {}

    def record(name, answer, key=None):
        found[name] = answer, key

    path = ROOT / folder / assignment / f"{assignment}.ipynb"
    for cell in nbformat.read(path, as_version=4).cells:
        marks = cell.metadata.get("nbgrader", {})
        if cell.cell_type != "code":
            continue
        if marks.get("grade"):
            exec(cell.source, namespace | {"check": record})
        else:
            tree = ast.parse(cell.source)
            tree.body = [node for node in tree.body if not isinstance(node, ast.Expr)]  # no showing
            exec(compile(tree, "<cell>", "exec"), namespace)
    return found


def lesson_stub(lesson, name):
    """What the lesson hands to `check`, and the state that its stored output shows."""
    [path] = ROOT.glob(f"notebooks/{lesson.removeprefix('lesson_')}_*.ipynb")
    statements = []
    for cell in nbformat.read(path, as_version=4).cells:
        if cell.cell_type == "code":
            statements += ast.parse(TransformerManager().transform_cell(cell.source)).body
            for output in cell.outputs:
                if (mark := output.get("metadata", {}).get("course_check", {})).get("name") == name:
                    [*_, call] = (s for s in statements if f"check('{name}'," in ast.unparse(s))
                    return evaluate(call.value.args[1], statements), mark["state"]
    raise AssertionError(f"{path.name} never checks {name}")


def evaluate(expression, statements):
    """Its value after those of the statements that it depends on, so the lesson need not run."""

    def names(node, context):
        every = [part for part in ast.walk(node) if isinstance(part, ast.Name)]
        return {part.id for part in every if isinstance(part.ctx, context)}

    wanted, needed = names(expression, ast.Load), []
    for statement in reversed(statements):
        if isinstance(statement, ast.Import | ast.ImportFrom):
            needed.append(statement)
            continue
        binds = {statement.name} if hasattr(statement, "name") else names(statement, ast.Store)
        if binds & wanted:
            local = {part.arg for part in ast.walk(statement) if isinstance(part, ast.arg)}
            local |= names(statement, ast.Store) if hasattr(statement, "name") else set()
            wanted = wanted - binds | names(statement, ast.Load) - local
            needed.append(statement)
    namespace = {"__name__": "__main__"}
    exec(compile(ast.Module(needed[::-1], []), "<lesson>", "exec"), namespace)
    return eval(ast.unparse(expression), namespace)


def solution(notebook, exercise):
    """The right answer and the instructor's key."""
    if notebook.startswith("lesson_"):
        return exercise.worked, None
    return answers_in("solutions", notebook)[exercise.name]


def others(notebook):
    return import_module(f"tests.checks.answers.{notebook}")


def test_it_is_well_made(notebook, exercise):
    if not notebook.startswith("lesson_"):
        assert (ROOT / "notebooks" / f"{exercise.lesson}.ipynb").exists()
    assert len(exercise.hints) >= 2
    assert (exercise.worked is not None) == notebook.startswith("lesson_")
    cases = list(exercise.cases(SEEDS[1]))
    assert cases == list(exercise.cases(SEEDS[1])) == from_json(to_json(cases))
    assert {c for case in cases for c in exercise.tested_by(case)} == set(exercise.criteria)


def test_the_stub_earns_nothing(notebook, exercise):
    if notebook.startswith("lesson_"):
        stub, shown = lesson_stub(notebook, exercise.name)
        assert assess(exercise, stub).state == shown in ("not attempted", "not yet")
    else:
        verdict = assess(exercise, answers_in("exercises", notebook)[exercise.name][0])
        assert (verdict.state, verdict.score) == ("not attempted", 0)


def test_right_answers_score_full(notebook, exercise):
    answer, key = solution(notebook, exercise)
    assert others(notebook).RIGHT[exercise.name]
    for right in [answer, *others(notebook).RIGHT[exercise.name]]:
        for seed in SEEDS if right is answer else SEEDS[:2]:
            verdict = assess(exercise, right, seed=seed, key=key)
            assert verdict.state == "passed", f"{right}, seed {seed}: {report.as_text(verdict)}"


def test_each_wrong_answer_gets_its_message(notebook, exercise):
    _, key = solution(notebook, exercise)
    wrong = others(notebook).WRONG[exercise.name]
    assert len(wrong) >= 3
    for answer, words in wrong:
        verdict = assess_until_fault(exercise, answer, key=key)
        if words not in report.as_text(verdict):  # they may be about a later criterion
            verdict = assess(exercise, answer, key=key)
        assert verdict.state == "not yet", answer
        assert words in report.as_text(verdict), answer
        assert set(verdict.faults) <= set(exercise.criteria)
        unshrunk = replace(exercise, shrink=None)
        assert assess_until_fault(unshrunk, answer, seed=SEEDS[1], key=key).faults, answer
    fault = next(iter(verdict.faults.values()))
    assert not fault.picture or fault.picture().png().startswith(b"\x89PNG")


JUNK = [None, 7, "text", [], {}, set(), [None], {"x": object()}, [[1.5]], float("nan")]


def returning(value):
    async def coroutine(*args, **kwargs):
        return value

    return [value, lambda *args, **kwargs: value, coroutine]


def test_junk_earns_nothing_and_gets_a_sentence(notebook, exercise):
    _, key = solution(notebook, exercise)
    cases = list(exercise.cases(0))
    firsts = [[c for c in cases if each in exercise.tested_by(c)][:3] for each in exercise.criteria]
    few = [case for case in cases if any(case in first for first in firsts)]
    for value in JUNK:
        for answer in returning(value):
            verdict = assess(replace(exercise, cases=lambda _: few, shrink=None), answer, key=key)
            if verdict.score:  # more cases can only lower it
                verdict = assess(exercise, answer, key=key)
            assert verdict.score == 0, (value, answer, report.as_text(verdict))
            for fault in verdict.faults.values():
                assert fault.misconception != UNJUDGED, (value, answer, fault.evidence)
