"""How much longer a graph takes by level than by dependency. The judge runs both."""

from functools import partial
from random import Random

from course_lib.cases.stand_ins import sleepers
from course_lib.checks import Case, Cases, Fault, Faults, practice_exercise
from course_lib.checks.authoring.timed_graphs import describe_timed, random_timed, timed
from course_lib.graph import Tasks, critical_path, resolve_levels
from course_lib.plots import plot_timelines
from course_lib.runner import run_dag, run_levels
from course_lib.sim import simulate


def barrier_cost(tasks: Tasks, durations: dict[str, float]) -> float:
    by_level = sum(max(durations[name] for name in level) for level in resolve_levels(tasks))
    return by_level - critical_path(tasks, durations).seconds


def cases(seed: int) -> Cases:
    yield timed("news -> summarize", news=20, summarize=15, risk=45)
    yield timed("news -> summarize", news=50, summarize=15, risk=45)
    yield timed("news -> draft", "risk -> hedge", news=20, draft=40, risk=45, hedge=5)
    yield from random_timed(Random(seed), 7, range(1, 61))


def judge(case: Case, given: float) -> Faults:
    tasks, flat = sleepers(case["tasks"], case["durations"]), sum(case["durations"].values())
    runs = {"By level": simulate(run_levels(tasks)), "By dependency": simulate(run_dag(tasks))}
    slow, fast = (run.elapsed for run in runs.values())
    trace = runs["By level"].trace
    waits = sum(span.start - trace.ready_at(span.task) for span in trace)
    likely = {
        waits: "This adds up the tasks' waits, but not every wait delays the end of the run.",
        flat - fast: "A level is counted as the sum of its tasks, although they overlap.",
        flat - slow: "This is what levels save over a sequence, not what the barrier costs.",
        fast - slow: "The subtraction is the wrong way round.",
        slow: "This is the whole run by level, not the part that the barrier adds.",
    }
    if abs(given - (slow - fast)) > 1e-6:
        mistake = likely.get(given, "This is not the gap between the two runs.")
        why = f"The run takes {slow:g} s by level and {fast:g} s by dependency."
        yield Fault(mistake, why, picture=partial(plot_timelines, runs, show_waiting=True))


exercise = practice_exercise(
    barrier_cost,
    cases,
    judge,
    describe=describe_timed,
    hints=[
        "How long does one level take? How long does a run by dependency take?",
        "`resolve_levels` gives the levels, and `critical_path(...).seconds` the other time.",
    ],
    lesson_learnt="The barrier is free when the slowest tasks of the levels form one chain.",
)
