"""shipping: book a courier that takes no keys, by asking it what it has done."""

from collections import Counter
from functools import partial
from typing import Any

from course_lib.checks import Case, Cases, Fault, Faults, Mistake, diagnose, practice_exercise, show
from course_lib.checks.authoring.crash_runs import crash_runs, label_of, later_points, recorded_runs
from course_lib.checks.authoring.crossing import dropping
from course_lib.checks.authoring.workflows import definition_of
from course_lib.plots import plot_crash_grid
from course_lib.sim.crashes import Scenario, crash_point, live_through, note
from course_lib.sim.restart import Program
from course_lib.workflow import Context, End, Step, Workflow


class Courier:
    """Takes no idempotency keys, but tells you what it has on its list."""

    def __init__(self, *booked: str) -> None:
        self._booked = list(booked)

    def book(self, order_id: str) -> None:
        crash_point("before courier: book")
        self._booked.append(order_id)
        note("engine", "courier", "book", "effect")
        crash_point("after courier: book")

    def bookings(self) -> list[str]:
        note("engine", "courier", "list the bookings", "question")
        return list(self._booked)


def shipping(courier: Courier) -> Workflow:
    def book(context: Context) -> None:
        courier.book(context.input["order_id"])

    def find_booking(context: Context) -> bool:
        return context.input["order_id"] in courier.bookings()

    step = Step("book", effect="courier", reconcile="find_booking")
    return Workflow("shipping", [step, End("completed", after=["book"])]).bind(book, find_booking)


def cases(seed: int) -> Cases:
    """Other orders are on the list from the start, or are added while the process is down."""
    for others in [], ["B-590", "C-2", "B-5", "AB-59"]:
        for meanwhile in [], ["B-591", "C-3"]:
            yield {"order_id": "B-59", "others": others, "meanwhile": meanwhile}


def observe(answer: Any, case: Case) -> object:
    """For each crash point, the orders that the answer booked, and the ending."""
    program, event = Program(answer), ("/shop", "1", {"order_id": case["order_id"]})

    def build() -> tuple[Workflow, Courier]:
        definition_of(workflow := program(courier := Courier(*case["others"])))
        return workflow, courier

    def restart(courier: Courier) -> Any:
        courier._booked += case["meanwhile"]
        return program(courier)

    def live(crashes: list[int]) -> dict[str, Any]:
        story = live_through(Scenario(build, [event], rebuild=restart), crashes)
        run = {"crashes": crashes, "points": story.points, "state": story.endings[0].state}
        for _, error in story.errors:
            why = f"In the run `{label_of(run)}` it raised {error!r}. No variable survives a crash."
            raise Mistake("A handler fails after the restart.", why) if crashes else error
        ours = Counter(story.services.bookings()) - Counter(case["others"] + case["meanwhile"])
        return run | {"booked": list(ours.elements())}

    return list(crash_runs(live, [later_points]))


def describe(case: Case) -> str:
    start = f"order {show(case['order_id'])} and a list that starts as {show(case['others'])}"
    added = f", to which someone else adds {show(case['meanwhile'])} before any restart"
    return start + added if case["meanwhile"] else start


def judge(case: Case, seen: Any) -> Faults:
    runs = {label_of(run): run for run in recorded_runs(seen, [later_points])}
    effects = {label: Counter(f"book {b}" for b in run["booked"]) for label, run in runs.items()}
    endings = {label: run["state"] for label, run in runs.items()}
    once = {f"book {case['order_id']}": 1}
    for label, run in runs.items():
        booked, state = run["booked"], run["state"]
        signs = {
            "The order is not booked once and completed, even with no crash.": not run["crashes"],
            "A call that may have worked is made again.": len(booked) > 1,
            "A call that never arrived is taken for done.": state == "completed" and not booked,
            "A person is needed, though the courier could have been asked.": state == "needs_human",
        }
        if (effects[label], state) != (once, "completed"):
            mistake = diagnose(signs, "After a crash, the order is not booked once and completed.")
            why = f"In the run `{label}`, the order adds {show(booked)} and ends as {show(state)}."
            grid = partial(plot_crash_grid, effects, expected=once, endings=endings, marked=[label])
            yield Fault(mistake, why, picture=grid)


exercise = practice_exercise(
    shipping,
    cases,
    judge,
    observe=observe,
    describe=describe,
    shrink=dropping("others", "meanwhile"),
    hints=[
        "The courier takes no key, so a `key` on the step would not stop a second booking.",
        "Declare the effect, and name a second handler in `reconcile=`. Bind both.",
        "That handler returns `False` if this very order is not on the list.",
    ],
    lesson_learnt="Where a repeat is not safe, first ask the service about this order.",
)
