"""out_of_date: a validator that holds an agent's finding against its tool calls."""

from collections.abc import Iterator
from typing import Any

from course_lib.agents import Schema, ToolCall
from course_lib.checks import Case, Cases, Fault, Faults, expect, practice_exercise, show


def out_of_date(finding: "Finding", calls: list[ToolCall]) -> Iterator[str]:
    tracked = [c for c in calls if c.tool == "track" and c.args["order_id"] == finding.order_id]
    if not tracked:
        yield "this order was not tracked"
    elif tracked[-1].result != finding.status:
        yield "the latest tracking shows another status"


class Finding(Schema):
    order_id: str
    status: str


def cases(seed: int) -> Cases:
    finding = {"order_id": "A-17", "status": "lost"}
    agrees, differs = ["track", "A-17", "lost"], ["track", "A-17", "delivered"]
    for calls, mistake in [
        ([agrees], "A finding that agrees with the tracking is refused."),
        ([], "A finding is believed although nothing was tracked."),
        ([differs], "A finding that contradicts the tracking is believed."),
        ([["track", "A-52", "lost"]], "The tracking of another order counts as evidence."),
        ([["track", "A-1", "lost"]], "An order whose id looks alike counts as this one."),
        ([["track", "A-170", "lost"]], "An order whose id looks alike counts as this one."),
        ([["read_notes", "A-17", "lost"]], "What another tool said counts as tracking."),
        ([agrees, differs], "An old tracking is believed over a newer one."),
        ([differs, agrees], "An old tracking overrules a newer one."),
        ([agrees, ["track", "A-52", "delivered"]], "A later call about another order interferes."),
        ([agrees, ["read_notes", "A-17", "delivered"]], "A later call of another tool interferes."),
    ]:
        yield {"finding": finding, "calls": calls, "mistake": mistake}


def call(answer: Any, case: Case) -> Any:
    calls = [ToolCall(tool, {"order_id": order}, result) for tool, order, result in case["calls"]]
    return answer(Finding(**case["finding"]), calls)


def describe(case: Case) -> str:
    calls = [f"{tool}({show(order)}) gave {show(result)}" for tool, order, result in case["calls"]]
    return f"the finding {show(case['finding'])}, after {', then '.join(calls) or 'no calls'}"


def judge(case: Case, result: Any) -> Faults:
    if result is None or isinstance(result, str):
        why = "Write `yield` where you object. A function with no `yield` in it is no generator."
        yield Fault("The objection is returned, not yielded.", why)
    elif bool(expect(result, list[str], "what you yield")) != any(call(out_of_date, case)):
        yield Fault(case["mistake"])


exercise = practice_exercise(
    out_of_date,
    cases,
    judge,
    call=call,
    returns=Any,
    describe=describe,
    hints=[
        "First pick out the calls that count: the right tool, and the right order.",
        "There may be none. If there are some, only the last one matters.",
    ],
    lesson_learnt="An agent can quote a real result and still mislead, by choosing which one.",
)
