"""A quiz: which of the door's tests stops each delivery?"""

from course_lib.checks import quiz

exercise = quiz(
    "stopped_by",
    answers={
        "reformatted": ("signature", "The data is the same. Is it the data that is signed?"),
        "captured": ("replay", "Every byte is as the shop signed it. What has changed since?"),
        "redated": ("signature", "Which three things does the signature cover?"),
        "retried": ("dedup", "The shop signs each attempt anew, with the time of that attempt."),
        "no_offset": ("spec", "Whose rule asks for a time offset: the spec's, or only ours?"),
        "extension": ("profile", "Who forbids an extra attribute: the spec, or only our service?"),
        "mtls": ("nothing", "mTLS identifies the other end of the connection. Who is that here?"),
    },
    hints=[
        "Walk each delivery through the stages in order, and stop at the first that objects.",
        "For all but the last, you can make the delivery and hand it to a `FrontDoor`.",
    ],
    lesson_learnt="Each defence answers one question, and none can stand in for another.",
)
