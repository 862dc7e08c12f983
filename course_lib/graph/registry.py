"""A tasks dict that agents fill in themselves."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from course_lib.graph.tasks import GraphError, TaskName

Agent = TypeVar("Agent", bound=Callable[..., Any])


class Registry(dict[TaskName, dict[str, Any]]):
    """A tasks dict with a decorator, so that an agent's needs stand beside its code."""

    def task(
        self, deps: Sequence[TaskName] = (), name: TaskName | None = None
    ) -> Callable[[Agent], Agent]:
        """Register the decorated function, under its own name unless `name` is given."""
        if callable(deps):
            raise GraphError(
                "The decorator needs its brackets: write .task() or .task(deps=[...])."
            )

        def register(fn: Agent) -> Agent:
            key = name or fn.__name__
            if key in self:
                raise GraphError(
                    f'"{key}" is registered twice. Give one of them another name or, if you '
                    "ran a cell again, start from a new Registry().",
                    [key],
                )
            self[key] = {"deps": deps or [], "fn": fn}
            return fn

        return register
