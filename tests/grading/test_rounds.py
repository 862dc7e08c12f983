"""A long check leaves out cases at grading, and gives the verdict that all of them would."""

from dataclasses import replace
from random import Random

import pytest

from course_lib.checks import assess, example, function_exercise
from course_lib.checks.engine.judging import judge_all
from course_lib.checks.engine.remote import observe_requests
from course_lib.checks.engine.report import as_text
from course_lib.grading import rounds
from course_lib.grading.kernel.client import Reply
from course_lib.grading.paper import Check

ECHO = function_exercise(
    "echo",
    criteria=["a", "b", "c"],
    cases=lambda seed: [example("abc"[n % 3], n=n, expected=n) for n in range(60)],
    inputs=["n"],
    hints=["Return it."],
    long=True,
)


class Kernel:
    def __init__(self, wrong_on):
        self.answer, self.requests = lambda n: -1 if n in wrong_on else n, []

    def observe(self, check, answer, places):
        self.requests.append(places)
        lines = [check.cases_json[place] for place in places]
        return Reply(observations=observe_requests(check.exercise, self.answer, lines))


def graded(kernel, exercise=ECHO):
    check = Check("", exercise, "echo", None, 0)
    reply = rounds.observe_in_rounds(check, "echo", kernel)
    return judge_all(exercise, check.cases, reply.observations)


@pytest.mark.parametrize("seed", range(12))
def test_the_report_is_that_of_all_cases(seed):
    kernel = Kernel(Random(seed).sample(range(60), seed))
    assert as_text(graded(kernel)) == as_text(assess(ECHO, kernel.answer))


def test_only_the_cases_of_a_lost_criterion_are_left_out():
    graded(kernel := Kernel({0}))
    observed = sorted(place for request in kernel.requests for place in request)
    assert observed == [n for n in range(60) if n == 0 or n % 3]


def test_a_short_check_is_one_request():
    graded(kernel := Kernel({0}), replace(ECHO, long=False))
    assert kernel.requests == [list(range(60))]


def test_a_slow_answer_does_not_get_its_time_limit_again_and_again(monkeypatch):
    monkeypatch.setattr(rounds, "SHARE_IN_ROUNDS", 0)
    graded(kernel := Kernel({0}))
    assert kernel.requests == [list(range(60))]
