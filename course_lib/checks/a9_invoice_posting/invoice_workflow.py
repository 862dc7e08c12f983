"""invoice_workflow: the student's own stages together, in generated worlds crossed with faults."""

from functools import partial
from random import Random

from course_lib.cases.invoices import LAYOUTS, VENDORS
from course_lib.checks import Cases
from course_lib.checks.a9_invoice_posting import scenarios, worlds
from course_lib.checks.a9_invoice_posting.crash_testing import crash_test
from course_lib.checks.a9_invoice_posting.mishaps import Mishap
from course_lib.checks.a9_invoice_posting.scenarios import IN_PAIRS, ROUTE, scenario
from course_lib.checks.a9_invoice_posting.worlds import AT_ONCE, FEATURES, LARGE, SAME_ID, SOON

DOCUMENTS, MANAGERS = "every kind of document", "every kind of manager"
DUPLICATES, CRASHES = "uploads that repeat or race", "every crash point"
FAULTS, PAIRS = "every fault of every call", "pairs of crashes and faults"
CROSSED = ["document", "clerk", "others", "amount", "manager", "rival", "uploader", "events"]
READ, EXTRACT, SEARCH, ASK, POST, SEND = ROUTE
SAMPLES = 8


def cases(chance: Random) -> Cases:
    """In order of how many mistakes each kind finds for the time that it takes."""
    yield from _documents(chance)
    yield from _duplicates(chance)
    yield from _managers(chance)
    yield from _faults(chance)
    yield scenario(CRASHES, chance, sweeps=["every_crash"])
    yield scenario(CRASHES, chance, sweeps=["every_crash"], amount=LARGE)
    yield from _pairs(chance)
    yield from scenarios.crossed_with_faults(FAULTS, chance, ROUTE, CROSSED)
    yield from scenarios.crossed_with_crashes(CRASHES, chance, CROSSED)
    yield scenario(PAIRS, chance, sweeps=IN_PAIRS, service="accounts", clerk=worlds.CLERK)
    for _ in range(SAMPLES):
        yield scenarios.at_random(PAIRS, chance)


def _documents(chance: Random) -> Cases:
    case = partial(scenario, DOCUMENTS, chance)
    for amount in [worlds.SMALL, LARGE, worlds.ZERO, worlds.HUGE]:
        yield case(amount=amount)
    for layout in LAYOUTS:  # which between them have every currency
        vendor = chance.choice([name for name in VENDORS if VENDORS[name].layout == layout])
        yield case(vendor=vendor, amount=worlds.AT)
        yield case(vendor=vendor, amount=worlds.BELOW)
    for document in FEATURES["document"][1:]:
        yield case(document=document)
    for document in worlds.INVALID:
        yield case(document=document, amount=LARGE)


def _managers(chance: Random) -> Cases:
    case = partial(scenario, MANAGERS, chance, amount=LARGE)
    for manager in FEATURES["manager"][1:]:
        yield case(manager=manager)
    yield case(manager="rejects", uploader="Ada")
    yield case(manager="stays silent", uploader="Ada", events=SAME_ID)
    for events in worlds.EVENTS:
        yield case(second=worlds.SIBLING, when=AT_ONCE, uploader="Ada", events=events)


def _duplicates(chance: Random) -> Cases:
    case = partial(scenario, DUPLICATES, chance)
    for clerk in FEATURES["clerk"]:
        yield case(clerk=clerk, others=worlds.SOME_OTHERS)
    yield case(clerk=worlds.CLERK, others=worlds.MANY_OTHERS)
    yield case(clerk=worlds.CLERK, second=worlds.SIBLING, when=AT_ONCE)
    for amount in [LARGE, worlds.ZERO, worlds.HUGE]:
        yield case(clerk=worlds.CLERK, amount=amount)
        yield case(clerk=worlds.CLERK_OTHER_TOTAL, amount=amount)
    for second in FEATURES["second"][1:]:
        yield case(second=second, uploader="Ada")
        yield case(second=second, when=AT_ONCE)
    for second in [worlds.SAME_FILE, worlds.REDATED, worlds.REPRICED]:
        yield case(second=second, when=SOON, amount=LARGE, uploader="Ada")
    for events in [SAME_ID, *list(worlds.LOOKALIKES)[:3]]:
        yield case(second=worlds.SAME_FILE, when=AT_ONCE, events=events, uploader="Ada")
    yield case(second=worlds.RESIZED, when=SOON, amount=LARGE)
    yield case(second=worlds.COPY, document=worlds.LETTER)


def _faults(chance: Random) -> Cases:
    """A large invoice makes every call that a small one does, so it meets the whole sweep."""
    case = partial(scenario, FAULTS, chance)
    yield case(sweeps=["every_fault"], service="accounts")
    yield case(sweeps=["every_fault"], amount=LARGE)
    yield case(Mishap(SEARCH, "keep_throttling"), clerk=worlds.CLERK)
    yield case(Mishap(EXTRACT, "keep_throttling"), document=worlds.WRONG_TOTAL)
    # The longest story: the waits of all steps add up, and must still fit into 30 days.
    delays = [Mishap(call, "time_out", place) for call in ROUTE for place in (0, 1)]
    yield case(*delays, Mishap(SEND, "go_down", 2), manager="approves at the last hour")
    # Uploads that race at the same moment are throttled together. Here only the later one is.
    yield case(Mishap(POST, "throttle", 1), second=worlds.COPY, when=SOON, amount=LARGE)


def _pairs(chance: Random) -> Cases:
    case = partial(scenario, PAIRS, chance, sweeps=IN_PAIRS)
    for service in ["files", "extraction", "accounts", "notifier"]:
        yield case(service=service)
    yield case(service="approvers", amount=LARGE)
    yield case(service="extraction", document=worlds.NET_FOR_TOTAL)
    lost_twice = [Mishap(EXTRACT, "time_out", place) for place in (0, 1)]
    yield scenario(PAIRS, chance, *lost_twice, document=worlds.WRONG_TOTAL)
    all_lost = [Mishap(SEARCH, "time_out", place) for place in range(12)]  # yet `post` would work
    yield scenario(PAIRS, chance, *all_lost, clerk=worlds.CLERK)
    searching_again = [Mishap(SEARCH, "time_out", place) for place in (1, 2)]  # after the yes
    yield scenario(PAIRS, chance, *searching_again, amount=LARGE)
    yield from scenarios.lost_then_refused(PAIRS, chance)


exercise = crash_test(
    "invoice_workflow",
    lesson="14_invoice_posting",
    criteria=[DOCUMENTS, MANAGERS, DUPLICATES, CRASHES, FAULTS, PAIRS],
    cases=cases,
    hints=[
        "Get one small invoice through first. `invoices.process(invoice_workflow, "
        'invoices.document("us_small"))` gives a story with `.endings`, and with the `.errors` '
        "that your handlers raised.",
        "A handler stops the instance by raising `StepError(code)`, with the code among its "
        "step's `errors` and an End after it. Steps that only read need a `timeout` and "
        "`attempts` too.",
        "Two uploads can both find the books empty. The key lets only one of them post, but both "
        "get a posting back. `confirm` can ask `standing` about a list of just that one.",
    ],
)
