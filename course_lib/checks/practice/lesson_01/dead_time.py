"""How long each agent of a flat sequence waits after it could have started."""

from functools import partial
from itertools import accumulate
from math import isclose

from course_lib.checks import Case, Cases, Fault, Faults, diagnose, practice_exercise, show
from course_lib.checks.practice.graphs import small_graphs
from course_lib.graph import topo_sort
from course_lib.plots import plot_timelines
from course_lib.runner import Span, Trace

ONE, SEVERAL, NONE = "agents with one need", "agents with several needs", "agents with no needs"


def dead_time(spans: list[tuple[str, int, int]], needs: dict[str, list[str]]) -> dict[str, int]:
    ends = {name: end for name, start, end in spans}
    dead = {}
    for name, start, _ in spans:
        ready = max((ends[need] for need in needs[name]), default=0)
        dead[name] = start - ready
    return dead


def cases(seed: int) -> Cases:
    for case in small_graphs(seed):
        needs = {name: case["tasks"][name]["deps"] for name in topo_sort(case["tasks"])}
        times = [0, *accumulate([30, 60, 40, 20, 70, 50] * 2)]
        yield {"spans": list(zip(needs, times, times[1:], strict=False)), "needs": needs}


def judge(case: Case, dead: dict[str, float]) -> Faults:
    trace = Trace([Span(*span) for span in case["spans"]], case["needs"])
    if set(dead) != set(trace.deps):
        why = "An agent that did not wait has a dead time of 0."
        yield Fault("The result does not have one entry for each agent.", why)
        return
    for name, start, end in case["spans"]:
        ready, since = trace.ready_at(name), start - dead[name]
        if isclose(dead[name], start - ready):
            continue
        needed = [trace[need] for need in trace.deps[name]]
        starts, ends = [0, *(need.start for need in needed)], [need.end for need in needed]
        signs = {
            "An agent's own working time is counted as dead time.": dead[name] == end - ready,
            "An agent that needs nothing is not taken to be ready at 0.": not needed,
            "An agent is taken to be ready before the last of its needs has ended.": since in ends,
            "Time in which a need was still at work is counted as dead time.": since in starts,
            "Waiting for an agent that is not a need goes uncounted.": dead[name] == 0,
        }
        needs = " and ".join(f"{show(need.task)} (ends at {need.end} s)" for need in needed)
        yield Fault(
            diagnose(signs, "The result is not the time from when an agent is ready to its start."),
            f"{show(name)} needs {needs or 'nothing'}, and starts at {start} s. "
            f"You gave it {dead[name]:g} s of dead time.",
            [NONE, ONE, SEVERAL][min(len(needed), 2)],
            partial(plot_timelines, trace, marked=[name], show_waiting=True),
        )


exercise = practice_exercise(
    dead_time,
    cases,
    judge,
    criteria=[ONE, SEVERAL, NONE],
    returns=dict[str, float],
    hints=[
        "An agent needs two others, which end at 40 s and at 60 s. When is it ready?",
        "First make a dict from each name to its end. Then go through the spans again.",
        "`max` of nothing is an error, unless you give it a `default`.",
    ],
    lesson_learnt="The spans alone could not tell you this. It took `needs` as well, and the flat "
    "program has that written down nowhere.",
)
