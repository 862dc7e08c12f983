"""Show the library's real code in a lesson, so that no pasted copy can go stale."""

import inspect
import re
from dataclasses import dataclass
from textwrap import dedent
from typing import Any


@dataclass(frozen=True, repr=False)
class Source:
    """Python code that shows itself in a notebook."""

    code: str

    def _repr_markdown_(self) -> str:
        # The page highlights a fenced block in its own theme; HTML would fix the colours.
        fence = max(["``", *re.findall("`+", self.code)], key=len) + "`"
        return f"{fence}python\n{self.code}\n{fence}"

    def __repr__(self) -> str:
        return self.code


def show_source(obj: Any, *more: Any) -> Source:
    """The source of one or more functions, methods, classes or modules."""
    return Source("\n\n\n".join(_source_of(item) for item in (obj, *more)))


def _source_of(obj: Any) -> str:
    try:
        return dedent(inspect.getsource(getattr(obj, "fget", obj))).rstrip()
    except (OSError, TypeError) as error:
        name = getattr(obj, "__qualname__", f"a {type(obj).__name__}")
        raise TypeError(
            f"There is no source to show for {name}. "
            "Pass a function, class or module that is written in Python, without quotes."
        ) from error
