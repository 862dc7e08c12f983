"""Reading cells in the grader, which does so in several threads."""

import time
from concurrent.futures import ThreadPoolExecutor

from course_lib.grading.dependencies import parse


class Garbage:
    """Lets another thread run when the collector frees it."""

    def __init__(self):
        self.cycle = self

    def __del__(self):
        time.sleep(0.001)


def test_threads_can_parse_at_once():
    def parse_at(depth):
        if depth:
            return parse_at(depth - 1)
        Garbage()
        return len(parse("x = f(y, [1, 2])\n" * 300).body)

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(parse_at, range(40))) == {300}
