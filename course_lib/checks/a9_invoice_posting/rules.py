"""What must be true of every story, judged from the services' records and the endings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from math import inf
from typing import NamedTuple

from course_lib.cases.invoices import EXPIRY
from course_lib.checks import show
from course_lib.checks.a9_invoice_posting.mishaps import PERMANENT, Plan
from course_lib.checks.a9_invoice_posting.records import Call, Effect, Ending, Run
from course_lib.checks.a9_invoice_posting.worlds import POSTED, Sent
from course_lib.graph import Seconds
from course_lib.workflow.nodes import TERMINAL_STATES

GIVING_UP = {"failed", "timed_out", "needs_human"}
DOWNTIME = 30  # after a crash. An answer waits for the restart, and may be too late by then.
Fields = Mapping[str, str]


@dataclass(frozen=True)
class Instance:
    """One upload's part in a story."""

    sent: Sent
    ending: Ending
    run: Run
    plan: Plan
    books: Sequence[Fields]

    @property
    def id(self) -> str:
        return self.ending.instance

    def calls(self, *names: str) -> list[Call]:
        """Its calls of those names, or all of them."""
        own = [call for call in self.run.calls if call.instance == self.id]
        return [call for call in own if not names or call.name in names]

    def made(self, call: str) -> list[Effect]:
        return [effect for effect in self.run.made(call) if effect.instance == self.id]

    def obstacles(self) -> set[tuple[str, str | None]]:
        """The permanent faults that it met, with their calls. More than two of any kind count."""
        many = min(len(self.plan), sum(bool(call.fault) for call in self.calls())) > 2
        throttling = {mishap.where for mishap in self.plan if mishap.what == "keep_throttling"}
        return {
            (call.name, call.fault)
            for call in self.calls()
            if call.fault in PERMANENT or (call.fault and (many or call.name in throttling))
        }

    def rulings(self, by: Seconds = inf) -> set[str]:
        """By then: "approved", "rejected", "late", "silent" or "unasked". Two, if it is too close.

        The clock starts when the Approval opens, which a fault can put before or after the request.
        """
        requests = [request.at for request in self.run.made("ask") if request.to == self.id]
        answers = [it for it in self.run.answers if it.instance_id == self.id and it.at <= by]
        if not answers:
            return {"silent" if requests and requests[0] <= by else "unasked"}
        starts = [at for at in (requests[0], self.ending.opened) if at is not None]
        at, _, verdict = answers[0]
        if at > max(starts) + EXPIRY:
            return {"late"}
        in_time = at + DOWNTIME * len(self.run.crashes) < min(starts) + EXPIRY
        return {verdict} if in_time else {verdict, "late"}


class Breach(NamedTuple):
    """A rule that a story breaks. `diagnoses` looks for the cause."""

    rule: str
    evidence: str
    culprit: Instance
    effect: Effect | None = None


def breach_in(truth: list[Sent], books: list[Fields], plan: Plan, run: Run) -> Breach | None:
    """The gravest one: money, then messages, then endings."""
    instances = {
        ending.instance: Instance(sent, ending, run, plan, books)
        for sent, ending in zip(truth, run.endings, strict=True)
    }
    for call, rules in [("post", _posting), ("ask", _request), ("send", _notice)]:
        for place, effect in enumerate(run.effects):
            if effect.call == call and (broken := rules(effect, run.effects[:place], instances)):
                return Breach(*broken, instances[effect.instance], effect)
    for instance in instances.values():
        if broken := _ending(instance):
            return Breach(*broken, instance)
    return None


def swayed(truth: list[Sent], plan: Plan, run: Run, undisturbed: Run) -> Breach | None:
    """Two endings fit an invoice that the model misreads, but no transient fault may pick one."""
    instance, usual = Instance(truth[0], run.endings[0], run, plan, []), undisturbed.endings[0]
    if not instance.sent.misread or instance.obstacles() or instance.ending.state == usual.state:
        return None
    ends = f"{instance.id} ends as `{instance.ending.state}`"
    return Breach("swayed", f"{ends}, and as `{usual.state}` if nothing goes wrong.", instance)


def amount(text: str) -> Decimal | None:
    try:
        return Decimal(text) if Decimal(text).is_finite() else None
    except InvalidOperation:
        return None


def same_invoice(one: Fields, other: Fields) -> bool:
    return (one["vendor"], one["number"]) == (other["vendor"], other["number"])


def _same_total(one: Fields, other: Fields) -> bool:
    return same_invoice(one, other) and amount(one["total"]) == amount(other["total"])


Broken = tuple[str, str] | None  # the rule and the evidence


def _posting(posting: Effect, before: list[Effect], instances: dict[str, Instance]) -> Broken:
    poster, fields = instances[posting.instance], posting.fields
    truth, got = poster.sent.fields, {name: fields[name] for name in POSTED}
    if not poster.sent.sound:
        return "invalid", f"The books got {show(got)}."
    if not _same_total(fields, truth) or any(fields[n] != truth[n] for n in ["date", "currency"]):
        return "fields", f"The books got {show(got)}.\nThe invoice says {show(truth)}."
    postings = [*poster.books, *(each.fields for each in before if each.call == "post")]
    if any(same_invoice(each, fields) for each in postings):
        return "posted twice", f"{fields['number']} is in the books twice."
    if poster.sent.large and "approved" not in (rulings := poster.rulings(posting.at)):
        evidence = f"{fields['total']} {fields['currency']} is posted without a manager's approval."
        return f"posted {max(rulings)}", evidence
    return None


def _request(request: Effect, before: list[Effect], instances: dict[str, Instance]) -> Broken:
    sent, fields = instances[request.instance].sent, request.fields
    if request.to != request.instance:
        return "misaddressed", f"It names {show(request.to)}, and not {show(request.instance)}."
    if any(each.call == "ask" and each.to == request.to for each in before):
        return "asked twice", f"A manager gets two requests about {request.to}."
    if sent.sound and not _same_total(fields, sent.fields):
        return "wrong request", f"It says {show(fields)}. The invoice says {show(sent.fields)}."
    if sent.sound and not sent.large:
        return "asked needlessly", f"{fields['total']} is below the threshold."
    return None


def _notice(notice: Effect, before: list[Effect], instances: dict[str, Instance]) -> Broken:
    fields = notice.fields
    said = f"{show(notice.to)} is told that {fields['number']} is posted, for {fields['total']}."
    postings = [e for e in before if e.call == "post" and same_invoice(e.fields, fields)]
    if postings and postings[0].instance != notice.instance:
        return "not ours", f"{said} The posting is {postings[0].instance}'s."
    if not postings:
        return "false notice", f"{said} No upload has made such a posting by then."
    if not _same_total(postings[0].fields, fields):
        return "wrong notice", f"{said} It is posted for {postings[0].fields['total']}."
    if notice.to != (uploader := instances[notice.instance].sent.uploader):
        return "wrong reader", f"{said} The uploader is {show(uploader)}."
    if any(each.call == "send" and each.instance == notice.instance for each in before):
        return "told twice", f"{said} It is the second notice."
    return None


def _ending(instance: Instance) -> Broken:
    state = instance.ending.state
    if state not in TERMINAL_STATES:
        return state, f"After 30 days {instance.id} is still {state}."
    if state == "completed" and instance.made("post") and not instance.made("send"):
        return "untold", f"{instance.id} completes, and its uploader is not told."
    rule, fitting = _fitting(instance)
    if state in fitting:
        return None
    ends = f"{instance.id} ends as `{state}`"
    if not fitting:
        return rule, f"Its invoice should be posted, yet {ends} without it."
    states = " or ".join(f"`{each}`" for each in sorted(fitting))
    return rule, f"{ends}, and should end as {states}."


def _fitting(instance: Instance) -> tuple[str, set[str]]:
    """The upload's situation, and the states that fit it: none, if it is wrongly left unposted."""
    sent, obstacles, mishaps = instance.sent, instance.obstacles(), len(instance.plan)
    refused_post = obstacles == {("accounts.post", "refuse")}
    if instance.made("post"):
        can_go_on = not obstacles or (refused_post and mishaps <= 2)  # `find` would tell
        return "posted", {"completed"} if can_go_on else {"completed", "needs_human"}
    reasons = {} if sent.sound else {"unsound": "needs_human"}
    rulings = instance.rulings()
    if "rejected" in rulings:
        reasons["declined"] = "rejected"
    if rulings & {"late", "silent"} and sent.sound:
        reasons["expired"] = "timed_out"
    postings = [each.fields for each in instance.run.made("post") if each.at <= instance.ending.at]
    for theirs in [*instance.books, *postings]:
        if _same_total(theirs, sent.fields) and sent.sound:
            reasons["duplicate"] = "rejected"
        elif same_invoice(theirs, sent.fields):
            reasons["reissued"] = "needs_human"
    if sent.misread:
        reasons["misread"] = "needs_human"
    if refused_post and mishaps == 1 and instance.plan[0].what == "refuse":
        reasons = {"refused": "failed"} | reasons
    elif obstacles:
        return next(iter(reasons), "blocked"), {*reasons.values(), *GIVING_UP}
    return next(iter(reasons), "unposted"), set(reasons.values())
