"""From a broken rule to one sentence. It names a cause only if the story's record shows it."""

from math import inf

from course_lib.checks import diagnose, show
from course_lib.checks.a9_invoice_posting.mishaps import EFFECTS
from course_lib.checks.a9_invoice_posting.records import Effect
from course_lib.checks.a9_invoice_posting.rules import Breach, Instance, same_invoice

Diagnosis = tuple[str, str]  # a sentence that holds nothing from the case, and what shows it

WHAT_HAPPENED = {
    "invalid": "A document that should go to a person is posted.",
    "fields": "A posting does not say what is printed on the invoice.",
    "posted unasked": "A large invoice is posted, and no manager was asked.",
    "posted silent": "A large invoice is posted while the manager has said nothing.",
    "posted late": "An approval that comes too late is accepted.",
    "posted rejected": "An invoice is posted although the manager's first answer was no.",
    "misaddressed": "The request to the manager does not name the instance.",
    "wrong request": "The manager is shown something other than the invoice.",
    "asked needlessly": "A manager is asked about a small invoice.",
    "not ours": "An upload treats another upload's posting as its own.",
    "false notice": "A notice announces a posting that has not happened.",
    "wrong notice": "A notice does not say what was posted.",
    "wrong reader": "The notice does not go to the uploader.",
    "running": "An instance is still at work after 30 days.",
    "waiting": "An approval waits for ever.",
    "untold": "An instance completes without its notice.",
    "unsound": "A document that needs a person does not end as needs_human.",
    "misread": "An invoice that the model misreads is neither posted nor left to a person.",
    "swayed": "A crash or a transient fault changes how the instance ends.",
    "declined": "A manager's rejection does not end the instance as rejected.",
    "expired": "A request that expires does not end the instance as timed_out.",
    "duplicate": "An upload of an invoice that is posted already does not end as rejected.",
    "reissued": "An invoice that is posted with another total is not left to a person.",
    "refused": "A definite refusal by the accounts system does not end as failed.",
    "blocked": "A fault keeps an invoice from being posted, and the ending does not say so.",
    "posted": "An invoice is in the books, and its instance does not complete.",
    "unposted": "A valid invoice is not posted.",
}
REPEATS = {
    "post": "An invoice is posted twice",
    "ask": "A request reaches the manager twice",
    "send": "A notice reaches the uploader twice",
}
SHARED_KEYS = {
    "post": "Two different invoices share a key, so one is not posted.",
    "ask": "Two uploads share a key, so one request never arrives.",
    "send": "Two notices share a key, so one is never sent.",
}
LOST_VARIABLES = (
    "The handler needs a variable that the crash has wiped. Let the earlier step return what it "
    "found, and read that from `context.results`."
)
SILENT_SERVICE = "An instance waits on a silent service for over 30 days, all waits together."
NOT_RECONCILED = "After silence or a crash, the accounts system is not asked what happened."
NOT_RETRIED = "A transient fault is treated as final, and the call is not tried again."
EXHAUSTED = "A step runs out of attempts or of time, though the faults are transient."
UNKNOWN = "A step gives up as `unknown`, though a retry would have worked."
GIVEN_UP = {"unknown": UNKNOWN, "failed": EXHAUSTED, "timed_out": EXHAUSTED}  # by step's outcome
SILENCES = ("time_out", "lose_reply", "go_down", "commit_and_go_down")


def cause_of(breach: Breach) -> Diagnosis:
    """The cause of the breach, or else what happened."""
    if breach.effect and breach.rule.endswith("twice"):
        return _twice(breach.culprit, breach.effect)
    is_plain = breach.effect or breach.rule == "swayed"
    finders = [] if is_plain else [_wrong_reconcile, _bug, _shared_key, _ending]
    causes = (finder(breach) for finder in finders)
    return next(filter(None, causes), (WHAT_HAPPENED[breach.rule], ""))


def _twice(culprit: Instance, second: Effect) -> Diagnosis:
    if second.call == "post" and any(same_invoice(b, second.fields) for b in culprit.books):
        return _clerk_overlooked(culprit), ""
    made = culprit.run.made(second.call) if second.call == "post" else culprit.made(second.call)
    first = next((each for each in made if same_invoice(each.fields, second.fields)), made[0])
    twice = REPEATS[second.call]
    if first.key is None or second.key is None:
        return f"{twice}: the call has no idempotency key.", ""
    keys = f"The keys are\n  `{first.key:.300}`\n  `{second.key:.300}`"
    if first.instance != second.instance:
        return f"{twice}: two uploads of it get different keys.", keys + _parts(first, second)
    if any(first.at <= at <= second.at for at in culprit.run.crashes):
        advice = "\nRandom values, `hash()`, clocks and counts of attempts all change in a restart."
        return f"{twice}: the key changes after a restart.", keys + advice
    return f"{twice}: the key changes between attempts.", keys


def _parts(one: Effect, other: Effect) -> str:
    """What can be read in both keys, and differs between the two uploads."""
    parts = {f"its {name}": (one.fields[name], other.fields[name]) for name in one.fields}
    parts["its instance's id"] = one.instance, other.instance
    held = [
        name
        for name, (ours, theirs) in parts.items()
        if ours != theirs and len(ours) > 2 and ours in str(one.key) and theirs in str(other.key)
    ]
    found = f" Each key holds {' and '.join(held)}." if held else ""
    return f"\nOne invoice is one vendor and one number.{found}"


def _clerk_overlooked(culprit: Instance) -> str:
    searches = culprit.calls("accounts.search")
    if not searches:
        return "The books are not searched for this upload, so a clerk's posting is made again."
    if all(search.fault for search in searches):
        return "No search of the books succeeds, and the invoice is posted all the same."
    return "The books are searched, and a clerk's posting is made again all the same."


def _wrong_reconcile(breach: Breach) -> Diagnosis | None:
    culprit = breach.culprit
    if culprit.calls("notifier.send"):
        return None
    tried_to_post = culprit.calls("accounts.post")  # if not, it may be another step's reconcile
    posted_at = min((posting.at for posting in culprit.made("post")), default=inf)
    for at, found in culprit.ending.reconciled:
        evidence = f"What it returns, here {show(found)}, becomes the step's output."
        if found is None and at > posted_at:
            return "A reconcile says that the posting is absent, though it is in the books.", ""
        is_posting = isinstance(found, dict) and "id" in found
        if found is not None and not is_posting and tried_to_post:
            return "A reconcile does not return the posting that it found.", evidence
        if is_posting and found.get("number") != culprit.sent.fields["number"]:
            return "A reconcile returns the posting of another invoice.", evidence
    return None


def _bug(breach: Breach) -> Diagnosis | None:
    """A handler's exception is the cause if the engine names that step as its reason."""
    causes = breach.culprit.ending.reason.split(", ")
    for bug in breach.culprit.run.bugs:
        if any(cause.startswith(f"{bug.step}.") for cause in causes):
            advice = f"\n{LOST_VARIABLES}" if bug.needs_memory else ""
            return bug.misconception.replace("The answer", "A handler"), bug.evidence + advice
    return None


def _shared_key(breach: Breach) -> Diagnosis | None:
    """A call that did nothing, because its key had been used for something else."""
    culprit, rule = breach.culprit, breach.rule
    missing = {"ask": not culprit.made("ask"), "post": rule == "unposted", "send": rule == "untold"}
    for call in culprit.calls(*EFFECTS):
        action = call.name.partition(".")[2]
        taken = {each.key for each in culprit.run.made(action) if each.instance != culprit.id}
        if missing[action] and call.key is not None and call.key in taken:
            return SHARED_KEYS[action], f"The key is `{call.key:.300}`."
    return None


def _ending(breach: Breach) -> Diagnosis | None:
    culprit, rule, (_, _, state, reason, *_) = breach.culprit, breach.rule, breach.culprit.ending
    last_faults = {call.name: call.fault for call in culprit.calls()}.values()
    if rule == "running":
        return (SILENT_SERVICE, "") if any(fault in SILENCES for fault in last_faults) else None
    expired = rule == "unposted" and reason.endswith(".expired")
    unasked, needless = not culprit.made("ask"), rule == "unposted" and not culprit.plan
    timed_out = reason.endswith(".timed_out") and any(call.fault for call in culprit.calls())
    gave_up = (any(last_faults) or timed_out) and not culprit.obstacles()
    signs = {
        WHAT_HAPPENED["not ours"]: rule in ("duplicate", "reissued") and state == "completed",
        "The workflow waits for a manager who was never asked.": expired and unasked,
        "An approval that came in time is missed.": expired,
        "A valid invoice is left to a human.": needless and state == "needs_human",
        GIVEN_UP.get(reason.rpartition(".")[2], NOT_RETRIED): gave_up,
    }
    sentence = diagnose((_signs_once_posted(culprit) if rule == "posted" else {}) | signs)
    return (sentence, "") if sentence else None


def _signs_once_posted(culprit: Instance) -> dict[str, object]:
    state, posted_at = culprit.ending.state, culprit.made("post")[0].at
    if state == "needs_human":
        asked = any(c.at >= posted_at for c in culprit.calls("accounts.find", "accounts.search"))
        return {NOT_RECONCILED: culprit.obstacles() and not asked}
    untold = any(call.fault for call in culprit.calls("notifier.send")[-1:])
    unknown = culprit.ending.reason.endswith(".unknown")
    return {
        "An instance posts its invoice, and then rejects it.": state == "rejected",
        "A notice that fails makes a posted invoice look unposted.": untold,
        "An unknown outcome is taken for a failure, though the invoice is in the books.": unknown,
    }
