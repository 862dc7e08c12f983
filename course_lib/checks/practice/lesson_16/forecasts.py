"""forecasts: what the server does in four situations."""

from course_lib.checks import quiz

exercise = quiz(
    "forecasts",
    choices={
        "killed before": [0, 1, 2],
        "no key": ["completed", "failed", "needs_human"],
        **dict.fromkeys(["other source", "long after"], ["new", "duplicate", "conflict"]),
    },
    answers={
        "killed before": (1, "Another worker finds no charge, and the step has a key. What next?"),
        "no key": ("needs_human", "Can anyone tell if the money moved? Would a repeat be safe?"),
        "other source": ("new", "Look at what the workflow id is made of."),
        "long after": ("new", "The server can refuse only an id that it still remembers."),
    },
    hints=[
        "The same `decide` runs on both engines, so lesson 12's rules hold.",
        "After the retention period, the server has forgotten the workflow id.",
    ],
    lesson_learnt="The server remembers and retries. Keys and reconciling remain your job.",
)
