"""A graph on which the barrier is costly. The judge runs it by level and by dependency."""

from fractions import Fraction
from functools import partial
from typing import Any

from course_lib.cases.stand_ins import sleepers
from course_lib.checks import Fault, Faults, data_exercise
from course_lib.checks.authoring.timed_graphs import rehearse, timed_answer
from course_lib.plots import plot_timelines
from course_lib.runner import run_levels
from course_lib.sim import simulate

GOALS = {f"takes {ratio} times as long by level": ratio for ratio in ("1.9", "2.8")}


def judge(answer: Any) -> Faults:
    tasks, durations = timed_answer(answer, "`barrier_graph`", most=6)
    runs = {
        "By level": simulate(run_levels(sleepers(tasks, durations))),
        "By dependency": rehearse(tasks, durations),
    }
    slow, fast = (round(run.elapsed) for run in runs.values())
    for criterion, goal in GOALS.items():
        if Fraction(slow, fast) < Fraction(goal):
            shown = 100 * slow // fast / 100  # rounded down, so that a near miss is seen to miss
            yield Fault(
                "The barrier costs too little on this graph."
                if slow > fast
                else "The barrier costs nothing: the slowest tasks of the levels form one chain.",
                f"It takes {slow} s by level and {fast} s by dependency, a ratio of {shown:g}. "
                f"The next goal is {goal}.",
                criterion,
                partial(plot_timelines, runs, show_waiting=True),
            )


exercise = data_exercise(
    "barrier_graph",
    lesson="04_parallel_levels",
    criteria=list(GOALS),
    judge=judge,
    hints=[
        "By level, a run takes the sum of each level's slowest task. By dependency, it takes its "
        "slowest chain. How can the sum be large while every chain is short?",
        "The ratio can never exceed the number of levels. How many does each goal call for?",
        "Put one slow task in each level, and let no slow task depend on another. Very quick "
        "tasks can push a slow one into a later level.",
    ],
)
