"""For exercises whose answer is a workflow: its data, its static problems and its order."""

from collections.abc import Callable, Container, Sequence
from functools import partial
from inspect import iscoroutine
from typing import Any, Unpack

from course_lib.checks.authoring.forms import Common, data_exercise
from course_lib.checks.authoring.shapes import WRONG_SHAPE
from course_lib.checks.authoring.worked import RIGHT
from course_lib.checks.engine.exercise import Exercise, Fault, Faults, Mistake
from course_lib.checks.engine.plain import show
from course_lib.checks.graphs import Graph
from course_lib.plots import plot_workflow
from course_lib.workflow import Problem, Workflow

UNWALKABLE = {  # with one of these, a rehearsal means nothing
    "duplicate": "Two nodes have one name.",
    "unknown": "A node waits for one that does not exist.",
    "unknown_outcome": "A node waits for an outcome that cannot happen.",
    "self": "A node waits for itself.",
    "cycle": "Some nodes wait for each other.",
}
MISCONCEPTIONS = UNWALKABLE | {
    "missing_default": "A choice has no default.",
    "missing_endpoint": "A way through the workflow leads to no End.",
    "unknown_state": "An End is none of the six terminal states.",
    "unreachable": "A node can never run.",
    "bypass": "One alternative of a join makes another pointless.",
}


def definition_of(answer: object) -> dict[str, Any]:
    """For `observe`: the workflow as plain data, which `Workflow.from_data` restores."""
    if iscoroutine(answer):
        answer.close()  # or Python warns, in some later cell, that it was never awaited
        evidence = "Write `def` for the function that returns it. Only its handlers may be `async`."
        raise Mistake("The workflow is built by an `async def`.", evidence)
    if not isinstance(answer, Workflow):
        found = f"but it is of type {type(answer).__name__}"
        raise Mistake(WRONG_SHAPE, f'It should be a `Workflow("name", [...])`, {found}.')
    return answer.to_data()


def bound_definition_of(answer: Any) -> dict[str, Any]:
    """The same for a workflow that is to run, and so needs all its handlers."""
    definition = definition_of(answer)
    if unbound := [name for name in answer.handler_names if name not in answer.handlers]:
        raise Mistake("A step has no handler.", f"Use `.bind(...)` to give one to {show(unbound)}.")
    return definition


def workflow_exercise(
    answer: Callable[[], Workflow],
    judge: Callable[[Workflow], Faults],
    criteria: Sequence[str] = (RIGHT,),
    **common: Unpack[Common],
) -> Exercise:
    """Practice whose answer is a workflow, or a function like the worked `answer`."""
    common["worked"] = answer
    return data_exercise(
        answer.__name__,
        criteria=criteria,
        read=lambda given: definition_of(given() if callable(given) else given),
        shape=dict,
        judge=lambda definition: judge(Workflow.from_data(definition)),
        **common,
    )


def as_fault(workflow: Workflow, problem: Problem, criterion: str | None = None) -> Fault:
    """The validator's message under a sentence that is the same for all problems of its kind."""
    return Fault(
        MISCONCEPTIONS.get(problem.kind, "The definition does not pass static validation."),
        f"The validator says: {problem.message}",
        criterion,
        lambda: plot_workflow(workflow, marked=problem.nodes),
    )


def upstream(workflow: Workflow, among: Container[str]) -> dict[str, set[str]]:
    """For each of these nodes, those that it waits for, directly or through others of them."""
    found: dict[str, set[str]] = {}
    for node in workflow.order:
        if node.name in among:
            deps = [dep for dep in workflow.tasks[node.name]["deps"] if dep in among]
            found[node.name] = set(deps).union(*(found[dep] for dep in deps))
    return found


def races(workflow: Workflow, order: Graph, mistake: str, criterion: str | None = None) -> Faults:
    """A fault for each arrow of `order` that no chain of the workflow's arrows keeps."""
    before = upstream(workflow, workflow.by_name)
    for later, task in order.items():
        for earlier in (dep for dep in task["deps"] if dep not in before[later]):
            why = f'No chain of arrows leads from "{earlier}" to "{later}". They would race.'
            picture = partial(plot_workflow, workflow, marked=[earlier, later])
            yield Fault(mistake, why, criterion, picture)
