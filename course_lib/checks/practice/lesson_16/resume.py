"""resume: replay code against its history, as a durable engine does."""

from collections.abc import Callable
from typing import Any

from course_lib.checks import Case, Cases, Fault, Faults, example, practice_exercise, show

FRESH = "performs the calls that the history does not have"
RECORDED = "answers recorded calls from the history, in order"
CHANGED = "refuses code that no longer matches its history"


def resume(code: Any, history: list[tuple[str, Any]], perform: Any) -> Any:
    remaining = list(history)

    def call(name: str) -> Any:
        if not remaining:
            return perform(name)
        recorded, result = remaining.pop(0)
        if recorded != name:
            raise RuntimeError(f"the code asks for {name}, but the history has {recorded}")
        return result

    return code(call)


def cases(seed: int) -> Cases:
    """The history grows by one record at a time. Then the code changes."""
    calls = ["reserve", "charge", "charge", "risk", "notify"]
    history = list(zip(calls, ["R-1", "C-1", "C-2", 0, None], strict=True))
    yield example(FRESH, calls=calls[:2], history=[])
    yield from (example(RECORDED, calls=calls[: n + 2], history=history[:n]) for n in range(1, 6))
    for changed in ["risk", "reserve"], ["charge", "reserve"], [*calls[:2], "refund", "notify"]:
        yield example(CHANGED, calls=changed, history=history[: len(changed)])


def observe(answer: Any, case: Case) -> object:
    seen: dict[str, Any] = {"performed": [], "got": []}

    def perform(name: str) -> str:
        seen["performed"].append(name)
        return f"new {name}"

    def code(call: Callable[[str], object]) -> str:
        seen["got"] += map(call, case["calls"])
        return "completed"

    try:
        seen["result"] = answer(code, case["history"], perform)
    except RuntimeError as error:
        if isinstance(error, NotImplementedError | RecursionError):
            raise
    return seen


def judge(case: Case, seen: Any) -> Faults:
    new, performed = case["calls"][len(case["history"]) :], seen["performed"]
    wanted = [result for _, result in case["history"]] + [f"new {name}" for name in new]
    did = f"You performed {show(performed)}."
    if CHANGED in case["criteria"]:
        if "result" in seen:
            why = "No `RuntimeError` was raised. Compare each call with the record in its place."
            yield Fault("A call that differs from the history is allowed to go on.", why)
        elif performed:
            yield Fault("An activity is performed before the mismatch is refused.", did)
    elif "result" not in seen:
        yield Fault("Code that matches its history is refused.", "You raised an error.")
    elif len(performed) > len(new):
        yield Fault("An activity is performed again.", f"{did} Only {show(new)} were left.")
    elif performed != new:
        yield Fault("A new call is not performed.", f"{did} {show(new)} were left to do.")
    elif seen["got"] != wanted:
        why = f"The calls returned {show(seen['got'])}, and not {show(wanted)}."
        yield Fault("A call does not return its own result.", why)
    elif seen["result"] != "completed":
        why = f'The code returned "completed", and you returned {show(seen["result"])}.'
        yield Fault("The code's result is not returned.", why)


exercise = practice_exercise(
    resume,
    cases,
    judge,
    observe=observe,
    describe="code that calls {calls} and history={history}",
    hints=[
        "Define `call(name)` inside `resume`, and hand it to `code`.",
        "Keep a list of the records not yet used. While it has any, `call` takes the first and "
        "compares the names. Once it is empty, `call` turns to `perform`.",
    ],
    lesson_learnt="Replay matches calls to records by position, so the order must not change.",
)
