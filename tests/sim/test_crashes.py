import asyncio
import itertools
from contextlib import suppress

import pytest

from course_lib.cases.order_services import OrderServices, order_workflow
from course_lib.sim.crashes import Scenario, every_crash, live_through

ORDER = {"order_id": "A-1", "total": "12.50", "currency": "EUR"}
ONCE = ["inventory: reserve", "payments: charge", "notifier: notify"]


def scenario(charge=None, total="12.50", visitors=()):
    def build():
        services = OrderServices(latency=0.5)
        workflow = order_workflow(services)
        if charge:
            workflow = workflow.bind(charge=lambda context: charge(services, context))
            workflow = workflow.bind(find_charge=lambda context: None)
        return workflow, services

    return Scenario(build, [("/shop", "1", ORDER | {"total": total})], visitors)


def test_the_order_workflow_acts_once_under_every_crash_and_every_pair():
    stories = list(every_crash(scenario(), most=2))
    assert {len(story.crashes) for story in stories} == {0, 1, 2}
    for story in stories:
        assert story.effects == ONCE
        assert [ending.state for ending in story.endings] == ["completed"]
        assert sum(event.kind == "crash" for event in story.events) == len(story.crashes)


@pytest.mark.parametrize(
    ("answer", "state", "effects"),
    [
        ("approve", "completed", ONCE),
        ("reject", "rejected", ["inventory: reserve", "inventory: release"]),
        ("cancel", "cancelled", ["inventory: reserve", "inventory: release"]),
        ("status", "timed_out", ["inventory: reserve", "inventory: release"]),
    ],
)
def test_every_ending_of_an_approval_survives_every_crash(answer, state, effects):
    async def approver(world):
        await asyncio.sleep(3600)
        await world.ask(lambda engine: getattr(engine, answer)("wf-1"))

    for story in every_crash(scenario(total="5000", visitors=[approver])):
        assert (story.effects, story.endings[0].state) == (effects, state)


def test_a_fresh_key_charges_twice_exactly_between_the_effect_and_its_record():
    fresh = itertools.count()

    async def charge(services, context):
        await services.request("payments", "charge", "A-1", str(next(fresh)))

    twice = [s for s in every_crash(scenario(charge)) if s.effects.count("payments: charge") == 2]
    assert [story.points[story.crashes[0]] for story in twice] == [
        "after payments: charge",
        "before journal: charge done, notify started",
    ]
    assert live_through(scenario(charge), twice[0].crashes).events == twice[0].events


def test_a_dead_process_does_nothing_more_whatever_it_catches():
    async def charge(services, context):
        try:
            await services.request("payments", "charge", "A-1", context.key)
        except BaseException:
            with suppress(BaseException):
                await services.request("payments", "refund", "A-1", None)

    for story in every_crash(scenario(charge)):
        assert story.effects == ONCE
        for event, following in itertools.pairwise(story.events):
            assert event.kind != "crash" or following.kind == "restart"
