"""How late may each task be? The judge tries the delay, and then a little more."""

from functools import partial
from random import Random

from course_lib.checks import Case, Cases, Fault, Faults, example, show
from course_lib.checks.authoring.call_log import ROUNDING, TINY
from course_lib.checks.authoring.graph_cases import long_chain
from course_lib.checks.authoring.graph_exercises import graph_exercise
from course_lib.checks.authoring.timed_graphs import WEEKS, random_timed, rehearse, timed
from course_lib.graph import CriticalPath, Seconds, critical_path
from course_lib.plots import Picture, plot_timelines

BESIDE = "measures a task beside the critical path"
CHAIN = "gives each task of a side chain the whole chain's slack"
ENDS = "handles graphs with several roots and leaves"
FORKS = "handles a task with several dependants"


def cases(seed: int) -> Cases:
    for tax in 20, 50, 12.5, 50 - TINY, 50 / 3:
        yield timed("tax -> post", "match -> post", tax=tax, match=50, post=10) | example(BESIDE)
    yield timed("fetch -> parse", fetch=30, parse=30, remind=20) | example(ENDS)
    # The same names with other arrows, in case an answer remembers an earlier graph.
    yield timed("remind -> fetch", fetch=30, parse=30, remind=20) | example(ENDS)
    for alone in timed(scan=5), timed(scan=90_000, audit=90_000 - TINY, remind=20):
        yield alone | example(ENDS)
    chain = "scan -> parse -> post", "vendor -> post"
    yield timed(*chain, scan=10, parse=20, vendor=70, post=10) | example(CHAIN)
    yield timed(*chain, post=5, parse=40, scan=50 / 3, vendor=60) | example(CHAIN)
    leaves = "fetch -> parse -> post", "fetch -> audit"
    yield timed(*leaves, fetch=5, parse=9, post=9, audit=40) | example(ENDS)
    yield timed("scan -> tax", "scan -> pay", scan=10, tax=10, pay=40, audit=90) | example(FORKS)
    chance, tenths = Random(seed), [number / 10 for number in range(1, 30)]
    for case in random_timed(chance, 60, range(5, 65, 5), tenths, WEEKS):
        yield case | example(FORKS)
    tasks, names = long_chain(chance)
    for seconds in 2, WEEKS[-1]:  # the chain has slack, and then "audit" has years of it
        durations = dict.fromkeys(names, seconds) | {"audit": 90}
        yield example(CHAIN, tasks=tasks | {"audit": {"deps": []}}, durations=durations)


def judge(case: Case, found: dict[str, float]) -> Faults:
    if set(found) != set(case["tasks"]):
        yield Fault("The result does not have one entry for each task.", "Include those with 0.")
    elif not all(-ROUNDING <= given < float("inf") for given in found.values()):
        yield Fault("A slack is negative or infinite.", "The run's end limits every task.")
    else:
        for name in case["tasks"]:
            if objection := _try_out(case, name, max(0, found[name])):
                mistake, delay, outcome = objection
                why = f"If {show(name)} takes {delay:.13g} s longer, {outcome}."
                yield Fault(mistake, why, picture=partial(_compare, case, name, delay))
                return


def _delayed(case: Case, name: str, delay: Seconds) -> dict[str, Seconds]:
    return {**case["durations"], name: case["durations"][name] + delay}


def _compare(case: Case, name: str, delay: Seconds) -> Picture:
    runs = {
        "As planned": rehearse(case["tasks"], case["durations"]),
        f"{name} takes {delay:g} s longer": rehearse(case["tasks"], _delayed(case, name, delay)),
    }
    return plot_timelines(runs, marked=[name])


def _try_out(case: Case, name: str, given: Seconds) -> tuple[str, Seconds, str] | None:
    """The mistake, a delay that shows it, and what that delay does to the run."""

    def path_after(delay: Seconds) -> CriticalPath:
        return critical_path(case["tasks"], _delayed(case, name, delay))

    planned = path_after(0).seconds
    path, seconds = path_after(given)
    if seconds > planned + ROUNDING:
        critical = seconds - planned > given - ROUNDING
        return (
            "A task on a critical path is given slack." if critical else "A slack is too large.",
            given,
            f"the run takes {seconds:.13g} s, not {planned:.13g} s, along {' -> '.join(path)}",
        )
    if (nudged := path_after(given + 3 * ROUNDING).seconds) > planned + ROUNDING:
        return None
    more = next(m for m in (10, 1, 0.1, 1e-4, 3 * ROUNDING) if path_after(given + m)[1] <= nudged)
    outcome = f"the run still takes {planned:.13g} s{_why_harmless(case, name, given + more)}"
    return "A slack is too small.", given + more, outcome


def _why_harmless(case: Case, name: str, delay: Seconds) -> str:
    dependants = [other for other, task in case["tasks"].items() if name in task["deps"]]
    if not dependants:
        return ". Nothing needs it, so it has until the whole run ends"
    planned, late = (rehearse(case["tasks"], _delayed(case, name, d)).trace for d in (0, delay))
    if any(late[other].start > planned[other].start for other in dependants):
        return ". Holding up a later task does no harm while the run ends on time"
    return ". Its dependants have to wait for something else anyway"


exercise = graph_exercise(
    "slack",
    lesson="04_parallel_levels",
    criteria=[BESIDE, CHAIN, ENDS, FORKS],
    cases=cases,
    inputs=["tasks", "durations"],
    returns=dict[str, float],
    judge=judge,
    hints=[
        "Each task has an earliest moment at which it can end, and a latest at which it may.",
        "The earliest depends on the tasks before it. The latest depends on the tasks after it, "
        "or on the end of the whole run if there are none.",
        "Go forwards through a topological order for the earliest ends. Then go backwards: a task "
        "must end by the time that the first of its dependants has to start.",
    ],
)
