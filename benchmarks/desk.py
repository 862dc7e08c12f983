"""How long the invoice desk takes from a click to its new picture, in the kernel."""

import sys
import time
from importlib import import_module
from pathlib import Path
from statistics import median

from course_lib.plots import invoice_desk

sys.path.insert(0, str(Path(__file__).parents[1]))
build = import_module("tests.plots.desk_workflow").build

ROUND = ["Submit", "Step", "Run", "Approve", "Crash", "Restart", "Run", "+1 day"]


def main() -> None:
    view, seconds = invoice_desk(build).open(), []
    for caption in ROUND * 30:
        began = time.perf_counter()
        view.buttons[caption].click()
        seconds.append(time.perf_counter() - began)
    assert [status.state for status in view.desk.scene.instances] == ["completed"] * 30
    print(f"{len(seconds)} clicks: median {median(seconds):.3f} s, slowest {max(seconds):.3f} s")


if __name__ == "__main__":
    main()
