"""Run an answer on cases, survive whatever it does, and report plain data."""

import dis
import time
from collections.abc import Callable, Collection, Generator, Iterable, Sequence
from contextvars import copy_context
from functools import cache
from typing import Any, NamedTuple, NotRequired, TypedDict

from course_lib.checks.engine.containing import nothing_left_behind, quiet
from course_lib.checks.engine.errors import BLANK, explain
from course_lib.checks.engine.exercise import Case, Exercise
from course_lib.checks.engine.plain import from_json, to_json
from course_lib.sim import Stuck
from course_lib.sim.watchdog import Stopwatch, within

SKIPPED = ("The answer does not finish.", "It was not run.")
BATCH_SECONDS = 0.02  # cases that start within this share a thread, which costs more than many do


class Observation(TypedDict):
    """What an answer did on one case. It is JSON as it stands, and holds a value or a failure."""

    value: NotRequired[str]  # what `observe` returned, from `to_json`
    failure: NotRequired[Sequence[str]]  # a misconception and its evidence
    printed: NotRequired[str]  # the start of the answer's output
    printed_in_all: NotRequired[int]
    timed_out: NotRequired[bool]  # a limit in real time touched this case
    tampering: NotRequired[str]  # at grading: what the submission did to the check


class Request(NamedTuple):
    """All that the observing side is told of a case."""

    inputs: Case
    at_stake: Collection[Any]  # the criteria, or numbers that stand for them


def observe_all(exercise: Exercise, answer: object, cases: Sequence[Case]) -> list[Observation]:
    """One observation for each case."""
    return list(observe_each(exercise, answer, requests_for(exercise, cases)))


def requests_for(exercise: Exercise, cases: Iterable[Case]) -> list[Request]:
    """The cases without what is for the judge alone, as copies that the answer may change."""
    return [
        Request(from_json(to_json(exercise.inputs_of(case))), exercise.tested_by(case))
        for case in cases
    ]


def observe_each(
    exercise: Exercise, answer: object, requests: Sequence[Request]
) -> Generator[Observation, None, None]:
    """The observations, as they are made. A case is skipped once a hang has lost all it tests."""
    untouched = is_untouched(answer)
    hung_on: set[object] = set()
    allowed = max(exercise.seconds_in_all, exercise.seconds)
    overall = Stopwatch()
    prepared = cache(lambda: exercise.prepare(answer) if exercise.prepare else answer)
    with nothing_left_behind():
        place = 0
        while place < len(requests):
            made: list[Observation]
            if untouched:
                made = [{"failure": explain(NotImplementedError())}]
            elif hung_on.issuperset(requests[place].at_stake):
                made = [{"failure": SKIPPED, "timed_out": True}]
            elif overall.waited > allowed:
                evidence = f"The cases before this one used up the {allowed:g} s for all of them."
                made = [{"failure": ("The answer is too slow.", evidence), "timed_out": True}]
            else:
                batch = requests[place : place + 1 if hung_on else None]
                made, hung = _observe_batch(exercise, prepared, batch, overall)
                hung_on.update(batch[len(made) - 1].at_stake if hung else ())
            place += len(made)
            yield from made


def is_untouched(answer: object) -> bool:
    """Whether the answer is still the stub: `...`, or a function that only raises."""
    if isinstance(answer, dict) and answer:
        return all(value is ... for value in answer.values())
    code = getattr(answer, "__code__", None)
    if code is None or code.co_names != ("NotImplementedError",):
        return answer is ...
    ways_out = ("RETURN_VALUE", "RETURN_CONST", "YIELD_VALUE")
    return not any(step.opname in ways_out for step in dis.get_instructions(code))


def is_blank(observation: Observation) -> bool:
    """Whether the answer ran into a part that is not written yet."""
    return BLANK in observation.get("failure", ())


def _observe_batch(
    exercise: Exercise,
    answer: Callable[[], object],
    requests: Sequence[Request],
    overall: Stopwatch,
) -> tuple[list[Observation], bool]:
    """Observations of the first cases, and whether the answer had to be stopped in the last one.

    Only the last can fail, print or be slow, since each of those ends the batch.
    """
    earlier: list[Observation] = []
    last: Observation = {}
    hung, times_stuck = False, Stuck.times

    def observe(inputs: Case) -> str:
        return to_json(exercise.observe(answer(), inputs))

    def observe_until_last() -> str:
        ends = time.monotonic() + BATCH_SECONDS
        while True:
            value = copy_context().run(observe, requests[len(earlier)].inputs)
            if output.count or time.monotonic() >= ends or len(earlier) + 1 == len(requests):
                return value
            earlier.append({"value": value})

    with quiet() as output:
        try:
            last["value"] = within(exercise.seconds, observe_until_last, overall)
        except KeyboardInterrupt:
            raise  # the student pressed the stop button
        except BaseException as error:
            last["failure"], hung = explain(error), isinstance(error, Stuck)
    if Stuck.times > times_stuck:
        last["timed_out"] = True
    if output.count:
        last |= {"printed": output.kept, "printed_in_all": output.count}
    return [*earlier, last], hung
