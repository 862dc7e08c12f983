"""approval_part: ask a manager once for each upload, and honour only a first answer in time."""

from functools import partial
from random import Random

from course_lib.checks import Cases
from course_lib.checks.a9_invoice_posting import scenarios, worlds
from course_lib.checks.a9_invoice_posting.crash_testing import SURVIVAL, crash_test
from course_lib.checks.a9_invoice_posting.scenarios import ASK, IN_PAIRS, scenario

ANSWERS, LATE = "yes, no and silence", "answers that come late or twice"
AGAIN, CRASHES = "a new upload is a new request", "every crash point"
FAULTS = "every fault, and pairs of crashes and faults"


def cases(chance: Random) -> Cases:
    large = partial(scenario, chance=chance, amount=worlds.LARGE)
    for place, manager in enumerate(worlds.FEATURES["manager"]):
        yield large(ANSWERS if place < 3 else LATE, manager=manager)
    yield scenario(ANSWERS, chance, amount=worlds.HUGE)
    yield large(AGAIN, manager="rejects", uploader="Ada")
    yield large(AGAIN, manager="stays silent", uploader="Ada", events=worlds.SAME_ID)
    for events in worlds.EVENTS:
        yield large(AGAIN, second=worlds.SIBLING, when=worlds.AT_ONCE, events=events)
    yield large(CRASHES, sweeps=["every_crash"])
    for manager in ["rejects, then approves", "approves too late", "approves at the last hour"]:
        yield large(CRASHES, sweeps=["late_crashes"], manager=manager)
    yield large(FAULTS, sweeps=["every_fault"], service="approvers")
    yield from scenarios.crossed_with_faults(FAULTS, chance, [ASK], ["manager", "uploader"])
    yield large(FAULTS, sweeps=IN_PAIRS, service="approvers")


exercise = crash_test(
    "approval_part",
    lesson="11_branches_and_endings",
    criteria=[ANSWERS, LATE, AGAIN, CRASHES, FAULTS],
    cases=cases,
    hints=[
        "You need a `Step` that asks, the `Approval` after it, and an End for each of the two "
        "outcomes that do not lead to the posting.",
        SURVIVAL,
        "What is a request about: the invoice, or this upload of it? The key's paths say which.",
    ],
)
