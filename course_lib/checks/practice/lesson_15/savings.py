"""savings: the time that each of four proposals would save."""

from course_lib.checks import quiz

exercise = quiz(
    "savings",
    choices=[0, 20, 90, 220, 330, 420, 440],
    answers={
        "quick oceania": (0, "It is the slowest task of its level. Is it on the critical path?"),
        "quick americas": (330, "Once the Americas are quick, which region is the slowest?"),
        "no barrier": (20, "Compare the time by level with the time by dependency."),
        "no report": (90, "Every chain ends with `report`."),
    },
    hints=[
        "By dependency, only the slowest chain counts. Add up the two tasks of each region.",
        '`analyze(NIGHTLY_VALUATION, {"report": 0}).times` tries a change.',
    ],
    lesson_learnt="Speeding up the critical path pays only until another chain takes over.",
)
