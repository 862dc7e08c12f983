"""What the stages have in common: from a stage's services and rules to its exercise."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from random import Random
from types import FunctionType, ModuleType
from typing import Any

from course_lib.checks import Case, Exercise, Fault, Mistake, example
from course_lib.checks.a10_own_engine.connection import Database, watching_cursors
from course_lib.checks.a10_own_engine.records import Flaw, Record, in_brief
from course_lib.checks.a10_own_engine.running import AFTER, Functions, Move, Outside, live
from course_lib.checks.a10_own_engine.shrinking import shrink
from course_lib.checks.authoring.crash_runs import (
    Chooser,
    Run,
    crash_runs,
    later_points,
    recorded_runs,
)
from course_lib.checks.engine.errors import NOT_UNIQUE
from course_lib.checks.engine.exercise import Drawing
from course_lib.plots import plot_crash_grid, plot_story
from course_lib.sim.restart import Program
from course_lib.sim.restart.objects import is_own, names_in, reached_from

Rules = Callable[[Record], Iterator[Flaw]]

RIVAL, RESTART = {"rival": True}, {"restart": True}
CHECK_THEN_INSERT = "Another process can insert the row between your check and your insert."


def move(name: str, *args: object, **details: object) -> Move:
    """One call. `args` are its arguments, apart from `db`, services and the time."""
    return {"name": name, "args": list(args), **details}


def scenes(chance: Random) -> Callable[..., Case]:
    """A maker of cases, which all start at one time unless they say otherwise."""
    start = 1_500_000_000.25 - 2**-20 + chance.randrange(10**8)  # exact, until it is rounded

    def scene(criterion: str, *moves: Move, trouble: str = "", **details: object) -> Case:
        """`times=2` adds a second crash."""
        usual = {"times": 1 if trouble else 0, "downtime": 0, "start": start}
        return example(criterion, moves=list(map(dict, moves)), trouble=trouble, **usual | details)

    return scene


def stage(
    name: str,
    *,
    functions: Sequence[str],
    awaited: Sequence[str] = (),
    outside: type[Outside] = Outside,
    rules: Rules,
    **rest: Any,
) -> Exercise:
    """`rules` reads one run, and its first flaw is reported."""

    def observe(answer: Functions, case: Case) -> object:
        file = answer.spare_files.pop() if answer.spare_files else Database()
        with watching_cursors():
            runs = list(crash_runs(partial(live, answer, outside, file, case), _choosers(case)))
        answer.spare_files.append(file)  # not after a hang, which may still hold its lock
        return runs

    return Exercise(
        name=name,
        lesson="12b_sqlite",
        inputs=["moves", "trouble", "times", "downtime", "start", "latency", "files", "faults"],
        prepare=partial(_prepare, functions, awaited),
        observe=observe,
        judge=partial(_judge, rules),
        describe=lambda case: f"calls of {', '.join(f'`{each}`' for each in functions)}",
        shrink=shrink,
        same_mistake=True,
        seconds=10,
        seconds_in_all=60,
        **rest,
    )


def _prepare(names: Sequence[str], awaited: Sequence[str], answer: Any) -> Functions:
    given = answer if len(names) > 1 and isinstance(answer, tuple) else (answer,)
    if len(given) != len(names) or not all(map(callable, given)):
        wanted = f"`({', '.join(names)})`" if len(names) > 1 else f"the function `{names[0]}`"
        raise Mistake("The answer is not the functions that were asked for.", f"Give {wanted}.")
    for value in reached_from(answer):
        if isinstance(value, FunctionType) and is_own(value):
            used = names_in(value.__code__)
        else:
            home = "__name__" if isinstance(value, ModuleType) else "__module__"
            used = {str(getattr(value, home, ""))}
        if ours := sorted(each for each in used if each.partition(".")[0] == "course_lib"):
            evidence = f"It uses `{ours[0]}`. This engine is to run where only Python is installed."
            raise Mistake("The answer uses the course's library.", evidence)
    return Functions(Program(answer), names, awaited, [])


def _choosers(case: Case) -> list[Chooser]:
    choosers: list[Chooser] = [later_points, _second_crashes]
    return choosers[: case["times"]]


def _second_crashes(run: Run) -> list[int]:
    """Every later point, if the first crash came after a commit or a call.

    A crash before one leaves behind only what a crash at an earlier point does.
    """
    return list(later_points(run)) if run["points"][run["crashes"][0]] == AFTER else []


def _first_flaw(rules: Rules, record: Record) -> Flaw | None:
    if not record.error:
        return next(rules(record), None)
    if record.error.misconception == NOT_UNIQUE and any(call.rival for call in record.calls):
        return record.error._replace(misconception=CHECK_THEN_INSERT)
    return record.error


def _judge(rules: Rules, case: Case, runs: Any) -> Iterator[Fault]:
    for run in recorded_runs(runs, _choosers(case)):
        record = Record(case, run)
        if flaw := _first_flaw(rules, record):
            picture = partial(_picture, rules, runs, record, flaw)
            yield Fault(flaw.misconception, _setting(record) + flaw.evidence, picture=picture)
            return
        answered = any(call.how == "return" and call.result for call in record.calls)
        if answered and not record.places and not any(call.committed for call in record.calls):
            evidence = "No call committed a row. Only `db` is safe from a crash, so keep it there."
            yield Fault("Nothing is kept in the database.", evidence)
            return


def _setting(record: Record) -> str:
    lines = []
    for call, kind, label in record.troubles:
        what = "The process crashed" if kind == "crash" else "The process was paused"
        meanwhile = f" Meanwhile another called `{call.rival.signature}`." if call.rival else ""
        lines.append(f"{what} in `{call.signature}`, {label}.{meanwhile}\n")
    return "".join(lines)


def _label(record: Record) -> str:
    labels = zip(record.places, record.troubles, strict=False)
    return "; then ".join(f"{n}: {label}" for n, (_, _, label) in labels) or "undisturbed"


def _picture(rules: Rules, runs: Any, failed: Record, flaw: Flaw) -> Drawing:
    """The story up to the flaw, below the grid of all the runs if trouble caused it."""
    rows = [failed.row(*entry) for entry in failed.log[: flaw.place + 1]]
    if not failed.places:
        return plot_story(rows, marked=[flaw.place], legend="what goes wrong")
    counts = {}
    for run in runs:
        if len(run["crashes"]) <= len(failed.places):
            record = Record(failed.case, run)
            counts[_label(record)] = Counter(f"done: {in_brief(e.about)}" for e in record.effects)
            counts[_label(record)]["a rule is broken"] = int(bool(_first_flaw(rules, record)))
    return plot_crash_grid(counts, marked=[_label(failed)], story=rows, story_marked=[flaw.place])
