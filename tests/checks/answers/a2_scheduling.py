"""Other answers to assignment 2."""

import asyncio
import copy
import heapq
import inspect
from functools import partial

import networkx as nx

from course_lib import TaskFailed, critical_path, resolve_levels, run_dag, simulate, topo_sort
from course_lib.cases.stand_ins import sleepers
from course_lib.checks.graphs import graph
from tests.checks.answers.a1_graphs import network


def traced(tasks, durations, workers=None):
    return simulate(run_dag(sleepers(tasks, durations), workers=workers)).trace


def offer_by_running(tasks, durations, offers):
    times = {None: traced(tasks, durations).elapsed}
    for name in reversed(offers):
        times[name] = traced(tasks, durations | {name: offers[name]}).elapsed
    return next(name for name in times if times[name] - min(times.values()) < 1e-6)


def largest_saving(tasks, durations, offers):
    return max(offers, key=lambda name: durations[name] - offers[name], default=None)


def largest_critical_saving(tasks, durations, offers):
    path = critical_path(tasks, durations).tasks
    return largest_saving(tasks, durations, {n: offers[n] for n in offers if n in path})


def offer_without_undoing(tasks, durations, offers):
    best, least = None, critical_path(tasks, durations).seconds
    for name, seconds in offers.items():
        durations[name] = seconds
        if (total := critical_path(tasks, durations).seconds) < least:
            best, least = name, total
    return best


def lasting(*chains, **seconds):
    return {n: task | {"seconds": seconds[n]} for n, task in graph(*seconds, *chains).items()}


def slack_by_swamping(tasks, durations, huge=None):
    total = critical_path(tasks, durations).seconds
    huge = huge or total + 1000.1
    return {
        n: total + huge - critical_path(tasks, durations | {n: durations[n] + huge}).seconds
        for n in tasks
    }


def free_slack(tasks, durations):
    trace, after = traced(tasks, durations), network(tasks).succ
    return {
        n: min((trace[d].start for d in after[n]), default=trace.elapsed) - trace[n].end
        for n in tasks
    }


def slack_backwards(choose=min, leaf_has_until_the_end=True):
    def slack(tasks, durations):
        trace, after, latest = traced(tasks, durations), network(tasks).succ, {}
        for name in reversed(topo_sort(tasks)):
            last = trace.elapsed if leaf_has_until_the_end else trace[name].end
            latest[name] = choose([latest[d] - durations[d] for d in after[name]] or [last])
        return {name: latest[name] - trace[name].end for name in tasks}

    return slack


def slack_until_the_end(tasks, durations):
    trace = traced(tasks, durations)
    return {span.task: trace.elapsed - span.end for span in trace}


def slack_within_level(tasks, durations):
    levels = resolve_levels(tasks)
    return {n: max(map(durations.get, level)) - durations[n] for level in levels for n in level}


STALLS = {
    "hangs": lasting("a -> b -> c -> d", d=1, c=1, b=1, a=1),
    "crawls": lasting("a -> b", a=3, b=1, c=3.0),  # exactly 1.5 times
}


async def attempt(tasks, name, results, states, catch=Exception):
    deps = tasks[name]["deps"]
    if not all(dep in results for dep in deps):
        states[name] = "skipped"
        return
    try:
        results[name] = await tasks[name]["fn"](*[results[dep] for dep in deps])
        states[name] = "done"
    except catch:
        states[name] = "failed"


async def carry_on_by_waiting(tasks):
    results, states, running = {}, {}, {}
    while len(states) < len(tasks):
        for name, task in tasks.items():
            if name not in running and all(dep in states for dep in task["deps"]):
                running[name] = asyncio.create_task(attempt(tasks, name, results, states))
        pending = [job for job in running.values() if not job.done()]
        await asyncio.wait(pending, return_when=asyncio.FIRST_COMPLETED)
    return states


async def carry_on_by_shielding(tasks):
    results, states = {}, {}

    def shield(name):
        async def run(*inputs):
            await attempt(tasks, name, results, states)

        return run

    await run_dag({name: task | {"fn": shield(name)} for name, task in tasks.items()})
    return states


def by_levels(catch=Exception):
    async def carry_on(tasks):
        results, states = {}, {}
        for level in resolve_levels(tasks):
            await asyncio.gather(*(attempt(tasks, n, results, states, catch) for n in level))
        return states

    return carry_on


async def around_run_dag(tasks):
    try:
        trace = (await run_dag(tasks)).trace
    except TaskFailed as failure:
        trace = failure.trace
    return {name: trace[name].state if name in trace else "skipped" for name in tasks}


async def bare_run_dag(tasks):
    return dict.fromkeys(await run_dag(tasks), "done")


NOTHING = object()


def by_futures(usable=lambda value: value is not NOTHING, order=list, share=True):
    async def carry_on(tasks):
        states, jobs = {}, {}

        def job(name):
            if name not in jobs or not share:
                jobs[name] = asyncio.create_task(run(name))
            return jobs[name]

        async def run(name):
            inputs = await asyncio.gather(*map(job, order(tasks[name]["deps"])))
            states[name] = "skipped"
            if not all(map(usable, inputs)):
                return NOTHING
            try:
                result = await tasks[name]["fn"](*inputs)
            except Exception:
                states[name] = "failed"
                return NOTHING
            states[name] = "done"
            return result

        await asyncio.gather(*map(job, tasks))
        return states

    return carry_on


async def waiting_for_all_at_once(tasks):
    await asyncio.wait([asyncio.create_task(asyncio.sleep(0)) for _ in tasks])
    return await carry_on_by_waiting(tasks)


async def by_polling(tasks):
    results, states = {}, {}

    async def run(name):
        while not all(dep in states for dep in tasks[name]["deps"]):
            await asyncio.sleep(1)
        await attempt(tasks, name, results, states)

    await asyncio.gather(*map(run, tasks))
    return states


def reworking_results(rework):
    async def run(fn, *inputs):
        result = rework(await fn(*inputs))
        return await result if inspect.iscoroutine(result) else result

    return lambda tasks: carry_on_by_waiting(
        {name: task | {"fn": partial(run, task["fn"])} for name, task in tasks.items()}
    )


async def awaiting_again(result):
    return await result if inspect.isawaitable(result) else result


async def skipped_as_failed(tasks):
    states = await carry_on_by_waiting(tasks)
    return {name: "failed" if state == "skipped" else state for name, state in states.items()}


async def without_waiting(tasks):
    states = {}
    for name in tasks:
        asyncio.create_task(attempt(tasks, name, {}, states))
    await asyncio.sleep(0)
    return states


def chain_ahead(tasks, durations, name):
    later = [chain_ahead(tasks, durations, n) for n in tasks if name in tasks[n]["deps"]]
    return durations[name] + max(later, default=0)


def planner(urgency=chain_ahead, one_end_at_a_time=False):
    def timetable(tasks, durations, workers):
        queue = sorted(tasks, key=lambda name: urgency(tasks, durations, name))[::-1]
        now, starts, running, done = 0.0, {}, [], set()
        while len(starts) < len(tasks):
            ready = [n for n in queue if n not in starts and done.issuperset(tasks[n]["deps"])]
            for name in ready[: workers - len(running)]:
                starts[name] = now
                heapq.heappush(running, (now + durations[name], name))
            now, name = heapq.heappop(running)
            done.add(name)
            while running and running[0][0] == now and not one_end_at_a_time:
                done.add(heapq.heappop(running)[1])
        return starts

    return timetable


def removing_while_looping(tasks, durations, workers):
    queue = sorted(tasks, key=lambda name: -chain_ahead(tasks, durations, name))
    now, starts, running, done = 0, {}, [], set()
    while len(starts) < len(tasks):
        ready = [n for n in queue if n not in starts and done.issuperset(tasks[n]["deps"])]
        running += ready[: workers - len(running)]
        starts = dict.fromkeys(running, now) | starts
        now = min(starts[name] + durations[name] for name in running)
        for name in running:
            if starts[name] + durations[name] == now:
                running.remove(name)
                done.add(name)
    return starts


def all_work_ahead(tasks, durations, name):
    return sum(durations[n] for n in {name} | nx.descendants(network(tasks), name))


def one_step_ahead(tasks, durations, name):
    return durations[name] + max(map(durations.get, network(tasks).succ[name]), default=0)


def plan_by_batches(tasks, durations, workers):
    now, starts = 0, {}
    for level in resolve_levels(tasks):
        level.sort(key=lambda name: -chain_ahead(tasks, durations, name))
        for first in range(0, len(level), workers):
            starts |= dict.fromkeys(level[first : first + workers], now)
            now += max(map(durations.get, level[first : first + workers]))
    return starts


RIGHT = {
    "best_offer": [offer_by_running],
    "barrier_graph": [
        lasting("a -> b -> c", "b -> d -> f", "a -> e", a=1, b=1, c=600, d=1, e=600, f=600),
        lasting("a -> b -> c", "a -> d", a=1, b=1, c=28, d=28, e=28.0),  # exactly 2.8
    ],
    "slack": [slack_by_swamping, slack_backwards()],
    "stalls": [STALLS],
    "carry_on": [carry_on_by_waiting, carry_on_by_shielding, by_futures()],
    "timetable": [planner()],
}

WRONG = {
    "best_offer": [
        (largest_saving, "does not shorten the run"),
        (lambda t, d, offers: min(offers, key=offers.get, default=None), "does not shorten"),
        (lambda t, d, o: max(critical_path(t, d).tasks, key=d.get), "not one of the offers"),
        (lambda t, d, o: offer_by_running(t, d, o) or next(iter(o), None), "does not shorten"),
        (offer_without_undoing, "stay in place for the next"),
        (lambda t, d, o: None, "An offer that helps is turned down"),
        (largest_critical_saving, "does not shorten the run"),
        (
            lambda *given: offer_by_running(*given) and largest_critical_saving(*given),
            "another path becomes critical",
        ),
    ],
    "barrier_graph": [
        (lasting("a -> b", a=10, b=100, c=5), "costs nothing"),
        (lasting("a -> b", a=0, b=100, c=100), "from 1 to 600"),
        (lasting("a -> b", a=0.001, b=100, c=100), "from 1 to 600"),
        (graph("a -> b"), 'needs "seconds"'),
        (lasting("a -> b -> a", a=1, b=1), "one that could run"),
        (lasting("a -> b -> c", "a -> d", a=1, b=1, c=27, d=27, e=27), "ratio of 2.79"),
        (lasting("a -> b", a=1, b=100, c=100), "next goal is 2.8"),
    ],
    "slack": [
        (lambda tasks, durations: dict.fromkeys(tasks, 0), "too small"),
        (lambda t, d: {n: s for n, s in free_slack(t, d).items() if s}, "one entry for each"),
        (lambda t, d: {n: round(s) for n, s in slack_backwards()(t, d).items()}, "A slack is too"),
        (lambda t, d: {n: round(s, 2) for n, s in slack_backwards()(t, d).items()}, "too small"),
        (partial(slack_by_swamping, huge=50_000_000), "too small"),
        (slack_until_the_end, "too large"),
        (slack_within_level, "A slack is too"),
        (slack_backwards(leaf_has_until_the_end=False), "until the whole run ends"),
        (slack_backwards(max), "critical path is given slack"),
        (free_slack, "Holding up a later task does no harm"),
    ],
    "stalls": [
        (STALLS | {"hangs": lasting("a -> b -> a", a=1, b=1)}, "one that could run"),
        (STALLS | {"hangs": lasting("a -> b", b=1, a=1)}, "finishes the graph"),
        (STALLS | {"crawls": STALLS["hangs"]}, "has to finish"),
        (STALLS | {"crawls": ...}, "still to do"),
        (STALLS | {"crawls": lasting("a -> b", a=20, b=20, c=20)}, "too little time"),
    ],
    "carry_on": [
        (bare_run_dag, "error gets out"),
        (by_levels(RuntimeError), "error gets out"),
        (by_levels(), "kept waiting"),
        (by_futures(usable=lambda value: True), "without all its inputs"),
        (by_futures(usable=lambda value: isinstance(value, str)), "None is a result"),
        (by_futures(usable=lambda value: value not in (NOTHING, 0)), "0 is a result"),
        (by_futures(usable=lambda value: value not in (NOTHING, "failed")), '"failed" is a result'),
        (by_futures(usable=lambda v: not (v is NOTHING or isinstance(v, Exception))), "KeyError()"),
        (by_futures(order=dict.fromkeys), "in `deps` order"),
        (waiting_for_all_at_once, "no tasks"),
        (by_futures(order=sorted), "in `deps` order"),
        (by_futures(share=False), "more than once"),
        (reworking_results(copy.deepcopy), "A copy will not do"),
        (reworking_results(awaiting_again), "awaiting the connection"),
        (by_polling, "polling"),
        (skipped_as_failed, "does not say what happened"),
        (without_waiting, "returns while a task is at work"),
        (lambda tasks: dict.fromkeys(tasks, "done"), "has to be a coroutine function"),
        (around_run_dag, "is cancelled"),
    ],
    "timetable": [
        (lambda t, d, k: {span.task: span.start for span in traced(t, d, k)}, "more urgent"),
        (lambda t, d, k: {span.task: span.start for span in traced(t, d)}, "more workers"),
        (lambda t, d, k: planner()(graph(*t), d, k), "before its dependency"),
        (planner(lambda tasks, durations, name: durations[name]), "more urgent"),
        (planner(lambda t, d, name: name in critical_path(t, d).tasks), "more urgent"),
        (planner(lambda t, d, name: chain_ahead(t, d, name) - d[name]), "more urgent"),
        (planner(lambda t, d, name: chain_ahead(t, d, name) + d[name] / 100), "more urgent"),
        (planner(lambda t, d, name: f"{chain_ahead(t, d, name):03}"), "more urgent"),
        (planner(all_work_ahead), "more urgent"),
        (planner(one_step_ahead), "more urgent"),
        (lambda t, d, k: {n: at + d[n] for n, at in planner()(t, d, k).items()}, "tasks end?"),
        (removing_while_looping, "end together"),
        (lambda *given: {n: min(at, 99_999) for n, at in planner()(*given).items()}, "before its"),
        (plan_by_batches, "stands idle"),
        (planner(one_end_at_a_time=True), "end together"),
    ],
}

STILL_RIGHT = {
    # Floats cannot tell a saving of exactly a microsecond from one just above it.
    "best_offer": ["soonest - total >= 1e-06 => soonest - total > 1e-06"],
    # A second more or less leaves these graphs well past their goals.
    "barrier_graph": ["1 => 2", "1 => 2 #2"],
    "stalls": ["10 => 11", "10 => 11 #2", "10 => 11 #3", "60 => 61", "60 => 61 #2", "1 => 2"],
    # One moves every time by the same second. The other is the length of a run with no tasks.
    "slack": ["0 => 1", "0 => 1 #2"],
}
