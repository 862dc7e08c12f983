"""A plan for k workers, critical path first. The judge audits each decision in the plan."""

from collections.abc import Iterator, Mapping
from functools import partial
from itertools import islice
from random import Random

from course_lib.checks import Case, Cases, Fault, Faults, example, show
from course_lib.checks.authoring.graph_cases import long_chain
from course_lib.checks.authoring.graph_exercises import graph_exercise
from course_lib.checks.authoring.timed_graphs import random_timed, timed
from course_lib.graph import Seconds, critical_path
from course_lib.plots import plot_timelines

POSSIBLE = "keeps to the dependencies and the number of workers"
BUSY = "leaves no worker idle while a task is ready"
URGENT = "starts the most urgent ready task"
AHEAD = "measures urgency along the one slowest chain, to its end"
TOGETHER = "chooses only after everything that ends at that moment has ended"

Times = Mapping[str, Seconds]
Objection = tuple[str, str, list[str]]  # the mistake, why, and the tasks to mark


def _case(choice: str, workers: int, graph: Case) -> Case:
    """Every case tests the first two criteria. A wrong choice in it costs the third."""
    return graph | example(POSSIBLE, BUSY, choice, workers=workers)


def _ending_together(chance: Random, lanes: int) -> Case:
    """Each worker is busy until 20 s. Then long tasks are ready, and a short one must wait on."""
    chains, seconds = [], {"remind": 10}
    for lane in range(lanes):
        if head := chance.choice([0, 0, 3, 7]):
            chains.append(f"fetch{lane} -> scan{lane}")
            seconds[f"fetch{lane}"] = head
        seconds |= {f"scan{lane}": 20 - head, f"post{lane}": chance.randint(21, 40)}
    openers = chance.sample(range(lanes), chance.choice([1, lanes]))
    chains += [f"scan{opener} -> post{lane}" for opener in openers for lane in range(lanes)]
    return timed(*chains, **seconds)


def cases(seed: int) -> Cases:
    yield _case(URGENT, 2, timed(audit=10, remind=10, scan=30))
    # The same names with other arrows, in case an answer remembers an earlier graph.
    yield _case(URGENT, 2, timed("scan -> audit", audit=10, remind=10, scan=30))
    yield _case(URGENT, 2, timed("scan -> parse", audit=20, remind=20, scan=10, parse=30))
    yield _case(URGENT, 2, timed("scan -> parse -> post", vendor=50, scan=10, parse=10, post=10))
    yield _case(URGENT, 3, timed("tax -> post", "match -> post", post=10, tax=10, match=30))
    yield _case(AHEAD, 1, timed("scan -> parse -> post", audit=30, scan=10, parse=10, post=40))
    fork = "scan -> tax", "scan -> match", "scan -> vendor"
    yield _case(AHEAD, 1, timed(*fork, scan=10, tax=15, match=20, vendor=15, audit=40))
    yield _case(AHEAD, 1, timed("scan -> parse", scan=50, parse=10, audit=30))
    for audit in 9_999, 10_001:  # one second decides, which no tie-break may outweigh
        yield _case(AHEAD, 1, timed("scan -> parse", scan=2, parse=9_998, audit=audit))
    chance = Random(seed)
    yield from (_case(TOGETHER, lanes, _ending_together(chance, lanes)) for lanes in [2, 3, 4] * 9)
    for case in random_timed(chance, 75, range(5, 65, 5), range(1, 5), range(1, 60)):
        yield _case(AHEAD, chance.randint(1, 3), case)
    for workers, size in (1, 1), (45, 50):
        jobs = {f"job{seconds}": seconds for seconds in chance.sample(range(1, 90), size)}
        yield _case(URGENT, workers, timed(**jobs))
    _, names = long_chain(chance)
    chain = " -> ".join(names)
    for declared in names, names[::-1]:
        yield _case(AHEAD, 1, timed(chain, **dict.fromkeys(declared, 2), audit=79))
    yield _case(URGENT, 2, timed(chain, **dict.fromkeys(names, 10_001)))


def judge(case: Case, given: dict[str, float]) -> Faults:
    if set(given) != set(case["tasks"]) or not all(0 <= at < float("inf") for at in given.values()):
        yield Fault("The plan does not give each task a start, at 0 s or later.")
        return
    start = {name: round(given[name], 6) for name in sorted(given, key=given.__getitem__)}
    if min(start[name] - case["durations"][name] for name in start) == 0:
        yield Fault("No task starts at 0 s.", "Are these the moments at which the tasks end?")
        return
    end = {name: start[name] + case["durations"][name] for name in start}
    draw = partial(plot_timelines, {"Your plan": [(name, start[name], end[name]) for name in end]})
    audits = (_impossible, None), (_idle, BUSY), (_misjudged, case["criteria"][-1])
    for audit, criterion in audits:
        for mistake, why, marked in islice(audit(case, start, end), 1):
            yield Fault(mistake, why, criterion, partial(draw, marked=marked))


def _at_work(moment: Seconds, start: Times, end: Times) -> list[str]:
    return [name for name in start if start[name] <= moment < end[name]]


def _passed_over(case: Case, moment: Seconds, start: Times, end: Times) -> list[str]:
    """The tasks that are ready at this moment, and start later."""
    later = [name for name in start if start[name] > moment]
    return [name for name in later if all(end[d] <= moment for d in case["tasks"][name]["deps"])]


def _impossible(case: Case, start: Times, end: Times) -> Iterator[Objection]:
    for name, moment in start.items():
        for dep in case["tasks"][name]["deps"]:
            if end[dep] > moment:
                why = f'"{name}" starts at {moment:g} s, and "{dep}" ends at {end[dep]:g} s.'
                yield "A task starts before its dependency has ended.", why, [dep, name]
        if len(busy := _at_work(moment, start, end)) > case["workers"]:
            why = f"At {moment:g} s, {show(busy)} are all at work."
            yield "The plan needs more workers than there are.", why, busy


def _idle(case: Case, start: Times, end: Times) -> Iterator[Objection]:
    for moment in sorted({0, *end.values()}):
        if len(_at_work(moment, start, end)) < case["workers"]:
            for name in _passed_over(case, moment, start, end):
                why = f"At {moment:g} s a worker is free and {show(name)} lacks nothing."
                yield "A worker stands idle while a task is ready.", why, [name]


def _misjudged(case: Case, start: Times, end: Times) -> Iterator[Objection]:
    tasks, durations = case["tasks"], case["durations"]
    urgency, words, bonus = {}, {}, sum(durations.values())
    for name in tasks:  # with no dependencies and a huge duration, it heads the critical path
        alone = tasks | {name: {"deps": []}}
        path, seconds = critical_path(alone, durations | {name: durations[name] + bonus})
        urgency[name], words[name] = seconds - bonus, f"{seconds - bonus} s ({' -> '.join(path)})"
    for name, moment in start.items():
        ending = [task for task in end if end[task] == moment]
        for rival in _passed_over(case, moment, start, end):
            just_freed = len(ending) > 1 and set(ending) & set(tasks[rival]["deps"])
            if just_freed and TOGETHER not in case["criteria"]:
                continue  # or that one mistake would cost a second criterion
            if urgency[rival] > urgency[name]:
                why = f"At {moment:g} s you start {show(name)}, whose urgency is {words[name]}. "
                why += f"{show(rival)} is ready too, and its urgency is {words[rival]}."
                if just_freed:
                    why += f" Note that {' and '.join(map(show, ending))} end together."
                yield "A ready task that is more urgent has to wait.", why, [name, rival]


exercise = graph_exercise(
    "timetable",
    lesson="04_parallel_levels",
    criteria=[POSSIBLE, BUSY, URGENT, AHEAD, TOGETHER],
    cases=cases,
    inputs=["tasks", "durations", "workers"],
    returns=dict[str, float],
    judge=judge,
    hints=[
        "There are two parts: work out every task's urgency once, then play the run on paper.",
        "A task's urgency follows from its dependants' urgencies, so go backwards through a "
        "topological order. You need no asyncio: the time can be a variable.",
        "At each moment, find the tasks that are at work and those that are ready. Start the most "
        "urgent ready ones on the free workers, then move the time to the next end.",
    ],
)
