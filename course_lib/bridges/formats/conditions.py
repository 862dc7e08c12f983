"""Which GitHub jobs cannot run together, as far as the text of their `if:` proves it.

Nothing is evaluated. A condition is split at `&&`, and two jobs exclude each other when they
demand different things of the same expression.
"""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from course_lib.bridges.imported import Choice
from course_lib.graph import TaskName, Tasks

LONGEST = 2000  # characters of a condition that we try to understand
MOST_VALUES = 100  # that one expression is compared with
OTHER = "anything else"
STATUS = re.compile(r"\b(always|cancelled|failure|success)\(\s*\)", re.IGNORECASE)
LITERAL = r"'(?:[^']|'')*'|true|false|\d+"
TERM = r"[\w.-]+(?:\([^()]*\))?"


class Demand(NamedTuple):
    """That the subject equals the value, or that it does not."""

    subject: str
    value: str
    equal: bool = True


def runs_regardless(condition: str) -> bool:
    """A job is skipped along with one that it needs, unless its condition asks how they ended."""
    return any(word.lower() != "success" for word in STATUS.findall(condition))


def exclusive_jobs(conditions: Mapping[TaskName, str], tasks: Tasks) -> list[Choice]:
    """A choice for each expression that no one value satisfies in all the jobs that test it."""
    asked: dict[str, dict[TaskName, list[Demand]]] = {}
    for job, condition in conditions.items():
        for demand in _demands(condition, tasks[job]["deps"]):
            asked.setdefault(demand.subject, {}).setdefault(job, []).append(demand)
    choices = [Choice(subject, _branches(jobs)) for subject, jobs in asked.items()]
    return [choice for choice in choices if len(choice.branches) > 1]


def _branches(jobs: Mapping[TaskName, list[Demand]]) -> dict[str, list[TaskName]]:
    """The jobs that each value lets run, without the values that let only fewer of them run."""
    values = dict.fromkeys(demand.value for demands in jobs.values() for demand in demands)
    branches: dict[str, list[TaskName]] = {}
    for value in [*values, OTHER] if len(values) <= MOST_VALUES else []:
        running = [job for job in jobs if all((d.value == value) == d.equal for d in jobs[job])]
        if running and not any(set(running) <= set(other) for other in branches.values()):
            branches = {v: old for v, old in branches.items() if not set(old) <= set(running)}
            branches[value] = running
    return branches


def _demands(condition: str, needs: list[TaskName]) -> Iterator[Demand]:
    outcome = f"the outcome of {', '.join(sorted(needs))}"
    if needs and not runs_regardless(condition):
        yield Demand(outcome, "success")
    text = " ".join(condition.lower().split()).removeprefix("${{").removesuffix("}}")
    for clause in _clauses(text) if len(text) <= LONGEST else []:
        if clause == "failure()" and needs:
            yield Demand(outcome, "failure")
        elif STATUS.search(clause):
            continue
        elif found := re.fullmatch(rf"({TERM}) ?([=!])= ?({LITERAL})", clause):
            yield Demand(found[1], found[3].strip("'") or "empty", found[2] == "=")
        elif found := re.fullmatch(rf"({LITERAL}) ?([=!])= ?({TERM})", clause):
            yield Demand(found[3], found[1].strip("'") or "empty", found[2] == "=")
        elif found := re.fullmatch(rf"(!?) ?({TERM})", clause):
            yield Demand(f"whether {found[2].replace(', ', ',')}", "no" if found[1] else "yes")


def _clauses(text: str) -> list[str]:
    """The parts that must all hold. An `||` outside brackets leaves none that must."""
    clauses, depth = [""], 0
    for token in re.findall(r"'[^']*'|&&|\|\||.", text):
        depth += (token == "(") - (token == ")")
        if depth == 0 and token == "||":
            return []
        if depth == 0 and token == "&&":
            clauses.append("")
        else:
            clauses[-1] += token
    return [re.sub(r"^\( ?(.*?) ?\)$", r"\1", clause.strip()) for clause in clauses]
