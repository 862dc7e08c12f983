"""A quiz: which form of automation fits each job?"""

from course_lib.checks import quiz

exercise = quiz(
    "forms",
    answers={
        "thumbnails": ("script", "What is lost if it dies half-way and you simply run it again?"),
        "back_order": ("workflow", "It waits for weeks and moves money. Is its path known?"),
        "lost_parcel": ("agent", "Can you draw its steps, or a process around it, beforehand?"),
        "damage_claim": ("hybrid", "Is the whole of it open-ended, or only one part?"),
    },
    hints=[
        "First ask whether the path can be drawn beforehand: all of it, most of it, or none.",
        "If all of it can, ask whether a rerun from the top would do any harm.",
    ],
    lesson_learnt="Choose the simplest form that fits, and give a model only what needs one.",
)
