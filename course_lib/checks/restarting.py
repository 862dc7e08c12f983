"""For exercises whose answer must give the same result after a restart."""

import builtins
from collections.abc import Iterator
from contextlib import contextmanager
from unittest.mock import patch

from course_lib.checks.forgetting import forgetter


@contextmanager
def another_process(answer: object, number: int) -> Iterator[None]:
    """In each such process `hash` gives other numbers, and what the answer notes down is lost."""
    forget, real_hash = forgetter(answer), hash
    try:
        with patch.object(builtins, "hash", lambda value: real_hash((value, number))):
            yield
    finally:
        forget()
