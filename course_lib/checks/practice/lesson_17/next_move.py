"""next_move: retry a stuck instance, or settle it?"""

from course_lib.checks import quiz

exercise = quiz(
    "next_move",
    answers={
        "outage": ("retry", "What does the bank do with a key that it has seen this morning?"),
        "listed": ("happened", "Would a bank that has forgotten the key recognise a repeat?"),
        "pending": ("find out more", "Can a transfer that is still in a queue yet be made?"),
        "final": ("did not happen", "Is anything still on its way? And is there a key to use?"),
    },
    hints=[
        "A retry needs no evidence, but only while the service still knows the key.",
        '"Did not happen" must also mean that it never will.',
    ],
    lesson_learnt="Retry while the service knows the key. Otherwise find out what happened.",
)
