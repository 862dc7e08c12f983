"""The checks' shortcuts change no observation and no verdict."""

import time

import pytest

from course_lib.checks import Exercise, Fault
from course_lib.checks.engine import observing
from course_lib.checks.engine.judging import judge_all
from course_lib.checks.engine.observing import observe_all

CASES = [{"n": n, "criteria": ["odd" if n % 2 else "even"]} for n in range(12)]
ECHO = Exercise(
    name="echo",
    lesson="00_start_here",
    criteria=["even", "odd"],
    cases=lambda seed: CASES,
    observe=lambda answer, case: answer(case["n"]),
    judge=lambda case, result: [] if result == case["n"] else [Fault("It differs.", "")],
    hints=["Return it."],
    seconds=0.2,
)


def hang():
    while True:
        time.sleep(0.01)


@pytest.mark.parametrize("place", [0, 5, 11])
@pytest.mark.parametrize("act", [lambda: 1 / 0, lambda: print("hello"), hang])
def test_a_batch_blames_the_same_case(act, place, monkeypatch):
    def answer(n):
        return act() if n == place else n

    def outline(observations):
        return [each | {"failure": "failure" in each} for each in observations]

    batched = observe_all(ECHO, answer, CASES)
    monkeypatch.setattr(observing, "BATCH_SECONDS", 0)
    assert outline(batched) == outline(observe_all(ECHO, answer, CASES))


def test_a_result_is_known_to_be_right_only_for_its_own_case():
    known = set()
    for answer, score in (lambda n: n, 1), (lambda n: n - n % 2, 0.5), (lambda n: 1 // 0, 0):
        observations = observe_all(ECHO, answer, CASES)
        assert judge_all(ECHO, CASES, observations, known_right=known).score == score
