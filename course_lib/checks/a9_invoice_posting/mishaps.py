"""Crashes and faults: which ones to try in a world, and how the services play them."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import count, repeat
from typing import NamedTuple

from course_lib.cases import invoices
from course_lib.cases.invoices.services import CALLS
from course_lib.checks import Case
from course_lib.checks.a9_invoice_posting.records import Call, Run
from course_lib.graph import Seconds

CRASH = "crash"
EFFECTS = ("approvers.ask", "accounts.post", "notifier.send")
TRANSIENT = ("throttle", "time_out", "lose_reply")
PERMANENT = ("refuse", "go_down", "commit_and_go_down")
WORDS = invoices.FAULTS | {
    "refuse": "is refused, now and on each repeat",
    "refuse_all": "is refused, as is every later call to that service",
    "keep_throttling": "is throttled, now and on each repeat",
}


class Mishap(NamedTuple):
    """A fault of the call `where`, or a crash at the crash point `where`."""

    where: str
    what: str
    place: int = 0  # among the calls of that name, or among all crash points
    at: Seconds = 0


Plan = tuple[Mishap, ...]


def in_words(plan: Plan) -> str:
    """As in "crash after accounts: post; then notifier.send is throttled"."""
    words = [f"crash {m.where}" if m.what == CRASH else f"{m.where} {WORDS[m.what]}" for m in plan]
    return "; then ".join(words) or "no crash or fault"


def service_of(name: str) -> str:
    return name.partition(".")[0]


def faults_of(call: str) -> list[str]:
    """To a call that only reads, "carried out" means nothing; only `accounts` has several calls."""
    unfit = [] if call in EFFECTS else ["lose_reply", "commit_and_go_down", "keep_throttling"]
    unfit += [] if service_of(call) == "accounts" else ["refuse_all"]
    return [fault for fault in WORDS if fault not in unfit]


def scripts(plan: Plan) -> dict[str, Iterator[str | None]]:
    """For `Services`: what befalls each call in turn."""
    planned = {(mishap.where, mishap.place): mishap.what for mishap in plan}
    refusing: set[str] = set()  # calls, and whole services

    def script(call: str) -> Iterator[str | None]:
        for place in count():
            fault = planned.get((call, place))
            if fault in ("refuse", "refuse_all"):
                refusing.add(call if fault == "refuse" else service_of(call))
            if call in refusing or service_of(call) in refusing:
                yield "refuse"
            elif fault == "keep_throttling":
                yield from repeat("throttle")
            else:
                yield fault

    return {call: script(call) for call in CALLS}


def explore(case: Case, live: Callable[[Plan], Run]) -> list[tuple[Plan, Run]]:
    """The run with the case's own mishaps. Each sweep then adds one more, in every way it can.

    The judge calls this too, on the kernel's records, and so knows which runs must be there.
    """
    plan = tuple(Mishap(*mishap) for mishap in case["mishaps"])
    runs = latest = [(plan, live(plan))]
    for sweep in case["sweeps"]:
        plans = [
            (*plan, mishap)
            for plan, run in latest
            for mishap in SWEEPS[sweep](plan, run)
            if case["service"] in mishap.where
        ]
        latest = [(plan, live(plan)) for plan in plans]
        runs = runs + latest
    return runs


def every_crash(plan: Plan, run: Run) -> list[Mishap]:
    """Each crash that could come next."""
    first = max((mishap.place + 1 for mishap in plan if mishap.what == CRASH), default=0)
    crashes = [Mishap(point, CRASH, place, at) for place, (at, point) in enumerate(run.points)]
    return [crash for crash in crashes[first:] if not plan or crash.at >= plan[-1].at]


def distinct_crashes(plan: Plan, run: Run) -> list[Mishap]:
    """Only a write or an effect changes what survives, so a crash before one is nothing new."""
    return [crash for crash in every_crash(plan, run)[:-1] if crash.where.startswith("after")]


def late_crashes(plan: Plan, run: Run) -> list[Mishap]:
    """The distinct crashes from the intent of the first posting on, or else of the request."""
    crashes = distinct_crashes(plan, run)
    calls = [_call_at(crash) for crash in crashes]
    first = next((calls.index(c) for c in ["accounts.post", "approvers.ask"] if c in calls), 0)
    return crashes[max(0, first - 1) :]


def every_fault(plan: Plan, run: Run) -> list[Mishap]:
    """Each fault that could come next."""
    return [
        Mishap(call.name, fault, place, call.at)
        for call, place in _unharmed(plan, run)
        for fault in faults_of(call.name)
    ]


def setbacks(plan: Plan, run: Run) -> list[Mishap]:
    """Each mishap that makes a workflow repeat a call, or ask what became of it."""
    faults = [fault for fault in every_fault(plan, run) if fault.what in TRANSIENT]
    return faults + [crash for crash in distinct_crashes(plan, run) if _call_at(crash)]


def in_recovery(plan: Plan, run: Run) -> list[Mishap]:
    """Each fault, and each crash after the effect, until the last setback's call is made good."""
    name = _call_at(plan[-1]) or plan[-1].where
    faults = []
    for call, place in _unharmed(plan, run):
        if service_of(call.name) != service_of(name):
            break
        kinds = {*TRANSIENT, "refuse"} | (set() if call.name == name else {"refuse_all", "go_down"})
        faults += [Mishap(call.name, f, place, call.at) for f in faults_of(call.name) if f in kinds]
        if call.name == name:
            break
    return faults + [c for c in distinct_crashes(plan, run) if _call_at(c) == name][:1]


def _unharmed(plan: Plan, run: Run) -> Iterator[tuple[Call, int]]:
    """The calls after the last mishap that met no fault, each with its place in its script."""
    places = Counter(mishap.where for mishap in plan)
    for call in run.calls:
        if call.fault is None:
            if not plan or call.at > plan[-1].at:
                yield call, places[call.name]
            places[call.name] += 1


def _call_at(crash: Mishap) -> str | None:
    """The call that a crash point such as "after accounts: post" stands beside."""
    name = crash.where.partition(" ")[2].replace(": ", ".")
    return name if name in EFFECTS else None


SWEEPS = {f.__name__: f for f in [every_crash, late_crashes, every_fault, setbacks, in_recovery]}
