import asyncio

from course_lib.agents import Budget
from course_lib.plots.agents import budget_sliders
from tests.agents.test_loop import TRACK, agent


async def track(parcel):
    await asyncio.sleep(6)


def test_each_slider_can_be_the_limit_that_ends_the_run():
    looping = agent(TRACK, seconds=4, tools=[track], budget=Budget(3, 1000, 120))
    live = budget_sliders(looping, {"parcel": "P-17"}, {})
    _, tokens, seconds = live.controls
    assert live.picture.alt.startswith("out_of_steps, after 3 steps")
    tokens.value = 50
    assert live.picture.alt.startswith("out_of_tokens")
    seconds.value = 7
    assert live.picture.alt.startswith("out_of_time")
    assert "in 0:07; track cancelled" in live.picture.alt
