import subprocess
import sys


def test_the_library_loads_nothing_heavy():
    code = "import sys, course_lib; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "course_lib.runner" in loaded
    assert not {"matplotlib", "networkx", "pydantic", "nbgrader", "IPython"} & set(loaded)
