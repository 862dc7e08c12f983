import re

import pytest

from course_lib.cases.workflow_files import ORDER_INTAKE, SHOP_CI

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.browser


def test_uploading_a_file_and_typing_its_durations(lab):
    notebook = lab.new_notebook("from course_lib.plots import WorkflowUpload\nWorkflowUpload()")
    notebook.run_all()
    output = notebook.output(0)

    def upload(path):
        with lab.page.expect_file_chooser() as chooser:
            output.get_by_role("button", name="Upload").click()
        chooser.value.set_files(path)

    def says(words):
        expect(output.locator("span[role=img]")).to_have_accessible_name(re.compile(words))

    upload(SHOP_CI)
    says("6 tasks in 3 levels")
    (lab.folder / "notes.txt").write_text("Buy milk", encoding="utf-8")
    upload(lab.folder / "notes.txt")
    says("not an n8n export")
    upload(ORDER_INTAKE)
    expect(output.locator("pre")).to_contain_text("loop at Charge: Charge, Paid?, Wait")
    expect(output.locator("textarea")).to_have_value(re.compile("Check fraud = "))
    output.locator("textarea").fill("* = 1\nCheck fraud = 1:00")
    output.get_by_role("button", name="Update").click()
    says("1:08 in sequence, 1:07 by level")
    expect(output.locator("pre")).to_contain_text("In stock? -> Check fraud -> Merge")
    assert notebook.errors() == []
