"""The checks of the assignment that the grading tests use."""

import random

from course_lib.checks import Checks, Exercise, Fault, expect, quiz, show

POSITIVE, NEGATIVE = "positive numbers", "negative numbers"


def cases(seed):
    chance = random.Random(seed)
    yield {"n": chance.randrange(3, 10**6), "criteria": [POSITIVE]}
    yield {"n": -chance.randrange(3, 10**6), "criteria": [NEGATIVE]}


def multiply(name, factor):
    def judge(case, observation):
        if observation == "break the judge":
            raise KeyError(observation)
        if expect(observation, int) != factor * case["n"]:
            yield Fault("The product is wrong.", f"{case['n']} gave {show(observation)}.")

    return Exercise(
        name=name,
        lesson="00_start_here",
        criteria=[POSITIVE, NEGATIVE],
        cases=cases,
        observe=lambda answer, case: answer(case["n"]),
        judge=judge,
        hints=["Multiply."],
        seconds=0.5,
    )


colours = quiz(
    "colours",
    lesson="00_start_here",
    choices={"sky": ["blue", "green"], "grass": ["blue", "green"]},
    hints=["Look outside."],
    nudges={"sky": "Look up.", "grass": "Look down."},
)

check = Checks(multiply("double", 2), multiply("triple", 3), colours, graded=True)
