"""undo_plan: the judge compares each step with the steps that were built on it."""

from random import Random

from course_lib.checks import Case, Cases, Fault, Faults, example, fault_at, function_exercise, show
from course_lib.checks.authoring.crossing import shrinking
from course_lib.checks.graphs import INVOICE_TASKS, arrows, graph, random_graph
from course_lib.graph import topo_sort
from course_lib.plots import plot_graph

WHICH = "undoes the effects that happened, and nothing else"
DOUBT = "undoes an effect whose outcome is unknown"
ORDER = "undoes each effect after those that were built on it"
PINNED = "leaves in place whatever a final effect was built on"

HAPPENED = ("done", "unknown")
MIDDLE = [f"step{number}" for number in range(1, 29)]  # the brief allows 30 steps
LONG, PURE = " -> ".join(MIDDLE), dict.fromkeys(MIDDLE, "pure")
# A step is reversible and done, unless it is given another kind or outcome, or "unstarted".
SKETCHES: list[tuple[str, str, dict[str, str]]] = [
    (WHICH, "hold -> post", {"post": "failed"}),
    (WHICH, "hold", {"hold": "unstarted"}),
    (WHICH, "tax -> hold -> post -> pay", {"tax": "pure", "post": "failed", "pay": "unstarted"}),
    (WHICH, "hold, remit", {"remit": "final"}),
    (DOUBT, "hold -> post", {"post": "unknown"}),
    (DOUBT, "hold -> match, post", {"post": "unknown", "match": "pure unknown"}),
    (ORDER, "hold -> post", {}),
    (ORDER, "hold, post -> hold", {}),  # in case an answer remembers an earlier graph
    (ORDER, "post, hold -> post -> accrue", {}),
    (ORDER, "accrue, hold -> tax -> accrue", {"tax": "pure"}),
    (ORDER, "hold -> tax -> accrue -> post, hold -> post, hold -> audit", {}),
    (ORDER, "hold -> tax -> post, hold -> post, accrue -> post -> audit", {"tax": "pure"}),
    (ORDER, LONG, {}),
    (ORDER, f"hold -> {LONG} -> post", PURE),
    (ORDER, f"post -> {LONG} -> hold", PURE),
    (PINNED, "post -> pay, hold", {"pay": "final"}),
    (PINNED, "hold -> post -> tax -> pay, hold -> accrue", {"pay": "final", "tax": "pure"}),
    (PINNED, "hold -> post -> pay, audit", {"pay": "final unknown"}),
    (PINNED, "post -> pay", {"pay": "final failed"}),
    (PINNED, "post -> pay", {"pay": "final unstarted"}),
    (PINNED, "post -> remit -> accrue", {"remit": "final"}),
    (PINNED, "post -> remit -> pay", {"remit": "final", "pay": "final failed"}),
    (PINNED, "post -> pay, hold -> remit, tax", {"pay": "final", "remit": "final"}),
    (PINNED, "hold -> pay, post -> pay, tax -> pay, audit", {"pay": "final"}),
    (PINNED, "post -> pay, repost -> post2, pos", {"pay": "final"}),
    (PINNED, "hold -> post -> pay, hold -> audit", {"pay": "final unknown", "audit": "failed"}),
    (PINNED, "hold -> tax -> pay", {"tax": "pure", "pay": "final failed"}),
    (PINNED, f"hold -> {LONG} -> pay", PURE | {"pay": "final"}),
    (PINNED, f"{LONG} -> pay, hold", {"pay": "final"}),
]


def cases(seed: int) -> Cases:
    yield example(WHICH, steps={}, outcomes={})
    for criterion, chains, unusual in SKETCHES:
        steps, outcomes = graph(*chains.split(", ")), {}
        for name, step in steps.items():
            words = unusual.get(name, "").split()
            step["kind"] = next((w for w in words if w in ("pure", "final")), "reversible")
            if "unstarted" not in words:
                outcomes[name] = next((w for w in words if w in ("failed", "unknown")), "done")
        yield example(criterion, steps=steps, outcomes=dict(sorted(outcomes.items())))
        yield example(criterion, steps=dict(reversed(steps.items())), outcomes=outcomes)
    chance = Random(seed)
    for size in [*range(5, 13)] * 2:
        for criterion in ORDER, DOUBT, PINNED:
            kinds = ["reversible"] * 3 + ["pure", "final" if criterion == PINNED else "pure"]
            ends = ["done"] * 8 + ["failed", "done" if criterion == ORDER else "unknown"]
            steps, outcomes = random_graph(chance, size, INVOICE_TASKS), {}
            for name in topo_sort(steps):
                steps[name]["kind"] = chance.choice(kinds)
                if all(outcomes.get(dep) == "done" for dep in steps[name]["deps"]):
                    outcomes[name] = chance.choice(ends)
            yield example(criterion, steps=steps, outcomes=dict(sorted(outcomes.items())))


def simpler(case: Case) -> Cases:
    """The case without each step in turn. What needed that step now needs what it needed."""
    for gone, its in case["steps"].items():
        steps = {name: step.copy() for name, step in case["steps"].items() if name != gone}
        for step in steps.values():
            deps = [*step["deps"], *(its["deps"] if gone in step["deps"] else [])]
            step["deps"] = [dep for dep in dict.fromkeys(deps) if dep != gone]
        outcomes = {name: way for name, way in case["outcomes"].items() if name != gone}
        yield case | {"steps": steps, "outcomes": outcomes}


def judge(case: Case, plan: list[str]) -> Faults:
    steps, outcomes = case["steps"], case["outcomes"]
    if len(set(plan)) < len(plan):
        yield Fault("A step is undone twice.")
    if strangers := [name for name in plan if name not in steps]:
        yield Fault("The plan holds a name that is no step.", f"See {show(strangers[0])}.")
    order = topo_sort(steps)
    for name, step in steps.items():
        kind, outcome, it = step["kind"], outcomes.get(name, "not started"), show(name)
        chains = {name: [name]}  # a chain of arrows to each step that was built on this one
        for later in order:
            via = next((dep for dep in steps[later]["deps"] if dep in chains), None)
            if via and outcomes.get(later) in HAPPENED:
                chains[later] = [*chains[via], later]
        pin = next((later for later in chains if steps[later]["kind"] == "final"), None)
        if name not in plan:
            if kind == "reversible" and outcome == "done" and not pin:
                why = "is done, and no final step that may have happened is built on it."
                yield fault_at(name, "An effect that should be undone is left in place.", why)
            elif kind == "reversible" and outcome == "unknown":
                why = f"Nobody knows whether {it} happened, and its undo is safe either way."
                yield Fault("An effect that may have happened is not undone.", why, DOUBT)
        elif kind != "reversible":
            yield Fault("A step that has no undo is in the plan.", f"{it} is {kind}.", WHICH)
        elif outcome not in HAPPENED:
            yield Fault("An effect that never happened is undone.", f"{it} has {outcome}.", WHICH)
        elif pin:
            mistake = "An effect is undone although a final one was built on it."
            why = f"{show(pin)} is final and {outcomes[pin]}, and is built on {it}."
            yield Fault(mistake, why, marked=chains[pin])
        elif late := [later for later in plan[plan.index(name) + 1 :] if later in chains]:
            mistake = "An effect is undone before one that was built on it."
            why = f"{show(late[0])} was built on {it}: {' -> '.join(chains[late[0]])}."
            yield Fault(mistake, why, ORDER, marked=chains[late[0]])


def _notes(case: Case) -> dict[str, str]:
    outcome = case["outcomes"].get
    return {n: f"{step['kind']}, {outcome(n, 'not started')}" for n, step in case["steps"].items()}


def describe(case: Case) -> str:
    notes = "; ".join(f"{name}: {note}" for name, note in _notes(case).items())
    return f"{arrows(case['steps'])} ({notes})"


exercise = function_exercise(
    "undo_plan",
    lesson="10_steps",
    criteria=[WHICH, DOUBT, ORDER, PINNED],
    cases=cases,
    inputs=["steps", "outcomes"],
    returns=list[str],
    judge=judge,
    describe=describe,
    picture=lambda case, marked=(): plot_graph(case["steps"], notes=_notes(case), marked=marked),
    shrink=shrinking(simpler),
    hints=[
        "These are two questions: which steps, and in what order. Lesson 03 all but answers the "
        "second.",
        "Neither dict is in the order in which the steps ran. Only the arrows tell you that.",
        "Walk from the last steps towards the first. A step that has to stay passes that on to "
        "what it needs, even if it is pure itself.",
    ],
)
