"""Is an answer the right kind of thing? If not, say so in a sentence."""

import math
from collections.abc import Awaitable
from contextlib import suppress
from inspect import isawaitable
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from course_lib.checks.engine.exercise import Mistake
from course_lib.checks.engine.plain import Other, show

WRONG_SHAPE = "The answer is not of the type or shape that was asked for."

# Strict where the difference changes the meaning (a set has no order), and nowhere else.
_STANDS_FOR: dict[object, tuple[type, ...]] = {
    list: (list, tuple),
    tuple: (list, tuple),
    set: (set, frozenset, list, tuple),
    float: (float, int),
}
_NOUNS: dict[object, str] = {
    str: "a string",
    int: "a whole number",
    float: "a number",
    bool: "True or False",
    bytes: "bytes",
    NoneType: "None",
}


def expect(value: Any, shape: Any, what: str = "your result") -> Any:
    """The plain `value` as a `shape` such as `dict[str, set[str]]`, or else a Mistake.

    A shape such as `{"name": str, "cents": int}` is a dict with just those fields.
    """
    if isinstance(shape, dict):
        return _fields(expect(value, dict[str, Any], what), shape, what)
    kind, parts = get_origin(shape) or shape, get_args(shape)
    if shape is Any or shape is object:
        return value
    if kind in (UnionType, Union):
        for option in parts:
            with suppress(Mistake):
                return expect(value, option, what)
        raise _mismatch(value, shape, what)
    if kind is Literal:
        if not any(type(value) is type(part) and value == part for part in parts):
            raise _mismatch(value, shape, what)
        return value
    if kind is int and type(value) is float and value.is_integer():
        return int(value)
    if type(value) not in _STANDS_FOR.get(kind, (kind,)) or (kind is float and math.isnan(value)):
        raise _mismatch(value, shape, what)
    if kind is dict and parts:
        return {
            expect(key, parts[0], f"a key of {what}"): expect(
                item, parts[1], f"the entry {show(key, 40)} of {what}"
            )
            for key, item in value.items()
        }
    if kind is tuple and parts and parts[-1] is not ...:
        if len(value) != len(parts):
            raise _mismatch(value, shape, what)
        return tuple(expect(*pair, f"a part of {what}") for pair in zip(value, parts, strict=True))
    if kind in (list, set, tuple):
        items = sorted(value, key=show) if isinstance(value, set | frozenset) else value
        return kind(
            expect(item, parts[0] if parts else Any, f"an item of {what}") for item in items
        )
    return value


def entry(answer: Any, key: str, what: str) -> Any:
    """One part of an answer that is a dict, such as the graph for one of several programs."""
    parts = expect(answer, dict[str, Any], what)
    if key not in parts:
        evidence = f"{what} has no {show(key)}. Its keys are {show(list(parts))}."
        raise Mistake("A part of the answer is missing.", evidence)
    if parts[key] == Other("still `...`"):
        raise Mistake("A part of the answer is still to do.", f"{show(key)} is still `...`.")
    return parts[key]


def _fields(given: dict[str, Any], shapes: dict[str, Any], what: str) -> dict[str, Any]:
    if set(given) != set(shapes):
        evidence = f"The fields of {what} should be {show(list(shapes))}. You gave {show(given)}."
        raise Mistake("A field is missing, or is not one of those asked for.", evidence)
    return {name: expect(given[name], shapes[name], f"{show(name)} in {what}") for name in shapes}


def _mismatch(value: object, shape: Any, what: str) -> Mistake:
    found = value.kind if isinstance(value, Other) else show(value, 120)
    if isinstance(value, set | frozenset) and get_origin(shape) in (list, tuple):
        found += ", and a set has no order"
    if value == {} and (get_origin(shape) or shape) is set:
        found += ", which is a dict. An empty set is written `set()`"
    advice = " Is a `return` missing?" if value is None and what == "your result" else ""
    sentence = f"{what} should be {_noun(shape)}, but it is {found}.{advice}"
    return Mistake(WRONG_SHAPE, sentence[0].upper() + sentence[1:])


def _noun(shape: Any) -> str:
    if get_origin(shape) is Literal:
        return "one of " + ", ".join(map(show, get_args(shape)))
    if get_origin(shape) in (UnionType, Union):
        return " or ".join(map(_noun, get_args(shape)))
    if get_args(shape):
        return "a `" + str(shape).replace("typing.", "") + "`"
    return _NOUNS.get(shape, f"a {shape.__name__}")


def awaitable(result: object, name: str = "Your function") -> Awaitable[Any]:
    """For `observe`: what calling a student's `async def` gave, or a Mistake if it is plain."""
    if isawaitable(result):
        return result
    raise Mistake(
        "The answer has to be a coroutine function.",
        f"{name} gave nothing that can be awaited. Define it with `async def`.",
    )
