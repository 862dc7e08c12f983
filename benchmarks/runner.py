"""What `run_dag` costs beside bare `gather`, its memory, and the cost of importing the library."""

import asyncio
import random
import resource
import subprocess
import sys
import time
from collections.abc import Callable

from course_lib import resolve_levels, run_dag, run_levels, run_sequential, simulate
from course_lib.cases import portfolio
from course_lib.graph import Tasks


async def work(*inputs: object) -> None:
    await asyncio.sleep(0)


def sparse(size: int) -> Tasks:
    """Each task needs up to two earlier ones, and they are declared in any order."""
    deps = [[f"t{d}" for d in random.sample(range(n), min(n, n % 3))] for n in range(size)]
    return {f"t{n}": {"deps": deps[n], "fn": work} for n in random.sample(range(size), size)}


async def bare_gather(tasks: Tasks) -> None:
    """The floor: no order, no results passed on, no trace."""
    await asyncio.gather(*(task["fn"]() for task in tasks.values()))


def race(*contestants: Callable[[], object], rounds: int = 9) -> list[float]:
    """Each one's best time, taking turns."""
    best = [float("inf")] * len(contestants)
    for _ in range(rounds):
        for place, contestant in enumerate(contestants):
            began = time.perf_counter()
            contestant()
            best[place] = min(best[place], time.perf_counter() - began)
    return best


def python(code: str) -> Callable[[], object]:
    return lambda: subprocess.run([sys.executable, "-c", code], check=True)


def main() -> None:
    random.seed(1)
    tasks = sparse(10_000)
    ours, bare = race(lambda: asyncio.run(run_dag(tasks)), lambda: asyncio.run(bare_gather(tasks)))
    print(f"run_dag, 10,000 tasks in {len(resolve_levels(tasks))} levels: {ours * 1000:.0f} ms,")
    print(f"  {ours / bare:.2f} times bare gather ({bare * 1000:.0f} ms)")

    [seconds] = race(lambda: asyncio.run(run_dag(sparse(100_000))), rounds=1)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024  # KiB on Linux
    print(f"making and running 100,000 tasks: {seconds:.1f} s, peak memory {peak:.0f} MB")

    runners = run_sequential, run_levels, run_dag
    [seconds] = race(lambda: [simulate(runner(portfolio.TASKS)) for runner in runners])
    print(f"the portfolio on all three runners, in virtual time: {seconds * 1000:.1f} ms")

    scripts = "pass", "import course_lib", "import asyncio, sqlite3"
    start, ours, floor = race(*map(python, scripts), rounds=25)
    ratio = (ours - start) / (floor - start)
    print(
        f"import course_lib: {(ours - start) * 1000:.0f} ms, {ratio:.2f} times asyncio and sqlite3"
    )


if __name__ == "__main__":
    main()
