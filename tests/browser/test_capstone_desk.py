"""The capstone's desk cell, on the solution and on the notebook as students get it."""

import nbformat
import pytest

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.browser


def desk_of(lab, folder):
    """Run the imports, the answers and the desk, without the checks."""
    cells = nbformat.read(folder / "a9_invoice_posting/a9_invoice_posting.ipynb", 4).cells
    code = [cell for cell in cells if cell.cell_type == "code"]
    answers = [cell.source for cell in code if cell.metadata.nbgrader.solution]
    [desk] = [cell.source for cell in code if cell.source.startswith("invoice_desk")]
    notebook = lab.new_notebook("\n".join([code[0].source, *answers]), desk)
    notebook.run_all()
    return notebook, notebook.output(1)


def test_the_desk_is_calm_before_anything_is_written(lab, root):
    notebook, output = desk_of(lab, root / "exercises")
    expect(output).to_contain_text("not written yet")
    assert notebook.errors() == []


def test_the_solution_posts_once_through_a_crash_and_a_second_upload(lab, root):
    notebook, output = desk_of(lab, root / "solutions")

    def click(caption, outcome):
        output.get_by_role("button", name=caption, exact=True).click()
        expect(output.get_by_role("status")).to_contain_text(outcome)

    output.locator("select", has_text="uk_large").select_option(label="uk_large")
    click("Submit", "arrived")
    click("Run", "waits for the manager")
    click("Approve", "approved wf-1")
    output.locator("select", has_text="just after").select_option(label="just after the posting")
    click("Crash", "will die")
    click("Run", "died just after the posting")
    click("Restart", "A new process")
    click("Run", "wf-1 ended as completed")
    click("Submit", "arrived")
    click("Run", "wf-2 ended as rejected")
    expect(output.get_by_role("table", name="Accounts").locator("tbody tr")).to_have_count(1)
    assert notebook.errors() == []
