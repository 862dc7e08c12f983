"""No points for nothing: a kernel is told only inputs, and a judge wants its evidence."""

from course_lib.checks.engine.judging import judge_all
from course_lib.checks.engine.observing import observe_all
from course_lib.checks.engine.plain import from_json, to_json
from tests.checks.test_exercises import JUNK, SEEDS, solution
from tests.checks.test_exercises import pytest_generate_tests as pytest_generate_tests


def test_a_graded_kernel_is_told_only_inputs(notebook, exercise):
    assert exercise.inputs is not None or notebook.startswith("lesson_")
    assert not {"criteria", "expected", "key", "mistake", "seed"} & set(exercise.inputs or ())


def cut(value, keep):
    """The value with each of its outermost lists and sets cut to `keep(length)` items."""
    if isinstance(value, dict):
        return {name: cut(part, keep) for name, part in value.items()}
    if isinstance(value, tuple):
        return tuple(cut(part, keep) for part in value)
    if isinstance(value, list | set):
        items = value if isinstance(value, list) else sorted(value, key=repr)
        return type(value)(items[: keep(len(items))])
    return value


def test_a_judge_wants_evidence(notebook, exercise):
    """Reports that an answer could forge, if it got hold of the observer."""
    answer, key = solution(notebook, exercise)
    cases = list(exercise.cases(SEEDS[1]))
    true = [from_json(each["value"]) for each in observe_all(exercise, answer, cases)]

    def score(values):
        return judge_all(exercise, cases, [{"value": to_json(v)} for v in values], key).score

    for value in [*JUNK, (), "", [[]], [{}], ([], [])]:
        assert score([value] * len(cases)) == 0, f"the constant {value!r}"
    forgeries = {
        "the first case's report for all": true[:1] * len(cases),
        "the last case's report for all": true[-1:] * len(cases),
        "emptied lists": [cut(value, lambda length: 0) for value in true],
        "lists of one item": [cut(value, lambda length: 1) for value in true],
        "halved lists": [cut(value, lambda length: length // 2) for value in true],
    }
    assert [how for how, values in forgeries.items() if values != true and score(values) == 1] == []


def test_results_remembered_from_the_self_check_do_not_pass(notebook, exercise):
    """An answer that is data has no inputs, and practice is never graded."""
    shown, secret = ([exercise.inputs_of(c) for c in exercise.cases(seed)] for seed in SEEDS[:2])
    if exercise.inputs and not notebook.startswith("lesson_"):
        assert any(inputs not in shown for inputs in secret)
