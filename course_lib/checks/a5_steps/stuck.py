"""stuck: three invoices on which the booking workflow reaches no End. The engine decides."""

from functools import partial
from typing import Any

from course_lib.checks import Fault, Faults, counterexample_exercise, show
from course_lib.checks.a5_steps.stalls import BOOKING, DAY
from course_lib.plots import plot_workflow
from course_lib.sim import trial

WAYS = {
    "runs_dry": "stalls, with nothing more to run",
    "waits": "waits for a person for ever",
    "spins": "stays in one handler for ever",
}


def judge(way: str, invoice: dict[str, Any]) -> Faults:
    run = trial(BOOKING, invoice, watch=10 * DAY)
    went = {"waiting": "waits", "running": "spins"}.get(run.state)
    went = "runs_dry" if run.reason.startswith("stalled") else went
    if went != way:
        ran = {n: o for n, o in run.outcomes.items() if o not in (None, "skipped", "reached")}
        fate = WAYS[went] if went else f"ends as {show(run.state)}"
        mistake = "is stuck, but in another way" if went else "comes to a proper ending"
        said = f"For {show(way)} you gave {show(invoice)}."
        evidence = f"{said}\nAfter {show(ran)}, the instance {fate}."
        picture = partial(plot_workflow, BOOKING, states=run.outcomes)
        yield Fault(f"The invoice {mistake}.", evidence, picture=picture)


exercise = counterexample_exercise(
    "stuck",
    lesson="11_branches_and_endings",
    goals=WAYS,
    shape={"number": str, "cents": int, "currency": str, "replaces": str | None},
    judge=judge,
    hints=[
        "Start from the graph. Which wait has no limit, and which pair of branches leads nowhere? "
        "Then work back to an input.",
        "The two choices look as if they always agree. Do they measure the same thing?",
        "`validate` refuses an invoice that replaces itself. Does it refuse one whose number is "
        "in the archive already?",
    ],
)
