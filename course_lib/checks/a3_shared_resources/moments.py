"""What the judges of timed exercises share: who was at work when, and how exact to be."""

from collections.abc import Iterable

from course_lib.graph import Seconds
from course_lib.runner import Span

ROUNDING = 1e-6
GRACE = 0.25  # seconds by which "at once" may be late, so that polling and safety margins pass


def under_way(spans: Iterable[Span], moment: Seconds, until: Seconds = 0) -> list[str]:
    """Who is at work at that moment, or at any time from then `until` a later one."""
    latest = max(moment, until) + ROUNDING
    return [span.task for span in spans if span.start <= latest and span.end > moment + ROUNDING]
