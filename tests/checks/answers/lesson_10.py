"""Other answers to the practice of lesson 10."""

import asyncio

from course_lib.checks.practice.lesson_10 import check
from course_lib.checks.practice.lesson_10.discount import discount
from course_lib.workflow import StepError

TERMS = check.exercises["shipping_terms"].worked
TO_RAISE = check.exercises["to_raise"].worked


async def by_cases(context):
    cents = context.results["price"]["cents"]
    match context.input.get("coupon"):
        case None:
            return {"cents": cents}
        case "FIVE" if cents >= 2000:
            return {"cents": cents - 500}
        case "TEN" if cents >= 5000:
            return {"cents": cents - 1000}
        case "FIVE" | "TEN":
            raise StepError("too_small")
    raise StepError("unknown_coupon")


def on_refusal(react):
    def handler(context):
        try:
            return discount(context)
        except StepError as refusal:
            return react(refusal)

    return handler


def raising(error):
    def react(refusal):
        raise error

    return react


def trying(caught=(ConnectionError, TimeoutError), attempts=2, later=1):
    async def try_twice(fetch, seconds):
        for attempt in range(1, attempts + 1):
            try:
                return await asyncio.wait_for(fetch(), seconds * (later if attempt > 1 else 1))
            except caught:
                if attempt == attempts:
                    raise
        return None

    return try_twice


RIGHT = {
    "try_twice": [trying()],
    "discount": [by_cases],
    "shipping_terms": [{"attempts": 4, "backoff": 4.5, "timeout": 4.5, "deadline": 40}],
    "to_raise": [TO_RAISE | {"rounding": "Handler_version"}],
}

WRONG = {
    "try_twice": [
        (trying(Exception), "A permanent error"),
        (trying(attempts=3), "second attempt's error"),
        (trying(ConnectionError), "call that hangs"),
        (trying(later=99), "second attempt"),
    ],
    "discount": [
        (on_refusal(lambda refusal: {"error": str(refusal)}), "any returned value for a success"),
        (on_refusal(raising(ValueError("bad coupon"))), "raises ValueError"),
        (on_refusal(raising(StepError("too_small"))), "wrong error code"),
        (lambda context: context.input["cents"], "raises KeyError"),
        (lambda context: context.results["price"], "price to pay is wrong"),
    ],
    "shipping_terms": [
        (TERMS | {"timeout": 3}, "healthy reply is cut off"),
        (TERMS | {"timeout": 12}, "costs too much"),
        (TERMS | {"attempts": 5}, "during the outage"),
        (TERMS | {"attempts": 9, "backoff": 0.5}, "too often"),
        (TERMS | {"attempts": 0}, "cannot have these terms"),
        (TERMS | {"deadline": None}, "may take too long"),
    ],
    "to_raise": [
        (TO_RAISE | {"rounding": "intent"}, "a new key"),
        (TO_RAISE | {"rerun": "intent"}, "the second carry"),
        (TO_RAISE | {"recharge": "nothing"}, "The bank remembers"),
    ],
}
