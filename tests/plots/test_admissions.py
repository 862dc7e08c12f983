from course_lib import DedupLedger
from course_lib.plots import plot_admissions


def test_each_delivery_is_shown_with_its_verdict_and_instance():
    with DedupLedger(":memory:") as ledger:
        totals = {"first": 1, "again": 1, "altered": 2}
        picture = plot_admissions({name: ledger.admit("/a", "1", n) for name, n in totals.items()})
    assert "first: new, wf-1; again: duplicate, wf-1; altered: conflict, wf-1" in picture.alt
    assert picture.png().startswith(b"\x89PNG")
