import inspect

import pytest

from course_lib.plots import show_source
from course_lib.runner import Trace, run_dag


def fenced():
    return "```"


def test_source_is_the_real_code_as_text_and_as_markdown():
    code = inspect.getsource(run_dag).rstrip()
    assert repr(show_source(run_dag)) == code
    assert show_source(run_dag)._repr_markdown_() == f"```python\n{code}\n```"


def test_a_method_is_dedented_and_backticks_stay_inside_the_block():
    assert show_source(Trace.ready_at, fenced)._repr_markdown_().startswith("````python\ndef ready")


@pytest.mark.parametrize("thing", [len, "topo_sort"])
def test_something_without_source_is_explained(thing):
    with pytest.raises(TypeError, match="no source to show"):
        show_source(thing)
