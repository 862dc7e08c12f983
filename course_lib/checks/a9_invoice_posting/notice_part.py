"""notice_part: tell the uploader once, and never let a posted invoice look unposted."""

from random import Random

from course_lib.checks import Cases
from course_lib.checks.a9_invoice_posting import scenarios, worlds
from course_lib.checks.a9_invoice_posting.crash_testing import SURVIVAL, crash_test
from course_lib.checks.a9_invoice_posting.scenarios import IN_PAIRS, SEND, scenario

EACH, CRASHES = "each invoice gets its notice", "every crash point"
FAULTS = "every fault, and pairs of crashes and faults"


def cases(chance: Random) -> Cases:
    yield scenario(EACH, chance)
    yield scenario(EACH, chance, amount=worlds.HUGE)
    for second in worlds.ALIKE:
        yield scenario(EACH, chance, second=second, uploader="Ada")
    yield scenario(EACH, chance, second=worlds.SIBLING, when=worlds.AT_ONCE)
    for events in worlds.EVENTS:
        yield scenario(EACH, chance, second=worlds.SIBLING, uploader="Ada", events=events)
    yield scenario(CRASHES, chance, sweeps=["every_crash"])
    yield scenario(FAULTS, chance, sweeps=["every_fault"], service="notifier")
    yield from scenarios.crossed_with_faults(FAULTS, chance, [SEND], ["second", "when"])
    yield scenario(FAULTS, chance, sweeps=IN_PAIRS, service="notifier")


exercise = crash_test(
    "notice_part",
    lesson="10_steps",
    criteria=[EACH, CRASHES, FAULTS],
    cases=cases,
    hints=[
        SURVIVAL,
        "Unless an End follows it, a step's `unknown` ends the instance as `needs_human`, and its "
        "`failed` as `failed`. Does `failed` fit an invoice that is in the books?",
    ],
)
