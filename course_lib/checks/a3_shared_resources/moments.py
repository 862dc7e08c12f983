"""What the timed exercises share: who was at work when, and how exact an answer has to be."""

import asyncio
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import count
from typing import Any

from course_lib.checks import Fault
from course_lib.checks.authoring.call_log import ROUNDING
from course_lib.graph import Seconds
from course_lib.plots import plot_timelines
from course_lib.runner import Span

GRACE = 0.25  # seconds by which "at once" may be late, so that polling and safety margins pass
SHORTEST_POLL = 1 / 16


def under_way(spans: Iterable[Span], moment: Seconds, until: Seconds = 0) -> list[str]:
    """Who is at work at that moment, or at any time from then `until` a later one."""
    latest = max(moment, until) + ROUNDING
    return [span.task for span in spans if span.start <= latest and span.end > moment + ROUNDING]


def drawn(fault: Fault, spans: list[Span]) -> Fault:
    """The fault with a picture of these spans, in which the bars that it names are marked."""
    return replace(fault, picture=partial(plot_timelines, spans, marked=fault.marked))


def slow_down_polling() -> None:
    """After 500 very short sleeps, lengthen them, well within GRACE, or real time would run out."""
    loop: Any = asyncio.get_running_loop()
    call_later, short = loop.call_later, count()

    def no_sooner(delay: float, *args: Any, **options: Any) -> object:
        if delay < SHORTEST_POLL and next(short) >= 500:
            delay = SHORTEST_POLL
        return call_later(delay, *args, **options)

    loop.call_later = no_sooner
