"""Given to the student for `stuck`: a valid, acyclic workflow that can fail to reach an End."""

import asyncio
from functools import partial

from course_lib.workflow import Approval, Choice, Context, End, Step, StepError, Workflow

HOUR, DAY = 60 * 60, 24 * 60 * 60
RATES = {"EUR": 100, "GBP": 125, "USD": 80}
ARCHIVE = {"A-1": None, "A-2": "A-1", "A-3": "A-2", "B-1": None}


def validate(context: Context) -> None:
    invoice = context.input
    if invoice["cents"] <= 0 or invoice["currency"] not in RATES:
        raise StepError("invalid")
    if invoice["replaces"] == invoice["number"] or invoice["replaces"] not in [None, *ARCHIVE]:
        raise StepError("invalid")


async def trace(context: Context) -> str:
    """The number of the original invoice, before all its corrections."""
    number: str = context.input["number"]
    replaces = ARCHIVE | {number: context.input["replaces"]}
    while earlier := replaces[number]:
        number = await asyncio.sleep(HOUR, earlier)  # the archive is on paper
    return number


def size(context: Context) -> str:
    euro_cents = context.input["cents"] * RATES[context.input["currency"]] // 100
    return "small" if euro_cents < 100_000 else "large" if euro_cents > 100_000 else "odd"


def budget(context: Context) -> str:
    return "team" if context.input["cents"] < 100_000 else "company"


def book(context: Context) -> None:
    """Stands for the booking, which always works."""


REFUSALS = ["validate.invalid", "manager.rejected", "clerk.rejected", "auditor.rejected"]
booking_step = partial(Step, effect="accounts")
BOOKING = Workflow(
    "booking",
    [
        Step("validate", errors=["invalid"]),
        Step("trace", after=["validate"]),
        Choice("size", after=["trace"], branches=["small", "large"], default="odd"),
        Choice("budget", after=["trace"], branches=["team"], default="company"),
        Approval("manager", after=["size.large"], expires=3 * DAY),
        Approval("clerk", after=["size.odd", "budget.team"]),
        Approval("auditor", after=["size.odd", "budget.company"], expires=7 * DAY),
        booking_step("book_team", after=["budget.team"], after_any=["size.small", "clerk"]),
        booking_step("book_company", after=["budget.company"], after_any=["manager", "auditor"]),
        End("completed", after_any=["book_team", "book_company"]),
        End("rejected", after_any=REFUSALS),
        End("timed_out", after_any=["manager.expired", "auditor.expired"]),
    ],
).bind(validate, trace, size, budget, book_team=book, book_company=book)
