"""gather: one round of a bounded loop."""

from typing import Any

from course_lib.checks import Case, Cases, Fault, Faults, practice_exercise, show
from course_lib.checks.authoring.handlers import without_bugs
from course_lib.sim import trial
from course_lib.workflow import Again, Context, End, Step, StepError, Workflow

STOCKTAKING = [
    Step("gather", rounds=4, errors=["short"]),
    End("completed", after=["gather"]),
    End("rejected", after=["gather.short"]),
    End("needs_human", after=["gather.exhausted"]),
]


def gather(context: Context) -> int | Again:
    so_far = context.state or {"asked": 0, "lamps": 0}
    stock = context.input["stock"]
    lamps = so_far["lamps"] + stock[so_far["asked"]]
    asked: int = so_far["asked"] + 1
    if lamps >= context.input["wanted"]:
        return asked
    if asked == len(stock):
        raise StepError("short")
    return Again({"asked": asked, "lamps": lamps})


def cases(seed: int) -> Cases:
    yield from ({"wanted": 2, "stock": [5]}, {"wanted": 6, "stock": [2, 0, 5, 9]})
    for stock in [1, 2, 4], [1, 1], [0, 1, 1, 2], [1, 1, 1, 1, 9]:
        yield from ({"wanted": wanted, "stock": stock} for wanted in (3, 4, 9))


def observe(answer: Any, case: Case) -> object:
    run = without_bugs(trial(Workflow("stocktaking", STOCKTAKING).bind(gather=answer), case))
    rounds = sum(entry.kind == "started" for entry in run.journal)
    return run.outcomes["gather"], run.results.get("gather"), rounds


def judge(case: Case, seen: Any) -> Faults:
    (outcome, output, rounds), wanted, stock = seen, case["wanted"], case["stock"]
    lamps = sum(stock[:rounds])
    story = f"The step ends as {show(outcome)} after round {rounds}. "
    story += f"The warehouses up to there hold {lamps} of the {wanted} lamps."
    if sum(stock[: rounds - 1]) >= wanted or (outcome == "exhausted" and lamps >= wanted):
        yield Fault("The loop goes on although there are enough.", story)
    elif outcome == "done" and lamps < wanted:
        advice = " Ask one warehouse in a round, and return `Again(...)` to go on."
        yield Fault("The step finishes before its rounds have found enough.", story + advice)
    elif outcome == "done" and output != rounds:
        yield Fault("The output is not the number asked.", f"{story} You returned {show(output)}.")
    elif outcome == "short" and (lamps >= wanted or rounds < len(stock)):
        yield Fault("The step raises its error code too soon.", story)
    elif outcome != "done" and len(stock) < rounds + (outcome != "short"):
        yield Fault("The loop goes on after the last warehouse.", story)


exercise = practice_exercise(
    gather,
    cases,
    judge,
    observe=observe,
    hints=[
        "The handler starts afresh in every round. What two numbers must it carry over?",
        "Add this round's warehouse. There are three ways out: enough, none left, or `Again`.",
    ],
    lesson_learnt="The handler keeps the state and says when to stop. The engine counts rounds.",
)
