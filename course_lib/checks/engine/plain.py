"""Plain data: what may cross from a student's kernel to a judge, as JSON.

Tuples, sets, bytes, decimals and dicts with any keys keep their type on the way. Anything else
arrives as an `Other`, so that a judge can say what it was but never runs a student's object.
"""

import json
import re
import unicodedata
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Set, ValuesView
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum
from inspect import iscoroutine
from numbers import Integral, Real
from typing import Any

MOST_VALUES = 200_000
MOST_CHARACTERS = 5_000_000
DEEPEST = 64
HUGE = 10**300  # a whole number from here on is only named


class TooMuch(ValueError):
    """The value is endless, contains itself or is too large to judge."""


@dataclass(frozen=True)
class Other:
    """Stands for a value that is not plain data."""

    kind: str  # completes "it is ...", as in "a function"


def to_json(value: object) -> str:
    """The value as JSON text that `from_json` restores. Raises TooMuch past the limits."""
    room = iter(range(MOST_VALUES))

    def encode(value: Any, depth: int) -> object:
        if next(room, None) is None or depth > DEEPEST:
            raise TooMuch(f"more than {MOST_VALUES:,} values, or nested more than {DEEPEST} deep")
        if value is None or isinstance(value, (str, bool, float)):
            return value
        depth += 1
        if type(value) is list:  # the commonest kinds come ahead of the slow tests below
            return [encode(item, depth) for item in value]
        if type(value) is int and abs(value) < HUGE:
            return value
        if isinstance(value, (dict, Mapping)):
            return {"dict": [[encode(k, depth), encode(v, depth)] for k, v in value.items()]}
        if isinstance(value, Integral):
            return int(value) if abs(int(value)) < HUGE else {"other": "a huge number"}
        if isinstance(value, tuple):
            return {"tuple": [encode(item, depth) for item in value]}
        if isinstance(value, (list, deque, range, ValuesView, Iterator)):
            return [encode(item, depth) for item in value]
        if isinstance(value, Set):
            return {"set": [encode(item, depth) for item in value]}
        return encode(value.value, depth) if isinstance(value, Enum) else _encode_rare(value)

    text = json.dumps(encode(value, 0))
    if len(text) > MOST_CHARACTERS:
        raise TooMuch(f"more than {MOST_CHARACTERS:,} characters")
    return text


def _encode_rare(value: Any) -> object:
    if isinstance(value, Decimal):
        return {"decimal": str(value)}
    if isinstance(value, Real):
        return float(value)
    if isinstance(value, (bytes, bytearray)):
        return {"bytes": value.hex()}
    if type(value).__module__ == "numpy":
        return value.tolist()
    if iscoroutine(value):
        value.close()  # or Python warns later, in some other cell
        return {"other": "a coroutine that nobody awaited"}
    if value is ...:
        return {"other": "still `...`"}
    if isinstance(value, Other):
        return {"other": value.kind}
    return {"other": "a function" if callable(value) else f"of type {type(value).__name__}"}


def _hashable(value: object) -> object:
    if isinstance(value, tuple | list):
        return tuple(map(_hashable, value))
    if isinstance(value, dict):
        return Other("a mapping")
    return frozenset(value) if isinstance(value, set) else value


_DECODERS: dict[str, Callable[[Any], object]] = {
    "dict": lambda pairs: {_hashable(key): value for key, value in pairs},
    "set": lambda items: set(map(_hashable, items)),
    "tuple": tuple,
    "bytes": bytes.fromhex,
    "decimal": Decimal,
    "other": lambda kind: Other(str(kind)),
}


def from_json(text: str) -> Any:
    """A fresh copy of the value that `to_json` was given."""

    def decode(tagged: dict[str, Any]) -> object:
        [(tag, content)] = tagged.items()
        return _DECODERS[tag](content)

    return json.loads(text, object_hook=decode)


def show(value: object, width: int = 300) -> str:
    """The value as a student would type it, the same on every run, cut short past `width`."""
    text = _literal(value)
    if len(text) > width:  # so that a difference after a long run of one letter still shows
        text = re.sub(r"([a-z])\1{29,}", lambda run: f"<{run[1]} {len(run[0])} times>", text)
    return text if len(text) <= width else text[: width - 4] + " ..."


def _literal(value: object) -> str:
    match value:
        case str():
            escape = not unicodedata.is_normalized("NFC", value)  # or it looks like another text
            return json.dumps(value, ensure_ascii=escape).encode(errors="backslashreplace").decode()
        case dict():
            return "{" + ", ".join(f"{_literal(k)}: {_literal(v)}" for k, v in value.items()) + "}"
        case set() | frozenset():
            return "{" + ", ".join(sorted(map(_literal, value))) + "}" if value else "set()"
        case list():
            return "[" + ", ".join(map(_literal, value)) + "]"
        case tuple():
            return "(" + ", ".join(map(_literal, value)) + (",)" if len(value) == 1 else ")")
        case Other():
            return f"<{value.kind}>"
    return repr(value)
