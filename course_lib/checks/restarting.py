"""For exercises whose answer must give the same result after a restart."""

import builtins
from collections.abc import Iterator
from contextlib import contextmanager
from inspect import getclosurevars, isfunction
from typing import Any
from unittest.mock import patch


@contextmanager
def another_process(answer: object, number: int) -> Iterator[None]:
    """In each such process `hash` gives other numbers, and what the answer notes down is lost."""
    notes = [value for value in _reachable(answer) if isinstance(value, dict | set | list)]
    before = [note.copy() for note in notes]
    real_hash = hash
    try:
        with patch.object(builtins, "hash", lambda value: real_hash((value, number))):
            yield
    finally:
        for note, content in zip(notes, before, strict=True):
            if len(note) > len(content):
                note.clear()
                (note.extend if isinstance(note, list) else note.update)(content)


def _reachable(answer: object) -> list[Any]:
    """The values in which a function could remember something between calls."""
    if not isfunction(answer):
        return []
    enclosed = getclosurevars(answer).nonlocals
    return [*answer.__globals__.values(), *enclosed.values(), *(answer.__defaults__ or ())]
