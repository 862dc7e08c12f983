"""A quiz on the timeline of a shop's four steps."""

from course_lib.checks import quiz

exercise = quiz(
    "order_times",
    choices=range(15),
    answers={
        "total": (14, "In a flat sequence, exactly one step is at work at any moment."),
        "total with risk before reserve": (14, "Does any step get shorter, or overlap another?"),
        "dead time of risk": (5, "When does `validate` end, and when does `risk` start?"),
        "dead time of charge": (0, "`charge` is not ready until both of its needs have ended."),
        "total with no dead time": (11, "If `reserve` and `risk` overlap, which ends last?"),
    },
    hints=[
        "Sketch the four bars on paper, and write the start and the end on each.",
        "For the last question, slide each bar left until it touches the end of a need.",
    ],
    lesson_learnt="Removing 5 s of dead time saved only 3 s. Two steps side by side take as long "
    "as the slower one, so you save the time of the quicker one.",
)
