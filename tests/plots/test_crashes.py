from dataclasses import replace

import pytest

from course_lib.cases.order_services import OrderServices, order_workflow
from course_lib.cases.orders import ORDER
from course_lib.plots import crash_explorer, plot_crash_grid
from course_lib.sim.crashes import Scenario, every_crash
from course_lib.workflow import End

CARELESS = ORDER.replacing(
    replace(ORDER["charge"], effect=None, key=(), reconcile=None, undo=None),
    End("needs_human", after=["notify.failed"]),
)


def scenario(definition):
    def build():
        services = OrderServices()
        return order_workflow(services, definition), services

    order = {"order_id": "A-1", "total": "40.00", "currency": "EUR"}
    return Scenario(build, [("/shop", "event-1", order)])


def test_plain_counts_against_what_is_expected(texts):
    runs = {"early": {"mail": 1}, "late": {"pay": 2, "mail": 1, "refund": 1}}
    picture = plot_crash_grid(runs, expected={"pay": 1, "mail": 1}, endings={"late": "failed"})
    assert picture.alt == (
        "2 runs. Expected: pay once, mail once and refund never. Wrong: pay never in 1 run, "
        "pay twice in 1 run and refund once in 1 run. Endings: failed in 1."
    )
    assert {"never", "twice", "once", "failed"} <= set(texts(picture))
    assert picture.png().startswith(b"\x89PNG")


def test_stories_are_held_to_the_run_with_no_crash():
    assert "Every run does that." in plot_crash_grid(every_crash(scenario(ORDER))).alt
    careless = plot_crash_grid(every_crash(scenario(CARELESS)))
    assert "Wrong: payments: charge twice in 2 runs." in careless.alt


def test_a_long_grid_keeps_its_wrong_rows(texts):
    runs = {f"run {n}": {"pay": 1 + (n == 400)} for n in range(500)}
    shown = texts(plot_crash_grid(runs, marked=["run 300"]))
    assert {"run 0", "run 300", "run 400"} <= set(shown)
    assert "and 460 more runs, none of them with a wrong count" in shown


def test_no_effects_no_runs_and_too_many_effects():
    assert "Expected: no effects." in plot_crash_grid({"no crash": {}}).alt
    with pytest.raises(ValueError, match="at least one run"):
        plot_crash_grid([])
    with pytest.raises(ValueError, match="at most 12 effects"):
        plot_crash_grid({"no crash": dict.fromkeys("abcdefghijklm", 1)})


def test_the_explorer_opens_at_the_first_wrong_cell_and_replays_any_other():
    explorer = crash_explorer(scenario(CARELESS))
    crash, effect, writes = explorer.controls
    assert crash.label.endswith("after payments: charge")
    assert explorer.picture.alt.count("charge (happens) (marked)") == 2
    assert "engine to journal" not in explorer.picture.alt
    crash.value, effect.value, writes.value = 0, "notifier: notify", True
    assert "Replay of no crash." in explorer.picture.alt
    assert "notify (happens) (marked)" in explorer.picture.alt
    assert "engine to journal" in explorer.picture.alt
