"""Other answers to assignment 9. A wrong one is a right one with a single slip."""

import base64
import hashlib
import re
import uuid
import zlib
from datetime import datetime
from decimal import Decimal
from functools import partial

from course_lib.cases.invoices import EXPIRY, LAYOUTS, THRESHOLDS, VENDORS, Unreadable, joined
from course_lib.workflow import Approval, Choice, End, Step, StepError, Workflow

POSTED = ["vendor", "number", "date", "currency", "total"]
EVENT, INVOICE = ["input.source", "input.id"], ["validate.vendor", "validate.number"]


def reference(upload, slip=None):
    source, event = upload["source"], upload["id"]
    text = {
        "joined": f"{source}|{event}",
        "id": event,
        "whole": repr(upload),
        "hash": str(hash((source, event))),
    }.get(slip, f"{len(source)}:{source}{event}")
    if slip == "cut":
        return text[:32]
    digest = base64.urlsafe_b64encode(hashlib.sha256(text.encode()).digest()).decode()
    if slip == "crc":
        return str(zlib.crc32(text.encode()))
    return digest[: {"long": None, "short": 8, "shortest": 11}.get(slip, 22)]


def parse(text, slip=None):
    """With regular expressions on the whole text."""
    vendor, _, title = text.partition("\n")[0].partition("  ")
    if (
        vendor not in VENDORS
        or title not in (layout := LAYOUTS[VENDORS[vendor].layout]).titles.values()
    ):
        return None
    credit = title == layout.titles["credit_note"]

    def amount(cell):
        mark = "." if slip == "point" else layout.decimal_mark
        digits = "".join(c for c in cell if c.isdigit() or c == mark).replace(mark, ".")
        if not re.fullmatch(r"\d*\.?\d+", digits):
            return None
        sign = -1 if ("-" in cell if slip == "minus" else credit) else 1
        return sign * Decimal(float(digits) if slip == "float" else digits)

    last = re.search(rf"(?m)(?:^|  ){re.escape(layout.labels['total'])}  .*$", text)
    text = text[: last.end()] if last and slip != "notes count" else text
    found = {}
    for name in ["number", "date", "net", "tax", "total"]:
        label = re.escape(layout.labels[name])
        if not (match := re.search(rf"(?m)(?:^|  ){label}  (?:.*  )?(.*)$", text)):
            return None
        found[name] = match[1] if name in ("number", "date") else amount(match[1])
    order = "dmy" if slip == "guess" and not layout.date_order else layout.date_order
    dates = set()
    for each in (
        [order.replace("mdy", "dmy") if slip == "day first" else order] if order else ["mdy", "dmy"]
    ):
        try:
            form = layout.date_mark.join("%" + letter for letter in each.replace("y", "Y"))
            dates.add(f"{datetime.strptime(found['date'], form):%Y-%m-%d}")
        except ValueError:
            if slip == "guess":
                return parse(text)
    table = [line.rsplit("  ")[-1] for line in text.split("\n") if line.count("  ") == 3]
    lines = [amount(cell) for cell in table[1:]]
    if not dates or None in [*found.values(), *lines]:
        return None
    if slip == "sums":
        found["total"] = found["net"] + found["tax"]
    return found | {
        "kind": "credit_note" if credit else "invoice",
        "vendor": vendor,
        "currency": VENDORS[vendor].currency,
        "date": None if len(dates) > 1 else min(dates),
        "lines": lines,
    }


def objections(fields, reading, slip=None):
    def digits(value):
        return "".join(filter(str.isdigit, str(value)))

    found, room = [], Decimal("0.01") * (slip == "tolerant")
    prefix = VENDORS[fields["vendor"]].numbering.removesuffix("{}")
    rest = fields["number"][len(prefix) :]
    fits = fields["number"].startswith(prefix) and len(rest) == 6 and rest.isdigit()
    if fields["kind"] != "invoice":
        found.append("credit_note")
    elif not (re.match(prefix + r"\d{6}", fields["number"]) if slip == "match" else fits):
        found.append("number")
    if not fields["date"]:
        found.append("date")
    if abs(fields["net"] - sum(fields["lines"])) > room:
        found.append("net")
    if abs(fields["total"] - fields["tax"] - fields["net"]) > room:
        found.append("total")
    ours, theirs = digits(fields["total"]), digits(reading["total"])
    disputed = {"as text": str(fields["total"]) != reading["total"], "within": theirs not in ours}
    if disputed.get(slip, ours != theirs):
        found.append("disputed")
    return found[:1] if slip == "first" else found


def standing(invoice, postings, slip=None):
    ranks = ["new", "reissued", "duplicate", "ours"]
    number = str if slip == "text" else Decimal

    def rank(posting):
        names = {"number": ["number"], "total": ["vendor", "number", "total"]}
        if any(posting[name] != invoice[name] for name in names.get(slip, ["vendor", "number"])):
            return 0
        if posting["reference"] == invoice["reference"] and slip != "never ours":
            return 3
        return 1 + (number(posting["total"]) == number(invoice["total"]))

    return ranks[max(map(rank, postings[:1] if slip == "first" else postings), default=0)]


def routing_part(services, slip=None):
    async def size(context):
        invoice = context.results["validate"]
        total, currency = (
            Decimal(invoice["total"]),
            "USD" if slip == "dollars" else invoice["currency"],
        )
        if slip == "all large" or currency not in THRESHOLDS or (total <= 0 and slip != "negative"):
            return "large"
        limit = THRESHOLDS[currency]
        return "large" if total > limit or (total == limit and slip != "inclusive") else "small"

    default = "small" if slip == "default" else "large"
    choice = Choice("size", after="dedupe", branches=["large", "small"], default=default)
    return Workflow("routing", [choice]).bind(size)


def patience(slip):
    timeout = None if slip == "no timeout" else 7200 if slip == "slow" else 5
    return {"attempts": 2 if slip == "two attempts" else 4, "backoff": 10, "timeout": timeout}


def approval_part(services, slip=None):
    async def request(context):
        key = None if slip == "unkeyed request" else context.key
        if slip != "never asks":
            await services.approvers.ask(context.instance_id, context.results["validate"], key=key)

    expires = {"late": 7 * 86400, "hasty": 86400, "no expiry": None}.get(slip, EXPIRY)
    key = {"request by invoice": INVOICE}.get(slip, EVENT[::-1])
    expiry = "rejected" if slip == "expiry rejects" else "timed_out"
    nodes = [
        Step("request", after="size.large", effect="approvers", key=key, **patience(slip)),
        Approval("approval", after="request", expires=expires),
        End("no", state="rejected", after="approval.rejected"),
    ]
    if expires and slip != "silence consents":
        nodes.append(End("too_late", state=expiry, after="approval.expired"))
    return Workflow("approval", nodes).bind(request)


def posting_part(services, slip=None):
    """It makes its own key, and reconciles by searching."""

    async def post(context):
        invoice, upload = context.results["validate"], context.input
        key = {
            "random key": str(uuid.uuid4()),
            "workflow id": context.instance_id,
            "event id": upload["source"] + upload["id"],
            "no key": None,
            "number alone": invoice["number"],
            "total in key": repr([invoice["vendor"], invoice["number"], invoice["total"]]),
        }.get(slip, repr([invoice["vendor"], invoice["number"]]))
        posting = await services.accounts.post(invoice, reference=invoice["reference"], key=key)
        if slip == "one step":
            await services.notifier.send(upload["uploader"], invoice, key=invoice["reference"])
        return None if slip == "no output" else posting

    async def search(context):
        invoice = context.results["validate"]
        postings = await services.accounts.search(invoice["vendor"])
        return next((each for each in postings if each["number"] == invoice["number"]), None)

    ways_in = ["approval.approved", "size.small"] + ["approval.expired"] * (
        slip == "silence consents"
    )
    asks = slip not in ("random key", "no key", "no reconcile", "timeout fails")
    terms = {"reconcile": "search" if asks else None, "errors": ["refused"], **patience(slip)}
    step = Step("post", after_any=ways_in, effect="accounts", key=INVOICE, **terms)
    failures = ["post.refused"] + ["post.unknown"] * (slip in ("timeout fails", "unknown fails"))
    state = "needs_human" if slip == "refusal to human" else "failed"
    nodes = [step, End("not_posted", state=state, after_any=failures)]
    return Workflow("posting", nodes).bind(post, *[search] * asks)


def notice_part(services, slip=None):
    async def tell(context):
        key = None if slip == "unkeyed notice" else context.key
        if slip == "key on services":
            key = vars(services).setdefault(context.key, str(uuid.uuid4()))
        if slip == "peeks" and services.notifier.notices:
            return
        if slip != "one step":
            to = context.instance_id if slip == "to instance" else context.input["uploader"]
            await services.notifier.send(to, context.results["validate"], key=key)

    keys = {"notice by uploader": ["input.uploader"], "by uploader": EVENT}
    key = keys.get(slip, ["validate.reference"])
    after = "dedupe" if slip == "early notice" else "confirm.ours"
    nodes = [
        Step("tell", after=after, effect="notifier", key=key, **patience(slip)),
        End("done", state="completed", after=["tell", "confirm.ours"]),
    ]
    if slip != "notice fails":
        nodes.append(End("untold", state="needs_human", after_any=["tell.failed", "tell.unknown"]))
    return Workflow("notice", nodes).bind(tell)


def invoice_workflow(services, slip=None):
    """It asks the model while it reads the file, and decides in choices rather than in steps."""
    memory, caught = {}, Exception if slip == "catches all" else Unreadable

    async def text(context):
        try:
            memory[context.instance_id] = await services.files.read(context.input["file"])
        except caught:
            memory[context.instance_id] = ""
        return memory[context.instance_id]

    async def opinion(context):
        return await services.extraction.extract(context.input["file"])

    async def validate(context):
        fields = parse(memory[context.instance_id] if slip == "memory" else context.results["text"])
        reading = context.results["opinion"]
        if fields is None or slip == "all to a human":
            raise StepError("invalid")
        ignored = {"disputed", *{"no sums": ["net", "total"]}.get(slip, [])}
        if set(objections(fields, reading)) - ignored:
            raise StepError("invalid")
        if slip == "model's total":
            digits = "".join(filter(str.isdigit, reading["total"]))
            fields["total"] = Decimal(digits).scaleb(fields["total"].as_tuple().exponent)
        if slip == "model's number":
            fields["number"] = reading["number"]
        invoice = {
            name: fields[name] if slip == "decimal" else str(fields[name]) for name in POSTED
        }
        mark = context.input["uploader"] if slip == "by uploader" else reference(context.input)
        return invoice | {"reference": mark}

    async def dedupe(context):
        invoice = context.results["validate"]
        postings = [] if slip == "no search" else await services.accounts.search(invoice["vendor"])
        if (found := standing(invoice, postings)) != "new":
            raise StepError("duplicate" if slip == "reissue rejected" else found)

    def confirm(context):
        found = standing(context.results["validate"], [context.results["post"]])
        return "ours" if slip == "no confirm" else found

    nodes = [
        Step("text", **patience(slip)),
        Step("opinion", **patience(slip)),
        Step("validate", after=["text", "opinion"], errors=["invalid"]),
        Step("dedupe", after="validate", errors=["duplicate", "reissued"], **patience(slip)),
        Choice("confirm", after="post", branches=["ours", "duplicate"], default="other"),
        End("rejected", after_any=["dedupe.duplicate", "confirm.duplicate"]),
        End("needs_human", after_any=["validate.invalid", "dedupe.reissued", "confirm.other"]),
    ]
    own = Workflow("own", nodes).bind(text, opinion, validate, dedupe, confirm)
    parts = [routing_part, approval_part, posting_part, notice_part]
    return joined(own, *(part(services, slip) for part in parts))


def slips(answer, messages):
    return [(partial(answer, slip=slip), words) for slip, words in messages.items()]


# Wrong workflows that get a plain invoice through, and so take longer to judge. They are tried by
# tests/checks/test_capstone.py.
WRONG_WORKFLOWS = {
    "random key": "two uploads of it get different keys",
    "workflow id": "Each key holds its instance's id",
    "event id": "two uploads of it get different keys",
    "timeout fails": "unknown outcome is taken for a failure",
    "one step": "another upload's posting as its own",
    "model's total": "does not say what is printed",
    "late": "comes too late is accepted",
    "all to a human": "valid invoice is left to a human",
    "no key": "has no idempotency key",
    "total in key": "Each key holds its total",
    "number alone": "Two different invoices share a key",
    "no search": "books are not searched",
    "no confirm": "another upload's posting as its own",
    "no reconcile": "is not asked what happened",
    "model's number": "does not say what is printed",
    "no sums": "should go to a person is posted",
    "reissue rejected": "another total is not left to a person",
    "inclusive": "no manager was asked",
    "all large": "asked about a small invoice",
    "silence consents": "manager has said nothing",
    "hasty": "came in time is missed",
    "no expiry": "approval waits for ever",
    "request by invoice": "Two uploads share a key",
    "unkeyed request": "reaches the manager twice",
    "unkeyed notice": "reaches the uploader twice",
    "notice fails": "makes a posted invoice look unposted",
    "early notice": "posting that has not happened",
    "no timeout": "waits on a silent service",
    "two attempts": "runs out of attempts",
    "catches all": "transient fault is treated as final",
    "memory": "A handler raises KeyError",
    "refusal to human": "does not end as failed",
}

RIGHT = {
    answer.__name__: [answer]
    for answer in [
        *(reference, parse, objections, standing),
        *(routing_part, approval_part, posting_part, notice_part, invoice_workflow),
    ]
}
RIGHT["reference"].append(partial(reference, slip="shortest"))
WRONG = {
    "reference": slips(
        reference,
        {
            "joined": "joined into one string",
            "id": "leaves out the source or the id",
            "whole": "depends on the file",
            "hash": "after a restart",
            "cut": "cut short",
            "long": "would not take",
            "short": "so short",
            "crc": "so short",
        },
    ),
    "parse": slips(
        parse,
        {
            "float": "through a float",
            "point": "mark are confused",
            "minus": "does not follow the title",
            "day first": "are swapped",
            "guess": "is guessed",
            "sums": "not the one that is printed",
            "notes count": "not the items of the table",
        },
    ),
    "objections": slips(
        objections,
        {
            "tolerant": "do not add up to the net pass",
            "match": "does not fit the vendor's numbering",
            "as text": '"disputed" is made where',
            "within": "reads differently passes",
            "first": "not all of them",
        },
    ),
    "standing": slips(
        standing,
        {
            "number": "Two vendors",
            "total": "not seen as reissued",
            "text": "compared as texts",
            "never ours": "own posting is not recognised",
            "first": "overlooked",
        },
    ),
    "routing_part": slips(
        routing_part,
        {
            "inclusive": "exactly at",
            "dollars": "large invoice skips the manager",
            "negative": "not above zero",
            "default": "The default is",
        },
    ),
    "approval_part": slips(
        approval_part,
        {
            "never asks": "was never asked",
            "expiry rejects": "does not end the instance as timed_out",
            "slow": "came in time is missed",
        },
    ),
    "posting_part": slips(
        posting_part,
        {
            "no output": "is not a posting",
            "no reconcile": "is not asked what happened",
            "unknown fails": "unknown outcome is taken for a failure",
        },
    ),
    "notice_part": slips(
        notice_part,
        {
            "to instance": "does not go to the uploader",
            "notice by uploader": "Two notices share a key",
            "notice fails": "look unposted",
            "key on services": "reaches the uploader twice",
            "peeks": "It sees no records",
        },
    ),
    "invoice_workflow": slips(
        invoice_workflow,
        {
            "decimal": "must be JSON data",
            "to instance": "does not go to the uploader",
            "all to a human": "left to a human",
        },
    ),
}

# Mutants of the solution that meet the brief. More attempts and a little more patience do no harm,
# and any one objection sends the invoice to a person.
PATIENT = ["3 => 4", "30 => 31"]
STILL_RIGHT = {
    "approval_part": PATIENT,
    "posting_part": PATIENT,
    "notice_part": PATIENT,
    "invoice_workflow": [*PATIENT, "min => max"],
}
