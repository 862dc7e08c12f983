import pytest

from course_lib import GraphError
from course_lib.cases.portfolio import DURATIONS, TASKS
from course_lib.plots import palette, plot_graph


def graph(**deps):
    return {name: {"deps": needs.split()} for name, needs in deps.items()}


def test_durations_show_the_critical_path(texts, drawn_in):
    picture = plot_graph(TASKS, durations=DURATIONS, title="Review")
    assert picture.alt == (
        "Review. A graph of 6 tasks in 4 levels: collect; risk, report and news; summarize; "
        "notify. The critical path takes 8:11: collect, news, summarize and notify."
    )
    assert {*TASKS, "7:00", "level 3", "critical path, 8:11", "Review"} <= set(texts(picture))
    assert len(drawn_in(picture, palette.CRITICAL)) == 6  # the arrows, four boxes and the key


@pytest.mark.parametrize(
    ("tasks", "cycle"),
    [(graph(a="a"), "a"), (graph(a="", b="a c", c="b", d="c"), "b and c")],
)
def test_a_cycle_is_marked_without_what_merely_follows_it(tasks, cycle, drawn_in):
    picture = plot_graph(tasks, durations=dict.fromkeys(tasks, 1))
    assert picture.alt.endswith(f"On a cycle: {cycle}.")
    assert drawn_in(picture, palette.WRONG)


def test_an_unknown_dependency_is_a_ghost(texts):
    picture = plot_graph(graph(notify="reprot"))
    assert texts(picture) == ["notify", "reprot", "not a task"]
    assert "Needed but not a task: reprot." in picture.alt


def test_marks_notes_and_the_legend_are_drawn_and_described(texts, drawn_in):
    picture = plot_graph(
        graph(fetch="", clean="fetch", chart="clean"),
        marked="chart",
        marked_edges=[["fetch", "clean"]],
        missing_edges={("fetch", "chart")},
        notes={"fetch": 3},
        legend="never runs",
    )
    assert picture.alt.endswith(
        "Marked: chart. Marked arrows: fetch to clean. Missing arrows: fetch to chart. "
        "Notes: fetch (3). Legend: never runs."
    )
    assert {"3", "never runs", "wrong", "missing"} <= set(texts(picture))
    assert all(drawn_in(picture, x) for x in (palette.MARKED, palette.WRONG, palette.MISSING))


def test_an_empty_graph_says_so(texts):
    picture = plot_graph({})
    assert texts(picture) == ["no tasks"] and picture.png()


def test_a_repeated_dependency_is_one_arrow():
    assert plot_graph(graph(a="", b="a a")).png() == plot_graph(graph(a="", b="a")).png()


def test_the_legend_owns_up_to_what_a_crowded_graph_leaves_out(texts):
    names = [f"pipeline.stage.{i}" for i in range(20)]
    lines = texts(plot_graph({name: {"deps": names[:i]} for i, name in enumerate(names)}))
    assert "19" in lines and 'Every name begins with "pipeline.stage."' in lines
    assert "Not drawn: 171 arrows that longer paths imply" in lines


@pytest.mark.parametrize(
    ("tasks", "words"),
    [(["a"], "must be a dict"), ({"a": []}, 'with "deps"'), ({"a": {"deps": "b"}}, "is a string")],
)
def test_a_malformed_graph_gets_the_librarys_message(tasks, words):
    with pytest.raises(GraphError, match=words):
        plot_graph(tasks)


def test_a_huge_graph_is_refused():
    with pytest.raises(ValueError, match="at most 500 tasks, not 501"):
        plot_graph({str(i): {"deps": []} for i in range(501)})
