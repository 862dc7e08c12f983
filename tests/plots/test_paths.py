from course_lib.cases.orders import ORDER
from course_lib.plots import plot_path
from course_lib.workflow import rehearse


def test_only_the_end_that_the_path_leads_to_is_reached():
    alt = plot_path(ORDER, rehearse(ORDER, {"approval": "rejected"})).alt
    assert alt.startswith("Ends as rejected")
    assert "reached: rejected." in alt


def test_a_mishap_with_no_route_reaches_no_end_of_the_same_state():
    alt = plot_path(ORDER, rehearse(ORDER, {"risk": "timed_out"})).alt
    assert alt.startswith("Ends as timed_out")
    assert "reached" not in alt
