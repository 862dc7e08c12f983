"""Register a seventh agent. The check runs the portfolio with it."""

from copy import deepcopy
from inspect import iscoroutinefunction
from typing import Any

from course_lib.cases import portfolio
from course_lib.checks import Case, Cases, Fault, Faults, Mistake, expect, practice_exercise, show
from course_lib.checks.authoring.call_log import service
from course_lib.graph import GraphError, Registry
from course_lib.runner import TaskFailed, run_sequential


def add_exposure(agents: Registry) -> None:
    @agents.task(deps=["collect", "risk"])
    async def exposure(holdings: dict[str, int], concentration: float) -> float:
        return sum(holdings.values()) * concentration


def cases(seed: int) -> Cases:
    for wind, rail in (600, 400), (2500, 7300):
        yield {"holdings": {"Alder Wind": wind, "Brook Rail": rail}}


async def observe(answer: Any, case: Case) -> object:
    agents = Registry({name: deepcopy(dict(task)) for name, task in portfolio.TASKS.items()})
    agents["collect"]["fn"] = service([], "collect", 0, case["holdings"])
    if iscoroutinefunction(answer):
        why = "Define it with a plain `def`. Only the agent inside it is an `async def`."
        raise Mistake("`add_exposure` is a coroutine function, so it registers nothing.", why)
    answer(agents)
    if "exposure" not in agents:
        added = ", ".join(show(name) for name in agents if name not in portfolio.TASKS)
        said = f"Your function added {added or 'nothing'} to the registry that it was given."
        why = "`@agents.task(...)` registers the function below it, under its name."
        raise Mistake('No agent is registered as "exposure".', f"{said} {why}")
    deps = agents["exposure"]["deps"]
    try:
        return deps, (await run_sequential(agents))["exposure"]
    except GraphError as error:
        raise Mistake("The graph cannot run with the new agent in it.", str(error)) from None
    except TaskFailed as failure:
        if not isinstance(failure.error, TypeError | AttributeError):
            raise
        given = ", ".join(show(failure.run[dep], 60) for dep in deps)
        raise Mistake(
            "The agent cannot work with the arguments that its `deps` give it.",
            f"Its deps are {show(list(deps))}, so the call was `exposure({given})`: one argument "
            f"for each, in that order. That raised {failure.error!r:.200}.",
        ) from None


def judge(case: Case, seen: Any) -> Faults:
    deps, values = seen[0], case["holdings"].values()
    for name in sorted({"collect", "risk"} - set(deps)):
        why = f"Its deps are {show(deps)}, so it is not given the result of {show(name)}."
        yield Fault("A result that the agent should use is not among its `deps`.", why)
    for name in sorted(set(deps) - {"collect", "risk"}):
        why = f"It has no use for {show(name)}. Each needless dependency can be dead time."
        yield Fault("The agent waits for a result that it does not use.", why)
    result, total = expect(seen[1], float, "the result of `exposure`"), sum(values)
    if abs(result - max(values)) > 0.5:
        why = f"Those are {total} and {max(values) / total:.2f}. Your agent returned {result:g}."
        yield Fault("The result is not the total value times the concentration.", why)


exercise = practice_exercise(
    add_exposure,
    cases,
    judge,
    observe=observe,
    describe="the six portfolio agents",
    hints=[
        "Define the agent inside `add_exposure`, with the decorator on the line above it.",
        "Which agent returns the holdings, and which the concentration? Those are the `deps`.",
        "The agent has one parameter for each name in `deps`, in the same order.",
    ],
    lesson_learnt="You added an agent without editing another or choosing its place in the order.",
)
