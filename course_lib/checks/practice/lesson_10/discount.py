"""discount: a handler that returns a price, or refuses with an error code."""

from typing import Any

from course_lib.checks import Case, Cases, Fault, Faults, example, expect, practice_exercise, show
from course_lib.checks.authoring.handlers import without_bugs
from course_lib.sim import trial
from course_lib.workflow import Context, End, Step, StepError, Workflow

AMOUNTS, CODES = "returns the price to pay", "refuses with the right error code"
CHECKOUT = [
    Step("price"),
    Step("discount", after=["price"], errors=["unknown_coupon", "too_small"]),
    End("completed", after=["discount"]),
    End("rejected", after_any=["discount.unknown_coupon", "discount.too_small"]),
]


def discount(context: Context) -> dict[str, int]:
    cents = context.results["price"]["cents"]
    if "coupon" not in context.input:
        return {"cents": cents}
    coupons = {"FIVE": (500, 2000), "TEN": (1000, 5000)}
    if context.input["coupon"] not in coupons:
        raise StepError("unknown_coupon")
    off, least = coupons[context.input["coupon"]]
    if cents < least:
        raise StepError("too_small")
    return {"cents": cents - off}


def cases(seed: int) -> Cases:
    yield example(AMOUNTS, input={"coupon": "FIVE"}, cents=4000)
    yield example(AMOUNTS, input={}, cents=900)
    yield example(CODES, input={"coupon": "FREE"}, cents=4000)
    for coupon, least in ("FIVE", 2000), ("TEN", 5000):
        for criterion, more in (CODES, -1), (AMOUNTS, 0), (AMOUNTS, 735):
            yield example(criterion, input={"coupon": coupon}, cents=least + more)


def observe(answer: Any, case: Case) -> tuple[Any, Any]:
    handlers = {"price": lambda context: {"cents": case["cents"]}, "discount": answer}
    run = without_bugs(trial(Workflow("checkout", CHECKOUT).bind(**handlers), case["input"]))
    return run.outcomes["discount"], run.results.get("discount")


def judge(case: Case, seen: Any) -> Faults:
    (outcome, output), (due, price) = seen, observe(discount, case)
    did = f"You returned {show(output)}." if outcome == "done" else f"It ended as {show(outcome)}."
    if outcome == due == "done" and expect(output, dict[str, int]) != price:
        yield Fault("The price to pay is wrong.", f"{did} It should be {show(price)}.")
    elif outcome != due == "done":
        yield Fault("A good order is refused.", did)
    elif due != outcome == "done":
        why = f"The engine takes any returned value for a success. Raise `StepError({show(due)})`."
        yield Fault("A coupon that cannot be used is not refused.", f"{did} {why}")
    elif outcome != due:
        yield Fault("The refusal has the wrong error code.", f"{did} It should be {show(due)}.")


exercise = practice_exercise(
    discount,
    cases,
    judge,
    observe=observe,
    describe="the input {input} and a price of {cents} cents",
    hints=[
        'The price is in `context.results["price"]`, and the coupon in `context.input`.',
        "An order with no coupon is no error. For the others, `raise StepError(code)`.",
    ],
    lesson_learnt="Raise an expected refusal as an error code, so that the graph can route it.",
)
