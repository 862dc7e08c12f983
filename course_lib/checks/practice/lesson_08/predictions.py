"""A quiz: what will the ledger say at the end of each story?"""

from course_lib.checks import quiz

exercise = quiz(
    "predictions",
    answers={
        "restart": ("duplicate", "The ledger is a file. What does a restart do to a file?"),
        "double_click": ("new", "It compares source and id. Does it know what an order is?"),
        "late_retry": ("new", "What is left of the event after `forget`?"),
        "forged": ("conflict", "Someone else used this source and id first. Can the ledger tell?"),
        "schedule": ("duplicate", "Both machines make the id from the date. Do the events differ?"),
    },
    hints=[
        "Answer with what the ledger will say, and not with what the shop would like to hear.",
        "It asks two things: do I hold this source and id, and if so, is the payload the same?",
    ],
    lesson_learnt="A ledger recognises a source and id until it forgets them. It cannot recognise a"
    " repeated order or a false sender.",
)
