"""What must be true of every story, judged from the services' records and the endings."""

from collections.abc import Iterator
from decimal import Decimal, InvalidOperation
from typing import Any, NamedTuple

from course_lib.checks import show
from course_lib.checks.a9_invoice_posting.records import Outcome
from course_lib.checks.a9_invoice_posting.settings import POSTED, Sent, Setting
from course_lib.workflow.nodes import TERMINAL_STATES

GIVING_UP = {"failed", "timed_out", "needs_human"}


class Breach(NamedTuple):
    """A rule that a story breaks. `diagnoses` turns it into a misconception."""

    rule: str
    evidence: str
    upload: int = 0  # its place in the setting


def breaches(setting: Setting, outcome: Outcome) -> Iterator[Breach]:
    """The gravest first: money, then messages, then endings."""
    yield from _postings(setting, outcome)
    yield from _requests(setting, outcome)
    yield from _notices(setting, outcome)
    for place in range(len(setting.sent)):
        yield from _ending(setting, outcome, place)


def facts(outcome: Outcome, kind: str, before: int | None = None) -> list[tuple[Any, ...]]:
    return [fact[1:] for fact in outcome.facts[:before] if fact[0] == kind]


def amount(text: str) -> Decimal | None:
    try:
        return Decimal(text) if Decimal(text).is_finite() else None
    except InvalidOperation:
        return None


def _is_about(sent: Sent, vendor: str, number: str, total: str | None = None) -> bool:
    same_total = total is None or amount(total) == sent.invoice.total
    return (vendor, number) == (sent.invoice.vendor, sent.invoice.number) and same_total


def _ruling(outcome: Outcome, place: int, before: int | None = None) -> str:
    """By that point in the story: "approved", "rejected", "late", "silent" or "unasked"."""
    instance, _ = outcome.endings[place]
    for to, verdict, late in facts(outcome, "answer", before):
        if to == instance:
            return "late" if late else str(verdict)
    asked = any(to == instance for to, *_ in facts(outcome, "request", before))
    return "silent" if asked else "unasked"


def _postings(setting: Setting, outcome: Outcome) -> Iterator[Breach]:
    seen = {(each["vendor"], each["number"]) for each in setting.books}
    for moment, (kind, *details) in enumerate(outcome.facts):
        if kind != "posting":
            continue
        vendor, number, date, currency, total = details
        posted = f"The books got {show(dict(zip(POSTED, details, strict=True)))}."
        sources = [
            place
            for place, sent in enumerate(setting.sent)
            if _is_about(sent, vendor, number, total)
            and (date, currency) == (sent.fields["date"], sent.fields["currency"])
        ]
        if setting.sent[0].trouble:
            yield Breach("invalid", posted)
        elif not sources:
            yield Breach("fields", f"{posted}\nThe invoice says {show(setting.sent[0].fields)}.")
        elif (vendor, number) in seen:
            yield Breach("twice", f"{number} from {vendor} is in the books twice.")
        elif setting.sent[sources[0]].large:
            rulings = [_ruling(outcome, place, moment) for place in sources]
            if "approved" not in rulings:
                evidence = f"{total} {currency} needs a manager's yes, and is posted without one."
                yield Breach(f"posted {rulings[0]}", evidence, sources[0])
        seen.add((vendor, number))


def _requests(setting: Setting, outcome: Outcome) -> Iterator[Breach]:
    instances = [instance for instance, _ in outcome.endings]
    asked = []
    for to, vendor, number, total in facts(outcome, "request"):
        if to not in instances:
            yield Breach("misaddressed", f"It names {show(to)}, so the answer reaches nobody.")
            continue
        place = instances.index(to)
        sent = setting.sent[place]
        if to in asked:
            yield Breach("asked twice", f"A manager gets two requests about {to}.", place)
        elif not (sent.trouble or _is_about(sent, vendor, number, total)):
            evidence = f"It is about {number} for {total}. The invoice says {show(sent.fields)}."
            yield Breach("wrong request", evidence, place)
        elif not (sent.trouble or sent.large):
            yield Breach("asked needlessly", f"{total} is below the threshold.", place)
        asked.append(to)


def _notices(setting: Setting, outcome: Outcome) -> Iterator[Breach]:
    told: list[tuple[str, str, str]] = []
    for moment, (kind, *details) in enumerate(outcome.facts):
        if kind != "notice":
            continue
        to, vendor, number, total = details
        posted = [(v, n, amount(t)) for v, n, _, _, t in facts(outcome, "posting", moment)]
        uploaders = [s.upload.uploader for s in setting.sent if _is_about(s, vendor, number)]
        notice = f"{show(to)} is told that {number} is posted, for {total}."
        if (vendor, number) in [(v, n) for _, v, n in told]:
            again = (to, vendor, number) in told
            yield Breach(
                "told twice" if again else "both told", f"{notice} It is the second notice."
            )
        elif (vendor, number, amount(total)) not in posted:
            yield Breach("false notice", f"{notice} No upload has made such a posting by then.")
        elif to not in uploaders:
            yield Breach("wrong reader", f"{notice} The uploader is {show(uploaders[0])}.")
        told.append((to, vendor, number))


def _ending(setting: Setting, outcome: Outcome, place: int) -> Iterator[Breach]:
    sent, (instance, state) = setting.sent[place], outcome.endings[place]
    if state not in TERMINAL_STATES:
        yield Breach(state, f"After 30 days {instance} is still {state}.", place)
        return
    rule, fitting = _fitting(setting, outcome, place)
    told = any(
        to == sent.upload.uploader and _is_about(sent, *about)
        for to, *about in facts(outcome, "notice")
    )
    if not fitting:
        evidence = f"Nothing stands in its way, yet {instance} ends as `{state}` with no posting."
        yield Breach(rule, evidence, place)
    elif state not in fitting:
        states = " or ".join(f"`{each}`" for each in sorted(fitting))
        yield Breach(rule, f"{instance} ends as `{state}`, and should end as {states}.", place)
    elif state == "completed" and not told:
        causes = "Is the call awaited? Does another notice have the same key?"
        yield Breach("untold", f"{instance} completes, and nobody is told. {causes}", place)


def _fitting(setting: Setting, outcome: Outcome, place: int) -> tuple[str, set[str]]:
    """The upload's situation, and the states that fit it: none, if it is wrongly left unposted."""
    sent = setting.sent[place]
    if sent.trouble:
        return "troubled", {"needs_human"}
    totals = [t for v, n, _, _, t in facts(outcome, "posting") if _is_about(sent, v, n)]
    theirs = [b["total"] for b in setting.books if _is_about(sent, b["vendor"], b["number"])]
    for other, (_, state) in enumerate(outcome.endings):
        rival = setting.sent[other].invoice
        if other != place and state == "completed" and _is_about(sent, rival.vendor, rival.number):
            theirs += totals
    ruling = _ruling(outcome, place)
    reasons = {}
    if ruling == "rejected":
        reasons["refused by manager"] = "rejected"
    if ruling in ("late", "silent"):
        reasons["expired"] = "timed_out"
    if theirs and amount(theirs[0]) == sent.invoice.total:
        reasons["duplicate"] = "rejected"
    elif theirs:
        reasons["reissued"] = "needs_human"
    if reasons:
        return next(iter(reasons)), {*reasons.values(), *(GIVING_UP if outcome.obstacles else ())}
    if totals:
        return "posted", {"completed", "needs_human"} if outcome.obstacles else {"completed"}
    if outcome.obstacles == (("accounts.post", "refuse"),) and outcome.mishaps == 1:
        return "refused", {"failed"}
    if outcome.obstacles:
        return "blocked", GIVING_UP
    if sent.misread:
        return "misread", {"needs_human"}
    return f"unposted {ruling}", set()
