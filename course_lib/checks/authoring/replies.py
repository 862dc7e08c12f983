"""The ways in which a model's reply fails to be the JSON object that it was asked for."""

import json
from collections.abc import Callable, Iterator

from course_lib.checks.engine.exercise import Case, Mistake
from course_lib.checks.engine.plain import show


def not_an_object(whole: dict[str, object], *, runaway: bool = True) -> Iterator[tuple[str, str]]:
    """Each flaw, in words that follow "a reply that", with this object spoilt by it."""
    text = json.dumps(whole)
    yield "has words before its JSON", f"Here it is: {text}"
    yield "has words after its JSON", f"{text} I hope that helps."
    yield "has words after its JSON", f"{text} // checked"
    yield "has its JSON twice", f"{text}\n{text}"
    yield "has a code fence around its JSON", f"```json\n{text}\n```"
    yield "has single quotes, which JSON does not allow,", text.replace('"', "'")
    for odd in f"{text}\f", f"\xa0{text}", f"\ufeff{text}", f"{text}\0", f"{text}\ud800":
        yield "has an invisible character outside its JSON, which JSON does not allow,", odd
    yield "has a bare line break inside a string", text.replace('": "', '": "\n', 1)
    for spoilt in text[:-1] + ",}", text.replace("]", ",]", 1):
        if spoilt != text:
            yield "has a comma too many", spoilt
    for length in -1, -12, 0:
        yield "is cut off", text[:length]
    for other in None, 7, text, [whole], list(whole):
        yield "is JSON, but no object,", json.dumps(other)
    yield "has no field at all", "{}"
    if runaway:  # `json.loads` raises RecursionError and a plain ValueError
        for start, end in ("", ""), (f'{{"{min(whole)}": ', "}"):
            yield "opens lists without end", start + "[" * 200_000 + end
            yield "has an endless number", start + "9" * 5000 + end


def call_on_reply(answer: Callable[..., object], case: Case) -> object:
    """Call the answer, and explain what it raises if that is due to a runaway reply."""
    try:
        return answer(*case.values())
    except (RecursionError, ValueError) as error:
        runaway = any(character * 5000 in case["reply"] for character in "[9")
        if not runaway or isinstance(error, json.JSONDecodeError):
            raise
        raise Mistake(
            "A reply that repeats one character on and on makes the answer raise.",
            f"On such a reply `json.loads` raises {type(error).__name__}, not JSONDecodeError.",
        ) from None


def quoted(reply: str) -> str:
    """The reply on one line, with every character visible, and whole unless it is very long."""
    if len(reply) >= 900:
        return show(reply, 200)
    return f"`{reply}`" if reply and reply.isprintable() and "`" not in reply else repr(reply)
