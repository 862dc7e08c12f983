"""JSON that means the same to every reader. `json.loads` alone lets more through."""

import json
from typing import Any

from course_lib.ingress.replies import Refused

DEEPEST = 64


def read_json(body: bytes) -> Any:
    """The data in a UTF-8 body, or a refusal."""
    try:
        document = json.loads(body.decode("utf-8-sig"), object_pairs_hook=_without_repeats)
        _check_depth(document)
        # NaN, 1e999 and half a surrogate pair can be read, but not written down again.
        json.dumps(document, allow_nan=False, ensure_ascii=False).encode()
    except RecursionError:
        raise Refused(400, "json", f"the body is nested more than {DEEPEST} deep") from None
    except ValueError as error:
        raise Refused(400, "json", "the body is not strict JSON in UTF-8", str(error)) from None
    return document


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Of two "total"s, one parser keeps the first and another the last."""
    found = dict(pairs)
    if len(found) < len(pairs):
        raise ValueError("an object has the same key twice")
    return found


def _check_depth(value: object, room: int = DEEPEST) -> None:
    if isinstance(value, dict | list):
        if not room:
            raise RecursionError
        for item in value.values() if isinstance(value, dict) else value:
            _check_depth(item, room - 1)
