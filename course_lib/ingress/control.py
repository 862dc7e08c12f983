"""Requests about an instance that already exists."""

from typing import Literal

from pydantic import BaseModel, ValidationError

from course_lib.ingress.replies import Refused, complaints


class Command(BaseModel, strict=True, extra="forbid"):
    """A signature covers the body and not the URL, so the body says what to do, and to what.

    Were either in the URL, a captured "query wf-1" could be sent again as "approve wf-2".
    """

    action: Literal["query", "approve", "reject", "cancel"]
    instance_id: str


def read_command(document: object) -> Command:
    try:
        return Command.model_validate(document)
    except ValidationError as error:
        raise Refused(422, "command", "this is not a command", complaints(error)) from None
