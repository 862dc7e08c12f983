"""refund_workflow: a refund must be right at every crash point, whichever service is slow."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import count, takewhile
from random import Random
from typing import Any

from course_lib.checks import Case, Cases, Fault, Faults, Mistake, example, observed_exercise, show
from course_lib.checks.a6_recovery.refunds import scenario
from course_lib.checks.authoring.crash_runs import (
    Chooser,
    Run,
    crash_runs,
    label_of,
    later_points,
    recorded_runs,
)
from course_lib.checks.authoring.crossing import Features, plainer, shrinking
from course_lib.checks.authoring.workflows import as_fault, bound_definition_of
from course_lib.plots import Picture, plot_crash_grid, plot_story
from course_lib.sim.crashes import Scenario, live_through
from course_lib.sim.restart import separate_files
from course_lib.workflow import StepError, Workflow, problems

CALM = "refunds what is owed, in order, when nothing crashes"
MONEY = "pays once, at every crash point"
BOOKS = "clears the balance, at every crash point"
LETTER = "sends at most one letter, and ends in the right state"

PLAIN: Features = {"slow": [""], "cents": [2500], "downtime": [30]}
LONGEST_DOWNTIME = 6 * 60 * 60


def cases(seed: int) -> Cases:
    """`crashes` is the most in one run."""
    chance = Random(seed)
    large = count(chance.randint(11 * 10**7, 13 * 10**7))  # where floats often round down
    inexact = next(cents for cents in large if cents / 100 * 100 < cents)  # as a float of euros
    usual, amounts = chance.randint(2, 500) * 50, chance.sample([1, inexact], 2)
    worlds = [(usual, ""), (0, ""), (1, "books"), (inexact, "bank"), (usual, "every service")]
    trials = [(cents, slow, 30, 0) for cents, slow in worlds]
    trials += [(0, "", LONGEST_DOWNTIME, 1), (amounts[0], "bank", 30, 1)]
    trials += [(amounts[1], "books", LONGEST_DOWNTIME, 1)]
    trials += [(0, "", 30, 2), (2500, "", LONGEST_DOWNTIME, 2)]
    for cents, slow, downtime, crashes in trials:
        criteria = [MONEY, BOOKS, LETTER] if crashes else [CALM]
        world = {"invoice": f"INV-{chance.randint(1, 99)}", "cents": cents, "slow": slow}
        yield example(*criteria, **world, downtime=downtime, crashes=crashes)


def _in_calls(most: int | None, run: Run) -> list[int]:
    """The next places at which a call has just been announced, or has just acted."""
    after = [(n, run["points"][n]) for n in later_points(run) if "after " in run["points"][n]]
    return [n for n, label in after if "started" in label or "journal" not in label][:most]


def _choosers(case: Case) -> list[Chooser]:
    """Every single crash. All pairs take seconds, so a second crash follows the first closely."""
    if case["crashes"] == 2:
        return [partial(_in_calls, None), partial(_in_calls, 4)]
    return [later_points] * case["crashes"]


def _live(setting: Scenario, crashes: list[int]) -> Run:
    story = live_through(setting, crashes)
    bugs = [error for _, error in story.errors if not isinstance(error, StepError)]
    if bugs and not crashes:
        if isinstance(bugs[0], TimeoutError):
            evidence = "A step's `timeout` or `deadline` must allow a second for each call."
            raise Mistake("A call times out, though the service is working.", evidence)
        raise bugs[0]
    return {
        "crashes": [place for place in crashes if place < len(story.points)],
        "points": story.points,
        "events": story.rows,
        "effects": story.effects,
        "state": story.endings[0].state,
        "bug": next((getattr(bug, "evidence", repr(bug)) for bug in bugs), ""),
    }


def observe(answer: Any, case: Case) -> dict[str, Any]:
    setting = scenario(answer, case["cents"], case["invoice"], case["slow"], case["downtime"])
    with separate_files():
        workflow, _ = setting.build()
    definition = bound_definition_of(workflow)
    runs = [] if problems(workflow) else crash_runs(partial(_live, setting), _choosers(case))
    return {"definition": definition, "runs": list(runs)}


def _wanted(cents: int) -> list[str]:
    return [f"bank: pay {cents}", f"books: reduce by {cents}", f"post: letter for {cents}"]


def _entries(events: list[Any]) -> list[tuple[str, str]]:
    """The step and the kind of each entry that was written to the journal."""
    lines = [line for *_, text, kind, _ in events if kind == "write" for line in text.split(", ")]
    return [line.rpartition(" ")[::2] for line in lines]


def _letter_in_doubt(run: Run, calm: Run) -> bool:
    """Whether a crash cut off a step that is under way when, with no crash, the letter goes."""
    before = list(takewhile(lambda event: event[2] != "post", calm["events"]))
    sending = [step for step, kind in dict(_entries(before)).items() if kind == "started"]
    return any((step, "interrupted") in _entries(run["events"]) for step in sending)


def _flaws(cents: int, run: Run, calm: Run) -> Iterator[tuple[str, str]]:
    """Each misconception that a run shows, with the criterion that it costs."""
    effects, state, wanted = run["effects"], run["state"], _wanted(cents)
    if not cents:
        if effects or state != "rejected":
            yield "With nothing to refund, the instance should only end as rejected.", LETTER
        return
    paid, reduced, sent = (
        [effect for effect in effects if effect.startswith(service)]
        for service in ("bank", "books", "post")
    )
    if len(paid) > 1:
        yield "The refund is paid twice: each ticket is a payment of its own.", MONEY
    if len(reduced) > 1:
        yield "The balance is reduced twice.", BOOKS
    if len(sent) > 1:
        yield "A letter that may have gone is sent again.", LETTER
    for done, criterion in (paid, MONEY), (reduced, BOOKS), (sent, LETTER):
        if set(done) - set(wanted):
            yield "An amount is not the balance that the refund began with.", criterion
        if done and effects[0] not in paid:
            yield "The reduction or the letter comes before the payment.", criterion
    if not paid:
        yield "The refund is never paid, though that could be done safely.", MONEY
    if not reduced:
        yield "The balance is never reduced, though that could be done safely.", BOOKS
    if state == "completed" and not sent:
        yield "The instance ends as completed, though no letter has gone.", LETTER
    if state != "completed" and not (state == "needs_human" and run["crashes"]):
        yield "The instance does not end as the brief says.", LETTER
    elif state == "needs_human" and paid and reduced and not _letter_in_doubt(run, calm):
        yield "It ends as needs_human, though no crash has left the letter in doubt.", LETTER


def judge(case: Case, seen: Any) -> Faults:
    workflow = Workflow.from_data(seen["definition"])
    if found := problems(workflow):
        yield as_fault(workflow, found[0])
        return
    for run in recorded_runs(seen["runs"], _choosers(case)):
        for flaw, criterion in _flaws(case["cents"], run, calm=seen["runs"][0]):
            evidence = (
                f"In the run `{label_of(run)}`, the services did {show(run['effects'])} and the "
                f"instance ended as {show(run['state'])}."
            )
            if run["bug"]:
                flaw = "A handler fails after a restart."
                evidence += f"\nThe error was {run['bug']:.200}. No variable survives a crash."
            draw = partial(_draw, case, seen["runs"], run)
            yield Fault(flaw, evidence, criterion if case["crashes"] else CALM, draw)


def _draw(case: Case, runs: list[Run], marked: Run) -> Picture:
    paid_twice = sum(effect.startswith("bank") for effect in marked["effects"]) > 1
    if paid_twice or case["crashes"] != 1 or not case["cents"]:  # a story shows the tickets
        return plot_story(marked["events"], hide=["write"])
    return plot_crash_grid(
        {label_of(run): Counter(run["effects"]) for run in runs},
        expected=dict.fromkeys(_wanted(case["cents"]), 1),
        endings={label_of(run): run["state"] for run in runs},
        marked=[label_of(marked)],
    )


def describe(case: Case) -> str:
    slow = f", and {case['slow']} slow to act" if case["slow"] else ""
    off = f", and {case['downtime']} s of downtime after a crash" if case["crashes"] else ""
    return f"a balance of {case['cents']} on {show(case['invoice'])}{slow}{off}"


exercise = observed_exercise(
    "refund_workflow",
    lesson="12_crashes",
    criteria=[CALM, MONEY, BOOKS, LETTER],
    cases=cases,
    inputs=["invoice", "cents", "slow", "downtime", "crashes"],
    observe=observe,
    judge=judge,
    shrink=shrinking(partial(plainer, features=PLAIN)),
    describe=describe,
    seconds=4,
    hints=[
        "Take the three effects one at a time. If the process dies in mid-call, can you repeat "
        "it, can you ask about it, or neither?",
        "Two of the calls give another value when you repeat them later. A step's output is in "
        "the journal before the next step starts, so a restart does not change it.",
        "An unknown outcome stops all that comes after it. Which effect should therefore be last?",
    ],
)
