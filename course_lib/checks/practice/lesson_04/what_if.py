"""A quiz: what does one change do to the portfolio's running time?"""

from course_lib.checks import quiz

TIMES = ["3:11", "7:41", "8:11", "9:11", "10:41", "14:51", "18:11"]
CHANGES = dict.fromkeys(["quick risk", "quick news", "audit", "forecast"], TIMES)

exercise = quiz(
    "what_if",
    choices={**CHANGES, "workers": range(1, 7)},
    answers={
        "quick risk": ("8:11", "Is `risk` on the critical path?"),
        "quick news": ("7:41", "Once `news` is quick, which chain is the slowest?"),
        "audit": ("8:11", "When does `audit` start and end? Does anything wait for it?"),
        "forecast": ("10:41", "`notify` waits for the last of its four inputs. Which is that?"),
        "workers": (3, "By dependency, how many bars overlap at most? Would one fewer do?"),
    },
    hints=[
        "Write down each chain from `collect` to a leaf, with its length. The longest decides.",
        "The chains take 30 + 420 + 11, 30 + 412 + 11 and 30 + 360 + 90 + 11 seconds. Change or "
        "add one, and compare them again.",
    ],
    lesson_learnt="A change matters only as far as it changes the slowest chain.",
)
