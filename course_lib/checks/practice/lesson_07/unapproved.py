"""The effects of a workflow that can run with nobody's yes."""

from functools import partial

from course_lib.checks import Case, Cases, Fault, Faults, practice_exercise, show
from course_lib.plots import plot_path, plot_workflow
from course_lib.workflow import Approval, Choice, End, Node, Step, Workflow, every_path

PLACES = {  # where a step can stand around one choice and one approval
    "start": [],
    "yes": ["approval.approved"],
    "no": ["approval.rejected"],
    "silence": ["approval.expired"],
    "shortcut": ["route.low_risk"],
    "join": ["route.low_risk", "approval.approved"],
}


def unapproved(workflow: Workflow) -> set[str]:
    found = set()
    for path in every_path(workflow):
        if "approved" not in path.ran.values():
            for name in path.ran:
                node = workflow[name]
                if isinstance(node, Step) and node.effect:
                    found.add(name)
    return found


def _around_an_approval(places: list[str], pure: str = "") -> Case:
    """A workflow with a step in each of these places. All but the `pure` one have an effect."""
    names = ["charge", "ship", "email", "reserve", "credit", "pack"][: len(places)]
    nodes: list[Node] = [Choice("route", branches=["low_risk"], default="review")]
    nodes.append(Approval("approval", after=["route.review"], expires=3600))
    for name, place in zip(names, places, strict=True):
        nodes.append(Step(name, after_any=PLACES[place], effect=None if place == pure else "shop"))
    routed = {way for place in places for way in PLACES[place]}
    loose = sorted({way for ways in PLACES.values() for way in ways} - routed)
    nodes.append(End("completed", after_any=[*names, *loose]))
    return {"workflow": Workflow("example", nodes).to_data()}


def cases(seed: int) -> Cases:
    yield _around_an_approval(["start", "yes"])
    yield _around_an_approval(["start", "yes"], pure="start")
    yield from (_around_an_approval([place]) for place in PLACES)
    yield from (_around_an_approval([*PLACES], pure) for pure in PLACES)


def judge(case: Case, given: set[str]) -> Faults:
    workflow = Workflow.from_data(case["workflow"])
    right = unapproved(workflow)
    for name in sorted(given - right):
        if name in workflow and getattr(workflow[name], "effect", None):
            why = f"Every path to {show(name)} has an approval."
            yield Fault("An effect that always follows an approval is listed.", why)
        yield Fault("A node with no effect is listed.", f"{show(name)} changes no outside system.")
    for path in every_path(workflow):
        missed = sorted((right - given).intersection(path.ran))
        if missed and "approved" not in path.ran.values():
            why = f"{show(missed[0])} runs on {show(path.ran)}."
            picture = partial(plot_path, workflow, path, marked=missed)
            yield Fault("An effect that can run with no approval is missing.", why, picture=picture)


exercise = practice_exercise(
    unapproved,
    cases,
    judge,
    call=lambda answer, case: answer(Workflow.from_data(case["workflow"])),
    describe="the workflow in the picture",
    picture=lambda case: plot_workflow(Workflow.from_data(case["workflow"])),
    hints=[
        "Loop over `every_path(workflow)`. Each `path.ran` maps names to outcomes.",
        'Pass over the paths on which some outcome is "approved". On the others, look each name '
        "up with `workflow[name]`. Only a `Step` has an `effect`.",
    ],
    lesson_learnt="To test a business rule, check it on every path.",
)
