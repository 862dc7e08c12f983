"""The short forms, what a kernel is told, and long checks."""

import asyncio
from dataclasses import replace
from typing import Literal

import pytest

from course_lib.checks import (
    Fault,
    assess,
    awaitable,
    compare_with,
    counterexample_exercise,
    data_exercise,
    diagnose,
    example,
    fault_at,
    function_exercise,
    now,
    observed_exercise,
    practice_exercise,
    quiz,
    require,
    show,
)
from course_lib.checks.authoring.call_log import bars, service
from course_lib.checks.authoring.crossing import dropping
from course_lib.checks.authoring.graph_exercises import graph_exercise
from course_lib.checks.engine.judging import assess_until_fault, judge_all
from course_lib.checks.engine.remote import encode_requests, observe_requests
from course_lib.checks.engine.report import as_text
from course_lib.checks.graphs import graph
from course_lib.sim import simulate

COMMON = {"lesson": "00_start_here", "hints": []}


def cases(seed):
    for n in range(1, 21):
        size = "small" if n < 10 else "large"
        yield example(size, by=2, n=n, expected=n - 2, mistake="Not the difference.", why="Secret.")


def minus(**options):
    defaults = {"criteria": ["small", "large"], "cases": cases, "inputs": ["n", "by"]}
    return function_exercise("minus", **{"returns": int} | COMMON | defaults | options)


def test_a_function_gets_its_inputs_in_the_order_named():
    assert assess(minus(), lambda n, by: n - by).state == "passed"
    report = as_text(assess(minus(), lambda n, by: by - n))
    assert "Not the difference.\n\n  With n=1, by=2, you returned 1.\n  It should be -1." in report
    assert "one of 1, 2" in as_text(assess(minus(returns=Literal[1, 2]), lambda n, by: True))


def test_an_awaited_function_runs_in_virtual_time():
    assert assess(minus(awaited=True), lambda n, by: asyncio.sleep(999, n - by)).state == "passed"
    assert "async def" in as_text(assess(minus(awaited=True), lambda n, by: n - by))


def test_a_fault_marks_the_exercises_picture():
    exercise = minus(
        judge=lambda case, result: [Fault("No.", marked=["x"])],
        picture=lambda case, marked: (case["n"], marked),
    )
    assert assess(exercise, max).faults["small"].picture() == (1, ["x"])


def test_a_kernel_learns_neither_answers_nor_criteria_nor_a_cases_place():
    exercise, made, seen = minus(), list(cases(0)), []
    lines = encode_requests(exercise, made, seed=5)
    assert not any(word in "".join(lines) for word in ["expected", "Secret", "small", "large"])
    observations = observe_requests(exercise, lambda n, by: seen.append(n) or n - by, lines)
    assert judge_all(exercise, made, observations).state == "passed"
    assert seen != sorted(seen) == list(range(1, 21))


def test_a_long_check_stops_at_its_first_fault_and_shrinks_it():
    def shrink(case, fails):
        smaller = case | {"by": 0, "expected": case["n"]}
        return smaller if fails(smaller) else case

    steps, exercise = [], replace(minus(), shrink=shrink)
    verdict = assess_until_fault(
        exercise, lambda n, by: min(n, 2) - by, progress=lambda *step: steps.append(step)
    )
    assert (steps, verdict.untried, verdict.score) == ([(1, 20), (2, 20)], {"large"}, 0)
    assert "With n=3, by=0" in as_text(verdict) and "○ large" in as_text(verdict)
    assert assess_until_fault(exercise, lambda n, by: n - by).state == "passed"
    assert assess_until_fault(exercise, ...).state == "not attempted"


def test_an_answer_is_prepared_once():
    made = []
    exercise = replace(minus(), prepare=lambda answer: made.append(answer) or int.__sub__)
    assert (assess(exercise, "it").state, made) == ("passed", ["it"])


def test_missing_evidence_fails_and_calls_for_review():
    verdict = assess(minus(judge=lambda case, result: require(result, "a run") or []), lambda *_: 0)
    assert verdict.score == 0 and verdict.review and "lacks a run" in as_text(verdict)


@pytest.mark.parametrize(
    ("answer", "score", "words"),
    [
        ({"odd": 1, "even": 2}, 1, "passed"),
        ({"odd": 2, "even": 2}, 0.5, "Not odd."),
        ({"odd": ..., "even": 2}, 0.5, "still to do"),
        ({"even": "2"}, 0, 'has no "odd"'),
    ],
)
def test_counterexamples_are_judged_one_by_one(answer, score, words):
    def judge(goal, n):
        if n % 2 != (goal == "odd"):
            yield Fault(f"Not {goal}.")

    goals = {"odd": "is odd", "even": "is even"}
    exercise = counterexample_exercise("both", goals=goals, shape=int, judge=judge, **COMMON)
    verdict = assess(exercise, answer)
    assert verdict.score == score and words in as_text(verdict)


def test_data_loses_the_criterion_that_a_fault_names():
    def judge(items):
        return [] if items == sorted(items) else [Fault("Unsorted.", criterion="order")]

    exercise = data_exercise(
        "x", criteria=["order", "rest"], shape=list[int], judge=judge, **COMMON
    )
    assert [assess(exercise, answer).score for answer in ([1, 2], [2, 1], "12")] == [1, 0.5, 0]


def test_a_quiz_from_one_table():
    exercise = quiz("q", choices=[1, 2], answers={"a": (1, "Less."), "b": (2, "More.")}, **COMMON)
    assert assess(exercise, exercise.worked).state == "passed"
    assert "More." in as_text(assess(exercise, {"a": 1, "b": 1}))


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (sum, "passed"),
        (lambda items: sum(set(items)), "Repeats are lost.\n\n  With items=[4, 4], you returned 4"),
        (lambda items: sum(map(abs, items)), "With items=[-2], you returned 2.\n  It should be -2"),
    ],
)
def test_a_reference_names_the_misreading_on_the_smallest_input(answer, words):
    exercise = minus(
        criteria=["adds"],
        cases=lambda seed: [{"items": [7, 4, -2, 4, 9]}],
        inputs=["items"],
        judge=compare_with(
            lambda items: sum(items), {"Repeats are lost.": lambda items: sum(set(items))}
        ),
        shrink=dropping("items", "absent"),
    )
    assert words in as_text(assess(exercise, answer))


def test_a_dict_is_shrunk_too():
    assert dropping("d")({"d": {1: 2, 3: 4}}, lambda case: 3 in case["d"]) == {"d": {3: 4}}


def test_the_first_true_sign_is_the_diagnosis():
    assert diagnose({"a": [], "b": [0], "c": True}) == "b"
    assert diagnose({"a": 0}, "other") == "other"
    assert fault_at("pay", "No.", "is late.") == Fault("No.", '"pay" is late.', marked=["pay"])


def test_an_async_observer_logs_calls_in_virtual_time():
    async def observe(answer, case):
        log = []
        slow, down = service(log, "slow", 900, tidying=1), service(log, "down", 5, OSError())
        await awaitable(answer(slow, down, service(log, "quick", case["wait"], "it")))
        return bars(log), log[0]["inputs"], now()

    async def answer(slow, down, quick):
        assert await quick(given := [1]) == "it"
        given.clear()
        await asyncio.gather(asyncio.wait_for(slow(), 60), down(), return_exceptions=True)

    def judge(case, record):
        ran, inputs, ended = record
        yield Fault("Seen.", f"{sorted(ran)} {inputs} {ended}")

    parts = {"cases": lambda seed: [{"wait": 2}], "observe": observe, "judge": judge}
    exercise = observed_exercise("x", criteria=["all"], inputs=["wait"], **parts, **COMMON)
    ran = [
        ("down", 2.0, 7.0, "failed"),
        ("quick", 0.0, 2.0, "done"),
        ("slow", 2.0, 63.0, "cancelled"),
    ]
    assert assess(exercise, answer).faults["all"].evidence == f"With wait=2:\n{ran} ([1],) 63.0"


def test_a_service_logs_an_input_that_nobody_awaited():
    log = []
    simulate(service(log, "post", 1)(asyncio.sleep(1)))
    assert show(log[0]["inputs"]) == "(<a coroutine that nobody awaited>,)"


def test_practice_takes_its_form_from_the_worked_answer():
    def less(n: int, by: int) -> int:
        return n - by

    exercise = practice_exercise(
        less, cases, compare_with(less), describe="{n} less {by}", hints=[]
    )
    assert (exercise.name, exercise.criteria) == ("less", ["small", "large"])
    assert assess(exercise, exercise.worked).state == "passed"
    assert "With 1 less 2, you returned 3." in as_text(assess(exercise, int.__add__))
    assert "should be a whole number" in as_text(assess(exercise, lambda n, by: "1"))


def test_a_shape_can_name_the_fields_of_a_dict():
    shape = {"name": str, "cents": int}
    exercise = data_exercise("bill", criteria=["fits"], shape=shape, judge=lambda _: [], hints=[])
    assert assess(exercise, {"cents": 5, "name": "Elm"}).state == "passed"
    for wrong in {"name": "Elm"}, {"name": "Elm", "cents": 5, "tax": 1}:
        assert 'should be ["name", "cents"]' in as_text(assess(exercise, wrong))
    report = as_text(assess(exercise, {"name": "Elm", "cents": "5"}))
    assert '"cents" in `bill` should be a whole number' in report


def test_a_quizs_choices_do_not_follow_the_order_of_its_answers():
    exercise = quiz("q", answers={"a": ("yes", "?"), "b": ("no", "?")}, hints=[])
    assert 'Choose from "no", "yes".' in as_text(assess(exercise, {"a": "perhaps"}))


def test_a_failing_graph_is_shrunk_without_changing_its_diagnosis():
    def judge(case, result):
        if any(task["deps"] for task in case["tasks"].values()):
            yield Fault("An edge is lost.")
        else:
            yield Fault("Something else is wrong.")

    exercise = graph_exercise(
        "edges",
        criteria=["finds them"],
        cases=lambda seed: [{"tasks": graph("a -> b -> c -> d", "a -> d", "e")}],
        inputs=["tasks"],
        returns=int,
        judge=judge,
        hints=[],
    )
    [fault] = assess(exercise, len).faults.values()
    assert fault.misconception == "An edge is lost."
    assert fault.evidence == "With c -> d, you returned 2."
