"""For exercises whose answer runs tasks: stand-ins that log their calls, and a judge of the log."""

from typing import Any

from course_lib.checks import Fault, Faults, Mistake, expect, show
from course_lib.checks.authoring.call_log import Call, service
from course_lib.checks.graphs import Graph

INPUTS = "calls each task once, with its dependencies' results"
RESULTS = "returns each task's result under its name"


def stand_ins(tasks: Graph, seconds: dict[str, float], calls: list[Call]) -> Graph:
    return {
        name: task | {"fn": service(calls, name, seconds.get(name, 1), f"{name}'s result")}
        for name, task in tasks.items()
    }


def judge_calls(tasks: Graph, due: list[str], returned: Any, calls: list[Call]) -> Faults:
    returned = expect(returned, dict[str, Any])
    if sorted(began := [call["task"] for call in calls]) != sorted(due):
        why = f"These began: {show(began)}. A coroutine begins only when it is awaited or gathered."
        raise Mistake("The tasks do not each run once.", why)
    for call in calls:
        deps, given = tasks[call["task"]]["deps"], call["inputs"]
        if list(given) != [f"{dep}'s result" for dep in deps]:
            mistake = "A task does not get one argument for each dependency, in `deps` order."
            why = f"{show(call['task'])} needs {show(deps)}, and its arguments were {show(given)}."
            yield Fault(mistake, why, INPUTS)
    if returned != {name: f"{name}'s result" for name in due}:
        mistake = "The dict does not hold just the tasks that ran, with their own results."
        yield Fault(mistake, f"You returned {show(returned)}.", RESULTS)
