"""plans: find three stories that break a patched invoice workflow."""

from functools import partial
from random import Random
from typing import Any

from course_lib.cases import invoices
from course_lib.cases.invoices.policy import DAY
from course_lib.cases.invoices.services import CALLS
from course_lib.checks import Fault, Faults, Mistake, counterexample_exercise, expect, show
from course_lib.checks.authoring.diagnosing import diagnose
from course_lib.graph import did_you_mean
from course_lib.plots import plot_story
from course_lib.sim.crashes import Story
from course_lib.workflow import Context, End, Step, StepError, Workflow

HARMS = {
    "twice": "posts the invoice twice",
    "disowned": "posts the invoice, and says that it did not",
    "locked_out": "turns away an invoice that was never posted",
}
MOST_UPLOADS = 5


def patched(services: invoices.Services) -> Workflow:
    seen = set()

    async def read(context: Context) -> dict[str, str]:
        if context.input["file"] in seen:
            raise StepError("seen")
        seen.add(context.input["file"])
        return await services.extraction.extract(context.input["file"])

    async def post(context: Context) -> None:
        await services.accounts.post(context.results["read"], reference=context.instance_id)

    nodes = [
        Step("read", errors=["seen"], timeout=30),
        Step("post", after=["read"], timeout=30),  # one attempt, so that nothing is repeated
        End("completed", after=["post"]),
        End("rejected", after=["read.seen"]),
    ]
    return Workflow("invoice", nodes).bind(read, post)


def play(plan: dict[str, Any]) -> Story:
    """What the patched workflow makes of these uploads, a day apart, and these faults."""
    _known(list(plan), ["uploads", "faults"], "part of a plan")
    names = expect(plan.get("uploads", []), list[str], '`"uploads"`')
    faults = expect(plan.get("faults", {}), dict[str, list[str | None]], '`"faults"`')
    if not 1 <= len(names) <= MOST_UPLOADS:
        raise Mistake(f"A plan has 1 to {MOST_UPLOADS} uploads.", f"Yours has {len(names)}.")
    _known(names, ["original", "copy"], "file")
    _known(list(faults), list(CALLS), "call")
    _known([f for each in faults.values() for f in each if f], list(invoices.FAULTS), "fault")
    bill = invoices.invent(Random(14), "Quillfern Office Supply", items=1)
    files = {"original": bill, "copy": invoices.copied(bill)}
    uploads = [invoices.Upload(files[x], id=str(n + 1), at=n * DAY) for n, x in enumerate(names)]
    return invoices.process(patched, *uploads, faults=faults)


def _known(given: list[str], names: list[str], noun: str) -> None:
    for name in given:
        if name not in names:
            evidence = f"{show(name)} is none of {show(names)}.{did_you_mean(name, names)}"
            raise Mistake(f"There is no such {noun}.", evidence)


def judge(harm: str, plan: dict[str, Any]) -> Faults:
    story = play(plan)
    posted, endings = len(story.services.accounts.postings), [s.state for s in story.endings]
    signs = {
        "The invoice is posted at most once": harm == "twice" and posted < 2,
        "Nothing is posted": harm == "disowned" and not posted,
        "An instance ends as completed": harm == "disowned" and "completed" in endings,
        "The invoice does reach the books": harm == "locked_out" and posted,
        "No upload is turned away": harm == "locked_out" and "rejected" not in endings,
    }
    if reason := diagnose(signs):
        why = f"For {show(harm)} you gave {show(plan)}. "
        why += f"Postings in the books: {posted}. Endings: {show(endings)}."
        picture = partial(plot_story, story.events, hide=["write"])
        yield Fault(f"{reason} in this story.", why, picture=picture)


exercise = counterexample_exercise(
    "plans",
    goals=HARMS,
    shape=dict[str, Any],
    judge=judge,
    hints=[
        "Ask what `seen` really remembers, and at which moment it is written.",
        "In which faults is the work done, though the caller hears nothing?",
        "Let the first upload fail after `read`. What becomes of the second?",
    ],
    worked={
        "twice": {"uploads": ["original", "copy"]},
        "disowned": {"uploads": ["original"], "faults": {"accounts.post": ["lose_reply"]}},
        "locked_out": {"uploads": ["original"] * 2, "faults": {"accounts.post": ["refuse"]}},
    },
    lesson_learnt="Fixing one failure can cause another. Test them all after each change.",
)
