"""Model and agent nodes as handlers of steps and choices, on the real engine."""

from dataclasses import replace
from typing import Literal

import pytest

from course_lib import simulate
from course_lib.agents import ModelNode, RecordedModel, Schema, ScriptedModel, ask, branch, delegate
from course_lib.cases.support import EMAILS, ORDERS, READ_EMAIL, RECORDING
from course_lib.store import Store
from course_lib.workflow import Approval, Choice, End, Engine, Step, Workflow
from tests.agents.test_loop import FINISH, TRACK, act, agent


class Reading(Schema):
    order_id: str
    request: Literal["refund", "track", "other", "pay"]


def own_order(reading, email):
    if ORDERS.get(reading.order_id, {}).get("customer") != email["customer"]:
        yield "not the sender's order"


READER = ModelNode(
    model=RecordedModel(RECORDING),
    prompt=READ_EMAIL,
    schema=Reading,
    rules=own_order,
    evaluation_version="gates/1",
)
INBOX = Workflow(
    "inbox",
    [
        Step("read", attempts=3, backoff=0, timeout=30),
        Choice("request", after=["read"], branches=["refund", "track"], default="unclear"),
        Step("seek", after=["request.track"]),
        Choice("found", after=["seek"], branches=["verified", "proposed"], default="nothing"),
        Approval("approval", after_any=["request.refund", "found.proposed"]),
        Step("pay", after=["approval"], effect="payments", key=["read.value.order_id"]),
        End("completed", after_any=["pay", "found.verified"]),
        End("rejected", after=["approval.rejected"]),
        End("needs_human", after_any=["request.unclear", "found.nothing"]),
    ],
)


def bound(model=READER.model, seeker=None, payments=None):
    reader, task, scope = replace(READER, model=model), {"parcel": "P-17"}, {"parcel": ["P-17"]}
    return INBOX.bind(
        read=lambda context: ask(reader, context.input["id"], context.input),
        request=lambda context: branch(context.results["read"], "request"),
        seek=lambda context: delegate(seeker, context.input["id"], task, scope),
        found=lambda context: context.results["seek"]["ending"],
        pay=lambda context: payments.append(context.key),
    )


def run(workflow, email, path=":memory:", approve=False):
    with Store(path) as store, Engine(store, workflow) as engine:
        instance = engine.start("/inbox", email, EMAILS[email]).instance_id
        if approve:
            assert engine.approve(instance)
        return simulate(engine.run(instance))


@pytest.mark.parametrize(("email", "gate"), [("m3", "schema"), ("m4", "rules"), ("m5", "rules")])
def test_a_refused_reply_takes_the_default_and_its_provenance_is_journalled(email, gate):
    status = run(bound(), email)
    result = status.results["read"]
    assert (status.state, status.reason) == ("needs_human", "request.unclear")
    assert (result["ending"], result["value"]) == (gate, None)
    assert result["provenance"]["input_ref"] == email
    assert EMAILS[email]["text"] not in repr(status.journal)


def test_a_model_cannot_name_a_node():
    status = run(bound(ScriptedModel({"order_id": "A-17", "request": "pay"})), "m1")
    assert (status.results["read"]["ending"], status.reason) == ("verified", "request.unclear")


def test_an_outage_is_retried_and_a_bad_reply_is_not():
    model = ScriptedModel(ConnectionError(), "Sure!", {"order_id": "A-17", "request": "refund"})
    assert run(bound(model), "m1").state == "needs_human"
    assert len(model.prompts) == 2


@pytest.mark.parametrize(
    ("script", "state"),
    [([TRACK, FINISH], "completed"), ([FINISH], "needs_human"), ([act("pay")], "needs_human")],
)
def test_only_a_verified_agent_completes(script, state):
    assert run(bound(seeker=agent(*script)), "m2").state == state


def test_an_agent_that_never_replied_still_leaves_a_result():
    result = run(bound(seeker=agent(TRACK, seconds=1000)), "m2").results["seek"]
    assert (result["ending"], result["tokens"]) == ("out_of_time", 0)


def test_a_proposal_waits_across_a_restart_and_no_model_is_asked_again(tmp_path):
    payments, path = [], tmp_path / "inbox.db"
    proposer = agent(TRACK, act("refund", parcel="P-17"))
    assert run(bound(seeker=proposer, payments=payments), "m2", path).waiting_for == ["approval"]
    assert not payments
    silent = ScriptedModel(ConnectionError())
    status = run(bound(silent, agent(ConnectionError()), payments), "m2", path, approve=True)
    assert (status.state, len(payments), silent.prompts) == ("completed", 1, [])
