"""`trial`, and the figure that is drawn from it."""

import asyncio

import pytest

from course_lib.cases.order_services import OrderServices, order_workflow
from course_lib.cases.orders import DAY
from course_lib.plots import plot_attempts
from course_lib.plots.attempts import attempts_of
from course_lib.sim import trial
from course_lib.workflow import End, Step, Workflow

RISKY = {"order_id": "A-1", "total": "2400.00", "currency": "EUR"}


def order(**options):
    return trial(order_workflow(OrderServices(latency=1)), RISKY, **options)


def one_step(handler, **terms):
    return Workflow("w", [Step("work", **terms), End("completed", after="work")]).bind(work=handler)


@pytest.mark.parametrize(
    ("meanwhile", "state", "heard"),
    [
        ({60: "approve"}, "completed", [True]),
        ({90: "approve", 60: "reject"}, "rejected", [True, False]),
        ({60: "approve", 61: "cancel"}, "cancelled", [True, True]),
        ({60: "approve", DAY: "cancel"}, "completed", [True, False]),
        ({3 * DAY: "approve"}, "timed_out", [False]),
    ],
)
def test_messages_arrive_in_order_of_time(meanwhile, state, heard):
    run = order(meanwhile=meanwhile)
    assert (run.state, run.heard) == (state, heard)


def test_a_cancellation_that_cannot_be_undone_needs_a_human():
    async def release(context):
        raise ConnectionError

    workflow = order_workflow(OrderServices()).bind(release)
    assert trial(workflow, RISKY, meanwhile={60: "cancel"}).state == "needs_human"


def test_a_late_message_does_not_lengthen_the_run():
    assert order(meanwhile={60: "approve", DAY: "cancel"}).elapsed == 64


def test_watching_ends_before_the_instance_does():
    run = order(watch=DAY, meanwhile={DAY + 1: "approve"})
    assert repr(run) == "<still waiting after 24:00:00>"
    assert attempts_of(run)[-1] == ("approval", 2, DAY, "still open")
    assert trial(one_step(lambda context: asyncio.Event().wait())).state == "running"


def test_an_unknown_message_is_refused():
    with pytest.raises(ValueError, match="approve, reject, cancel, not 'close'"):
        order(meanwhile={1: "close"})


def test_it_keeps_errors_and_numbers_the_instance():
    run = trial(one_step(lambda context: {}[context.instance_id]), instance=3)
    assert [(step, error.args) for step, error in run.errors] == [("work", ("wf-3",))]


def test_the_figure_has_a_bar_for_each_attempt():
    run = trial(one_step(lambda context: asyncio.sleep(9), attempts=2, timeout=5))
    assert attempts_of(run) == [("work", 0, 5, "cut off"), ("work", 6, 11, "cut off")]
    assert plot_attempts({"slow": run}).alt == (
        "slow: ends as timed_out after 0:11 (work cut off, cut off)."
    )


def test_the_figure_shows_a_cancelled_approval_and_the_undo():
    assert attempts_of(order(meanwhile={60: "cancel"}))[-2:] == [
        ("approval", 2, 60, "cancelled"),
        ("undo reserve", 60, 62, "done"),
    ]
