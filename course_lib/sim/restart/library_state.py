"""What an answer keeps in `os.environ` or on a library's module must end with its process."""

import dis
import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from functools import lru_cache
from types import CodeType, ModuleType

from course_lib.sim.restart.objects import Namespace, code_in, is_own, names_in


class LibraryState:
    """The places outside the answer's own namespace in which this code could keep something."""

    def __init__(self, code: Sequence[CodeType], reached: Iterable[object]) -> None:
        names = set().union(*map(names_in, code))
        found = [*reached, *map(sys.modules.get, names)]  # a function may import a module itself
        modules = {each for each in found if isinstance(each, ModuleType) and not is_own(each)}
        attributes = set().union(*map(_attributes_set, code))
        self._attributes = [(vars(module), name) for module in modules for name in attributes]
        self._environment = "environ" in names

    def put_back_with(self, stack: ExitStack) -> None:
        """When the stack closes, each place holds what it holds now."""
        if self._environment:
            stack.callback(_put_back_environment, dict(os.environ))
        for namespace, name in self._attributes:
            if name in namespace:
                stack.callback(namespace.__setitem__, name, namespace[name])
            else:
                stack.callback(_remove, namespace, name)


@lru_cache(4096)
def _attributes_set(code: CodeType) -> frozenset[str]:
    """The attributes that the code assigns, and its strings if it can use one as such a name."""
    found = {step.argval for step in dis.get_instructions(code) if step.opname == "STORE_ATTR"}
    if {"setattr", "vars", "__dict__"}.intersection(code.co_names):
        found |= {each for each in code.co_consts if isinstance(each, str)}
    return frozenset(found).union(*map(_attributes_set, code_in(code)))


def _remove(namespace: Namespace, name: str) -> None:
    if not isinstance(namespace.get(name), ModuleType):  # an import would not set it a second time
        namespace.pop(name, None)


def _put_back_environment(before: dict[str, str]) -> None:
    for name in os.environ.keys() - before.keys():
        del os.environ[name]
    os.environ.update(before.items() - os.environ.items())
