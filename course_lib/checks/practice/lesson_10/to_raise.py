"""to_raise: which number to raise after a change."""

from course_lib.checks import quiz

exercise = quiz(
    "to_raise",
    answers={
        "rounding": ("handler version", "Is a new key wanted? How will you tell which code ran?"),
        "rerun": ("nothing", "If the first charge went through, which key must the second carry?"),
        "recharge": ("intent", "The bank remembers the first key. What would it do with a repeat?"),
        "scale": ("schema version", "A newer handler may read a score of 1 written days ago."),
    },
    hints=[
        "Only one of these numbers is part of the idempotency key.",
        "Ask who needs to notice the change: the bank, a later step, a person, or nobody.",
    ],
    lesson_learnt="The intent is for the service, the schema for later steps, and the handler "
    "version for whoever investigates.",
)
