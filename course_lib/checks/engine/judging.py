"""From observations to a verdict. No code of the student's runs here."""

import gc
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal

from course_lib.checks.engine.containing import quiet
from course_lib.checks.engine.errors import ENVIRONMENT
from course_lib.checks.engine.exercise import UNJUDGED as UNJUDGED
from course_lib.checks.engine.exercise import Case, Exercise, Fault, Mistake
from course_lib.checks.engine.observing import (
    SKIPPED,
    Observation,
    is_blank,
    observe_all,
    observe_each,
    requests_for,
)
from course_lib.checks.engine.plain import from_json

State = Literal["passed", "well formed", "not yet", "not attempted"]


@dataclass(frozen=True)
class Verdict:
    """For each criterion that is not met, the fault in the smallest case that shows it."""

    exercise: Exercise
    state: State
    faults: dict[str, Fault] = field(default_factory=dict)  # in the order found
    cases: int = 0
    printed: str = ""  # during the first case that failed
    printed_in_all: int = 0
    untried: frozenset[str] = frozenset()  # criteria left open by a check that stopped early
    to_shrink: Case | None = None  # the first case that failed, unless it ran out of time
    review: str = ""  # why an instructor should look before this score stands

    @property
    def met(self) -> list[str]:
        """The criteria that the answer is known to meet."""
        if self.state == "not attempted":
            return []
        return [c for c in self.exercise.criteria if c not in self.faults and c not in self.untried]

    @property
    def score(self) -> float:
        """The share of the criteria that are met, from 0 to 1."""
        return len(self.met) / len(self.exercise.criteria)


@contextmanager
def _collecting_only_new_objects() -> Iterator[None]:
    """Searching all that a kernel holds for garbage takes longer than most checks."""
    ours = not gc.get_freeze_count()
    if ours:
        gc.freeze()
    try:
        yield
    finally:
        with quiet():  # or a coroutine that was never awaited warns under some later cell
            gc.collect()
        if ours:
            gc.unfreeze()


@_collecting_only_new_objects()
def assess(exercise: Exercise, answer: object, *, seed: int = 0, key: object = None) -> Verdict:
    """Make the cases, observe and judge, all in this process."""
    cases = list(exercise.cases(seed))
    verdict = judge_all(exercise, cases, observe_all(exercise, answer, cases), key)
    return _shrunk(verdict, answer, key)


@_collecting_only_new_objects()
def assess_until_fault(
    exercise: Exercise,
    answer: object,
    *,
    seed: int = 0,
    key: object = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Verdict:
    """Like `assess`, but stop at the first case that fails, and report each that passes."""
    cases = list(exercise.cases(seed))
    observations: list[Observation] = []
    stream = observe_each(exercise, answer, requests_for(exercise, cases))
    with closing(stream):
        for done, (case, observation) in enumerate(zip(cases, stream, strict=True), 1):
            observations.append(observation)
            verdict = judge_all(exercise, [case], [observation], key)
            if verdict.state in ("not yet", "not attempted"):
                break
            progress(done, len(cases))
    if verdict.state == "not attempted" and done > 1:  # the cases before it found code to run
        verdict = judge_all(exercise, cases[:done], observations, key)
    left = {criterion for later in cases[done:] for criterion in exercise.tested_by(later)}
    untried = frozenset(left - verdict.faults.keys())
    printed = _printed_in_all(observations)
    verdict = replace(verdict, cases=done, untried=untried, printed_in_all=printed)
    return _shrunk(verdict, answer, key)


def _shrunk(verdict: Verdict, answer: object, key: object) -> Verdict:
    """The same score, with the first fault as the simplest case shows it."""
    exercise = verdict.exercise
    if not exercise.shrink or verdict.to_shrink is None:
        return verdict

    old = next(iter(verdict.faults.values()))
    tried = [(verdict.to_shrink, verdict)]

    def retry(case: Case) -> Verdict:
        return judge_all(exercise, [case], observe_all(exercise, answer, [case]), key)

    def fails(case: Case) -> bool:
        tried.append((case, result := retry(case)))
        found = [fault.misconception for fault in result.faults.values()]
        return found[:1] == [old.misconception] if exercise.same_mistake else bool(found)

    simplest = exercise.shrink(verdict.to_shrink, fails)
    smaller = next((result for case, result in tried if case is simplest), None) or retry(simplest)
    if not smaller.faults:
        return verdict
    new = next(iter(smaller.faults.values()))
    faults = {c: new if fault is old else fault for c, fault in verdict.faults.items()}
    return replace(verdict, faults=faults, printed=smaller.printed)


def judge_all(
    exercise: Exercise,
    cases: Sequence[Case],
    observations: Sequence[Observation],
    key: object = None,
    known_right: set[tuple[int, int]] | None = None,
) -> Verdict:
    """The verdict. The judge finds the instructor's `key`, if there is one, in case["key"].

    Calls with the same cases and key may share `known_right`, and then judge a right result once.
    """
    known_right = set() if known_right is None else known_right
    if all(map(is_blank, observations)):
        return Verdict(exercise, "not attempted")
    faults: dict[str, Fault] = {}
    printed, to_shrink = "", None
    # A case that was skipped after a hang comes last, so that the report shows the hang.
    pairs = sorted(zip(cases, observations, strict=True), key=lambda pair: _was_skipped(pair[1]))
    for case, observation in pairs:
        result = id(case), hash(observation.get("value"))
        if result in known_right:
            continue
        found = list(_faults(exercise, case if key is None else case | {"key": key}, observation))
        if not found:
            known_right.add(result)
        for fault in found:
            if not faults:
                printed = observation.get("printed", "")
                to_shrink = None if observation.get("timed_out") else case
            if not fault.picture and exercise.picture:
                marks = {"marked": fault.marked} if fault.marked else {}
                fault = replace(fault, picture=partial(exercise.picture, case, **marks))
            for criterion in [fault.criterion] if fault.criterion else exercise.tested_by(case):
                faults.setdefault(criterion, fault)
        if faults.keys() >= set(exercise.criteria):
            break  # nothing is left to lose
    unmarked = exercise.keyed and key is None
    state: State = "not yet" if faults else "well formed" if unmarked else "passed"
    return Verdict(
        exercise,
        state,
        faults,
        len(cases),
        printed,
        _printed_in_all(observations),
        to_shrink=to_shrink,
        review=_reason_to_review(observations, faults),
    )


def _faults(exercise: Exercise, case: Case, observation: Observation) -> Iterator[Fault]:
    try:
        if "failure" in observation:
            raise Mistake(*observation["failure"])
        yield from exercise.judge(case, from_json(observation["value"]))
    except Mistake as mistake:
        inputs = "" if mistake.misconception == ENVIRONMENT else exercise.in_words(case)
        setting = f"With {inputs}:\n" if inputs else ""
        yield Fault(mistake.misconception, setting + mistake.evidence)
    except Exception as error:  # a made-up observation, or a result that no author foresaw
        yield Fault(UNJUDGED, f"Compare its form with the brief. The judge met {error!r:.200}.")


def _reason_to_review(observations: Sequence[Observation], faults: dict[str, Fault]) -> str:
    for observation in observations:
        if tampering := observation.get("tampering"):
            return f"The submission {tampering!s:.300}."
    for fault in faults.values():
        if fault.misconception == ENVIRONMENT:
            return f"{ENVIRONMENT} {fault.evidence}"
    if any(fault.misconception == UNJUDGED for fault in faults.values()):
        return "Its check could not judge the answer."
    return ""


def _was_skipped(observation: Observation) -> bool:
    return observation.get("failure") in (SKIPPED, list(SKIPPED))


def _printed_in_all(observations: Sequence[Observation]) -> int:
    return sum(observation.get("printed_in_all", 0) for observation in observations)
