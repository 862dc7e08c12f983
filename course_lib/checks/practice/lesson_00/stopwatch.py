"""Minutes and seconds as text: a first exercise, to learn how a check works."""

import re

from course_lib.checks import Case, Cases, Fault, Faults, example, practice_exercise

SPLITS, PADS = "splits a time into minutes and seconds", "writes the seconds with two digits"


def stopwatch(seconds: int) -> str:
    minutes, rest = divmod(seconds, 60)
    return f"{minutes}:{rest:02}"


def cases(seed: int) -> Cases:
    for seconds in 75, 65, 110, 30, 120, 0, 3599, *range(60, 3600, 263):
        yield example(PADS if seconds % 60 < 10 else SPLITS, seconds=seconds)


def judge(case: Case, text: str) -> Faults:
    if not (parts := re.fullmatch(r"([0-9]{1,9}):([0-9]{1,9})", text)):
        yield Fault("The text is not two whole numbers with a colon between them.")
    elif (meant := 60 * int(parts[1]) + int(parts[2])) != case["seconds"]:
        yield Fault("The text stands for another time.", f"That is {meant} seconds.")
    elif int(parts[2]) >= 60:
        yield Fault("A whole minute is left among the seconds.", "Seconds stop at 59.")
    elif len(parts[2]) != 2:
        why = "A stopwatch always shows two digits after the colon."
        yield Fault("The seconds do not have two digits.", why)
    elif parts[1] != str(int(parts[1])):
        yield Fault("The minutes have a zero in front.", "Only the seconds are padded.")


exercise = practice_exercise(
    stopwatch,
    cases,
    judge,
    describe="{seconds} seconds",
    hints=[
        "Try 65 seconds by hand. What does a stopwatch show after the colon?",
        "`//` gives the whole minutes, and `%` gives the seconds that are left.",
        'A format can pad a number with zeros: `f"{7:03}"` is "007".',
    ],
    lesson_learnt="The library has this as `clock`, and the lessons use it for every time.",
)
