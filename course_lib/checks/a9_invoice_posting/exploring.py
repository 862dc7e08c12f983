"""Put a workflow through a setting, with every crash and fault, and with every pair of them."""

import gc
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain, repeat
from typing import NamedTuple

from course_lib.cases import invoices
from course_lib.cases.invoices import FAULTS, Services
from course_lib.cases.invoices.calls import LATENCY, Call
from course_lib.cases.invoices.uploads import Build
from course_lib.checks.a9_invoice_posting.settings import Setting
from course_lib.graph import Seconds
from course_lib.sim.crashes import Story
from course_lib.sim.watchdog import within
from course_lib.workflow import StepError

EFFECTS = ("accounts.post", "approvers.ask", "notifier.send")
LASTING = ("refuse", "go_down", "commit_and_go_down")
FEW, SECONDS_FOR_FEW = 8, 3  # they need about a hundredth of that
MOST_PAIRS = 1000  # in one setting. A workflow of very many steps gets an even sample of its pairs.


class Mishap(NamedTuple):
    """A fault of a call; or, with neither, a crash. `place` counts such calls, or crash points."""

    at: Seconds
    place: int
    call: str = ""
    fault: str = ""


Plan = tuple[Mishap, ...]


def live(build: Build, setting: Setting, plan: Plan = ()) -> Story:
    """One story. A refusal is repeated for ever, as it would be by a real service."""
    script = {call: list(series) for call, series in setting.faults.items()}
    for _, place, call, fault in plan:
        if call:
            series = script.setdefault(call, [])
            series += [None] * (place - len(series)) + [fault]
    faults = {
        call: chain(series, repeat("refuse") if series[-1] == "refuse" else ())
        for call, series in script.items()
    }
    uploads = [sent.upload for sent in setting.sent]
    if setting.redelivered:
        uploads.append(replace(uploads[0], at=60))
    crashes = [mishap.place for mishap in plan if not mishap.call]
    managers, books = setting.managers, setting.books
    story = invoices.process(
        build, *uploads, faults=faults, managers=managers, books=books, crashes=crashes
    )
    # Only bugs are of interest, and a traceback would keep the whole simulation in memory.
    story.errors = [e for e in story.errors if not isinstance(e[1], StepError | TimeoutError)]
    return story


def live_each(build: Build, setting: Setting, plans: Sequence[Plan]) -> Iterator[Story]:
    """The stories of these plans. Each few have a time limit, as it takes a thread to keep one."""

    def live_few(few: Sequence[Plan]) -> list[Story]:
        return [live(build, setting, plan) for plan in few]

    for start in range(0, len(plans), FEW):
        with _swept():
            stories = within(SECONDS_FOR_FEW, partial(live_few, plans[start : start + FEW]))
        yield from stories


@contextmanager
def _swept() -> Iterator[None]:
    """Collect garbage once, at the end, and only among new objects.

    Left alone, the collector lets old stories pile up, and then searches all that the kernel holds.
    """
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()
            gc.collect(1)


def crashes_after(plan: Plan, story: Story) -> Iterator[Mishap]:
    """Each crash that could come next in the story of this plan."""
    first = max((mishap.place + 1 for mishap in plan if not mishap.call), default=0)
    for place in range(first, len(story.points)):
        if not plan or story.times[place] >= plan[-1].at:
            yield Mishap(story.times[place], place)


def faults_after(plan: Plan, story: Story) -> Iterator[Mishap]:
    """Each fault that could come next. To a call that only reads, "carried out" means nothing."""
    counts = Counter(mishap.call for mishap in plan)  # of the places that are taken in each script
    for name, call in calls_to(story.services):
        if call.fault is None:
            for fault in FAULTS if not plan or call.at > plan[-1].at else ():
                if name in EFFECTS or fault not in ("lose_reply", "commit_and_go_down"):
                    yield Mishap(call.at, counts[name], name, fault)
            counts[name] += 1


def calls_to(services: Services) -> list[tuple[str, Call]]:
    """Every call in order of time, each under a name such as "accounts.post"."""
    each = services.files, services.extraction, services.accounts, services.approvers
    calls = [(f"{s.name}.{c.action}", c) for s in (*each, services.notifier) for c in s.calls]
    return sorted(calls, key=lambda named: named[1].at)


def worth_pairing(plan: Plan, story: Story) -> list[Mishap]:
    """Each fault that could come next, and each crash that leaves something different behind.

    What survives a crash changes only at a write or an effect. So a crash before one leaves what a
    crash after the previous one leaves, and a crash after the last leaves nothing to do. A point
    that comes round again with each retry is tried the first time.
    """
    crashes: dict[str, Mishap] = {}
    for crash in crashes_after(plan, story):
        point = story.points[crash.place]
        if point.startswith("after") and crash.place < len(story.points) - 1:
            crashes.setdefault(point, crash)
    return [*crashes.values(), *faults_after(plan, story)]


def from_first_effect(mishaps: Sequence[Mishap], story: Story) -> list[Mishap]:
    """Those that come once the intent of the story's first effect is in the journal."""
    effects = (call.at for name, call in calls_to(story.services) if name in EFFECTS)
    since = next(effects, 0) - LATENCY
    crashes = [mishap for mishap in mishaps if not mishap.call]
    intents = [crash for crash in crashes if crash.at <= since]
    return [*intents[-1:], *(mishap for mishap in mishaps if mishap.at > since)]


def pairs(singles: Sequence[tuple[Plan, Story]]) -> list[Plan]:
    """Each single mishap, with each that can follow it."""
    plans = [(*plan, second) for plan, story in singles for second in worth_pairing(plan, story)]
    kept = min(len(plans), MOST_PAIRS)
    return [plans[n * len(plans) // kept] for n in range(kept)]


def label(plan: Plan, story: Story) -> str:
    """As in "crash after accounts: post; then notifier.send is throttled"."""
    words = [
        f"{call} {FAULTS[fault]}" if call else f"crash {story.points[place]}"
        for _, place, call, fault in plan
        if call or place < len(story.points)  # a workflow that acts at random may not get so far
    ]
    return "; then ".join(words) or "no crash or fault"
