"""A quiz: which of five designs have a race?"""

from course_lib.checks import quiz

exercise = quiz(
    "safe_or_race",
    answers={
        "a": ("safe", "Where in that line could the event loop switch to another task?"),
        "b": ("race", "Python reads `total` before the `await`. What can happen during the wait?"),
        "c": ("race", "How many lock objects are there, and who waits for which?"),
        "d": ("safe", "List what each node writes to. Does anything have two writers?"),
        "e": ("race", "Each run has one writer. How many writers does the file have?"),
    },
    hints=[
        "For each one, name the thing that is shared and count its writers.",
        "Then ask whether one writer can get in between another's read and its write.",
    ],
    lesson_learnt="Count the writers across every task, run and process that can reach the "
    "resource. Lesson 08 uses a database for the case in which there must be several.",
)
