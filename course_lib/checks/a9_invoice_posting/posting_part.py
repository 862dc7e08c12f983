"""posting_part: post each invoice once, and find out what became of a call that went silent."""

from random import Random

from course_lib.checks import Cases
from course_lib.checks.a9_invoice_posting import scenarios, worlds
from course_lib.checks.a9_invoice_posting.crash_testing import SURVIVAL, crash_test
from course_lib.checks.a9_invoice_posting.scenarios import IN_PAIRS, POST, scenario
from course_lib.checks.a9_invoice_posting.worlds import AT_ONCE, LARGE, SAME_ID

EACH, ONCE, CRASHES = "each invoice is posted", "uploads that race post once", "every crash point"
FINDS_OUT, FAULTS = "finds out what happened", "every fault, and pairs of crashes and faults"


def cases(chance: Random) -> Cases:
    yield scenario(EACH, chance)
    yield scenario(EACH, chance, amount=LARGE)
    yield scenario(EACH, chance, amount=worlds.HUGE, others=worlds.SOME_OTHERS)
    for second in worlds.OTHER_INVOICE:
        yield scenario(EACH, chance, second=second, uploader="Ada", events=SAME_ID)
    for second in [*worlds.SAME_INVOICE, worlds.RECURRENCIED]:
        yield scenario(ONCE, chance, second=second, when=AT_ONCE)
    yield scenario(ONCE, chance, second=worlds.COPY, when=AT_ONCE, events=SAME_ID)
    yield scenario(ONCE, chance, second=worlds.REPRICED, when=worlds.SOON, amount=LARGE)
    yield scenario(CRASHES, chance, sweeps=["every_crash"])
    yield from scenarios.crossed_with_crashes(CRASHES, chance, ["others", "rival"])
    yield from scenarios.lost_then_refused(FINDS_OUT, chance)
    yield scenario(FAULTS, chance, sweeps=["every_fault"], service="accounts")
    yield from scenarios.crossed_with_faults(FAULTS, chance, [POST], ["others", "rival"])
    yield scenario(FAULTS, chance, sweeps=IN_PAIRS, service="accounts")


exercise = crash_test(
    "posting_part",
    lesson="12_crashes",
    criteria=[EACH, ONCE, CRASHES, FINDS_OUT, FAULTS],
    cases=cases,
    hints=[
        "Two instances must arrive at the same key without knowing of each other. What do they "
        'have in common? A path such as `"validate.date"` reads a field of the invoice.',
        SURVIVAL,
        "A `reconcile` handler gets the same `context.key`, and what it finds becomes the step's "
        "output. A code among the step's `errors` is an outcome that an End can follow.",
    ],
)
