"""When each agent of a flat sequence starts and ends."""

from functools import partial
from math import isclose
from typing import Any

from course_lib.checks import Case, Cases, Fault, Faults, practice_exercise, show
from course_lib.plots import plot_timelines
from course_lib.runner import Span


def flat_timeline(durations: dict[str, int]) -> list[tuple[str, int, int]]:
    spans = []
    now = 0
    for name, seconds in durations.items():
        spans.append((name, now, now + seconds))
        now += seconds
    return spans


def cases(seed: int) -> Cases:
    agents = [("collect", 30), ("risk", 60), ("notify", 10), ("report", 60), ("archive", 25)]
    for size in 1, 2, 3, 5, 0:
        yield {"durations": dict(agents[:size])}


def call(answer: Any, case: Case) -> object:
    """A `Span` from the library will do for a tuple."""
    spans = answer(case["durations"])
    return [s[:3] if isinstance(s, Span) else s for s in spans] if type(spans) is list else spans


def judge(case: Case, spans: list[tuple[str, float, float]]) -> Faults:
    durations = case["durations"]
    fault = partial(Fault, picture=partial(plot_timelines, {"your timeline": spans}))
    if [name for name, _, _ in spans] != list(durations):
        reason = f"The spans should be those of {show(list(durations))}."
        yield fault("There is not one span for each agent, in the order given.", reason)
        return
    free, why = 0.0, "the run begins"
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


exercise = practice_exercise(
    flat_timeline,
    cases,
    judge,
    call=call,
    returns=list[tuple[str, float, float]],
    hints=[
        "When does the third agent start? What do you need to remember to know that?",
        "Keep the time so far in a variable. Each agent starts then, and adds its duration to it.",
    ],
    lesson_learnt="The last end is the sum of the durations, whatever their order.",
)
