"""Repair a workflow's definition. The judge rehearses it against the story."""

from functools import partial

from course_lib.checks import Fault, Faults, Mistake, show
from course_lib.checks.authoring.workflows import UNWALKABLE, as_fault, races, workflow_exercise
from course_lib.checks.graphs import graph
from course_lib.plots import plot_path
from course_lib.workflow import Choice, End, Step, Workflow, problems, rehearse

VALID, FAITHFUL = "passes static validation", "does what the story says"
PROMISES: list[tuple[str, dict[str, str], list[str], str]] = [
    ("A parcel on the shelf", {"parcel": "on_shelf"}, ["relabel", "confirm"], "completed"),
    ("A parcel that has gone", {"parcel": "gone"}, ["reroute", "confirm"], "completed"),
    ("A parcel that fits no branch", {"parcel": "on the van"}, ["reroute", "confirm"], "completed"),
    ("An undeliverable address", {"check_address": "undeliverable"}, [], "rejected"),
]
EFFECTS = ["relabel", "reroute", "confirm"]
STORY = graph("check_address -> relabel -> confirm", "check_address -> reroute -> confirm")


def redirect() -> Workflow:
    return Workflow(
        "redirect",
        [
            Step("check_address", errors=["undeliverable"]),
            Choice("parcel", after=["check_address"], branches=["on_shelf"], default="gone"),
            Step("relabel", after=["parcel.on_shelf"], effect="warehouse"),
            Step("reroute", after=["parcel.gone"], effect="carrier"),
            Step("confirm", after_any=["relabel", "reroute"], effect="notifier"),
            End("completed", after=["confirm"]),
            End("rejected", after=["check_address.undeliverable"]),
        ],
    )


def judge(workflow: Workflow) -> Faults:
    if lost := [name for name in ["check_address", "parcel", *EFFECTS] if name not in workflow]:
        raise Mistake("A node of the draft is missing.", f"Keep {show(lost)} under the same names.")
    for flaw in (flaws := problems(workflow)):
        yield as_fault(workflow, flaw, None if flaw.kind in UNWALKABLE else VALID)
    can_refuse = "undeliverable" in workflow["check_address"].outcomes
    if not (can_refuse and isinstance(workflow["parcel"], Choice)):
        advice = 'Keep the outcome "undeliverable", and keep "parcel" a Choice.'
        yield Fault("An outcome or the Choice of the draft is missing.", advice)
    elif not any(flaw.kind in UNWALKABLE for flaw in flaws):
        yield from broken_promises(workflow)


def broken_promises(workflow: Workflow) -> Faults:
    for who, given, effects, state in PROMISES:
        path = rehearse(workflow, given)
        done = [name for name in path.ran if name in EFFECTS]
        if (done, path.state) != (effects, state):
            why = f'{who} should cause {show(effects)} and end as "{state}". '
            why += f'It causes {show(done)} and ends as "{path.state}".'
            picture = partial(plot_path, workflow, path)
            yield Fault("One case does not go as the story says.", why, FAITHFUL, picture)
    yield from races(workflow, STORY, "An effect does not wait for what it relies on.", FAITHFUL)


exercise = workflow_exercise(
    redirect,
    judge,
    criteria=[VALID, FAITHFUL],
    hints=[
        "Fix what `problems` reports, and run it again: it checks joins once all names are right.",
        "Only one of `relabel` and `reroute` ever runs. What kind of join does that call for?",
        "The validator misses one fault. If the address is undeliverable, what stops `relabel`?",
    ],
    lesson_learnt="The validator does not know the story, so it cannot see a missing arrow.",
)
