"""The short form for a lesson's practice, which is built around its worked answer."""

from collections.abc import Callable, Iterable, Sequence
from inspect import signature
from typing import Any, Unpack

from course_lib.checks.authoring.forms import Common, function_exercise, observed_exercise
from course_lib.checks.engine.exercise import Case, Exercise, Fault
from course_lib.checks.engine.plain import show

RIGHT = "is right"  # the one criterion of an exercise that names none


def practice_exercise(
    answer: Callable[..., Any],
    cases: Callable[[int], Iterable[Case]],
    judge: Callable[[Case, Any], Iterable[Fault]],
    *,
    criteria: Sequence[str] = (),
    observe: Callable[[Any, Case], Any] | None = None,
    call: Callable[[Any, Case], object] | None = None,
    returns: Any = None,
    describe: Callable[[Case], str] | str | None = None,
    **common: Unpack[Common],
) -> Exercise:
    """A `function_exercise` with the name, inputs and result type of the worked `answer`.

    With `observe`, it is an `observed_exercise`, whose observer gets the whole case. `describe`
    may be a template, such as "a pause of {pause} s". `criteria` default to those the cases name.
    """

    def fill_in(case: Case) -> str:
        return str(describe).format_map({name: show(value) for name, value in case.items()})

    named = dict.fromkeys(each for case in cases(0) for each in case.get("criteria", ()))
    criteria = criteria or list(named) or [RIGHT]
    parts: dict[str, Any] = {"criteria": criteria, "cases": cases, "judge": judge, **common}
    parts |= {"worked": answer, "describe": fill_in if isinstance(describe, str) else describe}
    if observe:
        return observed_exercise(answer.__name__, inputs=None, observe=observe, **parts)
    declared = signature(answer)
    inputs, returns = list(declared.parameters), returns or declared.return_annotation
    return function_exercise(answer.__name__, inputs=inputs, returns=returns, call=call, **parts)
