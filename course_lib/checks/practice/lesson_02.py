"""Practice for lesson 02: reading a tasks dict in both directions, and registering an agent."""

from collections.abc import Iterator
from copy import deepcopy
from inspect import iscoroutinefunction
from random import Random
from typing import Any

from course_lib.cases import portfolio
from course_lib.checks import Case, Checks, Exercise, Fault, Mistake, expect, show
from course_lib.checks.graphs import PORTFOLIO_TASKS, arrows, graph, random_graph
from course_lib.graph import GraphError, Registry
from course_lib.plots import plot_graph
from course_lib.runner import TaskFailed, run_sequential
from course_lib.sim import simulate

LESSON = "02_declaring_the_graph"


def graph_cases(seed: int) -> Iterator[Case]:
    yield {"tasks": graph("collect -> risk")}
    yield {"tasks": graph("collect -> risk -> notify")}
    yield {"tasks": graph("collect -> risk", "collect -> report")}
    yield {"tasks": graph("prices -> value", "rates -> value")}
    yield {"tasks": graph("collect -> risk", "archive")}
    yield {"tasks": {"risk": {"deps": ["collect"]}, "collect": {"deps": []}}}
    chance = Random(seed)
    for size in range(4, 12):
        yield {"tasks": random_graph(chance, size, PORTFOLIO_TASKS)}


def dependants(tasks: dict[str, dict[str, list[str]]]) -> dict[str, list[str]]:
    needed_by: dict[str, list[str]] = {name: [] for name in tasks}
    for name, task in tasks.items():
        for dep in task["deps"]:
            needed_by[dep].append(name)
    return needed_by


def judge_dependants(case: Case, observation: Any) -> Iterator[Fault]:
    tasks, given = case["tasks"], expect(observation, dict[str, list[str] | set[str]])
    found = {name: set(listed) for name, listed in given.items()}

    def fault(misconception: str, name: str, reason: str) -> Fault:
        return Fault(
            misconception,
            f"With {arrows(tasks)}, you returned {show(observation)}.\n{reason}",
            picture=lambda: plot_graph(tasks, marked=[name]),
        )

    for name in sorted(set(found).union(*found.values()) - set(tasks)):
        yield fault("The result holds a name that is no task.", name, f"{show(name)} is no task.")
        return
    if len(found) > 1 and all(listed and listed == found[min(found)] for listed in found.values()):
        reason = "`dict.fromkeys(tasks, [])` does that. Make a new list for each task."
        yield fault("Every task has the same list.", min(found), reason)
    for name, listed in found.items():
        if len(listed) < len(observation[name]):
            yield fault("A dependant is listed twice.", name, f"See the list for {show(name)}.")
        for other in sorted(listed):
            if other in tasks[name]["deps"]:
                reason = f"{show(name)} needs {show(other)}, not the other way round."
                yield fault("These are the dependencies, not the dependants.", name, reason)
            elif name not in tasks[other]["deps"]:
                reason = f'The "deps" of {show(other)} do not hold {show(name)}.'
                yield fault("A task is listed under one that it has no arrow from.", name, reason)
    for name, task in tasks.items():
        for dep in task["deps"]:
            if name not in found.get(dep, ()):
                yield fault("A dependant is missing.", name, f"{show(name)} needs {show(dep)}.")
    for name in tasks:
        if name not in found:
            reason = f"Nothing needs {show(name)}, so its entry is an empty list."
            yield fault("A task that nothing needs has no entry.", name, reason)


def roots_and_leaves(tasks: dict[str, dict[str, list[str]]]) -> tuple[set[str], set[str]]:
    needed = {dep for task in tasks.values() for dep in task["deps"]}
    roots = {name for name, task in tasks.items() if not task["deps"]}
    return roots, set(tasks) - needed


ROOTS, LEAVES = "finds the roots", "finds the leaves"


def judge_ends(case: Case, observation: Any) -> Iterator[Fault]:
    tasks = case["tasks"]
    roots, leaves = expect(observation, tuple[set[str], set[str]])
    said = f"With {arrows(tasks)}, you returned roots {show(roots)} and leaves {show(leaves)}."

    def fault(misconception: str, name: str, reason: str, criterion: str | None = None) -> Fault:
        evidence = f"{said}\n{show(name)} {reason}."
        return Fault(misconception, evidence, criterion, lambda: plot_graph(tasks, marked=[name]))

    for name in sorted((roots | leaves) - set(tasks)):
        yield fault("The result holds a name that is no task.", name, "is no task")
    if (leaves, roots) == roots_and_leaves(tasks) and roots != leaves:
        yield fault("Roots and leaves are swapped.", min(leaves - roots), "needs nothing")
    for name, task in tasks.items():
        users = [other for other in tasks if name in tasks[other]["deps"]]
        if task["deps"] and name in roots:
            yield fault(
                "A task with a dependency is called a root.",
                name,
                f"needs {show(task['deps'][0])}",
                ROOTS,
            )
        if users and name in leaves:
            yield fault(
                "A task with a dependant is called a leaf.",
                name,
                f"is needed by {show(users[0])}",
                LEAVES,
            )
        alone = (
            ""
            if task["deps"] or users
            else "A task with no arrows is not counted as both root and leaf."
        )
        if not task["deps"] and name not in roots:
            yield fault(alone or "A root is missing.", name, "needs nothing", ROOTS)
        if not users and name not in leaves:
            yield fault(alone or "A leaf is missing.", name, "is needed by nothing", LEAVES)


def add_exposure(agents: Registry) -> None:
    @agents.task(deps=["collect", "risk"])
    async def exposure(holdings: dict[str, int], concentration: float) -> float:
        return sum(holdings.values()) * concentration


def exposure_cases(seed: int) -> Iterator[Case]:
    yield {"holdings": {"Alder Wind": 600, "Brook Rail": 400}, "concentration": 0.6}
    chance = Random(seed)
    for _ in range(3):
        holdings = {name: chance.randint(1, 90) * 100 for name in ("Alder Wind", "Brook Rail")}
        share = max(holdings.values()) / sum(holdings.values())
        yield {"holdings": holdings, "concentration": share}


def observe_exposure(answer: Any, case: Case) -> dict[str, object]:
    async def collect() -> object:
        return case["holdings"]

    agents = Registry({name: deepcopy(dict(task)) for name, task in portfolio.TASKS.items()})
    agents["collect"]["fn"] = collect
    if iscoroutinefunction(answer):
        raise Mistake(
            "`add_exposure` is a coroutine function, so calling it registers nothing.",
            "Define it with a plain `def`. Only the agent inside it is an `async def`.",
        )
    answer(agents)
    if "exposure" not in agents:
        added = [name for name in agents if name not in portfolio.TASKS]
        raise Mistake(
            'No agent is registered as "exposure".',
            f"Your function added {show(added) if added else 'nothing'} to the registry that it "
            "was given. `@agents.task(...)` registers the function below it, under its name.",
        )
    try:
        run = simulate(run_sequential(agents))
    except GraphError as error:
        raise Mistake("The graph cannot run with the new agent in it.", str(error)) from None
    except TaskFailed as failure:
        _explain_arguments(failure, agents["exposure"]["deps"])
        raise
    return {"deps": agents["exposure"]["deps"], "result": run["exposure"]}


def _explain_arguments(failure: TaskFailed, deps: list[str]) -> None:
    """Raise a Mistake if the failure is what the wrong arguments would cause."""
    if isinstance(failure.error, TypeError | AttributeError):
        given = ", ".join(show(failure.run[dep], 60) for dep in deps)
        raise Mistake(
            "The agent cannot work with the arguments that its `deps` give it.",
            f"Its deps are {show(list(deps))}, so the call was `exposure({given})`: one argument "
            f"for each, in that order. That raised {failure.error!r:.200}.",
        ) from None


def judge_exposure(case: Case, observation: Any) -> Iterator[Fault]:
    deps, total = observation["deps"], sum(case["holdings"].values())
    for name in ("collect", "risk"):
        if name not in deps:
            yield Fault(
                "A result that the agent should use is not among its `deps`.",
                f"Its deps are {show(deps)}, so it is not given the result of {show(name)}.",
            )
    for name in deps:
        if name not in ("collect", "risk"):
            yield Fault(
                "The agent waits for a result that it does not use.",
                f"It has no use for {show(name)}. Each needless dependency can be dead time.",
            )
    result = expect(observation["result"], float, "the result of `exposure`")
    if abs(result - total * case["concentration"]) > 0.5:
        yield Fault(
            "The result is not the total value times the concentration.",
            f"The holdings add up to {total} and the concentration is "
            f"{case['concentration']:.2f}. Your agent returned {result:g}.",
        )


check = Checks(
    Exercise(
        name="dependants",
        lesson=LESSON,
        criteria=["lists, for every task, the tasks that need it directly"],
        cases=graph_cases,
        observe=lambda answer, case: answer(case["tasks"]),
        judge=judge_dependants,
        picture=lambda case: plot_graph(case["tasks"]),
        hints=[
            '"risk" has "collect" in its `deps`. In your result, whose list gets which name?',
            "Give every task an empty list of its own first. A task may be declared before the "
            "tasks that it needs.",
            "Then go through each task's `deps`, and add the task to that dependency's list.",
        ],
        worked=dependants,
        lesson_learnt="`deps` says what a task waits for. Your table says whom to tell when it "
        "ends, and the sort in lesson 03 is built on it.",
    ),
    Exercise(
        name="roots_and_leaves",
        lesson=LESSON,
        criteria=[ROOTS, LEAVES],
        cases=graph_cases,
        observe=lambda answer, case: answer(case["tasks"]),
        judge=judge_ends,
        picture=lambda case: plot_graph(case["tasks"]),
        hints=[
            "A task's own entry tells you whether it is a root. Can it tell you about a leaf?",
            "Gather every name that appears in anybody's `deps`. The leaves are the other tasks.",
        ],
        worked=roots_and_leaves,
        lesson_learnt="Roots are where a run can begin. A leaf that you did not expect is work "
        "that nobody uses, and often means a forgotten dependency.",
    ),
    Exercise(
        name="add_exposure",
        lesson=LESSON,
        criteria=["registers an agent that gets what it needs"],
        cases=exposure_cases,
        observe=observe_exposure,
        judge=judge_exposure,
        describe=lambda case: "the six portfolio agents",
        hints=[
            "Define the agent inside `add_exposure`, with the decorator on the line above it.",
            "Which agent returns the holdings, and which the concentration? Those are the `deps`.",
            "The agent has one parameter for each name in `deps`, in the same order.",
        ],
        worked=add_exposure,
        lesson_learnt="You added an agent without editing any other, and without saying where in "
        "the sequence it goes.",
    ),
)
