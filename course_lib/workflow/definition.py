"""A workflow's definition: a versioned graph that is plain data, and the handlers bound to it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from course_lib.graph import GraphError, Tasks, did_you_mean, topo_sort
from course_lib.workflow.nodes import Approval, Choice, End, Node, Step

Handler = Callable[..., Any]
KINDS: dict[str, type[Node]] = {"step": Step, "choice": Choice, "approval": Approval, "end": End}


class Edge(NamedTuple):
    """`target` follows when `source` ends with `outcome`. Those in `after_any` are alternatives."""

    source: str
    outcome: str
    target: str
    alternative: bool


@dataclass(frozen=True)
class Workflow:
    """Nodes under a name and a version. It may be unsound: `problems` tells."""

    name: str
    nodes: Sequence[Node]
    _: KW_ONLY
    version: int = 1
    trigger: str = ""  # the type of event that starts it
    handlers: Mapping[str, Handler] = field(default_factory=dict, compare=False, repr=False)

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and isinstance(self.nodes, list | tuple)):
            raise GraphError('write a workflow as Workflow("name", [Step(...), ..., End(...)]).')
        if type(self.version) is not int:
            raise GraphError(f"a workflow's version is a whole number, not {self.version!r}.")
        for node in self.nodes:
            if type(node) not in KINDS.values():
                raise GraphError(f"{node!r} is not a Step, a Choice, an Approval or an End.")
        object.__setattr__(self, "nodes", tuple(self.nodes))

    def __hash__(self) -> int:
        return hash((self.name, *self.by_name))  # quick, as each run looks it up in caches

    @cached_property
    def by_name(self) -> dict[str, Node]:
        return {node.name: node for node in self.nodes}

    def __getitem__(self, name: str) -> Node:
        return self.by_name[name]

    def __contains__(self, name: object) -> bool:
        return name in self.by_name

    @cached_property
    def edges(self) -> list[Edge]:
        """Every dependency, with its outcome spelled out."""
        edges = []
        for node in self.nodes:
            for alternative, references in [(False, node.after), (True, node.after_any)]:
                for reference in references:
                    source, _, outcome = reference.partition(".")
                    if not outcome and isinstance(self.by_name.get(source), Step | Approval):
                        outcome = self[source].outcomes[0]
                    edges.append(Edge(source, outcome, node.name, alternative))
        return edges

    @cached_property
    def edges_into(self) -> dict[str, list[Edge]]:
        into: dict[str, list[Edge]] = {name: [] for name in self.by_name}
        for edge in self.edges:
            into[edge.target].append(edge)
        return into

    @cached_property
    def routed(self) -> set[tuple[str, str]]:
        """The pairs (node, outcome) that something follows."""
        return {(edge.source, edge.outcome) for edge in self.edges}

    @cached_property
    def tasks(self) -> Tasks:
        """The bare graph, for `resolve_levels`, `critical_path` and the plots."""
        return {
            name: {"deps": list(dict.fromkeys(edge.source for edge in edges))}
            for name, edges in self.edges_into.items()
        }

    @cached_property
    def order(self) -> list[Node]:
        """The nodes, each after all that it depends on."""
        return [self[name] for name in topo_sort(self.tasks)]

    @cached_property
    def handler_names(self) -> list[str]:
        """The handlers that it takes to run this workflow."""
        names: list[str] = []
        for node in self.nodes:
            if isinstance(node, Step):
                names += filter(None, [node.name, node.undo, node.reconcile])
            elif isinstance(node, Choice):
                names.append(node.name)
        return names

    def bind(self, *functions: Handler, **named: Handler) -> "Workflow":
        """A copy with these handlers, each under its keyword or else under its own name."""
        handlers = {getattr(fn, "__name__", repr(fn)): fn for fn in functions} | named
        for name, handler in handlers.items():
            if name not in self.handler_names:
                guess = did_you_mean(name, self.handler_names)
                raise GraphError(f'"{self.name}" has no use for a handler "{name}".{guess}', [name])
            if not callable(handler):
                raise GraphError(f'the handler "{name}" must be a function: {handler!r}', [name])
        return replace(self, handlers={**self.handlers, **handlers})

    def replacing(self, *nodes: Node, version: int | None = None) -> "Workflow":
        """A copy in which these nodes take the place of their namesakes, or are added."""
        merged = self.by_name | {node.name: node for node in nodes}
        return replace(self, nodes=list(merged.values()), version=version or self.version)

    def to_data(self) -> dict[str, Any]:
        """The definition as JSON data, without its handlers."""
        nodes = [
            {"kind": type(node).__name__.lower()}
            | {k: list(v) if isinstance(v, tuple) else v for k, v in asdict(node).items()}
            for node in self.nodes
        ]
        return {"name": self.name, "version": self.version, "trigger": self.trigger, "nodes": nodes}

    @staticmethod
    def from_data(data: Mapping[str, Any]) -> "Workflow":
        """The reverse of `to_data`."""
        try:
            nodes = [KINDS[node.pop("kind")](**node) for node in map(dict, data["nodes"])]
            return Workflow(**{**data, "nodes": nodes})
        except GraphError:
            raise
        except (KeyError, TypeError, ValueError) as error:
            raise GraphError(f"this is not a workflow definition: {error!r}") from error
