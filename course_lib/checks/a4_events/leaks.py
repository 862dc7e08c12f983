"""Can a piece of a delivery be read from an audit record, as it is or after decoding?"""

import base64
import re
from collections.abc import Callable, Iterator
from contextlib import suppress

DECODERS: list[tuple[str, int, Callable[[str], bytes]]] = [  # the alphabet, and a group's length
    ("[0-9a-fA-F]{12,}", 2, bytes.fromhex),
    ("[A-Z2-7]{16,}", 8, base64.b32decode),
    (r"[\w+/-]{12,}", 4, base64.urlsafe_b64decode),
    (r"[!#-&(-+\--9;-Z^-~]{15,}", 5, base64.b85decode),
    (r"\d{12,}", 1, lambda digits: b"%x" % int(digits[:99])),
    (r"\d+(?:, \d+){7,}", 1, lambda numbers: bytes(map(int, numbers.split(",")))),
]


def quotes(text: str, body: bytes, values: list[str]) -> bool:
    """Whether the text has either end of the body, 12 of its bytes in a row, or much of a value.

    The parts are long enough not to turn up in a hash by chance.
    """
    raw, lower = body.strip().decode("latin-1"), text.lower()
    words = re.findall("[a-z0-9]{6,}", lower)
    pieces = [raw[at : at + 12] if at else raw[:4] for at in range(len(raw) - 11)]
    pieces += [raw[-6:]] if pieces else []
    return any(piece in text for piece in pieces) or any(
        any(word in value for word in words)
        or any(value[at : at + 8] in lower for at in range(len(value) - 7))
        for value in map(str.lower, values)
    )


def decodings(text: str) -> Iterator[str]:
    """The text backwards, and what its long words decode to in the usual encodings."""
    yield text[::-1]
    for alphabet, group, decode in DECODERS:
        for word in re.findall(alphabet, text):
            with suppress(ValueError):
                yield decode(word[: len(word) - len(word) % group]).decode("latin-1")
