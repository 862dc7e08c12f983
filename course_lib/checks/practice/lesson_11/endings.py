"""endings: the state in which five orders end up."""

from course_lib.checks import quiz

exercise = quiz(
    "endings",
    choices=["waiting", "completed", "rejected", "failed", "cancelled", "timed_out", "needs_human"],
    answers={
        "monday": ("waiting", "How long does the order workflow's approval wait?"),
        "late_yes": ("timed_out", "What had happened to the instance by the time she answered?"),
        "second_thoughts": ("cancelled", "The charge is allowed to finish. Can it be undone?"),
        "next_day": ("completed", "By the next day, was there still an instance to cancel?"),
        "warehouse_down": ("needs_human", "The goods are still reserved. Who must release them?"),
    },
    hints=[
        "Put the events in order of time. A terminal state never changes afterwards.",
        "An instance is called cancelled only once its effects have really been undone.",
    ],
    lesson_learnt="A terminal state never changes, and an undo that fails needs a person.",
)
