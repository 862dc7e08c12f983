"""Read a graph from the signatures of its functions."""

import re
from collections.abc import Mapping
from functools import cache
from random import Random
from types import CodeType
from typing import Any

from course_lib.checks import Case, Cases, Fault, Faults, example, expect, observed_exercise, show
from course_lib.checks.authoring.crossing import dropping
from course_lib.checks.authoring.graph_cases import long_chain, random_graphs
from course_lib.checks.graphs import Graph
from course_lib.graph import GraphError, validate_dag

TASKS = "makes a task of each function"
ORDER = "lists the parameters, and only those, in their order"
SETTINGS = "leaves out parameters that have a default"
REFUSES = "refuses functions that do not make a sound graph"
DEFAULTS = ["None", "0", "''", "False", "()", "[]", "['EUR', 'USD']", "50", "'EUR'", "...", "int"]
ODD_NAMES = ["self", "cls", "_tax", "args", "kwargs", "fn", "deps"]
NO_DEFAULT = re.compile(r"(?:\(|, )(\w+)(?=[,)]|: dict)")  # finds parameters in a signature
WITH_DEFAULT = re.compile(r"(\w+)(?:: int )?=")


def _case(criterion: str, *signatures: str) -> Case:
    """A signature that is given twice stands for the same function twice."""
    body = "entry = 0" if criterion == ORDER else "..."  # a local variable is no parameter
    return example(criterion, signatures=list(signatures), body=body)


def _with_setting(chance: Random, tasks: Graph, name: str) -> str:
    """At most one dependency, and a setting that is named after a task and may be keyword-only."""
    needs = tasks[name]["deps"][:1]
    setting = chance.choice([other for other in tasks if other not in needs])
    return f"{name}({', '.join([*needs, chance.choice(['', '*, ']) + setting])}=None)"


def cases(seed: int) -> Cases:
    yield _case(TASKS, "fetch()", "parse(fetch)") | example(TASKS, REFUSES)
    yield _case(TASKS, "parse(fetch)", "fetch()")
    yield _case(ORDER, "tax()", "fetch()", "post(tax, fetch)")
    yield from (_case(SETTINGS, "tax()", f"post(tax={default})") for default in DEFAULTS)
    yield _case(SETTINGS, "fetch(a=1, b=2, c=3)", "parse(fetch, language=None, strict=False)")
    yield _case(SETTINGS, "fetch(*, limit=50)", "post(fetch, tries: int = 3, /, *, post=None)")
    for flawed in "parse()", "fetch(limit=5)", "fetch()", "post(approve)", "post(post)":
        yield _case(REFUSES, "fetch()", "parse(fetch)", flawed)
    yield from (_case(REFUSES, f"post({name})") for name in ("approve", "post"))
    yield from (_case(REFUSES, "tax()", f"post({typo})") for typo in ("Tax", "_tax", "tax2", "ta"))
    yield _case(REFUSES, "fetch()", "match(pay)", "pay(match)")
    yield _case(REFUSES, "fetch()", "match(fetch, post)", "approve(match)", "post(approve)")
    yield _case(TASKS)
    for name in ODD_NAMES:
        yield _case(ORDER, f"{name}()", "tax()", f"post({name}, /, tax: dict[str, int]) -> str")
    chance = Random(seed)
    chain, names = long_chain(chance)
    links = [f"{name}({chain[name]['deps'][0]})" for name in names[1:]]
    yield _case(ORDER, *links[::-1], f"{names[0]}()")
    yield _case(REFUSES, *links, links[20], f"{names[0]}()")
    yield _case(REFUSES, "fetch()", *links, f"{names[0]}(fetch, {names[-1]})")
    for tasks in random_graphs(chance, 15):
        deps = {name: ", ".join(dict.fromkeys(task["deps"])) for name, task in tasks.items()}
        yield _case(TASKS, *(f"{name}()" for name in deps))
        yield _case(ORDER, *(f"{name}({deps[name]})" for name in deps))
        yield _case(SETTINGS, *(_with_setting(chance, tasks, name) for name in tasks))
        name = max(deps, key=lambda name: len(deps[name]))  # it needs the most
        others = [f"{other}({deps[other]})" for other in deps if other != name]
        for stranger in "unknown", name:  # at any place among its parameters
            needs = [*dict.fromkeys(tasks[name]["deps"]), stranger]
            flawed = f"{name}({', '.join(chance.sample(needs, len(needs)))}, limit=5)"
            yield _case(REFUSES, *others, flawed)
        twice = [*others, f"{name}({deps[name]})", chance.choice([*others, f"{name}()"])]
        yield _case(REFUSES, *chance.sample(twice, len(twice)))


@cache  # many cases share a function
def _compiled(source: str) -> CodeType:
    return compile(source, "<string>", "exec")


def observe(answer: Any, case: Case) -> object:
    made: dict[str, Any] = {}
    for number, signature in enumerate(case["signatures"]):
        namespace: dict[str, Any] = {}
        source = f"{'async ' if number else ''}def {signature}: {case['body']}"
        exec(_compiled(source), {}, namespace)
        [made[signature]] = namespace.values()
        made[signature].__qualname__ = f"jobs.<locals>.{signature}"  # as if defined in a function
    try:
        tasks = answer([made[signature] for signature in case["signatures"]])
    except ValueError as error:
        return {"refused": str(error)[:300]}
    entries = tasks.items() if isinstance(tasks, Mapping) else ()
    held: Any = {name: task.get("fn") for name, task in entries if isinstance(task, Mapping)}
    own = [fn.__name__ for fn in made.values() if fn is held.get(fn.__name__)]
    return {"tasks": tasks, "holding": own}


def describe(case: Case) -> str:
    heads = ", ".join(f"`{signature}`" for signature in case["signatures"])
    return f"the functions {heads}" if heads else "an empty list of functions"


def judge(case: Case, seen: Any) -> Faults:
    names = [signature.partition("(")[0] for signature in case["signatures"]]
    signatures = dict(zip(names, case["signatures"], strict=True))
    required = {name: NO_DEFAULT.findall(signatures[name]) for name in names}
    flaw = _flaw(names, required)
    if "refused" in seen:
        if not flaw:
            why = f"They can run, but your code raised ValueError: {seen['refused']}"
            yield Fault("Functions that make a sound graph are refused.", why)
        return
    tasks = expect(seen["tasks"], dict[str, dict[str, Any]])
    if flaw:
        yield flaw
    elif set(tasks) != set(names):
        why = f"Your tasks are {show(list(tasks))}."
        yield Fault("The tasks are not named after the functions, one for each.", why)
    else:
        for name in names:
            deps = expect(tasks[name].get("deps"), list[str], f'the "deps" of {show(name)}')
            if deps != required[name]:
                mistake, why = _wrong_deps(deps, required[name], signatures[name])
                yield Fault(mistake, f'The "deps" of {show(name)} are {show(deps)}. {why}')
            if name not in seen["holding"]:
                why = f"For {show(name)} you returned {show(tasks[name])}. Store it, uncalled."
                yield Fault('A task does not hold its own function as "fn".', why, TASKS)


def _flaw(names: list[str], deps: dict[str, list[str]]) -> Fault | None:
    """What to say to an answer that accepts these functions, if it should not."""
    if twice := [name for name in names if names.count(name) > 1]:
        why = f"{show(twice[0])} is in the list twice, and a dict keeps only one entry for it."
        return Fault("Two functions with one name are accepted.", why)
    try:
        validate_dag({name: {"deps": deps[name]} for name in names})
    except GraphError as error:
        return Fault("A graph that cannot run is accepted.", f"No error was raised, but {error}")
    return None


def _wrong_deps(deps: list[str], required: list[str], signature: str) -> tuple[str, str]:
    if extra := [dep for dep in deps if dep not in required]:
        if extra[0] in WITH_DEFAULT.findall(signature):
            return "A setting is taken for a dependency.", f"`{extra[0]}` has a default."
        return "A dependency is not one of the parameters.", f"It has no `{extra[0]}`."
    if missing := [dep for dep in required if dep not in deps]:
        return "A parameter is missing from the dependencies.", f"`{missing[0]}` gets no value."
    return "The dependencies are not in the parameters' order.", "Results are passed by position."


exercise = observed_exercise(
    "wire",
    lesson="02_declaring_the_graph",
    criteria=[TASKS, ORDER, SETTINGS, REFUSES],
    cases=cases,
    inputs=["signatures", "body"],
    observe=observe,
    judge=judge,
    describe=describe,
    shrink=dropping("signatures"),
    same_mistake=True,
    hints=[
        "Print the parameters of a small function of your own, with each one's `name` and "
        "`default`. How does a default of None differ from no default?",
        "Only one of the three refusals has to be noticed while you fill the dict. Which one "
        "leaves no trace afterwards?",
        "Build the whole dict first, watching for a name that is in it already. Then let the "
        "validator from lesson 03 look for unknown names and cycles.",
    ],
)
