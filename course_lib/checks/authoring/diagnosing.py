"""Short ways for a judge to find a wrong result and to name the mistake behind it."""

from collections.abc import Callable, Mapping
from inspect import signature
from typing import Any

from course_lib.checks.engine.exercise import Case, Fault, Faults
from course_lib.checks.engine.plain import show

Reading = Callable[..., object]  # its parameters are named after entries of a case


def compare(case: Case, result: Any) -> Faults:
    """The judge of a case that holds its "expected" result, and perhaps a "mistake" and a "why"."""
    if result != case["expected"]:
        evidence = f"It should be {show(case['expected'])}. {case.get('why', '')}"
        yield Fault(case.get("mistake", "The result is wrong."), evidence.strip())


def compare_with(
    reference: Reading, misreadings: Mapping[str, Reading] | None = None
) -> Callable[[Case, Any], Faults]:
    """A judge that works the expected result out. Students can read `reference`.

    `misreadings` maps a mistake to a function that makes it. The first that gives the student's
    result is the diagnosis; if none does, the case's own "mistake" is.
    """

    def judge(case: Case, result: Any) -> Faults:
        def read(reading: Reading) -> object:
            return reading(*(case[name] for name in signature(reading).parameters))

        if result != (expected := read(reference)):
            fits = {mistake: read(each) == result for mistake, each in (misreadings or {}).items()}
            named = {"mistake": mistake} if (mistake := diagnose(fits)) else {}
            yield from compare(case | named | {"expected": expected}, result)

    return judge


def diagnose(signs: Mapping[str, object], otherwise: str = "") -> str:
    """From a table of mistakes and their signs, the first mistake whose sign is true."""
    return next((mistake for mistake, sign in signs.items() if sign), otherwise)


def fault_at(name: str, mistake: str, why: str, criterion: str | None = None) -> Fault:
    """A fault whose evidence opens with this task's name, and whose picture marks the task."""
    return Fault(mistake, f"{show(name)} {why}", criterion, marked=[name])
