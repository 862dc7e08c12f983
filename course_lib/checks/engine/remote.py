"""Observing in another process, as grading does: what the grader sends, and what the kernel does.

The kernel runs a student's code, so it is told only the inputs. It could also tell a case by its
place in the list or by its criteria, so the cases run in a shuffled order and criteria are numbers.
"""

from collections.abc import Sequence
from random import Random

from course_lib.checks.engine.exercise import Case, Exercise
from course_lib.checks.engine.observing import Observation, Request, observe_each, requests_for
from course_lib.checks.engine.plain import from_json, to_json


def encode_requests(exercise: Exercise, cases: Sequence[Case], seed: int) -> list[str]:
    """In the grader: a line of JSON for each case."""
    shuffled = Random(seed).sample(list(exercise.criteria), len(exercise.criteria))
    return [
        to_json([inputs, sorted(map(shuffled.index, at_stake))])
        for inputs, at_stake in requests_for(exercise, cases)
    ]


def observe_requests(exercise: Exercise, answer: object, lines: Sequence[str]) -> list[Observation]:
    """In the kernel: an observation for each line, in the lines' order."""
    requests = [Request(*from_json(line)) for line in lines]
    chance = Random(sum("".join(lines).encode()))  # repeats in a regrade, however sets are ordered
    places = chance.sample(range(len(requests)), len(requests))
    made = observe_each(exercise, answer, [requests[place] for place in places])
    observations = dict(zip(places, made, strict=True))
    return [observations[place] for place in range(len(requests))]
