"""at_risk: which effects of a running instance would a new definition put in danger?"""

from collections.abc import Callable
from functools import partial
from itertools import pairwise, product
from random import Random
from typing import Any

from course_lib.checks import Case, Cases, Fault, Faults, example, function_exercise, show
from course_lib.checks.authoring.workflows import upstream
from course_lib.plots import plot_workflow
from course_lib.store import Entry
from course_lib.workflow import End, Step, Workflow
from course_lib.workflow.context import idempotency_key

BEGUN = "tells an effect that has started from other steps"
FORGOTTEN = "finds the effects that would be forgotten"
REPEATED = "finds the calls that would be repeated under another key"
EARLY = "finds the effects that have started too early"

VENDOR, NUMBER, ORDER = "input.vendor", "input.number", "input.order.number"
Steps = dict[str, dict[str, Any]]  # the fields of each step, which comes after those it waits for
Change = Callable[[Steps, str], tuple[Steps, str]]  # made to one step; the new steps, and in words


def _handed_on(steps: Steps, name: str, heirs: list[str]) -> Steps:
    """Without the step. What waited for it waits for `heirs`."""
    return {
        other: step | {"after": [n for d in step["after"] for n in (heirs if d == name else [d])]}
        for other, step in steps.items()
        if other != name
    }


def _removed(steps: Steps, name: str) -> tuple[Steps, str]:
    return _handed_on(steps, name, steps[name]["after"]), f'removes "{name}"'


def _renamed(steps: Steps, name: str) -> tuple[Steps, str]:
    twin = f"{name}_v2"
    return _handed_on(steps, name, [twin]) | {twin: steps[name]}, f'renames "{name}" to "{twin}"'


def _edited(steps: Steps, name: str, **fields: Any) -> tuple[Steps, str]:
    edits = ", ".join(f"{field}={show(value)}" for field, value in fields.items())
    return steps | {name: steps[name] | fields}, f'gives "{name}" {edits}'


def _screened(steps: Steps, name: str) -> tuple[Steps, str]:
    screen = f"screen_{name}"
    new = {screen: {"after": steps[name]["after"]}, name: steps[name] | {"after": [screen]}}
    return steps | new, f'puts "{screen}" before "{name}"'


def _queued(steps: Steps, name: str) -> tuple[Steps, str]:
    return _edited(steps, name, after=list(steps)[: list(steps).index(name)])


KEYS = [[NUMBER], [NUMBER, VENDOR], [VENDOR, NUMBER, ORDER], [VENDOR, ORDER], []]
EDITS: list[dict[str, Any]] = [{"key": key} for key in KEYS] + [{"intent": 1}, {"intent": 3}]
EDITS += [{"key": [], "intent": 3}, {"attempts": 5, "timeout": 30, "version": 2}]
CHANGES: dict[str, list[Change]] = {
    FORGOTTEN: [_removed, _renamed],
    REPEATED: [partial(_edited, **fields) for fields in EDITS],
    EARLY: [_screened, _queued],
}
PAYMENT: Steps = {
    "price": {"after": []},
    "hold": {"after": [], "effect": "budget"},
    "pay": {"after": ["price"], "effect": "bank", "key": [VENDOR, NUMBER], "intent": 2},
    "tell": {"after": ["pay", "hold"], "effect": "mail", "key": [VENDOR, NUMBER]},
}
PRICED = ["price started", "hold started", "price done"]
PAYING = [*PRICED, "pay started"]
CRASHED = [*PAYING, "pay interrupted", "hold interrupted", "pay started", "pay interrupted"]
PAID = [*PAYING, "pay interrupted", "pay started", "pay done"]
TOLD = [*PAID, "hold done", "tell started"]


def _case(criterion: str, old: Steps, lines: list[str], **changes: Change) -> Case:
    """The journal `lines`, and a new definition that makes a change to each step named."""
    new, words = old, []
    for name, change in changes.items():
        new, said = change(new, name)
        words.append(said)
    journal, said = [line.split() for line in lines], " and ".join(words)
    return example(criterion, old=old, new=new, name="payment", journal=journal, change=said)


def _instance(chance: Random) -> tuple[Steps, list[str]]:
    """A random definition, and the journal of an instance that is part of the way through it."""
    steps: Steps = {}
    lines: list[str] = []
    for name in chance.sample(["price", "hold", "book", "pay", "tell", "file"], 5):
        after = chance.sample(list(steps), min(len(steps), chance.randint(0, 2)))
        effect, key = chance.choice([None, "bank", "bank"]), chance.choice(KEYS)
        steps[name] = {"after": after, "effect": effect, "key": key}
        if all(f"{dep} done" in lines for dep in after):
            kinds = chance.choice(["started", "started interrupted", *["started done"] * 3])
            lines += [f"{name} {kind}" for kind in kinds.split()]
    return steps, lines


def cases(seed: int) -> Cases:
    """Every change at every stage of one payment, and then two changes to random workflows."""
    for name, lines in product(["pay", "price", "tell"], [PAID, []]):
        yield _case(BEGUN, PAYMENT, lines, **{name: _removed})
    for criterion, changes in CHANGES.items():
        names = ["pay", "hold"] if criterion == REPEATED else list(PAYMENT)
        stages = [PAYING, CRASHED, PAID] if criterion == REPEATED else [PRICED[:2], CRASHED, TOLD]
        for lines, name, change in product(stages, names, changes):
            yield _case(criterion, PAYMENT, lines, **{name: change})
    for name, lines in product(["payout", "Payment"], [PRICED, [*PAYING, "hold done"], PAID]):
        rebranded = {"name": name, "change": f'changes the workflow\'s name to "{name}"'}
        yield _case(REPEATED, PAYMENT, lines) | rebranded
    yield _case(FORGOTTEN, PAYMENT, TOLD, pay=_removed, hold=_renamed)
    yield _case(EARLY, PAYMENT, PAID, pay=_queued, hold=_queued)
    yield _case(EARLY, PAYMENT, PAYING, pay=partial(_edited, key=[], after=["price", "hold"]))
    line = ["read", "match", "price", "tax", "round", "check", "sign", "book", "pay"]
    chain: Steps = {name: {"after": [dep], "effect": "books"} for dep, name in pairwise(line)}
    all_done = [f"{name} {kind}" for name in line for kind in ("started", "done")]
    yield _case(EARLY, {"read": {"after": []}} | chain, all_done[:-1], read=_screened)
    chance = Random(seed)
    for criterion, changes in [*CHANGES.items()] * 6:
        old, lines = _instance(chance)
        names = [chance.choice(lines).split()[0], chance.choice(list(old))]
        yield _case(criterion, old, lines, **{name: chance.choice(changes) for name in names})


def _workflows(case: Case) -> tuple[Workflow, Workflow]:
    """The old and the new. Their nodes are in alphabetical order, which tells nothing."""

    def workflow(name: str, steps: Steps, version: int) -> Workflow:
        needed = {dep for step in steps.values() for dep in step["after"]}
        end = End("finished", state="completed", after=sorted(steps.keys() - needed))
        nodes = [end, *(Step(each, **fields) for each, fields in steps.items())]
        return Workflow(name, sorted(nodes, key=lambda node: node.name), version=version)

    return workflow("payment", case["old"], 1), workflow(case["name"], case["new"], 2)


def call(answer: Any, case: Case) -> object:
    journal = [Entry(at, step, kind) for at, (step, kind) in enumerate(case["journal"])]
    return answer(*_workflows(case), journal)


def _key(workflow: Workflow, step: Any) -> str | None:
    """What the engine would send, for a made-up invoice."""
    known = {"input": {"vendor": "V1", "number": "INV-7", "order": {"number": "PO-3"}}}
    return idempotency_key(workflow, step, known) if step.key else None


def judge(case: Case, named: set[str]) -> Faults:
    old, new = _workflows(case)
    latest, before = dict(case["journal"]), upstream(new, new)
    states = {name: "done" if kind == "done" else "running" for name, kind in latest.items()}

    def fault(name: str, misconception: str, detail: str, criterion: str | None = None) -> Fault:
        shown, which = (old, "old") if name in old and name not in new else (new, "new")
        title = f"The instance on the {which} definition"
        draw = partial(plot_workflow, shown, states=states, marked=[name], title=title)
        criterion = BEGUN if BEGUN in case["criteria"] else criterion
        return Fault(misconception, f"{show(name)} {detail}", criterion, draw)

    def harm(name: str) -> Fault | None:
        if name not in new:
            detail = "may have acted, and the new definition has no step of that name."
            return fault(name, "An effect would be forgotten.", detail, FORGOTTEN)
        first, second = _key(old, old[name]), _key(new, new[name])
        if latest[name] != "done" and second not in (None, first):
            how = f"under the key `{first}`" if first else "with no key"
            detail = f"may have acted {how}, and would now send `{second}`."
            return fault(name, "A call would be repeated under another key.", detail, REPEATED)
        if waits := {dep for dep in before[name] if latest.get(dep) != "done"}:
            detail = f"has started, but should now have waited for {show(waits)}."
            return fault(name, "An effect has started too early.", detail, EARLY)
        return None

    begun = [name for name in latest if case["old"][name].get("effect")]
    for name in sorted(named.difference(begun)):
        detail = "is not a step of the old definition that has an effect and has started."
        yield fault(name, "A step is named that cannot have changed anything yet.", detail, BEGUN)
    for name in begun:
        if (found := harm(name)) and name not in named:
            yield found
        if not found and name in named:
            detail = "is still there, all that it waits for is done, and " + (
                "it has its result, so it is never called again."
                if latest[name] == "done"
                else "the engine would not call it under any other key."
            )
            yield fault(name, "A harmless change is reported as a risk.", detail)


def describe(case: Case) -> str:
    journal = ", ".join(map(" ".join, case["journal"]))
    return f"the journal `{journal}`, and a new definition that {case['change']}"


exercise = function_exercise(
    "at_risk",
    lesson="12_crashes",
    criteria=[BEGUN, *CHANGES],
    cases=cases,
    inputs=["old", "new", "name", "journal"],
    call=call,
    returns=set[str],
    judge=judge,
    describe=describe,
    hints=[
        "Start from the journal, not from the differences. Most changes touch nothing that this "
        "instance has done.",
        "Picture the engine resuming on `new`. Which steps does it call again, and what did the "
        "service see the first time? A first call may have had no key at all.",
        "In `new`, a step that is done may itself wait for one that is not. Follow `after` all the "
        "way back.",
    ],
)
