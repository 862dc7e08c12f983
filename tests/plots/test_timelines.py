import pytest

from course_lib import run_dag, run_levels, simulate
from course_lib.cases.portfolio import TASKS
from course_lib.plots import palette, plot_timelines
from course_lib.plots.timelines import AT_WORK


def test_a_run_its_trace_and_its_spans_look_the_same():
    run = simulate(run_dag(TASKS))
    forms = [run, run.trace, [tuple(span) for span in run.trace]]
    assert len({plot_timelines(form).png() for form in forms}) == 1


def test_compared_timelines_share_an_axis(texts, drawn_in):
    picture = plot_timelines({"short": [("a", 0, 60)], "long": [("a", 0, 180)]})
    short, long = drawn_in(picture, AT_WORK)
    assert (long.xmin, long.width) == pytest.approx((short.xmin, 3 * short.width))
    assert {"total 1:00", "total 3:00", "time (minutes:seconds)"} <= set(texts(picture))


def test_waiting_is_hatched_from_ready_to_started(drawn_in):
    run = simulate(run_levels(TASKS))
    assert not drawn_in(plot_timelines(run), palette.IDLE)
    picture = plot_timelines(run, show_waiting=True)
    wait, bars = drawn_in(picture, palette.IDLE)[0], drawn_in(picture, AT_WORK)
    assert (wait.xmin, wait.xmax) == pytest.approx((bars[3].xmax, bars[4].xmin))
    assert picture.alt == "A timeline of 6 tasks in 9:11; summarize waits longest to start, 1:00."


def test_a_repeated_name_is_one_row_and_an_instant_is_visible(texts, drawn_in):
    picture = plot_timelines([("call", 0, 0), ("call", 5, 9)])
    instant, longer = drawn_in(picture, AT_WORK)
    assert instant.ymin == longer.ymin and instant.width >= 4
    assert texts(picture).count("call") == 1


def test_failed_and_cancelled_are_said_in_words(texts):
    picture = plot_timelines([("a", 0, 5, "failed"), ("b", 0, 5, "cancelled")], marked=["b"])
    assert {"✕ failed", "⊘ cancelled"} <= set(texts(picture))
    assert picture.alt == "A timeline of 2 tasks in 0:05; a failed; b cancelled. Marked: b."


@pytest.mark.parametrize("nothing", [{}, [], {"empty": []}, [("a", 0, 0)]])
def test_no_time_at_all_still_draws(nothing, texts):
    picture = plot_timelines(nothing)
    assert picture.png() and "0:00" in texts(picture)


@pytest.mark.parametrize(
    "span", [("a", 5, 1), ("a", 1), ("a", "0", "1"), ("a", 0, float("nan")), 7]
)
def test_a_bad_span_is_named(span):
    with pytest.raises(ValueError, match=r"A span is \(task, start, end\)"):
        plot_timelines([span])


def test_a_run_that_was_never_run_gets_advice():
    coroutine = run_dag(TASKS)
    with pytest.raises(TypeError, match="Run it first"):
        plot_timelines(coroutine)
    coroutine.close()


def test_a_moment_is_marked_even_after_the_last_bar(texts, drawn_in):
    spans = [("call", 0, 8), ("note", 8, 8)]
    picture = plot_timelines(spans, moments={12: "cancel"})
    assert {"cancel at 0:12", "0:12", "instant"} <= set(texts(picture))
    assert picture.alt.endswith("At 0:12: cancel.")
    assert drawn_in(picture, palette.MARKED)[0].x0 < picture.width
    with pytest.raises(ValueError, match="A moment is a time from 0 on"):
        plot_timelines(spans, moments={-1: "cancel"})
