"""runs_on: which version of a definition runs each order?"""

from course_lib.checks import quiz

exercise = quiz(
    "runs_on",
    answers={
        "waiting": (1, "When is an instance's version chosen: when it begins, or when it wakes?"),
        "fresh": (2, "Which version does `start` give to an event that it has never seen?"),
        "redelivered": (1, "Does the ledger let a duplicate make a new instance?"),
        "orphan": ("neither", "It began on version 1. Does the engine still have that by then?"),
    },
    hints=[
        "The version is stored with the instance, in the transaction that admits its event.",
        "For each order, ask when its instance was made, and if the engine has that version.",
    ],
    lesson_learnt="Retire a version only when its last instance has ended.",
)
