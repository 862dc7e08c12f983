"""Short forms for the usual exercises: a function, a behaviour, some data, and counterexamples."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from inspect import iscoroutinefunction
from typing import Any, NotRequired, TypedDict, Unpack

from course_lib.checks.authoring.diagnosing import compare
from course_lib.checks.authoring.shapes import awaitable, entry, expect
from course_lib.checks.engine.exercise import Case, Drawing, Exercise, Fault
from course_lib.checks.engine.plain import show
from course_lib.sim import simulate


class Common(TypedDict):
    """What every form passes on to `Exercise`."""

    lesson: NotRequired[str]
    hints: Sequence[str]
    picture: NotRequired[Callable[..., Drawing]]
    seconds: NotRequired[float]
    seconds_in_all: NotRequired[float]
    long: NotRequired[bool]
    shrink: NotRequired[Callable[[Case, Callable[[Case], bool]], Case]]
    same_mistake: NotRequired[bool]
    prepare: NotRequired[Callable[[Any], Any]]
    worked: NotRequired[object]
    lesson_learnt: NotRequired[str]


def example(*criteria: str | None, **entries: Any) -> Case:
    """A case that tests these criteria, or all of them if none is named."""
    named = [criterion for criterion in criteria if criterion]
    return entries | {"criteria": named} if named else entries


def function_exercise(
    name: str,
    *,
    criteria: Sequence[str],
    cases: Callable[[int], Iterable[Case]],
    inputs: Sequence[str],
    returns: Any = Any,
    judge: Callable[[Case, Any], Iterable[Fault]] = compare,
    describe: Callable[[Case], str] | None = None,
    call: Callable[[Any, Case], object] | None = None,
    awaited: bool = False,
    **common: Unpack[Common],
) -> Exercise:
    """The answer is a function. It is called with each case's `inputs`, in that order.

    The judge gets the result in the shape `returns`, and each fault's evidence is opened with
    "With ..., you returned ...". `call` replaces the plain call. An `awaited` answer runs in
    virtual time.
    """

    async def wait_for(result: Callable[[], object]) -> object:
        return await awaitable(result(), f"`{name}`")

    def observe(answer: Any, case: Case) -> object:
        def result() -> object:
            return call(answer, case) if call else answer(*case.values())

        return simulate(wait_for(result)) if awaited else result()

    def judge_result(case: Case, observation: Any) -> Iterator[Fault]:
        result = expect(observation, returns)
        opening = ""
        for fault in judge(case, result):
            opening = opening or f"With {exercise.in_words(case)}, you returned {show(result)}."
            yield replace(fault, evidence=f"{opening}\n{fault.evidence}".strip())

    exercise = Exercise(
        name=name,
        criteria=criteria,
        cases=cases,
        inputs=inputs,
        observe=observe,
        judge=judge_result,
        describe=describe,
        **common,
    )
    return exercise


def observed_exercise(
    name: str,
    *,
    criteria: Sequence[str],
    cases: Callable[[int], Iterable[Case]],
    inputs: Sequence[str] | None,
    observe: Callable[[Any, Case], Any],
    judge: Callable[[Case, Any], Iterable[Fault]],
    describe: Callable[[Case], str] | None = None,
    **common: Unpack[Common],
) -> Exercise:
    """What matters is how the answer behaves, which `observe(answer, case)` records.

    An `async def` observer runs in virtual time. Each fault's evidence is opened with "With ...:".
    """

    def observe_in_virtual_time(answer: Any, case: Case) -> object:
        return simulate(observe(answer, case))

    def judge_record(case: Case, record: Any) -> Iterator[Fault]:
        for fault in judge(case, record):
            evidence = f"With {exercise.in_words(case)}:\n{fault.evidence}"
            yield replace(fault, evidence=evidence.strip())

    exercise = Exercise(
        name=name,
        criteria=criteria,
        cases=cases,
        inputs=inputs,
        observe=observe_in_virtual_time if iscoroutinefunction(observe) else observe,
        judge=judge_record,
        describe=describe,
        **common,
    )
    return exercise


def data_exercise(
    name: str,
    *,
    criteria: Sequence[str],
    judge: Callable[[Any], Iterable[Fault]],
    shape: Any = Any,
    read: Callable[[Any], object] = lambda answer: answer,
    **common: Unpack[Common],
) -> Exercise:
    """The answer is one value, which `read` turns into plain data. Faults name their criteria."""
    return Exercise(
        name=name,
        criteria=criteria,
        cases=lambda seed: [{}],
        inputs=[],
        observe=lambda answer, case: read(answer),
        judge=lambda case, value: judge(expect(value, shape, f"`{name}`")),
        **common,
    )


def counterexample_exercise(
    name: str,
    *,
    goals: Mapping[str, str],
    judge: Callable[[str, Any], Iterable[Fault]],
    shape: Any = Any,
    **common: Unpack[Common],
) -> Exercise:
    """The answer is a dict with an entry for each key of `goals`, which maps it to a criterion.

    The judge gets a key and the student's entry in that `shape`, and tries the entry out.
    """

    def judge_entry(case: Case, answer: Any) -> Iterable[Fault]:
        goal = case["goal"]
        given = entry(answer, goal, f"`{name}`")
        return judge(goal, expect(given, shape, f"the entry {show(goal)}"))

    return Exercise(
        name=name,
        criteria=list(dict.fromkeys(goals.values())),
        cases=lambda seed: [example(criterion, goal=goal) for goal, criterion in goals.items()],
        inputs=[],
        observe=lambda answer, case: answer,
        judge=judge_entry,
        **common,
    )
