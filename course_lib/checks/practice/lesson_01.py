"""Practice for lesson 01: the timeline of a flat sequence, and the dead time in it."""

from collections.abc import Iterator
from itertools import accumulate
from math import isclose
from random import Random
from typing import Any

from course_lib.checks import Case, Checks, Exercise, Fault, expect, quiz, show
from course_lib.checks.graphs import PORTFOLIO_TASKS, graph, random_graph
from course_lib.graph import Tasks, topo_sort
from course_lib.plots import Picture, plot_timelines
from course_lib.runner import Span, Trace

LESSON = "01_the_flat_baseline"


def flat_timeline(durations: dict[str, int]) -> list[tuple[str, int, int]]:
    spans = []
    now = 0
    for name, seconds in durations.items():
        spans.append((name, now, now + seconds))
        now += seconds
    return spans


def timeline_cases(seed: int) -> Iterator[Case]:
    yield {"durations": {"collect": 30}}
    yield {"durations": {"collect": 30, "risk": 60}}
    yield {"durations": {"collect": 30, "risk": 60, "notify": 10}}
    yield {"durations": {}}
    chance = Random(seed)
    for size in range(4, 9):
        names = chance.sample(PORTFOLIO_TASKS.split(), size)
        yield {"durations": {name: chance.randint(1, 9) * 10 for name in names}}


def observe_timeline(answer: Any, case: Case) -> object:
    spans = answer(case["durations"])
    if not isinstance(spans, list):
        return spans
    return [span[:3] if isinstance(span, Span) else span for span in spans]  # less its state


def judge_timeline(case: Case, observation: Any) -> Iterator[Fault]:
    durations, spans = case["durations"], expect(observation, list[tuple[str, float, float]])

    def fault(misconception: str, reason: str) -> Fault:
        return Fault(
            misconception,
            f"For {show(durations)} you returned {show(spans)}.\n{reason}",
            picture=lambda: plot_timelines({"your timeline": spans}),
        )

    if [name for name, _, _ in spans] != list(durations):
        reason = f"The spans should be those of {show(list(durations))}."
        yield fault("There is not one span for each agent, in the order given.", reason)
        return
    free, why = 0, "the run begins"
    for name, start, end in spans:
        if not isclose(start, free):
            kind = "while the one before is still at work" if start < free else "late"
            reason = f"{show(name)} starts at {start:g}, but {why} at {free:g}."
            yield fault(f"An agent starts {kind}.", reason)
        elif not isclose(end - start, durations[name]):
            reason = f"{show(name)} takes {durations[name]} s, not from {start:g} to {end:g}."
            if end == durations[name]:
                yield fault("A span holds the agent's duration in place of its end.", reason)
            yield fault("A span is not as long as its agent takes.", reason)
        free, why = end, f"{show(name)} ends"


def dead_time(spans: list[tuple[str, int, int]], needs: dict[str, list[str]]) -> dict[str, int]:
    ends = {name: end for name, start, end in spans}
    dead = {}
    for name, start, _ in spans:
        ready = max((ends[need] for need in needs[name]), default=0)
        dead[name] = start - ready
    return dead


ONE, SEVERAL, NONE = "agents with one need", "agents with several needs", "agents with no needs"


def flat_run(tasks: Tasks, seconds: list[int]) -> Case:
    ends = accumulate(seconds)
    runs = zip(topo_sort(tasks), seconds, ends, strict=True)
    return {
        "spans": [(name, end - length, end) for name, length, end in runs],
        "needs": {name: task["deps"] for name, task in tasks.items()},
    }


def dead_time_cases(seed: int) -> Iterator[Case]:
    yield flat_run(graph("collect -> risk", "collect -> report"), [30, 60, 40])
    yield flat_run(graph("collect", "news"), [30, 50])
    for needs in (["prices", "rates"], ["rates", "prices"]):
        tasks = graph("prices", "rates", "news") | {"value": {"deps": needs}}
        yield flat_run(tasks, [40, 20, 50, 10])
    chance = Random(seed)
    for size in range(4, 10):
        tasks = random_graph(chance, size, PORTFOLIO_TASKS)
        yield flat_run(tasks, [chance.randint(1, 9) * 10 for _ in tasks])


def judge_dead_time(case: Case, observation: Any) -> Iterator[Fault]:
    dead = expect(observation, dict[str, float])
    trace = Trace([Span(*span) for span in case["spans"]], case["needs"])
    if set(dead) != set(trace.deps):
        yield Fault(
            "The result does not have one entry for each agent.",
            f"The agents are {show([span.task for span in trace])}, and you returned {show(dead)}. "
            "An agent that did not wait has a dead time of 0.",
        )
        return
    for span in trace:
        if not isclose(dead[span.task], span.start - trace.ready_at(span.task)):
            yield wrong_wait(trace, span, dead[span.task])


def wrong_wait(trace: Trace, span: Span, claimed: float) -> Fault:
    needed = [trace[need] for need in trace.deps[span.task]]
    counted_from = span.start - claimed
    if span.end - claimed == trace.ready_at(span.task):
        misconception = "An agent's own working time is counted as dead time."
    elif not needed:
        misconception = "An agent that needs nothing is not taken to be ready at 0."
    elif counted_from in [need.end for need in needed]:
        misconception = "An agent is taken to be ready before the last of its needs has ended."
    elif counted_from in [0, *(need.start for need in needed)]:
        misconception = "Time in which a need was still at work is counted as dead time."
    elif claimed == 0:
        misconception = "Waiting for an agent that is not a need goes uncounted."
    else:
        misconception = "The result is not the time from when an agent is ready until it starts."
    needs = " and ".join(f"{show(need.task)} (ends at {need.end} s)" for need in needed)

    def picture() -> Picture:
        return plot_timelines(trace, marked=[span.task], show_waiting=True)

    return Fault(
        misconception,
        f"{show(span.task)} needs {needs or 'nothing'}, and starts at {span.start} s. "
        f"You gave it {claimed:g} s of dead time.",
        [NONE, ONE, SEVERAL][min(len(needed), 2)],
        picture,
    )


ORDER_TIMES = {
    "total": 14,
    "total with risk before reserve": 14,
    "dead time of risk": 5,
    "dead time of charge": 0,
    "total with no dead time": 11,
}

check = Checks(
    Exercise(
        name="flat_timeline",
        lesson=LESSON,
        criteria=["each agent starts when the one before it ends"],
        cases=timeline_cases,
        observe=observe_timeline,
        judge=judge_timeline,
        hints=[
            "When does the third agent start? What do you need to remember to know that?",
            "Keep the time so far in a variable. Each agent starts then, and moves it on by its "
            "own duration.",
        ],
        worked=flat_timeline,
        lesson_learnt="The last end is the sum of the durations, whatever their order.",
    ),
    Exercise(
        name="dead_time",
        lesson=LESSON,
        criteria=[ONE, SEVERAL, NONE],
        cases=dead_time_cases,
        observe=lambda answer, case: answer(case["spans"], case["needs"]),
        judge=judge_dead_time,
        hints=[
            "An agent needs two others, which end at 40 s and at 60 s. When is it ready?",
            "First make a dict from each name to its end. Then go through the spans again.",
            "`max` of nothing is an error, unless you give it a `default`.",
        ],
        worked=dead_time,
        lesson_learnt="The spans alone could not tell you this. It took `needs` as well, "
        "and the flat program has that written down nowhere.",
    ),
    quiz(
        "order_times",
        lesson=LESSON,
        choices=dict.fromkeys(ORDER_TIMES, range(15)),
        key=ORDER_TIMES,
        nudges={
            "total": "In a flat sequence, exactly one step is at work at any moment.",
            "total with risk before reserve": "Does any step get shorter, or overlap another?",
            "dead time of risk": "When does `validate` end, and when does `risk` start?",
            "dead time of charge": "`charge` is not ready until both of its needs have ended.",
            "total with no dead time": "Start `reserve` and `risk` together. "
            "Which of them does `charge` end up waiting for?",
        },
        hints=[
            "Sketch the four bars on paper, and write the start and the end on each.",
            "For the last question, slide each bar left until it touches the end of a need.",
        ],
        lesson_learnt="Removing 5 s of dead time saved only 3 s. Two steps side by side take as "
        "long as the slower one, so you save the time of the quicker one.",
    ),
)
