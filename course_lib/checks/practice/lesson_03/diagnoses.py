"""A quiz: what is wrong with each of six graphs?"""

from course_lib.checks import quiz

exercise = quiz(
    "diagnoses",
    answers={
        "A": ("nothing", "Follow the arrows in their own direction. Do you come back round?"),
        "B": ("unknown dependency", "Compare each name in `deps` with the keys, letter by letter."),
        "C": ("cycle", "What has to end before `charge` can start?"),
        "D": ("task lost", "How many entries does this dict have, once Python has read it?"),
        "E": ("deps is a string", 'In Python, is `("validate")` a tuple?'),
        "F": ("nothing", "Once `validate` has ended, is `charge` still waiting for anything?"),
    },
    hints=[
        "Read each dict as Python does, and then draw its arrows.",
        "Paste one into a new cell as `tasks`. Try `validate_dag(tasks)` and `len(tasks)`.",
    ],
    lesson_learnt="D is the dangerous one. It passes validation, because the first `notify` was "
    "gone before the library saw the dict. A `Registry` would have refused it.",
)
