"""shipping_terms: the attempts, pauses and time limits of a step, tried in five stories."""

import asyncio
from functools import partial
from typing import Any

from course_lib.checks import Fault, Faults, Mistake, data_exercise, now, show
from course_lib.graph import GraphError
from course_lib.plots import plot_attempts
from course_lib.sim import Trial, trial
from course_lib.workflow import Context, End, Step, Workflow

SLOW, HANG, OUTAGE = "waits for a slow reply", "gets past a hang in 15 s", "outlasts an outage"
CALLS, END = "makes at most six calls", "ends within 50 s"
STORIES = {  # what the carrier does, and the mistake of terms that do not cope with it
    SLOW: ("Every call takes 4 s", "A healthy reply is cut off."),
    HANG: ("The first call hangs, and the others take 4 s", "One call that hangs costs too much."),
    OUTAGE: ("Calls fail at once for 30 s, then take 4 s", "The step gives up during the outage."),
    CALLS: ("Every call fails at once", "The carrier is called too often."),
    END: ("Every call hangs", "The step as a whole may take too long."),
}


def _ask_the_carrier(step: Step, story: str) -> Trial:
    async def carrier(context: Context) -> None:
        if story == CALLS or (story == OUTAGE and now() < 30):
            raise ConnectionError("the carrier is down")
        await asyncio.sleep(3600 if story == END or (story == HANG and now() == 0) else 4)

    workflow = Workflow("shipping", [step, End("completed", after=["carrier"])])
    return trial(workflow.bind(carrier), watch=120)


def judge(terms: dict[str, Any]) -> Faults:
    if set(terms) != {"attempts", "backoff", "timeout", "deadline"}:
        why = f'Give "attempts", "backoff", "timeout" and "deadline". You gave {show(terms)}.'
        raise Mistake("The terms are not the four that were asked for.", why)
    try:
        step = Step("carrier", **terms)
    except GraphError as error:
        raise Mistake("A step cannot have these terms.", str(error)) from None
    if step.attempts > 100:
        raise Mistake("The carrier is called too often.", "Allow far fewer attempts.")
    for story, (carrier, mistake) in STORIES.items():
        run = _ask_the_carrier(step, story)
        starts = [entry.at for entry in run.journal if entry.kind == "started"]
        done = run.state == "completed"
        met = {SLOW: done and len(starts) == 1, HANG: done and run.elapsed <= 15, OUTAGE: done}
        met |= {CALLS: len(starts) <= 6, END: run.elapsed <= 50}
        if not met[story]:
            times = ", ".join(f"{start:g}" for start in starts[:10])
            ending = f"is {run.outcomes['carrier'] or 'still running'} at {run.elapsed:g} s"
            why = f"{carrier}. Attempts start at {times} s, and the step {ending}."
            yield Fault(mistake, why, story, partial(plot_attempts, run))


exercise = data_exercise(
    "shipping_terms",
    criteria=list(STORIES),
    shape=dict[str, float | None],
    judge=judge,
    hints=[
        "After one hang, the price arrives at the timeout, plus the first pause, plus 4 s.",
        "When calls fail at once, attempts start at 0, 1, 3, 7, 15 and 31 times the backoff. "
        "One of those has to fall after the outage, with 4 s left before the deadline.",
    ],
    worked={"attempts": 6, "backoff": 1, "timeout": 5, "deadline": 50},
    lesson_learnt="The pauses decide how long an outage you survive, the timeout what a hang "
    "costs, and the deadline the worst case.",
)
