"""How long each self-check takes, report included: passing, and failing with its picture."""

import sys
import time
from importlib import import_module
from pathlib import Path

from course_lib.checks import Exercise, assess
from course_lib.checks.report import as_html

sys.path.insert(0, str(Path(__file__).parents[1]))
kit = import_module("tests.checks.test_exercises")  # it knows every exercise's answers


def seconds(exercise: Exercise, answer: object, key: object) -> float:
    """One try, as a student has. An answer that has to be stopped does not count."""
    began = time.perf_counter()
    html = as_html(assess(exercise, answer, key=key))
    stopped = "does not finish" in html or "blocks on a real wait" in html
    return 0 if stopped else time.perf_counter() - began


def main() -> None:
    print(f"{'the slowest in':22}{'passing':>34}{'failing':>34}")
    for notebook, module in kit.NOTEBOOKS.items():
        passing, failing = [], []
        for name, exercise in import_module(module).check.exercises.items():
            right, key = kit.solution(notebook, exercise)
            passing.append((seconds(exercise, right, key), name))
            wrong = kit.others(notebook).WRONG[name]
            failing += [(seconds(exercise, answer, key), name) for answer, _ in wrong]
        print(f"{notebook:20}", *(f"{n:>26} {s:.2f} s" for s, n in (max(passing), max(failing))))


if __name__ == "__main__":
    main()
