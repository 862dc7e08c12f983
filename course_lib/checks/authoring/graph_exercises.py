"""The short form for a function of a graph, and how a graph on which it fails is made smaller."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Unpack

from course_lib.checks.authoring.crossing import shorter, shrunk
from course_lib.checks.authoring.forms import Common, function_exercise
from course_lib.checks.authoring.graph_cases import describe_graph, draw_graph
from course_lib.checks.authoring.renaming import renamed
from course_lib.checks.engine.exercise import Case, Cases, Drawing, Exercise, Fault, list_inputs

MOST_TO_SHRINK = 15  # a case with more tasks is about its size


def graph_exercise(
    name: str,
    *,
    criteria: Sequence[str],
    cases: Callable[[int], Iterable[Case]],
    inputs: Sequence[str],
    returns: Any,
    judge: Callable[[Case, Any], Iterable[Fault]],
    notes: Callable[[Case], Mapping[str, str]] = lambda case: {},
    describe: Callable[[Case], str] | None = None,
    call: Callable[[Any, Case], object] | None = None,
    **common: Unpack[Common],
) -> Exercise:
    """A `function_exercise` whose first input is "tasks".

    Its names vary with the seed, and a failing graph is shrunk, then drawn with its `notes`.
    """

    def in_words(case: Case) -> str:
        others = list_inputs({name: case[name] for name in inputs[1:]})
        return describe_graph(case) + (f" and {others}" if others else "")

    def draw(case: Case, marked: Sequence[str] = ()) -> Drawing:
        return draw_graph(case | {"notes": notes(case)}, marked)

    common.setdefault("picture", draw)
    common.setdefault("shrink", shrink_graph)
    common.setdefault("same_mistake", True)
    return function_exercise(
        name,
        criteria=criteria,
        cases=renamed(cases),
        inputs=inputs,
        returns=returns,
        judge=judge,
        describe=describe or in_words,
        call=call,
        **common,
    )


def shrink_graph(case: Case, fails: Callable[[Case], bool]) -> Case:
    """For `shrink=`: drop tasks, and then items of their lists, for as long as the case fails."""
    return shrunk(case, _smaller, fails) if len(case["tasks"]) <= MOST_TO_SHRINK else case


def _smaller(case: Case) -> Cases:
    tasks = case["tasks"]
    for name in tasks:
        if len(tasks) > 1 and name not in case.values():  # as the one failed task is
            yield _without(case, name)
    for name, task in tasks.items():
        for field, items in task.items():
            for rest in shorter(items):
                yield case | {"tasks": tasks | {name: task | {field: rest}}}


def _without(value: Any, name: str) -> Any:
    if isinstance(value, dict):
        return {key: _without(part, name) for key, part in value.items() if key != name}
    return [item for item in value if item != name] if isinstance(value, list) else value
