"""A runner that outlives a failure. The judge reads the calls that the tasks themselves noted."""

import asyncio
from collections.abc import Callable, Generator
from dataclasses import replace
from functools import partial
from random import Random
from typing import Any

from course_lib.checks import Case, Cases, Fault, Faults, Mistake, example, observed_exercise, show
from course_lib.checks.authoring.call_log import ROUNDING, Call, bars, now
from course_lib.checks.authoring.graph_cases import draw_graph
from course_lib.checks.authoring.graph_exercises import shrink_graph
from course_lib.checks.authoring.renaming import renamed
from course_lib.checks.authoring.shapes import awaitable, expect
from course_lib.checks.authoring.timed_graphs import describe_timed, random_timed, timed, watched
from course_lib.checks.graphs import Graph
from course_lib.graph import topo_sort
from course_lib.plots import plot_timelines
from course_lib.sim import block

CALLS = "calls each task once, with its dependencies' results"
PROMPT = "starts each task as soon as its own dependencies are done"
SURVIVES = "lets everything that does not need a failed task finish"
SKIPS = "never calls a task that lacks a result"
REPORTS = "reports what became of every task"


class ServiceDown(Exception):
    """An error of no built-in kind, so that a narrow `except` misses it."""


class Connection:
    """A result that has to be handed on as it is, though it could be awaited."""

    def __await__(self) -> Generator[None, None, str]:
        yield
        return "what awaiting the connection gives"

    def __repr__(self) -> str:
        return "<a connection>"


KINDS = [ServiceDown, TimeoutError, KeyError, ValueError, TypeError, RuntimeError, AssertionError]
KINDS += [ConnectionError, StopAsyncIteration, MemoryError, RecursionError]
ERRORS: dict[str, Callable[[], Exception]] = {kind.__name__: kind for kind in KINDS}
ERRORS["ExceptionGroup"] = lambda: ExceptionGroup("", [ServiceDown()])
# Results that a runner may copy, unpack, or mistake for its own sign of a failure.
ODD: list[object] = [None, 0, False, "", [], (1, 2), {"error": "x"}, "failed", "skipped", "done"]
ODD += [..., KeyError(), KeyError, asyncio.CancelledError(), Connection()]
RESULTS = {show(result): result for result in ODD} | {"<an iterator>": iter([])}


def _case(graph: Case, *criteria: str, failing: str = "", error: str = "ServiceDown") -> Case:
    raises = dict.fromkeys(failing.split(), error)
    return graph | example(*criteria, raises=raises, returns={}, sharing=[], again=False)


@renamed
def cases(seed: int) -> Cases:
    pair = timed("fetch -> parse", fetch=10, parse=10)
    join = timed("tax -> post", "match -> post", post=5, match=10, tax=30)
    yield _case(pair, CALLS)
    yield _case(timed(remind=10, scan=30), SURVIVES, failing="remind")
    yield from (_case(pair, SKIPS, REPORTS, failing="fetch", error=error) for error in ERRORS)
    yield _case(join, CALLS)
    beside = timed("tax -> post", "match -> post", post=5, match=10, tax=30, remind=5)
    for result in *RESULTS, "<a future>":
        yield _case(pair, CALLS) | {"returns": {"fetch": result}}
        yield _case(beside, SURVIVES, failing="remind") | {"returns": {"tax": result}}
    yield _case(pair | {"tasks": pair["tasks"] | {"parse": {"deps": ["fetch", "fetch"]}}}, CALLS)
    twins = "scan -> parse -> post", "fetch -> match -> post"
    two_uses = timed(*twins, scan=5, fetch=10, parse=5, match=5, post=5)
    yield _case(two_uses, CALLS) | {"sharing": ["parse", "match"]}
    uneven = timed("scan -> parse -> post", vendor=60, scan=10, parse=10, post=10, remind=5)
    yield _case(uneven, PROMPT, SURVIVES, failing="remind")
    yield _case(timed("fetch -> parse", fetch=5.0123, parse=5), PROMPT)  # between a poller's looks
    yield _case(timed("fetch -> parse", fetch=30 * 86_400, parse=5), SURVIVES)
    yield _case(timed(), REPORTS)
    yield _case(pair, CALLS) | {"again": True}
    chance = Random(seed)
    for graph in random_timed(chance, 10, range(5, 65, 5), range(3)):  # 0 s: it never awaits
        names = list(graph["tasks"])
        yield _case(graph, CALLS, PROMPT)
        for failing in [*names, " ".join(chance.sample(names, 2)), " ".join(names[1:])]:
            error = chance.choice(list(ERRORS))
            yield _case(graph, SURVIVES, SKIPS, REPORTS, failing=failing, error=error)
    yield _case(timed(**{f"job{number}": 5 for number in range(120)}), PROMPT)


def describe(case: Case) -> str:
    events = [f"{show(name)} raises {error}" for name, error in case["raises"].items()]
    events += [f"{show(name)} returns {result}" for name, result in case["returns"].items()]
    events += [f'{show(case["sharing"])} have the same "fn"'] if case["sharing"] else []
    events += ["your runner has run this same dict before"] if case["again"] else []
    return describe_timed(case) + (f", where {' and '.join(events)}" if events else "")


def _with_functions(tasks: Graph, sharing: list[str], results: dict[str, object]) -> Graph:
    """Give each task a real `async def`. Those in `sharing` get the same one."""

    def function(first: str, *others: str) -> object:
        async def job(*inputs: object) -> object:
            fits = (n for n in others if [results[d] for d in tasks[n]["deps"]] == list(inputs))
            return await tasks[next(fits, first)]["fn"](*inputs)

        return job

    shared = dict.fromkeys(sharing, function(*sharing)) if sharing else {}
    return {name: task | {"fn": shared.get(name) or function(name)} for name, task in tasks.items()}


async def _run_before(answer: Any, tasks: Graph) -> None:
    """Run the same dict with functions that take no time and note no call."""

    async def at_once(*inputs: object) -> str:
        return "an earlier run's result"

    real = [(task, task["fn"]) for task in tasks.values()]
    for task, _ in real:
        task["fn"] = at_once
    await awaitable(answer(tasks), "`carry_on`")
    for task, fn in real:
        task["fn"] = fn


def _other_work_ends(case: Case) -> float:
    return float(sum(case["durations"].values()) + 60)


async def observe(answer: Any, case: Case) -> object:
    errors = {name: ERRORS[kind]() for name, kind in case["raises"].items()}
    results: dict[str, object] = {name: f"{name}'s result" for name in case["tasks"]}
    future: object = asyncio.gather()  # made here, since it needs the running loop
    results |= {name: RESULTS.get(written, future) for name, written in case["returns"].items()}

    def from_a_task(error: BaseException | None) -> bool:
        parts = error.exceptions if isinstance(error, BaseExceptionGroup) else ()
        causes = [*parts, error.__cause__] if error else []
        return error in errors.values() or any(map(from_a_task, causes))

    calls: list[Call] = []
    polled = _hurry_if_polling(case)
    tasks = _with_functions(watched(case, calls, results, errors), case["sharing"], results)
    # As in a notebook, the loop has other work, which the runner must not wait for.
    bystander = asyncio.create_task(asyncio.sleep(_other_work_ends(case)))
    try:
        if case["again"]:
            await _run_before(answer, tasks)
        report = await awaitable(answer(tasks), "`carry_on`")
    except Exception as error:
        if not from_a_task(error):
            raise
        evidence = f"`carry_on` raised {type(error).__name__} instead of returning its report."
        raise Mistake("A task's error gets out of the runner.", evidence) from None
    finally:
        bystander.cancel()
    for call in calls:
        due = [results[dep] for dep in case["tasks"][call["task"]]["deps"]]
        call["same"] = list(map(id, call["inputs"])) == list(map(id, due))
        call["alike"] = repr(call["inputs"]) == repr(tuple(due))
    calls = [{"end": now()} | call | {"inputs": repr(call["inputs"])} for call in calls]
    return {"report": report, "calls": calls, "polled": polled(), "ended": now()}


def _hurry_if_polling(case: Case) -> Callable[[], bool]:
    """Speed the clock up once the loop is far busier than the graph calls for.

    A runner that polls would else run out of real time, and lose the criteria that it does meet.
    """
    loop: Any = asyncio.get_running_loop()
    call_soon, spare = loop.call_soon, 1000 + 5 * len(case["tasks"]) ** 2

    def counted(*args: Any, **options: Any) -> object:
        nonlocal spare
        spare -= 1
        if spare < 0:
            block(max(case["durations"].values(), default=0))
        return call_soon(*args, **options)

    loop.call_soon = counted
    return lambda: spare < 0


def judge(case: Case, seen: Any) -> Faults:
    drawn = [] if seen["polled"] else bars(seen["calls"])
    picture = partial(plot_timelines, {"Your run": drawn}) if drawn else None
    return (replace(fault, picture=picture) for fault in _faults(case, seen))


def _faults(case: Case, seen: Any) -> Faults:
    if seen["polled"]:
        why = "It woke over 1,000 times with nothing to do. `await` the thing that it waits for."
        yield Fault("The runner waits by polling.", why, PROMPT)
    first: dict[str, Call] = {}
    for call in seen["calls"]:
        if first.setdefault(call["task"], call) is not call:
            why = f"{show(call['task'])} was called again at {call['start']:g} s."
            yield Fault("A task is called more than once.", why, CALLS)
    for name in topo_sort(case["tasks"]):
        yield from _about_task(case, name, first)
    if seen["ended"] > (last := max((c["end"] for c in seen["calls"]), default=0)) + ROUNDING:
        why = f"The last task ended at {last:g} s, and `carry_on` returned at {seen['ended']:g} s."
        if abs(seen["ended"] - _other_work_ends(case)) < ROUNDING:
            why += " Wait only for your own tasks: the event loop has others."
        yield Fault("The runner waits after all the tasks have ended.", why, PROMPT)
    try:
        states = expect(seen["report"], dict[str, str])
    except Mistake as mistake:
        yield Fault(mistake.misconception, mistake.evidence, REPORTS)
        return
    for name in sorted(set(states) - set(case["tasks"])):
        yield Fault("The report holds a name that is no task.", f"It lists {show(name)}.", REPORTS)
    fates = {"done": "returned", "failed": "raised", "skipped": "was never called"}
    for name in case["tasks"]:
        state = first[name]["state"] if name in first else "skipped"
        if state in fates and states.get(name) != state:
            why = f'You returned {show(states)}. {show(name)} {fates[state]}, so it is "{state}".'
            yield Fault("The report does not say what happened.", why, REPORTS)


def _about_task(case: Case, name: str, calls: dict[str, Call]) -> Faults:
    deps, call, task = case["tasks"][name]["deps"], calls.get(name), f'"{name}"'
    lacking = [dep for dep in deps if dep not in calls or calls[dep]["state"] != "done"]
    if call is None:
        if not lacking:
            why = f"{task} lacked nothing, but it had not been called when `carry_on` returned."
            for dep in set(deps) & set(case["returns"]):
                why += f" {case['returns'][dep]} is a result like any other."
            yield Fault("A task that could run never does.", why)
        return
    start = f"{task} started at {call['start']:g} s"
    if call["state"] == "cancelled":
        yield Fault("A task that is at work is cancelled.", f"{start}, and was not left to end.")
    if call["state"] == "running":
        yield Fault("The runner returns while a task is at work.", f"{start}, and had not ended.")
    ends = {dep: calls[dep]["end"] for dep in deps if dep in calls}
    if early := [dep for dep in ends if ends[dep] > call["start"] + ROUNDING]:
        why = f"{start}, while {show(early[0])} was still at work."
        yield Fault("A task starts before its dependency has ended.", why)
    elif lacking:
        why = f"{start}, although {show(lacking[0])} had given no result."
        yield Fault("A task runs without all its inputs.", why, SKIPS if case["raises"] else None)
    else:
        if not call["same"]:
            why = f"{task} needs {show(deps)}, and got {call['inputs']}."
            why += " A copy will not do." if call["alike"] else ""
            yield Fault("A task's arguments are not the results, in `deps` order.", why, CALLS)
        if call["start"] > (ready := max(ends.values(), default=0)) + ROUNDING:
            why = f"{start}, but it had all that it needs at {ready:g} s."
            others = [other for other in calls if calls[other]["end"] == call["start"]]
            why += f" Was it waiting for {show(others[0])}?" if others else " Is it polling?"
            yield Fault("A task that is ready is kept waiting.", why, PROMPT)


exercise = observed_exercise(
    "carry_on",
    lesson="06_limits_and_failure",
    criteria=[CALLS, PROMPT, SURVIVES, SKIPS, REPORTS],
    cases=cases,
    inputs=["tasks", "durations", "raises", "returns", "sharing", "again"],
    observe=observe,
    judge=judge,
    describe=describe,
    picture=draw_graph,
    shrink=shrink_graph,
    same_mistake=True,
    hints=[
        "`gather` and `TaskGroup` react to an error only if it leaves one of their coroutines. "
        "Where could you catch it before that?",
        "Give each task a small coroutine of its own, and start them all at once. Each waits "
        "until its dependencies are settled, and only then decides whether to call the function.",
        "An `asyncio.Event` for each task can say that it is settled, as in the runner of "
        "exercise 4. Note the task's state before you set it, and set it whatever the state, or "
        "the tasks behind a skipped one will wait for ever.",
    ],
)
