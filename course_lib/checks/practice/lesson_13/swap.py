"""Swap: a schema for a model's reply."""

import json
from typing import Any, Literal

from pydantic import BaseModel, Field

from course_lib.agents import Schema, Unfit, parse
from course_lib.checks import Case, Cases, Fault, Faults, Mistake, practice_exercise
from course_lib.checks.authoring.shapes import WRONG_SHAPE


class Swap(Schema):
    order_id: str = Field(pattern=r"^A-[0-9]+$")
    size: int = Field(ge=35, le=48)
    reason: Literal["too_small", "too_large"]


PATTERN, RANGE = "An order id of another form gets through.", "A size out of range gets through."
SPOILT: list[tuple[dict[str, Any], str]] = [
    *(({name: ...}, "A reply with a field missing gets through.") for name in Swap.model_fields),
    ({"free": True}, "A field that the model made up gets through. Subclass `Schema`."),
    *(({"size": size}, "A size that is no integer gets through.") for size in ["40", 40.5, None]),
    *(({"size": size}, RANGE) for size in [34, 49]),
    *(({"order_id": text}, PATTERN) for text in ["B-7", "A-", "A-x", 7]),
    *(({"order_id": t}, f"{PATTERN} A pattern needs `^` and `$`.") for t in ["A-7 or so", "BA-7"]),
    ({"reason": "ugly"}, "A reason that is not one of the two gets through."),
]


def cases(seed: int) -> Cases:
    sound: dict[str, Any] = {"order_id": "A-7", "size": 40, "reason": "too_small"}
    other = sound | {"order_id": "A-6411", "size": 35, "reason": "too_large"}
    for change, mistake in [(sound, ""), (other, ""), (sound | {"size": 48}, ""), *SPOILT]:
        fields = {name: value for name, value in (sound | change).items() if value is not ...}
        yield {"reply": json.dumps(fields), "mistake": mistake}


def observe(answer: object, case: Case) -> str | None:
    if not (isinstance(answer, type) and issubclass(answer, BaseModel)):
        raise Mistake(WRONG_SHAPE, "It should be a class, which begins `class Swap(Schema):`.")
    try:
        parse(case["reply"], answer)
    except Unfit as unfit:
        return unfit.reason
    return None


def judge(case: Case, reason: Any) -> Faults:
    if case["mistake"] and reason is None:
        yield Fault(case["mistake"], "Your schema accepts it.")
    if not case["mistake"] and reason is not None:
        yield Fault("A sound reply is refused.", f"Your schema objects to: {reason}.")


exercise = practice_exercise(
    Swap,
    cases,
    judge,
    observe=observe,
    describe=lambda case: f"`{case['reply']}`",
    hints=[
        "Give each field a line, as in `Reading`. A field with no default is required.",
        "Both ends of the range are allowed: `ge` is at least, and `le` is at most.",
    ],
    lesson_learnt="A schema knows the form. Whether size 40 is in stock is a business rule.",
)
