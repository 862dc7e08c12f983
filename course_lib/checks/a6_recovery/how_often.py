"""how_often: a claim about a journal is held against every history that could have written it."""

from collections.abc import Sequence
from functools import partial
from itertools import product, zip_longest
from random import Random

from course_lib.checks import Case, Cases, Fault, Faults, example, function_exercise, show
from course_lib.checks.authoring.crossing import shorter, shrinking
from course_lib.plots import Picture, plot_story
from course_lib.store import Entry

ANSWERS = "counts done and refused calls, for each step separately"
SILENCES = "allows for each call that got no answer"
KEYS = "knows what a key changes, and what it does not"
QUESTIONS = "learns from reconciling"

# A call is written as its result, with "?" before a reconcile's, and "open" if it has none.
UNANSWERED = ["error", "timed_out", "interrupted"]
NO_NEWS = [f"?{result}" for result in [*UNANSWERED, "refused"]]
KINDS = [["refused"], UNANSWERED, ["?absent"], NO_NEWS]  # the calls of one kind mean the same
CALLS = [call for kind in KINDS for call in kind]
ENDINGS: list[list[str]] = [[], ["done"], ["open"], ["?done"], ["?open"]]


def _histories(calls: list[str]) -> list[tuple[bool, ...]]:
    """Each choice of calls that the service took, under which the journal would read as it does."""
    options = [[False, True] if c in (*UNANSWERED, "open") else [c == "done"] for c in calls]
    return [
        taken
        for taken in product(*options)
        if all(c != ("?absent" if any(taken[:n]) else "?done") for n, c in enumerate(calls))
    ]


def _criterion(calls: list[str]) -> str:
    if any(call.startswith("?") for call in calls):
        return QUESTIONS
    return ANSWERS if set(calls) <= {"done", "refused"} else SILENCES


def cases(seed: int) -> Cases:
    """Every short journal of one step, and then longer ones of two steps side by side."""
    chance = Random(seed)
    for first, ending in product([[], *([call] for call in CALLS)], ENDINGS):
        if _histories(calls := first + ending):
            yield example(_criterion(calls), calls={"pay": calls}, keyed=[], tick=1)
    plans = [(kinds, ending) for kinds in product(KINDS, repeat=2) for ending in ENDINGS]
    plans += [(kinds, chance.choice(ENDINGS)) for kinds in product(KINDS, repeat=3)]
    plans += [((UNANSWERED, UNANSWERED, ["?absent"]) * 2, ending) for ending in ENDINGS]
    plans += [((UNANSWERED,) * 7, ending) for ending in ([], ["?absent"])]
    longer = [[*map(chance.choice, kinds), *ending] for kinds, ending in plans]
    longer += map(list, product(CALLS, repeat=2))
    for criterion in ANSWERS, SILENCES, QUESTIONS:
        group = [calls for calls in longer if _criterion(calls) == criterion and _histories(calls)]
        for calls, beside in zip(group, chance.sample(group, len(group)), strict=True):
            names = chance.sample(["pay", "prepay", "payout", "Pay"], 2)
            case = {"calls": dict(zip(names, [calls, beside], strict=True))}
            if criterion != QUESTIONS:
                yield example(criterion, **case, keyed=[], tick=int(criterion == ANSWERS))
            tested = QUESTIONS if criterion == QUESTIONS else KEYS
            yield example(tested, **case, keyed=[names[1], "file"], tick=int(tested == KEYS))


def _journal(case: Case) -> list[Entry]:
    """The steps take turns, and each entry is `tick` seconds after the one before."""
    columns = [
        [
            (step, kind, "reconcile" if call.startswith("?") else "run")
            for call in calls
            for kind in ("started", call.lstrip("?"))
            if kind != "open"
        ]
        for step, calls in case["calls"].items()
    ]
    lines = enumerate(line for row in zip_longest(*columns) for line in row if line)
    return [Entry(n * case["tick"], step, kind, action=action) for n, (step, kind, action) in lines]


def _draw(step: str, calls: list[str], taken: Sequence[bool], keyed: bool) -> Picture:
    events = []
    for place, call in enumerate(calls):
        name, arrow = step, (step, "message" if call == "refused" else "lost")
        if call.startswith("?"):
            name, arrow = f"{step} reconcile", ("did it happen?", "question")
        elif taken[place]:
            arrow = step, "repeat" if keyed and any(taken[:place]) else "effect"
        events += [("engine", "journal", f"{name} started", "write"), ("engine", "service", *arrow)]
        if not call.endswith("open"):
            events.append(("engine", "journal", f"{name} {call.lstrip('?')}", "write"))
    return plot_story(events, title="One history that leaves this journal")


def judge(case: Case, claims: dict[str, tuple[int, int]]) -> Faults:
    if set(claims) != (steps := {step for step, calls in case["calls"].items() if calls}):
        evidence = f"The steps are {show(steps)}."
        yield Fault("The result does not have one pair for each step in the journal.", evidence)
        return
    for step, (least, most) in claims.items():
        calls, keyed = case["calls"][step], step in case["keyed"]
        counts = {int(any(taken)) if keyed else sum(taken): taken for taken in _histories(calls)}
        for times, taken in counts.items():
            if not least <= times <= most:
                yield Fault(
                    "The effect may have happened more often than you allow."
                    if times > most
                    else "An effect is taken for certain, though nothing confirms it.",
                    f"The pictured history of {show(step)} fits too, and its count is {times}.",
                    picture=partial(_draw, step, calls, taken, keyed),
                )
        no_history = f"No history of {show(step)} that leaves these entries has a count of"
        if least < min(counts):
            yield Fault("Your `least` is lower than the journal allows.", f"{no_history} {least}.")
        if most > max(counts):
            misconception, criterion = _why_so_many(calls, keyed, most, max(counts))
            yield Fault(misconception, f"{no_history} {most}.", criterion)


def _why_so_many(calls: list[str], keyed: bool, most: int, right: int) -> tuple[str, str | None]:
    """A cause is named only if it accounts for the very number that was given."""
    refused, questions = calls.count("refused"), sum(call.startswith("?") for call in calls)
    if keyed and most > 1:
        return "A service acts only once for a key, however often it is called.", KEYS
    if most == right + refused and not questions:
        return "A call is counted although the service refused it.", ANSWERS
    if "?absent" in calls and most == len(calls) - questions - refused:
        return "A call is counted, though the service says it never took it.", None
    if "?absent" not in calls and most == right + questions:
        return "A question to the service is counted as a call.", None
    return "Your `most` is higher than the journal allows.", None


def describe(case: Case) -> str:
    lines = [f"{e.step} {e.action} {e.kind}".replace(" run ", " ") for e in _journal(case)]
    journal = f"the journal `{', '.join(lines)}`" if lines else "an empty journal"
    when = "" if case["tick"] else ", all written at time 0,"
    return f"{journal}{when} and keyed={show(set(case['keyed']))}"


def simpler(case: Case) -> Cases:
    for step, calls in case["calls"].items():
        for fewer in filter(_histories, [[], *shorter(calls)] if calls else []):
            yield case | {"calls": case["calls"] | {step: fewer}}
    yield from (case | {"keyed": fewer} for fewer in shorter(case["keyed"]))
    if not case["tick"]:
        yield case | {"tick": 1}


exercise = function_exercise(
    "how_often",
    lesson="12_crashes",
    criteria=[ANSWERS, SILENCES, KEYS, QUESTIONS],
    cases=cases,
    inputs=["calls", "keyed", "tick"],
    call=lambda answer, case: answer(_journal(case), set(case["keyed"])),
    returns=dict[str, tuple[int, int]],
    judge=judge,
    describe=describe,
    shrink=shrinking(simpler),
    hints=[
        "Read the entries in order, and keep two numbers for each step. Which of them moves at "
        "the moment that a call starts, before anything is known of it?",
        "A `refused` rules out one call. An `absent` rules out all the step's calls before it.",
        "`started`, `done` and `refused` mean other things when the action is `reconcile`.",
    ],
)
