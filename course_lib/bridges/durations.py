"""Durations as people type them: `build = 1:30`, one a line."""

import re
from collections.abc import Collection, Iterable

from course_lib.bridges.names import printable, quoted
from course_lib.graph import Seconds, TaskName, did_you_mean

LONGEST = 10**10  # seconds, so that no sum overflows
THE_REST = "*"
NUMBER = r"\d+(?:\.\d+)?|\.\d+"
UNITS = {
    "ms": 0.001,
    **dict.fromkeys(["s", "sec", "secs", "second", "seconds"], 1),
    **dict.fromkeys(["m", "min", "mins", "minute", "minutes"], 60),
    **dict.fromkeys(["h", "hr", "hour", "hours"], 3600),
    **dict.fromkeys(["d", "day", "days"], 86400),
}


def typed_durations(lines: Iterable[str], tasks: Collection[TaskName]) -> dict[str, Seconds]:
    """Seconds by task, from lines of NAME=TIME. A line with no time is skipped."""
    spellings = {_loosely(name): name for name in tasks} | {name.strip(): name for name in tasks}
    spellings = {THE_REST: THE_REST} | spellings | {name: name for name in tasks}
    durations = {}
    for line in filter(str.strip, lines):
        typed, equals, time = line.rpartition("=")
        if not equals:
            raise ValueError(f"{quoted(line)} should be NAME=TIME, such as build=1:30.")
        forms = [form for form in (typed, typed.strip(), _loosely(typed)) if form in spellings]
        if not forms:
            raise no_such_task(typed.strip(), tasks)
        if time.strip():
            durations[spellings[forms[0]]] = seconds_in(time)
    return durations


def no_such_task(name: str, tasks: Collection[TaskName]) -> ValueError:
    guess = printable(did_you_mean(name, list(tasks)))
    return ValueError(f"There is a duration for {quoted(name)}, which is not a task.{guess}")


def seconds_in(time: str) -> Seconds:
    """Each of "90", "1:30" and "1m 30s" is 90 seconds."""
    text = time.strip().lower()
    pieces = re.findall(rf"({NUMBER}) *([a-z]+)", text)
    if re.fullmatch(rf"{NUMBER}|\d+(:[0-5]\d){{1,2}}(\.\d+)?", text):
        seconds = sum(float(part) * 60**n for n, part in enumerate(reversed(text.split(":"))))
    elif re.fullmatch(rf"(({NUMBER}) *({'|'.join(UNITS)}) *)+", text):
        seconds = sum(float(number) * UNITS[unit] for number, unit in pieces)
    else:
        raise ValueError(f"{quoted(time.strip())} is not a time such as 90, 1.5, 1:30 or 1m 30s.")
    if seconds > LONGEST:
        raise ValueError(f"{quoted(time.strip())} is over the limit of {LONGEST:,} seconds.")
    return float(seconds)


def _loosely(name: str) -> str:
    return printable(name).strip().casefold()
