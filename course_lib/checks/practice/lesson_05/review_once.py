"""Any number of agents side by side, and one write."""

import asyncio
from functools import partial
from typing import Any

from course_lib.checks import Case, Cases, Fault, Faults, Mistake, awaitable, expect, show
from course_lib.checks.authoring.call_log import Call, bars, service
from course_lib.checks.authoring.worked import practice_exercise
from course_lib.plots import plot_timelines
from course_lib.runner import clock

ONE_WRITE, TOGETHER = "saves every finding, in one write", "runs the agents side by side"


async def review_once(holdings: dict[str, int], agents: dict[str, Any], save: Any) -> None:
    findings = await asyncio.gather(*(agent(holdings) for agent in agents.values()))
    await save(dict(zip(agents, findings, strict=True)))


def cases(seed: int) -> Cases:
    yield {"seconds": {"risk": 420, "report": 412}}
    yield {"seconds": {"rates": 90, "news": 360, "trend": 12, "chart": 150}}


async def observe(answer: Any, case: Case) -> object:
    calls: list[Call] = []
    saves: list[Call] = []
    agents = {n: service(calls, n, s, f"what {n} found") for n, s in case["seconds"].items()}
    save = service(saves, "save", 1)
    await awaitable(answer({"Alder Wind": 46_000}, agents, lambda findings: save(findings)))
    if odd := next((call for call in calls if len(call["inputs"]) != 1), None):
        raise Mistake("An agent takes just the holdings.", f"It got {show(odd['inputs'])}.")
    return bars(calls), [call["inputs"][0] for call in saves if call["state"] == "done"]


def judge(case: Case, seen: Any) -> Faults:
    spans, saved = seen
    if not saved:
        raise Mistake("Nothing is saved.", "`save` is a coroutine function: call it and await it.")
    if len(saved) > 1:
        why = f"`save` was called {len(saved)} times, first with {show(saved[0])}."
        yield Fault("There is more than one write.", why, ONE_WRITE)
    findings = expect(saved[-1], dict[str, str], "what you save")
    if findings != (due := {name: f"what {name} found" for name in case["seconds"]}):
        why = f"You saved {show(findings)}, not {show(due)}."
        yield Fault("What is saved is not each agent's finding under its name.", why)
    if len(spans) < len(due):
        yield Fault("Not every agent has run.", f"{len(spans)} of them came to an end.")
    for name, start, _, _ in spans:
        if start > 0.5:
            why = f"{name} starts at {clock(start)}, though it needs only the holdings."
            picture = partial(plot_timelines, spans, marked=[name])
            yield Fault("The agents wait for each other.", why, TOGETHER, picture)


exercise = practice_exercise(
    review_once,
    cases,
    judge,
    criteria=[ONE_WRITE, TOGETHER],
    observe=observe,
    describe="agents that take {seconds} seconds",
    hints=[
        "There are two stages: all the agents, then one `save`.",
        "`asyncio.gather` keeps the order given, so its results line up with the agents' names.",
    ],
    lesson_learnt="No agent changes anything that another uses, so their order cannot matter.",
)
