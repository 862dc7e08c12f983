import asyncio
from dataclasses import replace

import pytest

from course_lib import simulate
from course_lib.agents import Agent, Budget, Prompt, Schema, ScriptedModel, run_agent


class Finding(Schema):
    status: str


def seen(finding, calls):
    if finding.status not in [call.result for call in calls]:
        yield "no call showed that"


def track(parcel):
    """Where a parcel is."""
    return "lost"


def refund(parcel):
    raise AssertionError("a tool that needs approval was run")


def act(tool, **args):
    return {"tool": tool, "args": args}


TRACK, FINISH = act("track", parcel="P-17"), act("finish", status="lost")


def agent(*replies, seconds=1, **changes):
    plain = Agent(
        model=ScriptedModel(*replies, seconds=seconds),
        prompt=Prompt("1", "Find $parcel."),
        tools=[track],
        needs_approval=[refund],
        schema=Finding,
        validator=seen,
        evaluation_version="1",
    )
    return replace(plain, **changes)


def run(agent, scope=None):
    return simulate(run_agent(agent, {"parcel": "P-17"}, scope or {"parcel": ["P-17"]}))


def test_a_result_that_the_calls_bear_out_is_verified():
    seeker = agent(TRACK, FINISH)
    done = run(seeker)
    assert (done.ending, done.value) == ("verified", {"status": "lost"})
    assert done.calls == [("track", {"parcel": "P-17"}, "lost")]
    assert "track(parcel): Where a parcel is." in seeker.model.prompts[0]
    assert seeker.model.prompts[1].endswith('Result: "lost"')


@pytest.mark.parametrize(
    "reply",
    [FINISH, "All done!", act("finish", done=True), act("track"), act("track", parcel=["P-17"])],
)
def test_a_refused_reply_costs_a_step_and_can_be_mended(reply):
    stubborn = run(agent(reply, budget=Budget(steps=3)))
    assert (stubborn.ending, len(stubborn.replies), stubborn.value) == ("out_of_steps", 3, None)
    assert not stubborn.calls
    learner = agent(reply, TRACK, FINISH, budget=Budget(steps=3))
    assert run(learner).ending == "verified"
    assert '"refused"' in learner.model.prompts[1]


@pytest.mark.parametrize(
    "reply", [act("delete", parcel="P-17"), act("track", parcel="P-1"), act("refund", parcel="P-1")]
)
def test_a_reach_past_the_allowlist_or_the_scope_ends_the_run(reply):
    done = run(agent(reply, TRACK, FINISH))
    assert (done.ending, done.calls, done.value) == ("forbidden", [], None)


def test_a_tool_that_needs_approval_is_proposed_even_if_it_is_also_allowed():
    done = run(agent(act("refund", parcel="P-17"), tools=[track, refund]))
    assert (done.ending, done.value) == ("proposed", act("refund", parcel="P-17"))


def test_only_the_last_reply_overdraws_the_tokens():
    two = run(agent(TRACK, budget=Budget(steps=2))).tokens
    assert len(run(agent(TRACK, budget=Budget(tokens=two))).replies) == 2
    over = run(agent(TRACK, budget=Budget(tokens=two + 1)))
    assert (over.ending, len(over.replies)) == ("out_of_tokens", 3)


@pytest.mark.parametrize("thinking", [1, 1000])
def test_the_time_limit_cuts_a_model_or_a_tool_short(thinking):
    async def track(parcel):
        await asyncio.sleep(1000)

    async def timed():
        slow = agent(TRACK, seconds=thinking, tools=[track], budget=Budget(seconds=30))
        done = await run_agent(slow, {"parcel": "P-17"}, {})
        return done.ending, asyncio.get_running_loop().time()

    assert simulate(timed()) == ("out_of_time", 30)


def test_a_timeout_of_the_model_itself_is_a_failure():
    with pytest.raises(TimeoutError):
        run(agent(TimeoutError()))


@pytest.mark.parametrize(
    ("scope", "words"), [({"parcel": "P-17"}, "not one string"), ({"parcl": []}, "no argument")]
)
def test_a_scope_that_protects_nothing_is_refused(scope, words):
    with pytest.raises(ValueError, match=words):
        run(agent(TRACK), scope)


@pytest.mark.parametrize("limit", [0, -1, float("inf"), float("nan")])
def test_a_budget_is_finite(limit):
    with pytest.raises(ValueError, match="finite"):
        Budget(seconds=limit)


def test_tools_with_one_name_are_refused():
    with pytest.raises(ValueError, match="name of its own"):
        agent(TRACK, tools=[lambda parcel: 1, lambda parcel: 2])
