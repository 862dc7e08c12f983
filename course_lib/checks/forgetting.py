"""A simulated crash leaves the kernel's variables alive. This takes from an answer what it kept."""

import dis
from collections import UserDict, deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache, partial
from inspect import ismemberdescriptor
from types import BuiltinMethodType, CellType, CodeType, FunctionType, MethodType, SimpleNamespace
from typing import Any

Undo = Callable[[], object]
_UNSET = object()


def forgetter(answer: object) -> Callable[[], None]:
    """A function that puts the answer's variables back as they are now.

    Those are the globals that it names, its closures and default arguments, and the containers,
    helpers, classes and objects of the student's own that they lead to.
    """
    while isinstance(answer, partial):
        answer = answer.func
    home = getattr(answer, "__module__", None)
    undos: list[Undo] = []
    seen: dict[int, object] = {}  # holds each value, so that its id is not given out again
    waiting = [answer]
    while waiting:
        if id(value := waiting.pop()) not in seen:
            seen[id(value)] = value
            own_undos, inside = _state_of(value, home)
            undos += own_undos
            waiting += inside

    def forget() -> None:
        for undo in undos:
            undo()

    return forget


def _state_of(value: Any, home: str | None) -> tuple[list[Undo], Iterable[object]]:
    """How to put one value back, and the values in it. Other modules' code is left alone."""
    match value:
        case dict():
            return [partial(_refill, value, dict(value))], value.values()
        case list() | set() | deque():
            return [partial(_refill, value, list(value))], value
        case tuple():
            return [], value
        case partial():
            return [], [value.func, value.args, value.keywords]
        case MethodType() | BuiltinMethodType() | staticmethod() | classmethod():
            return [], [getattr(value, part, None) for part in ("__self__", "__func__")]
        case CellType():
            with suppress(ValueError):  # the variable has no value yet
                held = value.cell_contents
                return [partial(setattr, value, "cell_contents", held)], [held]
        case FunctionType() if value.__module__ == home:
            uses = _global_uses(value.__code__)
            named = {use.argval: value.__globals__.get(use.argval, _UNSET) for use in uses}
            # Only what it assigns: the student may redefine a helper while an old widget is open.
            assigned = {u.argval: named[u.argval] for u in uses if u.opname == "STORE_GLOBAL"}
            inside = value.__closure__, value.__defaults__, value.__kwdefaults__, vars(value)
            return [partial(_rebind, value.__globals__, assigned)], [*named.values(), *inside]
        case type() if value.__module__ == home:
            return [partial(_reset_class, value, dict(vars(value)))], vars(value).values()
        case _ if isinstance(value, SimpleNamespace | UserDict) or type(value).__module__ == home:
            names = [name for name, each in vars(type(value)).items() if ismemberdescriptor(each)]
            slots = {n: getattr(value, n) for n in names if n != "__dict__" and hasattr(value, n)}
            undos: list[Undo] = [partial(object.__setattr__, value, *s) for s in slots.items()]
            return undos, [type(value), getattr(value, "__dict__", None), *slots.values()]
        case _ if hasattr(value, "cache_clear") and value.__module__ == home:
            return [value.cache_clear], [value.__wrapped__]
    return [], []


@lru_cache
def _global_uses(code: CodeType) -> list[dis.Instruction]:
    uses = [step for step in dis.get_instructions(code) if step.opname.endswith("_GLOBAL")]
    inner = [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    return uses + [use for each in inner for use in _global_uses(each)]


def _refill(container: Any, content: Any) -> None:
    container.clear()
    (container.update if isinstance(container, dict | set) else container.extend)(content)


def _rebind(variables: dict[str, object], before: dict[str, object]) -> None:
    for name, value in before.items():
        if value is _UNSET:
            variables.pop(name, None)
        else:
            variables[name] = value


def _reset_class(kind: type, before: dict[str, object]) -> None:
    for name in vars(kind).keys() - before.keys():
        delattr(kind, name)
    for name, value in before.items():
        if vars(kind).get(name, _UNSET) is not value:
            setattr(kind, name, value)
