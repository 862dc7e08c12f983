"""The student supplies the arrivals that get too many calls past a faulty limiter."""

from functools import partial
from random import Random

from course_lib.checks import Case, Cases, Fault, Faults, example, function_exercise
from course_lib.checks.a3_shared_resources.bursts import let_through
from course_lib.checks.a3_shared_resources.moments import under_way
from course_lib.checks.authoring.call_log import ROUNDING
from course_lib.plots import plot_timelines
from course_lib.plots.drawing.lettering import listing
from course_lib.runner import Span

OVER, WORST = "gets more than `calls` into one window", "gets `2 * calls - 1` into one window"


def cases(seed: int) -> Cases:
    for calls, per in (3, 60), (3, 2), (3, 600), (20, 2), (20, 600):
        yield example(calls=calls, per=per)
    chance = Random(seed)
    for calls in range(4, 20):
        yield example(calls=calls, per=chance.randint(3, chance.choice([10, 600])))


def judge(case: Case, given: list[float]) -> Faults:
    calls, per, arrivals = case["calls"], case["per"], sorted(given)
    if not 0 < len(arrivals) <= 100 or arrivals[0] < 0 or arrivals[-1] > 86_400:
        yield Fault("The arrivals are out of range.", "Give 1 to 100 times from 0 to 86,400.")
        return
    starts = let_through(calls, per, arrivals)
    counted = [Span(f"call {n}", start, start + per) for n, start in enumerate(starts, 1)]
    held = [
        (span.task, arrival, span.start, "waiting")
        for span, arrival in zip(counted, arrivals, strict=True)
        if span.start > arrival + ROUNDING
    ]
    busiest = max((under_way(counted, start) for start in starts), key=len)
    why = (
        f"They get through at {listing([f'{start:.10g}' for start in starts], most=20)}. The "
        f"busiest window has {len(busiest)} of them. Calls that are a full {per} s apart are "
        "not in the same window."
    )
    title = f"A call counts for {per} s from its start, so bars that overlap share a window"
    picture = partial(plot_timelines, [*counted, *held], marked=busiest, title=title)
    if len(busiest) <= calls:
        yield Fault("The limiter holds against these arrivals.", why, picture=picture)
    elif len(busiest) < 2 * calls - 1:
        why += f" It can be made to let {2 * calls - 1} through."
        yield Fault("The limit is broken, but not by as much as it can be.", why, WORST, picture)


exercise = function_exercise(
    "burst",
    lesson="06_limits_and_failure",
    criteria=[OVER, WORST],
    cases=cases,
    inputs=["calls", "per"],
    returns=list[float],
    judge=judge,
    hints=[
        "Compare it with the `RateLimiter` of lesson 06. What does this one forget, and when?",
        "When the count is reset, calls that got through only a moment ago stop counting.",
        "The first caller decides when the reset will be. How few callers does that take, and "
        "when would you send the rest?",
    ],
)
