import re
from pathlib import Path

import pytest

from course_lib.cases import invoices

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.browser

WORKFLOW = (Path(__file__).parents[1] / "plots/desk_workflow.py").read_text(encoding="utf-8")


def test_upload_approve_crash_restart_and_one_posting(lab):
    desk = "from course_lib.plots import invoice_desk\ninvoice_desk(build)"
    notebook = lab.new_notebook(WORKFLOW, desk)
    notebook.run_all()
    output = notebook.output(1)

    def click(caption, outcome):
        output.get_by_role("button", name=caption, exact=True).click()
        expect(output.get_by_role("status")).to_contain_text(outcome)

    def rows(table):
        return output.get_by_role("table", name=table).locator("tbody tr")

    def graph_says(words):
        expect(output.locator("span[role=img]")).to_have_accessible_name(re.compile(words))

    name = "<img src=x> $1 & $2.pdf"
    with lab.page.expect_file_chooser() as chooser:
        output.get_by_role("button", name="Upload").click()
    pdf = {"name": name, "mimeType": "application/pdf", "buffer": invoices.document("uk_large")}
    chooser.value.set_files(pdf)
    expect(output).to_contain_text("Your own file")
    click("Submit", f"{name} arrived")
    graph_says("running: read")
    expect(output.locator(".page img")).to_have_js_property("naturalHeight", 800)
    click("Step", "wf-1 is at ask")
    click("Run", "waits for the manager")
    click("Approve", "approved wf-1")
    output.locator("select", has_text="just after").select_option(label="just after the posting")
    click("Crash", "will die")
    click("Run", "died just after the posting")
    graph_says("cut off: post")
    expect(rows("Accounts")).to_have_count(1)
    expect(rows("Notices")).to_have_count(0)
    click("Restart", "A new process")
    click("Run", "wf-1 ended as completed")
    expect(rows("Events").filter(has_text="a repeat, ignored")).to_have_count(1)
    expect(rows("Accounts")).to_have_count(1)
    expect(rows("Notices")).to_have_count(1)
    expect(rows("Instances")).to_contain_text([name])
    expect(output.locator("img[src=x]")).to_have_count(0)
    assert notebook.errors() == []
