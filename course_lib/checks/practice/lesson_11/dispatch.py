"""dispatch: a workflow that joins up after two optional steps."""

from functools import partial
from itertools import product

from course_lib.checks import Fault, Faults, Mistake, show
from course_lib.checks.authoring.workflows import as_fault, races, workflow_exercise
from course_lib.checks.graphs import graph
from course_lib.plots import plot_path
from course_lib.workflow import Choice, End, Node, Step, Workflow, problems, rehearse

PREPARATION: list[Node] = [
    Choice("gift", branches=["yes"], default="no"),
    Step("wrap", after=["gift.yes"], effect="warehouse"),
    Choice("zone", branches=["home"], default="abroad"),
    Step("customs", after=["zone.abroad"], errors=["refused"]),
]


def dispatch() -> Workflow:
    return Workflow(
        "dispatch",
        [
            *PREPARATION,
            Step("packed", after_any=["wrap", "gift.no"]),
            Step("ship", after=["packed"], after_any=["customs", "zone.home"], effect="carrier"),
            End("completed", after=["ship"]),
            End("rejected", after=["customs.refused"]),
        ],
    )


def judge(workflow: Workflow) -> Faults:
    if "ship" not in workflow or any(node not in workflow.nodes for node in PREPARATION):
        advice = 'Keep the nodes of `PREPARATION` as they are, and add a step named "ship".'
        raise Mistake("A node is missing or changed.", advice)
    if flaws := problems(workflow):
        yield as_fault(workflow, flaws[0])
        return
    routes = [("home", "done"), ("abroad", "done"), ("abroad", "refused")]
    for gift, (zone, customs) in product(["no", "yes"], routes):
        path = rehearse(workflow, {"gift": gift, "zone": zone, "customs": customs})
        story = f'The path {show(path.ran)} ends as "{path.state}".'
        picture = partial(plot_path, workflow, path, marked=["ship"])
        if customs == "refused" and "ship" in path.ran:
            yield Fault("A parcel that customs refused is shipped.", story, picture=picture)
        elif customs == "done" and "ship" not in path.ran:
            yield Fault("A parcel is never shipped.", story, picture=picture)
        elif path.state != ("completed" if customs == "done" else "rejected"):
            yield Fault("A path has the wrong ending.", story, picture=picture)
    order = graph("customs -> ship", "wrap -> ship")
    yield from races(workflow, order, "The parcel can leave before it is ready.")


exercise = workflow_exercise(
    dispatch,
    judge,
    hints=[
        'Return `Workflow("dispatch", [*PREPARATION, ...])`. Each optional step needs a way '
        "round it, from the other branch of its choice.",
        "That makes two groups of alternatives, and a node has one `after_any`. Give one "
        "group a node of its own, and let `ship` come after that.",
    ],
    lesson_learnt="Close each pair of branches with its own join, as you would close brackets.",
)
