"""From the rule that a story breaks to the mistake that is likely to have caused it."""

from itertools import pairwise

from course_lib.cases.invoices import Services, receive
from course_lib.checks.a9_invoice_posting.records import Outcome, Telling
from course_lib.checks.a9_invoice_posting.rules import Breach, facts
from course_lib.checks.a9_invoice_posting.settings import Setting

FUSED = "Posting and notifying are one step, so nothing is recorded or decided between them."
PLAINLY = {
    "invalid": "A document that should go to a person is posted.",
    "fields": "A posting does not say what is printed on the invoice.",
    "posted unasked": "A large invoice is posted, and no manager was asked.",
    "posted silent": "A large invoice is posted while the manager has said nothing.",
    "posted late": "An approval that comes too late is honoured.",
    "posted rejected": "An invoice is posted although the manager's first answer was no.",
    "misaddressed": "The request to the manager does not name the instance.",
    "asked twice": "A repeated request reaches the manager twice: `ask` gets no key, or a new one.",
    "wrong request": "The manager is shown something other than the invoice.",
    "asked needlessly": "A manager is asked about a small invoice.",
    "told twice": "A repeated notice reaches the uploader twice: `send` gets no key, or a new one.",
    "both told": "An upload takes another's posting for its own.",
    "false notice": "A notice announces a posting that has not happened.",
    "wrong reader": "The notice does not go to the uploader.",
    "running": "A step waits for ever on a silent service, or never stops trying.",
    "waiting": "An approval waits for ever.",
    "untold": "An instance completes without its notice.",
    "troubled": "A document that needs a person does not end as needs_human.",
    "misread": "An invoice that the model misreads is neither posted nor left to a person.",
    "refused by manager": "A manager's no does not end the instance as rejected.",
    "expired": "A request that expires does not end the instance as timed_out.",
    "duplicate": "An upload of an invoice that is posted already does not end as rejected.",
    "reissued": "An invoice that is posted with another total is not left to a person.",
    "refused": "A definite refusal by the accounts system does not end as failed.",
    "blocked": "An invoice that could not be posted has an ending that hides this.",
}


def diagnose(breach: Breach, setting: Setting, outcome: Outcome, told: Telling) -> str:
    """One sentence, which holds nothing from the case."""
    if breach.rule == "twice":
        return _twice(setting, outcome, told)
    if breach.rule == "fields" and setting.sent[0].misread:
        reading = setting.sent[0].upload.reading or {}
        *_, total = facts(outcome, "posting")[0]
        if _digits(total) == _digits(reading["total"]) != _digits(setting.sent[0].fields["total"]):
            return "The model's total is trusted, though the invoice says otherwise."
        return "A field is taken from the model, though the invoice says otherwise."
    if breach.rule in ("posted", "untold", "both told", "told twice") and _is_fused(told):
        return FUSED
    if breach.rule == "told twice" and not outcome.mishaps and len(setting.sent) > 1:
        return PLAINLY["both told"]  # both uploads are one person's
    if breach.rule == "posted" or breach.rule.startswith("unposted"):
        return _unfinished(breach, setting, outcome, told)
    return PLAINLY[breach.rule]


def _is_fused(told: Telling) -> bool:
    """Whether a notice follows a posting with nothing journalled in between."""
    acts = [receiver for _, _, receiver, _, kind in told.events if kind != "message"]
    return ("accounts", "notifier") in pairwise(acts)


def _digits(text: str) -> list[str]:
    return [sign for sign in text if sign.isdigit()]


def _twice(setting: Setting, outcome: Outcome, told: Telling) -> str:
    if setting.books:
        return "The books are not searched, so a clerk's posting is made again."
    if None in told.keys:
        return "The call to `accounts.post` has no idempotency key, so a second call pays again."
    if len(setting.sent) == 1 or told.keys != told.keys_again:
        return "The idempotency key changes between attempts, so a repeat pays again."
    key, upload = told.keys[0] or "", setting.sent[0].upload
    files = {receive(Services(), sent.upload)[2]["file"] for sent in setting.sent}
    if any(instance in key for instance, _ in outcome.endings):
        return "The idempotency key is the workflow's ID, so each instance pays once."
    if any(file[:12] in key for file in files):
        return "An invoice is known by its file's hash, so another file of it is paid again."
    if upload.source in key or len(files) == 1:
        return "An invoice is known by its upload's event, so a second upload is paid again."
    return "The idempotency key holds more than the vendor and the number."


def _unfinished(breach: Breach, setting: Setting, outcome: Outcome, told: Telling) -> str:
    """For an upload that should have completed, or else have been handed to a person."""
    _, state = outcome.endings[breach.upload]
    posted, reason = breach.rule == "posted", told.reasons[breach.upload]
    silence = any(kind == "lost" for *_, kind in told.events)
    if posted and state == "rejected":
        return "An instance takes its own posting for a duplicate."
    if posted and state != "needs_human":
        if any(receiver == "notifier" for _, _, receiver, *_ in told.events):
            return "A notice that fails makes a posted invoice look unposted."
        if setting.faults or any(fault == "refuse" for _, fault in outcome.obstacles):
            return "A refusal is believed, though an earlier attempt may have got through."
        if silence:
            return "A timeout is taken for a failure, though the invoice is in the books."
    if setting.faults:
        return "After silence, the accounts system is not asked what happened."
    if breach.rule == "unposted approved" and reason.endswith(".expired"):
        return "An approval that came in time is not heard."
    if outcome.mishaps:
        return _given_up(reason, told)
    if breach.rule == "unposted unasked" and state == "timed_out":
        again = breach.upload > 0
        return f"The workflow waits for a manager who was never asked{' again' * again}."
    if setting.posts > 1:
        return "Two different invoices are taken for one."
    if state == "needs_human":
        return "A good invoice is left to a human."
    return "A good invoice is not posted." if not posted else "A posted invoice does not complete."


def _given_up(reason: str, told: Telling) -> str:
    """For a good invoice that crashes or passing faults have stopped."""
    if reason.endswith(".unknown"):
        return "A call that could safely be repeated is given up as unknown."
    if ".failed" in reason or reason.endswith(".timed_out"):
        return "A step runs out of attempts or of time, though the trouble would have passed."
    if not told.crashed and not reason.endswith(".expired"):
        return "A passing fault is taken for an answer, and an answer is never tried again."
    return "A crash or a passing fault is enough to stop a good invoice."
