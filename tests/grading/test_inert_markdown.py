from nbconvert.exporters import HTMLExporter
from nbformat.v4 import new_markdown_cell, new_notebook


def test_formgrader_shows_a_students_html_as_text(classroom):
    text = "**a** `b<c` <script>alert(1)</script> [x](javascript:alert(2)) ![d](attachment:d.png)"
    cell = new_markdown_cell(text, attachments={"d.png": {"image/png": "AAAA"}})
    exporter = HTMLExporter(config=classroom.course.config, template_name="basic")
    page, _ = exporter.from_notebook_node(new_notebook(cells=[cell]))
    assert "<strong>a</strong> <code>b&lt;c</code> &lt;script&gt;" in page
    assert "javascript:" not in page
    assert 'src="data:image/png;base64,AAAA"' in page
