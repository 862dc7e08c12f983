import pytest

from course_lib.grading.markdown import inert_html


@pytest.mark.parametrize(
    "source",
    [
        "<script>alert(1)</script>",
        "so <img src=x onerror=alert(1)>",
        "[here](javascript:alert(1)) [mine](page.html)",
        "![](https://example.org/pixel.png)",
        '```"><img src=x>\n<script>\n```',
        "| a |\n| - |\n| <script> |",
    ],
)
def test_nothing_runs_or_is_fetched(source):
    assert not any(tag in inert_html(source) for tag in ("<script", "<img", "<a "))


def test_emphasis_links_and_pasted_pictures_are_kept():
    source = "**so** [see](https://example.org) ![sketch](attachment:my%20sketch.png)"
    html = inert_html(source, {"my sketch.png": {"image/png": 'AAAA"x'}})
    assert "<strong>so</strong>" in html and '<a href="https://example.org">' in html
    assert '<img src="data:image/png;base64,AAAA&quot;x" alt="sketch"' in html
