"""Practice for lesson 05: races."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from copy import deepcopy
from functools import partial
from random import Random
from typing import Any

from course_lib.checks import Case, Checks, Exercise, Fault, Mistake, awaitable, expect, quiz, show
from course_lib.checks.graphs import PORTFOLIO_TASKS
from course_lib.plots import plot_interleaving, plot_timelines
from course_lib.runner import clock
from course_lib.sim import simulate

LESSON = "05_races"
AGENTS = PORTFOLIO_TASKS.split()[1:-2]

# Quoted below, so that the worked answer can be pasted into a cell.
Agent = Callable[[dict[str, int]], Awaitable[str]]
Save = Callable[[dict[str, str]], Awaitable[None]]


def survivors(turns: list[tuple[str, str]]) -> set[str]:
    in_file: set[str] = set()
    copies = {}
    for agent, action in turns:
        if action == "reads":
            copies[agent] = in_file
        else:
            in_file = copies[agent] | {agent}  # a new set, so the copies stay as they were
    return in_file


def orders(seed: int) -> Iterator[Case]:
    """In an order, an agent's first turn is its read and its second is its write."""
    written_out = [
        "risk risk",
        "risk risk news news",
        "risk news risk news",
        "risk news news risk",
        "risk risk news trend news trend",
        "risk news news trend trend risk",
    ]
    chance = Random(seed)
    shuffled = [chance.sample(chance.sample(AGENTS, n) * 2, 2 * n) for n in [3, 4] * 6]
    for order in [*map(str.split, written_out), *sorted(shuffled, key=len)]:
        actions = ["writes" if agent in order[:at] else "reads" for at, agent in enumerate(order)]
        yield {"turns": list(zip(order, actions, strict=True))}


def judge_survivors(case: Case, observation: Any) -> Iterator[Fault]:
    turns, given = case["turns"], expect(observation, set[str])
    right, returned = survivors(turns), f"You returned {show(given)}."
    for agent in sorted(given - right):
        if (agent, "writes") not in turns:
            raise Mistake("The result holds a name that is no agent's.", returned)
        wrote = turns.index((agent, "writes"))
        at = next(
            at
            for at, (other, action) in enumerate(turns)
            if at > wrote and action == "writes" and agent not in survivors(turns[: at + 1])
        )
        yield Fault(
            "A finding that was overwritten is counted.",
            f"{returned} In turn {at + 1}, {turns[at][0]} replaces the whole file with its own "
            f"copy, and that copy has nothing from {agent}.",
            picture=partial(plot_interleaving, turns, wrong=[at], legend=f"erases {agent}"),
        )
    for agent in sorted(right - given):
        last = turns[-1][0]
        why = "it writes last" if agent == last else f"it was in the copy that {last} read"
        yield Fault(
            "A finding that is still in the file is missing.",
            f"{returned} The finding of {agent} is there at the end: {why}.",
        )


async def review_once(holdings: dict[str, int], agents: dict[str, "Agent"], save: "Save") -> None:
    findings = await asyncio.gather(*(agent(holdings) for agent in agents.values()))
    await save(dict(zip(agents, findings, strict=True)))


ONE_WRITE, TOGETHER = "saves every finding, in one write", "runs the agents side by side"


def teams(seed: int) -> Iterator[Case]:
    yield {"seconds": {"risk": 420, "report": 412}}
    chance = Random(seed)
    for size in (3, 4, 6):
        yield {"seconds": {name: chance.randint(10, 400) for name in chance.sample(AGENTS, size)}}


def watch_review(answer: Any, case: Case) -> object:
    spans, saved = [], []

    async def agent(name: str, holdings: dict[str, int]) -> str:
        start = asyncio.get_running_loop().time()
        await asyncio.sleep(case["seconds"][name])
        spans.append((name, start, start + case["seconds"][name]))
        return f"what {name} found"

    async def save(findings: object) -> None:
        await asyncio.sleep(1)
        saved.append(deepcopy(findings))

    async def main() -> None:
        agents = {name: partial(agent, name) for name in case["seconds"]}
        await awaitable(answer({"Alder Wind": 46_000}, agents, save))

    simulate(main())
    return spans, saved


def judge_review(case: Case, observation: Any) -> Iterator[Fault]:
    spans, saved = observation
    if not saved:
        raise Mistake("Nothing is saved.", "`save` is a coroutine function: call it and await it.")
    if len(saved) > 1:
        evidence = f"`save` was called {len(saved)} times, first with {show(saved[0])}."
        yield Fault("There is more than one write.", evidence, ONE_WRITE)
    findings = expect(saved[-1], dict[str, str], "what you save")
    for name in [*case["seconds"], *findings]:
        if name not in case["seconds"] or findings.get(name) != f"what {name} found":
            evidence = f"You saved {show(findings)}. Look at {show(name)}."
            yield Fault("What is saved is not each agent's finding under its name.", evidence)
    for name, start, _ in spans:
        if start > 0.5:
            evidence = f"{name} starts at {clock(start)}, though it needs only the holdings."
            picture = partial(plot_timelines, spans, marked=[name])
            yield Fault("The agents wait for each other.", evidence, TOGETHER, picture)


check = Checks(
    Exercise(
        name="survivors",
        lesson=LESSON,
        criteria=["names the findings that are left"],
        cases=orders,
        observe=lambda answer, case: answer(case["turns"]),
        judge=judge_survivors,
        picture=lambda case: plot_interleaving(case["turns"]),
        hints=[
            "Act it out on paper. What does each agent hold between its read and its write?",
            "Keep the names in the file, and for each agent the names that it saw. A write "
            "replaces the first with the second, plus the agent's own name.",
        ],
        worked=survivors,
        lesson_learnt="A write does not add to the file. It puts back the file as the writer "
        "last saw it, so whatever was written since that read is gone.",
    ),
    Exercise(
        name="review_once",
        lesson=LESSON,
        criteria=[ONE_WRITE, TOGETHER],
        cases=teams,
        observe=watch_review,
        judge=judge_review,
        describe=lambda case: f"agents that take {show(case['seconds'])} seconds",
        hints=[
            "There are two stages: all the agents, then one `save`.",
            "`asyncio.gather` gives the results in the order of its arguments, whichever ends "
            "first, so they line up with the names in `agents`.",
        ],
        worked=review_once,
        lesson_learnt="The agents share nothing that changes, so their order cannot matter.",
    ),
    quiz(
        "safe_or_race",
        lesson=LESSON,
        choices=dict.fromkeys("abcde", ["safe", "race"]),
        key={"a": "safe", "b": "race", "c": "race", "d": "safe", "e": "race"},
        nudges={
            "a": "Where in that line could the event loop switch to another task?",
            "b": "Python reads `total` before it works out the right-hand side. What can happen "
            "while the task waits there?",
            "c": "How many lock objects are there, and who waits for which?",
            "d": "List what each node writes to. Does anything have two writers?",
            "e": "Each run has one writer. How many writers does the file have?",
        },
        hints=[
            "For each one, name the thing that is shared and count its writers.",
            "Then ask whether one writer can get in between another's read and its write.",
        ],
        lesson_learnt="Count the writers across every task, run and process that can reach the "
        "resource. Lesson 08 uses a database for the case in which there must be several.",
    ),
)
