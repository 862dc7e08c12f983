"""pay_run: the student keeps the journal, on a disk whose last write may be torn.

Only the disk survives a crash, so a call that crashes is the first part of one that does not. We
let every call run to its end, and call again with each text that a crash could have left.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from random import Random
from types import SimpleNamespace
from typing import Any

from course_lib.checks import Case, Cases, Exercise, Fault, Faults, Mistake, example, expect, show
from course_lib.checks.authoring.crossing import dropping
from course_lib.plots import Picture, plot_crash_grid, plot_story
from course_lib.sim.restart import Program, separate_files

ONCE = "survives one crash"
TWICE = "survives a second crash, and still reports the first"
TORN = "is not misled by a torn write"
AFTER_TORN = "goes on writing after a torn write"

APPENDS_EACH, MOST_INVOICES, LONGEST_NAME = 4, 12, 40
CLEAN, TEAR = "clean", "tear"  # the two kinds of crash
Act = tuple[str, str, int]  # "write", "effect" or "crash"; its text; the characters that it adds
Call = dict[str, Any]  # its "acts" and "result", and the "next" call by the characters that survive
Story = tuple[list[Act], object]  # the acts of all the calls, and what the last one returned


def cases(seed: int) -> Cases:
    """Each kind of name that a note can be mistaken for, with each kind of crash."""
    chance = Random(seed)
    name, digit = f"INV-{chance.randint(1, 99)}", str(chance.randint(1, 9))
    longer, stem = [f"{name}{digit}", name], name.ljust(LONGEST_NAME - 2, "0")
    alike = [
        [f"A{name}", f"{name}-B", name],
        [name, name.lower(), f"{name}-"],
        [f"{digit}0", digit, f"0{digit}"],
        [f"{name}-{digit}-23", f"{name}-{digit}2-3"],
        chance.sample(["paid", "done", "start", "END", "-"], 5),
    ]
    long = [f"{first}{stem}{last}" for first in "ABC" for last in "1234"]
    many = [f"B-{number}" for number in chance.sample(range(100), MOST_INVOICES)]
    for criterion, kind in (ONCE, CLEAN), (TORN, TEAR):
        for invoices in [name], [*longer, "B-5"], longer[::-1], *alike, many:
            yield example(criterion, invoices=invoices, crashes=[kind])
    yield example(ONCE, invoices=long, crashes=[CLEAN])
    yield example(ONCE, invoices=[], crashes=[])
    for invoices in ["B-5", *longer], chance.choice(alike), many:
        yield example(TWICE, invoices=invoices, crashes=[CLEAN, CLEAN])
    for crashes in [TEAR, CLEAN], [CLEAN, TEAR], [TEAR, TEAR]:
        yield example(AFTER_TORN, invoices=longer, crashes=crashes)
    yield example(AFTER_TORN, invoices=chance.choice(alike)[:2], crashes=[TEAR, CLEAN])


def _call(answer: Any, invoices: list[str], found: str) -> tuple[list[Act], str, object]:
    """What one call does with this text on the disk, what it adds there, and what it returns."""
    acts: list[Act] = []
    added: list[str] = []

    def append(text: str) -> None:
        if not isinstance(text, str):
            raise Mistake("The disk takes only text.", f"You appended {show(text)}.")
        if len(added) == APPENDS_EACH * len(invoices):
            evidence = f"One call may append {APPENDS_EACH} times for each invoice in the list."
            raise Mistake("The disk is written too often.", evidence)
        added.append(text)
        acts.append(("write", text[:200], len(text)))

    disk = SimpleNamespace(read=lambda: found + "".join(added), append=append)
    bank = SimpleNamespace(pay=lambda invoice: acts.append(("effect", str(invoice), 0)))
    try:
        result = answer(list(invoices), disk, bank)
    except Exception as error:
        if isinstance(error, Mistake) or not found:
            raise
        evidence = f"After a crash the disk held {found!r:.300}, and you raised {error!r}."
        raise Mistake("The run cannot start again from its own notes.", evidence) from None
    return acts, "".join(added), result


def _crashes(case: Case, number: int, acts: list[Act]) -> Iterator[tuple[int, list[Act]]]:
    """For each way in which a call can crash: the characters that survive, and its acts."""
    if number == len(case["crashes"]):
        return
    # A write is torn in the middle, and up to this many characters from either end.
    near = 20 if len(case["crashes"]) == 1 and len(case["invoices"]) <= 3 else 2
    tearing = case["crashes"][number] == TEAR and any(size > 1 for *_, size in acts)
    # For a long list all pairs take too long. A second crash comes last, when most notes are there.
    first = len(acts) - 1 if number and len(case["invoices"]) == MOST_INVOICES else 0
    written = sum(size for *_, size in acts[:first])
    for place, (kind, text, size) in enumerate(acts[first:], first):
        doing = f"appending {text!r}" if kind == "write" else f"paying {text}"
        if not tearing:
            yield written + size, [*acts[: place + 1], ("crash", f"after {doing}", 0)]
        for cut in range(1, size) if tearing else ():
            if cut <= near or cut >= size - near or cut == size // 2:
                torn = ("write", text[:cut], cut), ("crash", f"in the middle of {doing}", 0)
                yield written + cut, [*acts[:place], *torn]
        written += size


def observe(answer: Any, case: Case) -> tuple[list[str], Call]:
    program, invoices = Program(answer), case["invoices"]

    def explore(number: int, found: str) -> Call:
        with separate_files():  # the disk is the only file that survives
            acts, added, result = _call(program.start(number), invoices, found)
        sizes = sorted({size for size, _ in _crashes(case, number, acts)})
        later = {size: explore(number + 1, found + added[:size]) for size in sizes}
        return {"acts": acts, "result": result, "next": later}

    first = explore(0, "")
    if len(invoices) == 1:  # where a note says "paid-A", an invoice may have that name too
        notes = "".join(text for kind, text, _ in first["acts"] if kind == "write")
        words = re.findall(f"[A-Za-z0-9-]*{invoices[0]}[A-Za-z0-9-]*", notes)
        if lookalikes := sorted({w for w in words if len(invoices[0]) < len(w) <= LONGEST_NAME}):
            invoices = [*lookalikes[:2], *invoices]
            first = explore(0, "")
    return invoices, first


def _stories(case: Case, call: Call, number: int = 0) -> Iterator[Story]:
    yield call["acts"], call["result"]
    for size, before in _crashes(case, number, call["acts"]):
        for after, result in _stories(case, call["next"][size], number + 1):
            yield before + after, result


def _texts(acts: list[Act], kind: str) -> list[str]:
    return [text for each, text, _ in acts if each == kind]


def judge(case: Case, observation: Any) -> Faults:
    invoices, first = observation
    stories = sorted(_stories(case, first), key=lambda story: len(_texts(story[0], "crash")))
    for acts, result in stories:
        paid, crashes = _texts(acts, "effect"), _texts(acts, "crash")
        doubts = expect(result, set[str])
        if not {*paid, *doubts} <= set(invoices):
            flaw = "Something is paid or reported that is not an invoice of this run."
        elif len(paid) > len(set(paid)):
            flaw = "An invoice is paid twice."
        elif {*invoices, *case["invoices"]} - {*paid, *doubts}:
            flaw = "An invoice is neither paid nor reported."
        elif len(doubts) > len(crashes):
            flaw = "More invoices are left to a person than there were crashes."
        else:
            continue
        when = "a crash " + ", then one ".join(f"`{label}`" for label in crashes)
        evidence = (
            f"With {show(invoices)} and {when if crashes else 'no crash'}, the bank paid "
            f"{show(paid)} and you returned {show(doubts)}."
        )
        draw = partial(_grid, invoices, stories) if case["crashes"] == [CLEAN] else _story
        yield Fault(flaw, evidence, picture=partial(draw, acts))
        return


def _grid(invoices: list[str], stories: list[Story], marked: list[Act]) -> Picture:
    rows = {
        "".join(f"{place}: {text}" for text in _texts(story[0], "crash")) or "no crash": story
        for place, story in enumerate(stories)
    }
    return plot_crash_grid(
        {label: Counter(_texts(acts, "effect")) for label, (acts, _) in rows.items()},
        expected=dict.fromkeys(invoices, 1),
        endings={label: f"returns {show(result)}" for label, (_, result) in rows.items()},
        marked=[label for label, (acts, _) in rows.items() if acts is marked],
    )


def _story(acts: list[Act]) -> Picture:
    to = {"write": "disk", "effect": "bank", "crash": "pay_run"}
    says = {"write": "{!r}", "effect": "pay {}", "crash": "crash {}"}
    return plot_story(
        ("pay_run", to[kind], says[kind].format(text), kind) for kind, text, _ in acts
    )


exercise = Exercise(
    name="pay_run",
    lesson="12_crashes",
    criteria=[ONCE, TWICE, TORN, AFTER_TORN],
    cases=cases,
    inputs=["invoices", "crashes"],
    observe=observe,
    judge=judge,
    shrink=dropping("invoices"),
    describe=lambda case: f"the invoices {show(case['invoices'])}",
    seconds=4,
    hints=[
        "With only a note after each payment, a crash can repeat a payment. With only a note "
        "before, a crash can skip one. Which two entries does the engine write for a call?",
        "The first part of a note about INV-12 can look like a whole note about INV-1. How could "
        "a reader tell that a note is complete?",
        "After a torn write, your next note lands directly behind the part that was written. It "
        "has to be readable there, and must not make that part look whole.",
    ],
)
