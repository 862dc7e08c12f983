import re

import pytest

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.browser

IMPORTS = """\
from course_lib import run_dag, simulate, topo_sort
from course_lib.cases.portfolio import DURATIONS, TASKS
from course_lib.plots import kahn_stepper, plot_graph, replay, schedule_sliders, show_source"""


def shown(lab, source):
    """The output area of a cell that has run."""
    notebook = lab.new_notebook(IMPORTS, source)
    notebook.run_all()
    assert notebook.errors() == []
    return notebook.output(1)


def says(output, words):
    expect(output.locator("span[role=img]")).to_have_accessible_name(re.compile(re.escape(words)))


def test_the_kahn_stepper_steps_forwards_and_back(lab):
    output = shown(lab, "kahn_stepper(TASKS)")
    figure = output.locator("img")
    says(output, "step 0 of 7")
    expect(output.get_by_role("button", name="Back")).to_be_disabled()
    before = figure.screenshot()
    output.get_by_role("button", name="Next").click()
    says(output, 'Take "collect" from the queue')
    assert figure.screenshot() != before
    output.get_by_role("button", name="Back").click()
    says(output, "step 0 of 7")


def test_dragging_a_slider_runs_the_graph_again(lab):
    output = shown(lab, "schedule_sliders(TASKS, DURATIONS)")
    figure = output.locator("img")
    says(output, "By level, 6 workers: 6 tasks in 9:11")
    before = figure.screenshot()
    workers = output.locator(".widget-slider", has_text="workers")
    workers.get_by_role("slider").drag_to(workers.locator(".widget-label"))
    says(output, "By dependency, 1 worker: 6 tasks in 22:03")
    assert figure.screenshot() != before
    output.locator(".widget-slider", has_text="risk").get_by_role("slider").press("End")
    says(output, "The critical path takes 14:41: collect, risk and notify")


def test_a_replay_plays_to_its_end(lab):
    output = shown(lab, "replay(simulate(run_dag(TASKS)))")
    figure = output.locator("img")
    says(output, "The run at 0:00 of 8:11")
    before = figure.screenshot()
    output.locator(".widget-play button").first.click()
    says(output, "The run at 8:11 of 8:11")
    assert figure.screenshot() != before


def test_a_saved_widget_is_a_picture_until_its_cell_runs(lab):
    notebook = lab.new_notebook(IMPORTS, "kahn_stepper(TASKS)")
    notebook.run_all()
    notebook.save()
    notebook.output(1).get_by_role("button", name="Next").click()
    says(notebook.output(1), "step 1 of 7")  # saving leaves the open page alone
    notebook.shut_down()
    notebook = lab.open("scratch.ipynb")
    expect(notebook.output(1).locator(".jp-RenderedImage img")).to_be_visible()
    notebook.run(0)
    notebook.run(1)
    expect(notebook.output(1).get_by_role("button", name="Next")).to_be_visible()


def test_pictures_are_dense_and_source_follows_the_theme(lab):
    notebook = lab.new_notebook(IMPORTS, "plot_graph(TASKS)", "")
    notebook.set_source(2, "show_source(topo_sort)")
    notebook.run_all()
    figure = notebook.output(notebook.find("plot_graph(")).locator("img")
    assert figure.evaluate("image => image.naturalWidth / image.width") == pytest.approx(
        2, abs=0.01
    )
    keyword = notebook.output(2).locator("code span", has_text="def").first
    light = keyword.evaluate("span => getComputedStyle(span).color")
    lab.set_theme("JupyterLab Dark")
    expect(keyword).not_to_have_css("color", light)
