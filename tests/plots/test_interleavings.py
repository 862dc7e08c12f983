import pytest

from course_lib.plots import plot_interleaving


def test_the_alt_text_tells_the_order_and_the_mark():
    picture = plot_interleaving([("risk", "reads"), ("report", "writes")], wrong=[1], legend="lost")
    assert picture.alt == "In order: risk reads, report writes. Marked: turn 2."
    assert picture.png().startswith(b"\x89PNG")


def test_no_turns_and_too_many():
    assert plot_interleaving([]).png().startswith(b"\x89PNG")
    with pytest.raises(ValueError, match="at most 40 turns"):
        plot_interleaving([("risk", "reads")] * 41)
