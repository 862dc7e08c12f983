import json

import pytest

from course_lib import GraphError
from course_lib.cases.orders import ORDER
from course_lib.workflow import (
    Approval,
    Choice,
    End,
    Step,
    Workflow,
    WorkflowError,
    every_path,
    problems,
    rehearse,
    validate_workflow,
)

DONE = End("completed", after=["a"])
SIZE = Choice("size", branches=["small"], default="large")


@pytest.mark.parametrize(
    ("kind", "nodes"),
    [
        ("duplicate", [Step("a"), Step("a"), DONE]),
        ("unknown", [Step("a", after=["b"]), DONE]),
        ("unknown_outcome", [Step("b"), Step("a", after=["b.maybe"]), DONE]),
        ("self", [Step("a", after=["a"]), DONE]),
        ("cycle", [Step("a", after=["b"]), Step("b", after=["a"]), DONE]),
        ("missing_default", [Choice("c", branches=["x"]), Step("a", after=["c.x"]), DONE]),
        ("missing_endpoint", [Step("a")]),
        ("missing_endpoint", [Step("a", errors=["invalid"]), DONE]),
        ("missing_endpoint", [Approval("a"), DONE]),
        ("unknown_state", [Step("a"), DONE, End("finished", after=["a.failed"])]),
        ("unreachable", [SIZE, Step("a", after=["size.small", "size.large"]), DONE]),
        ("missing_effect", [Step("a", undo="back"), DONE]),
        ("unknown_key", [Step("a", effect="bank", key=["b.id"]), DONE]),
    ],
)
def test_static_validation_finds(kind, nodes):
    workflow = Workflow("w", nodes)
    assert kind in [problem.kind for problem in problems(workflow)]
    for _ in range(2):
        with pytest.raises(WorkflowError):
            validate_workflow(workflow)


def test_an_edge_around_an_approval_is_a_problem_and_still_posts_nothing_on_rejection():
    workflow = Workflow(
        "w",
        [
            SIZE,
            Approval("approval", after=["size.large"]),
            Step("a", after_any=["size.small", "size.large", "approval"], effect="accounts"),
            DONE,
            End("rejected", after=["approval.rejected"]),
        ],
    )
    assert [problem.kind for problem in problems(workflow)] == ["bypass"]
    assert "a" not in rehearse(workflow, {"approval": "rejected"}).ran
    assert "a" in rehearse(workflow, {"size": "small"}).ran


@pytest.mark.parametrize(
    "make",
    [
        lambda: Step("a.b"),
        lambda: Step("a", attempts=0),
        lambda: Step("a", timeout="10"),
        lambda: Step("a", errors=["failed"]),
        lambda: Step("a", after={"b"}),
        lambda: Choice("c"),
        lambda: Workflow("w", ["a"]),
        lambda: Workflow.from_data({"nodes": [{"kind": "loop"}]}),
        lambda: ORDER.bind(chrage=print),
        lambda: rehearse(ORDER, {"charge": "maybe"}),
    ],
)
def test_a_malformed_part_is_refused_at_once(make):
    with pytest.raises(GraphError):
        make()


def test_the_order_workflow_is_sound_and_is_plain_data():
    assert Workflow.from_data(json.loads(json.dumps(ORDER.to_data()))) == ORDER
    assert problems(ORDER) == []
    paths = list(every_path(ORDER, mishaps=True))
    assert not any(path.stalled for path in paths)
    for path in paths:
        approved = path.ran.get("route") == "low_risk" or path.ran.get("approval") == "approved"
        assert approved or "charge" not in path.ran
        assert (path.state == "completed") == (path.ran.get("notify") == "done")


def test_an_effect_in_doubt_never_ends_as_a_plain_failure():
    nodes = [Step("a", effect="accounts"), Step("ask", after=["a.unknown"], errors=["absent"])]
    ends = [End("completed", after_any=["a", "ask"]), End("failed", after=["ask.absent"])]
    workflow = Workflow("w", nodes + ends)
    assert rehearse(workflow, {"a": "unknown", "ask": "failed"}).state == "needs_human"
    assert rehearse(workflow, {"a": "unknown", "ask": "absent"}).state == "failed"


def test_a_valid_workflow_can_stall_at_a_join_of_two_choices():
    choices = [Choice(name, branches=["yes"], default="no") for name in "xy"]
    ends = [End("completed", after=["x.yes", "y.yes"]), End("rejected", after=["x.no", "y.no"])]
    workflow = Workflow("w", choices + ends)
    assert problems(workflow) == []
    assert sum(path.stalled for path in every_path(workflow)) == 2
