"""homes: does each job belong in the workflow or in an activity?"""

from course_lib.checks import quiz

exercise = quiz(
    "homes",
    answers={
        "compare the total with 1000": ("workflow", "The total is in the history. Can it change?"),
        "read today's exchange rate": ("activity", "It only reads. Would a replay get the same?"),
        "ask a model for a category": ("activity", "Would the model say the same on every replay?"),
        "wait two days": ("workflow", "An activity dies with its worker. A timer does not."),
        "read a limit from a file": ("activity", "Someone may edit the file before a replay."),
    },
    hints=[
        "Workflow code runs again at each replay, perhaps next week on another machine.",
        "Anything that looks outside needs its result recorded, even if it changes nothing.",
    ],
    lesson_learnt="A read may give another answer at replay, so it is an activity too.",
)
