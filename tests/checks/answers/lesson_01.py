from itertools import accumulate, pairwise

from course_lib.runner import Span, Trace


def from_running_totals(durations):
    marks = pairwise(accumulate(durations.values(), initial=0.0))
    return ([name, *mark] for name, mark in zip(durations, marks, strict=True))


def as_library_spans(durations):
    return [Span(*span) for span in from_running_totals(durations)]


def duration_for_end(durations):
    return [(name, start, durations[name]) for name, start, _ in from_running_totals(durations)]


def with_gaps(durations):
    spans = enumerate(from_running_totals(durations))
    return [(name, start + gap, end + gap) for gap, (name, start, end) in spans]


def forgets_earlier_agents(durations):
    starts = zip(durations, [0, *durations.values()], strict=False)
    return [(name, start, start + durations[name]) for name, start in starts]


def by_trace(spans, needs):
    trace = Trace([Span(*span) for span in spans], needs)
    return {name: float(trace[name].start - trace.ready_at(name)) for name in needs}


def waiting(choose=max, *, since=2, until=1):
    """Dead time from the `since` field of the chosen need, until that field of the agent's span."""

    def dead_time(spans, needs):
        times = {span[0]: span[since] for span in spans}
        return {s[0]: s[until] - choose([times[n] for n in needs[s[0]]] or [0]) for s in spans}

    return dead_time


def roots_never_wait(spans, needs):
    return {name: dead if needs[name] else 0 for name, dead in by_trace(spans, needs).items()}


def only_those_that_wait(spans, needs):
    return {name: dead for name, dead in by_trace(spans, needs).items() if dead}


TIMES = {
    "total": 14,
    "total with risk before reserve": 14,
    "dead time of risk": 5,
    "dead time of charge": 0,
    "total with no dead time": 11,
}

RIGHT = {
    "flat_timeline": [from_running_totals, as_library_spans],
    "dead_time": [by_trace, waiting()],
    "order_times": [{question: float(seconds) for question, seconds in TIMES.items()}],
}

WRONG = {
    "flat_timeline": [
        (lambda durations: [(name, 0, s) for name, s in durations.items()], "still at work"),
        (duration_for_end, "duration in place of its end"),
        (with_gaps, "starts late"),
        (lambda durations: as_library_spans(durations)[:1], "one span for each agent"),
        (forgets_earlier_agents, "still at work"),
    ],
    "dead_time": [
        (waiting(min), "the last of its needs"),
        (waiting(lambda ends: ends[-1]), "the last of its needs"),
        (waiting(since=1), "still at work"),
        (waiting(until=2), "own working time"),
        (lambda spans, needs: dict.fromkeys(needs, 0), "not a need"),
        (lambda spans, needs: {name: start for name, start, _ in spans}, "still at work"),
        (only_those_that_wait, "one entry for each agent"),
        (roots_never_wait, "ready at 0"),
    ],
    "order_times": [
        (TIMES | {"total with risk before reserve": 12}, "overlap another"),
        (TIMES | {"dead time of risk": 7}, "when does `risk` start"),
        (TIMES | {"dead time of charge": 3}, "both of its needs"),
        (TIMES | {"total with no dead time": 9}, "which ends last"),
    ],
}
