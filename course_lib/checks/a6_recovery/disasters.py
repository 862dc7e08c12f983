"""disasters: three ways to break a workflow whose crash grid shows nothing wrong."""

from functools import partial
from typing import Any

from course_lib.checks import Fault, Faults, Mistake, counterexample_exercise, show
from course_lib.checks.a6_recovery.debits import DAY, scenario
from course_lib.plots import plot_story
from course_lib.sim.crashes import live_through

GOALS = {
    "charged_twice": "charges the customer twice",
    "never_charged": "sends a receipt for money never taken",
    "told_twice": "sends two receipts",
}


def judge(harm: str, plan: dict[str, Any]) -> Faults:
    said = f"For {show(harm)} you gave {show(plan)}."
    if plan["cents"] < 1 or len(plan["crashes"]) > 3 or not 0 <= plan["downtime"] <= 7 * DAY:
        limits = f"It takes 1 cent or more, at most 3 crashes, and 0 to {7 * DAY} s of downtime."
        raise Mistake("A plan is outside the limits.", f"{said} {limits}")
    setting = scenario(plan["customer"], plan["cents"], plan["downtime"])
    story = live_through(setting, plan["crashes"])
    charges, receipts = map(story.effects.count, ["bank: charge", "mail: receipt"])
    happened = {
        "charged_twice": charges > 1,
        "never_charged": receipts and not charges,
        "told_twice": receipts > 1,
    }
    if happened[harm]:
        return
    outcome = "causes a different disaster" if any(happened.values()) else "does no harm"
    misconception, detail = f"The plan {outcome}.", f"Charges: {charges}. Receipts: {receipts}."
    if missed := [n for n in plan["crashes"] if n not in range(len(story.points))]:
        misconception = "The run never reaches one of the crash points."
        detail = f"Its points are 0 to {len(story.points) - 1}, so {missed[0]} never comes."
    yield Fault(misconception, f"{said}\n{detail}", picture=partial(plot_story, story.events))


exercise = counterexample_exercise(
    "disasters",
    lesson="12_crashes",
    goals=GOALS,
    shape={"customer": str, "cents": int, "crashes": list[int], "downtime": float},
    judge=judge,
    hints=[
        "The grid tried one invoice, one downtime and one crash at a time. Each disaster needs a "
        "change in one of the three.",
        "`find_charge` runs only after a crash inside `charge`. When does it say no although the "
        "money was taken? When does it say yes although it was not?",
        "A crash uses up none of a step's `attempts`. Does `context.attempt` go up all the same? "
        "Replay a crash, and look at the key of the next call.",
    ],
)
