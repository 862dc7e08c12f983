import asyncio
import graphlib
import subprocess
import sys

import ipywidgets
import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nbclient import NotebookClient

from course_lib import GraphError, TaskFailed, run_dag, simulate
from course_lib.cases.portfolio import DURATIONS, TASKS
from course_lib.plots import LivePicture, kahn_stepper, plot_timelines, replay, schedule_sliders
from course_lib.plots.kahn import kahn_steps

VIEW = "application/vnd.jupyter.widget-view+json"


@pytest.mark.parametrize(
    "make",
    [
        lambda: kahn_stepper(TASKS),
        lambda: schedule_sliders(TASKS, DURATIONS),
        lambda: replay(simulate(run_dag(TASKS))),
        lambda: kahn_stepper({}),
        lambda: schedule_sliders({}, {}),
        lambda: replay(simulate(run_dag({}))),
    ],
)
def test_a_bundle_is_a_widget_and_a_picture_and_the_same_each_time(make):
    live = make()
    (data, metadata), (again, _) = live._repr_mimebundle_(), make()._repr_mimebundle_()
    assert data.pop(VIEW)["model_id"] == live.widget.model_id != again.pop(VIEW)["model_id"]
    assert data == again and sorted(data) == ["image/png", "text/plain"]
    assert metadata["image/png"]["alt"] == data["text/plain"] == repr(live)


def test_a_failed_redraw_is_shown_and_then_cleared():
    slider = ipywidgets.IntSlider(1, -1, 5)
    live = LivePicture(lambda end: plot_timelines({"<b>": [("a", 0, end)]}), slider)
    first = bytes(live.image.value)
    slider.value = -1
    assert "ValueError" in live.problem.value and live.problem.layout.display is None
    slider.value = 2
    assert live.problem.layout.display == "none" and bytes(live.image.value) != first
    assert "&lt;b&gt;: 1 task in 0:02" in live.words.value


def test_the_stepper_walks_to_the_end_and_nothing_jumps(texts):
    live = kahn_stepper(TASKS)
    (stepper,) = live.controls
    assert stepper.back.disabled and "waits for 3" in texts(live.picture)
    sizes = set()
    for _ in range(8):
        stepper.next.click()
        sizes.add((live.picture.width, live.picture.height))
    assert stepper.next.disabled and len(sizes) == 1
    assert "Order: collect, risk, report, news, summarize and notify." in live.picture.alt
    stepper.back.click()
    assert 'step 6 of 7. Take "notify"' in live.picture.alt


@given(st.lists(st.tuples(*[st.sampled_from("abcdef")] * 2), max_size=8, unique=True))
def test_the_steps_get_stuck_exactly_when_there_is_a_cycle(pairs):
    *_, last = kahn_steps(list("abcdef"), pairs)
    try:
        graphlib.TopologicalSorter({x: [a for a, b in pairs if b == x] for x in "abcdef"}).prepare()
    except graphlib.CycleError:
        assert last.sentence.startswith("Stuck") and len(last.order) < 6
    else:
        assert last.sentence.startswith("Done") and len(last.order) == 6
        assert all(last.order.index(a) < last.order.index(b) for a, b in pairs)


def test_sliders_run_the_graph_again():
    live = schedule_sliders(TASKS, DURATIONS)
    workers, _, risk, *_ = live.controls
    assert "in 9:11" in live.picture.alt and "in 8:11" in live.picture.alt
    risk.value = 600
    assert live.picture.alt.endswith("The critical path takes 10:41: collect, risk and notify.")
    workers.value = 1
    assert "By dependency, 1 worker: 6 tasks in 25:03" in live.picture.alt


def test_sliders_keep_fractions_and_name_a_missing_duration():
    assert schedule_sliders({"a": {"deps": []}}, {"a": 0.25}).controls[1].value == 0.25
    with pytest.raises(GraphError, match='"collect" needs a duration'):
        schedule_sliders(TASKS, {})


def test_a_failed_run_replays_to_its_failure():
    async def news(holdings):
        await asyncio.sleep(100)
        raise ConnectionError

    with pytest.raises(TaskFailed) as failure:
        simulate(run_dag({**TASKS, "news": {"deps": ["collect"], "fn": news}}))
    live = replay(failure.value)
    (player,) = live.controls
    assert live.picture.alt.endswith("Running: collect.")
    player.slider.value = player.slider.max - 1
    assert "Running: risk, report and news." in live.picture.alt
    player.slider.value += 1
    assert live.picture.alt == (
        "The run at 2:10 of 2:10. Done: collect. Failed: news. Cancelled: risk and report. "
        "Skipped: summarize and notify."
    )


def test_a_replay_tells_ready_from_waiting():
    live = replay(simulate(run_dag(TASKS, workers=2)))
    live.controls[0].value = 5
    assert "Waiting: summarize and notify. Ready: news." in live.picture.alt


@pytest.mark.slow
def test_stored_outputs_pass_strict_nbval(tmp_path):
    sources = [
        "from course_lib import *; from course_lib.plots import *",
        "from course_lib.cases.portfolio import DURATIONS, TASKS",
        "plot_graph(TASKS)",
        "show_source(topo_sort)",
        "kahn_stepper(TASKS)",
        "schedule_sliders(TASKS, DURATIONS)",
        "replay(simulate(run_dag(TASKS)))",
    ]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(x) for x in sources])
    NotebookClient(notebook, store_widget_state=False).execute()
    for cell in notebook.cells[2:]:
        (output,) = cell.outputs
        output.data.pop(VIEW, None)
    nbformat.write(notebook, tmp_path / "lesson.ipynb")
    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", "lesson.ipynb"]
    subprocess.run(command, cwd=tmp_path, check=True)
