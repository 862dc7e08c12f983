"""Which tasks could touch one resource at the same time? The judge looks at each pair."""

from itertools import combinations
from random import Random
from typing import Any

from course_lib.checks import Case, Cases, Fault, Faults, example, expect, show
from course_lib.checks.authoring.graph_cases import long_chain, random_graphs, route
from course_lib.checks.authoring.graph_exercises import graph_exercise
from course_lib.checks.graphs import Graph, graph
from course_lib.graph import resolve_levels

WRITERS, READERS = "finds two writers", "tells reading from writing"
ORDER, MIXED = "knows which tasks can overlap", "is right on whole pipelines"
USES = "reads", "writes"
RESOURCES = ["ledger", "subledger", "ledger/2026", "Ledger", "vendors", "rates", "post"]


def _case(criterion: str, tasks: Graph, **uses: str) -> Case:
    """`post="rates > ledger"`: "post" reads the rates and writes the ledger."""
    for name in tasks:
        reads, _, writes = uses.get(name, "").partition(">")
        tasks = tasks | {name: tasks[name] | {"reads": reads.split(), "writes": writes.split()}}
    return example(criterion, tasks=tasks)


def notes(case: Case) -> dict[str, str]:
    return {
        name: "; ".join(f"{use} {', '.join(task[use])}" for use in USES if task[use])
        for name, task in case["tasks"].items()
    }


def cases(seed: int) -> Cases:
    ledger, read = "> ledger", "ledger >"
    yield _case(WRITERS, graph("post", "pay"), post=ledger, pay=ledger)
    yield _case(READERS, graph("post", "audit"), post=ledger, audit=read)
    yield _case(READERS, graph("audit", "post"), post=ledger, audit=read)
    yield _case(READERS, graph("audit", "export"), audit=read, export=read)
    yield _case(READERS, graph("post"), post="ledger > ledger")
    for chains in "post->pay", "pay,post->pay", "post->approve->pay", "approve->pay,post":
        yield _case(ORDER, graph(*chains.split(",")), post=ledger, pay=ledger)
    yield _case(MIXED, {})
    yield _case(MIXED, graph("post", "pay"), post="> a b ledger ledger", pay="w x y ledger > z")
    yield _case(MIXED, graph("post", "pay"), post="> a b c ledger", pay="ledger ledger >")
    chance = Random(seed)

    def some(most: int) -> str:
        return " ".join(chance.choices(RESOURCES, k=chance.randint(0, most)))

    for tasks in random_graphs(chance, 21):
        yield _case(WRITERS, graph(*tasks), **{name: f"> {some(3)}" for name in tasks})
        yield _case(READERS, graph(*tasks), **{name: f"{some(3)} > {some(1)}" for name in tasks})
        yield _case(ORDER, tasks, **dict.fromkeys(tasks, ledger))
        yield _case(MIXED, tasks, **{name: f"{some(2)} > {some(2)}" for name in tasks})
    tasks, names = long_chain(chance)
    yield _case(ORDER, tasks, **{names[0]: ledger, names[-1]: ledger})


def judge(case: Case, result: Any) -> Faults:
    tasks = case["tasks"]
    named = [expect(pair, set[str], "each pair") for pair in sorted(result, key=show)]
    for pair in named:
        if len(pair) == 1 and pair <= tasks.keys():
            yield Fault("A task is paired with itself.", f"See {show(min(pair))}.")
        elif len(pair) != 2 or not pair <= tasks.keys():
            yield Fault("A pair is not the names of two tasks.", f"See {show(pair)}.")
    for a, b in combinations(tasks, 2):
        conflict, mistake, why = _verdict(tasks, a, b)
        if conflict != ({a, b} in named):
            yield Fault(mistake, why, marked=[a, b])
            return


def _verdict(tasks: Graph, a: str, b: str) -> tuple[bool, str, str]:
    """Whether the two tasks conflict, the mistake of saying otherwise, and the reason."""
    first, second = ({each: use for use in USES for each in tasks[name][use]} for name in (a, b))
    if not (shared := [each for each in first if each in second]):
        why = f"{a} uses {show(list(first))}, and {b} uses {show(list(second))}."
        return False, "Two tasks are paired although they share nothing.", why
    if chain := route(tasks, a, b) or route(tasks, b, a):
        how = "a dependency" if len(chain) == 2 else "a chain of dependencies"
        why = f"{chain[-1]} cannot start until {chain[0]} has ended: {' -> '.join(chain)}."
        return False, f"Two tasks are paired although {how} keeps them apart.", why
    if not (written := [each for each in shared if "writes" in (first[each], second[each])]):
        why = f"{a} and {b} both read {shared[0]}, but neither changes it."
        return False, "Two readers are taken for a conflict.", why
    one, other = first[written[0]], second[written[0]]
    why = f"{a} {one} {written[0]} and {b} {other} it, and neither waits for the other."
    who = "two writers" if one == other else "a reader and a writer"
    if not any(a in level and b in level for level in resolve_levels(tasks)):
        who, why = "tasks of different levels", f"{why} `run_dag` has no barrier between levels."
    return True, f"A conflict between {who} is missed.", why


exercise = graph_exercise(
    "conflicts",
    lesson="05_races",
    criteria=[WRITERS, READERS, ORDER, MIXED],
    cases=cases,
    inputs=["tasks"],
    returns=list[Any] | set[Any],
    judge=judge,
    notes=notes,
    hints=[
        "Ask two separate questions of each pair: can they overlap, and would that matter?",
        "Levels do not settle the first question. Two tasks are kept apart only if one needs the "
        "other, directly or through other tasks.",
        "First work out, for each task, everything that it waits for. In topological order, that "
        "is its dependencies and all that they wait for. Then go through the pairs.",
    ],
)
