"""What can be known to be wrong with a workflow before it runs."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from course_lib.graph import CycleError, GraphError, did_you_mean, topo_sort
from course_lib.workflow.definition import Workflow
from course_lib.workflow.nodes import TERMINAL_STATES, Choice, End, Step


class Problem(NamedTuple):
    """One fault of a definition, and the nodes that have it."""

    kind: str
    nodes: list[str]
    message: str


class WorkflowError(GraphError):
    """The workflow cannot run. `problems` lists every reason."""

    def __init__(self, problems: list[Problem]) -> None:
        lines = [problem.message for problem in problems]
        heading = [f"{len(lines)} problems:"] if len(lines) > 1 else []
        super().__init__("\n  ".join(heading + lines), [n for p in problems for n in p.nodes])
        self.problems = problems


@lru_cache  # the crash explorer starts thousands of engines on one definition
def validate_workflow(workflow: Workflow) -> None:
    """Raise WorkflowError if the definition has any problem."""
    if found := problems(workflow):
        raise WorkflowError(found)


def check_bound(workflow: Workflow) -> None:
    """Raise GraphError unless the workflow has every handler that it takes to run it."""
    if lacking := [n for n in workflow.handler_names if n not in workflow.handlers]:
        names = ", ".join(lacking)
        raise GraphError(f'"{workflow.name}" needs handlers bound for: {names}.', lacking)


def problems(workflow: Workflow) -> list[Problem]:
    """Every problem of the definition. Joins and keys are judged once the graph is sound."""
    broken = [*_names(workflow), *_cycles(workflow)]
    found = [*broken, *_declarations(workflow), *_endpoints(workflow)]
    return found if broken else [*found, *_joins_and_keys(workflow)]


def _names(workflow: Workflow) -> Iterator[Problem]:
    for name, count in Counter(node.name for node in workflow.nodes).items():
        if count > 1:
            fix = " Write one End, with after_any." if isinstance(workflow[name], End) else ""
            yield Problem("duplicate", [name], f'{count} nodes are named "{name}".{fix}')
    for source, outcome, target, _ in workflow.edges:
        if source == target:
            yield Problem("self", [target], f'"{target}" needs itself, so it can never start.')
        elif source not in workflow:
            guess = did_you_mean(source, [name for name in workflow.by_name if name != target])
            message = f'"{target}" needs "{source}", which is not a node.{guess}'
            yield Problem("unknown", [target], message)
        elif outcome not in (ways := workflow[source].outcomes + workflow[source].mishaps):
            offer = ", ".join(f'"{source}.{way}"' for way in ways)
            fix = f"Write one of {offer}." if ways else "Nothing can follow an End."
            written = f"{source}.{outcome}".rstrip(".")
            yield Problem("unknown_outcome", [target], f'"{target}" needs "{written}". {fix}')


def _cycles(workflow: Workflow) -> Iterator[Problem]:
    tasks = {
        name: {"deps": [dep for dep in task["deps"] if dep in workflow and dep != name]}
        for name, task in workflow.tasks.items()
    }
    while True:
        try:
            topo_sort(tasks)
            return
        except CycleError as cycle:
            yield Problem("cycle", cycle.tasks, str(cycle))
            tasks[cycle.tasks[1]]["deps"].remove(cycle.tasks[0])  # and look for another


def _declarations(workflow: Workflow) -> Iterator[Problem]:
    for node in workflow.nodes:
        name = node.name
        if isinstance(node, Choice) and not node.default:
            message = f'"{name}" has no default, so an input that fits no branch goes nowhere.'
            yield Problem("missing_default", [name], message)
        if isinstance(node, End) and node.state not in TERMINAL_STATES:
            message = f'"{node.state}" is not a terminal state: {", ".join(TERMINAL_STATES)}.'
            yield Problem("unknown_state", [name], message)
        if isinstance(node, Step) and (node.undo or node.reconcile) and not node.effect:
            message = f'"{name}" declares no effect, so it has nothing to undo or reconcile.'
            yield Problem("missing_effect", [name], message)


def _endpoints(workflow: Workflow) -> Iterator[Problem]:
    """With no cycle, if every outcome leads on then every path reaches an End."""
    if not any(isinstance(node, End) and node.state == "completed" for node in workflow.nodes):
        yield Problem("missing_endpoint", [], 'no End has the state "completed".')
    for node in workflow.by_name.values():
        if isinstance(node, End) and not workflow.edges_into[node.name]:
            yield Problem("unreachable", [node.name], f'nothing leads to the End "{node.name}".')
        for outcome in node.outcomes:
            if (node.name, outcome) not in workflow.routed:
                way = node.name if outcome == "done" else f"{node.name}.{outcome}"
                message = f'nothing follows "{way}". Lead it to another node, or to an End.'
                yield Problem("missing_endpoint", [node.name], message)


def _joins_and_keys(workflow: Workflow) -> Iterator[Problem]:
    certain: dict[str, set[tuple[str, str]]] = {}  # the outcomes on every way to a node
    for node in workflow.order:
        name, edges = node.name, workflow.edges_into[node.name]
        ways = {e: certain[e.source] | {(e.source, e.outcome)} for e in edges}
        options = [way for edge, way in ways.items() if edge.alternative]
        needed = set().union(*(way for edge, way in ways.items() if not edge.alternative))
        certain[name] = needed | (set.intersection(*options) if options else set())
        sources = Counter(source for source, _ in sorted(certain[name]))
        if clash := next((source for source, count in sources.items() if count > 1), None):
            both = " and ".join(f'"{s}.{o}"' for s, o in sorted(certain[name]) if s == clash)
            message = f'"{name}" can never run: it needs {both}. Join branches with after_any.'
            yield Problem("unreachable", [name], message)
            certain[name] = set()  # its followers are not at fault
        for edge in edges:
            if edge.alternative and any(option < ways[edge] for option in options):
                message = (
                    f'"{name}" would run without "{edge.source}.{edge.outcome}": another '
                    "alternative in its after_any is always met on the way there."
                )
                yield Problem("bypass", [name, edge.source], message)
        for path in node.key if isinstance(node, Step) and not clash else ():
            if path.split(".")[0] not in ("input", *sources):
                message = (
                    f'the key of "{name}" reads "{path}". Start it with "input" or with a step '
                    'that always runs earlier, as in "input.order_id".'
                )
                yield Problem("unknown_key", [name], message)
