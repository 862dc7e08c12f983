"""Graphs that hang and slow down a flawed runner. The judge runs it on the student's graph."""

from functools import partial
from typing import Any

from course_lib.checks import Fault, Faults, counterexample_exercise
from course_lib.checks.a2_scheduling.eager import run_eagerly
from course_lib.checks.authoring.call_log import Call, bars
from course_lib.checks.authoring.graph_cases import draw_graph
from course_lib.checks.authoring.timed_graphs import rehearse, timed_answer, watched
from course_lib.plots import plot_timelines
from course_lib.sim import Deadlock, simulate

WORKERS, SLOWER = 2, 1.5


def judge(goal: str, given: Any) -> Faults:
    tasks, durations = timed_answer(given, f'the graph "{goal}"', most=4)
    graph = {"tasks": tasks, "durations": durations}
    declared = f"The tasks are declared in the order {', '.join(tasks)}."
    calls: list[Call] = []
    try:
        simulate(run_eagerly(watched(graph, calls, results={}, errors={}), WORKERS))
    except Deadlock:
        if goal == "crawls":
            evidence = f'{declared} That would do for "hangs", but this one has to finish.'
            mistake = 'The runner hangs on the graph "crawls".'
            yield Fault(mistake, evidence, picture=partial(draw_graph, graph))
        return
    spans = bars(calls)
    elapsed, sound = max(call["end"] for call in calls), rehearse(tasks, durations, WORKERS)
    if goal == "hangs":
        yield Fault(
            'The runner finishes the graph "hangs".',
            f"{declared} All of them are done after {elapsed:g} s. For a hang, there has to be a "
            "moment at which no task is working and none can begin.",
            picture=partial(plot_timelines, {"run_eagerly": spans}),
        )
    elif elapsed < SLOWER * sound.elapsed:
        yield Fault(
            'The runner loses too little time on the graph "crawls".',
            f"{declared} It takes {elapsed:g} s, and `run_dag` takes {sound.elapsed:g} s. The goal "
            f"is {SLOWER * sound.elapsed:g} s or more.",
            picture=partial(plot_timelines, {"run_eagerly": spans, "run_dag": sound}),
        )


exercise = counterexample_exercise(
    "stalls",
    lesson="06_limits_and_failure",
    goals={"hangs": "makes the runner hang", "crawls": f"makes it take {SLOWER} times as long"},
    judge=judge,
    hints=[
        "Read `run` line by line. What does a task hold while it waits for its dependencies?",
        "Slots go to the tasks in the order in which they are declared, and you choose that order.",
        "For a hang, leave no slot for a task that the others need. For a crawl, waste just one "
        "slot for a long time, while a long task that could have used it stands in the queue.",
    ],
)
