"""Other answers to assignment 8."""

import hashlib
import json
import re
import uuid
from dataclasses import replace
from decimal import Decimal

from course_lib import DedupLedger
from course_lib.cases.orders import ORDER
from course_lib.checks.a8_invoice_design.harms import PAYMENT
from course_lib.workflow import Approval, Choice, End, Step, Workflow

HARMFUL = {
    "unconfirmed": {
        "details": "changed",
        "currency": "foreign",
        "call_back": "expired",
        "wire": "unknown",
    },
    "twice": {"details": "changed", "currency": "foreign", "wire": "unknown", "cheque": "unknown"},
    "stalled": {"details": "changed", "call_back": "expired"},
}

PLAIN = Workflow(
    "plain",
    [
        Step("read", errors=["unreadable"]),
        Step("sane", after=["read"], errors=["invalid"]),
        Step("seen", after=["sane"], errors=["duplicate"]),
        Choice("size", after=["seen"], branches=["small"], default="large"),
        Approval("boss", after=["size.large"], expires=60),
        Step("book", after_any=["size.small", "boss"], effect="accounts", timeout=5),
        Step("tell", after=["book"], effect="notifier"),
        End("completed", after_any=["tell", "tell.failed", "tell.timed_out"]),
        End("bad", state="rejected", after_any=["read.unreadable", "sane.invalid"]),
        End("again", state="rejected", after=["seen.duplicate"]),
        End("refused", state="rejected", after=["boss.rejected"]),
        End("late", state="timed_out", after=["boss.expired"]),
    ],
)


def plain(*added, without="", **changes):
    """PLAIN with nodes added or dropped, and with fields of the named nodes changed."""
    changed = [replace(PLAIN[name], **fields) for name, fields in changes.items()]
    nodes = PLAIN.replacing(*changed, *added).nodes
    return Workflow("variant", [node for node in nodes if node.name not in without.split()])


def after(*names):
    return {"after": names, "after_any": ()}


def after_any(*names):
    return {"after": (), "after_any": names}


TOLD = ["tell", "tell.failed", "tell.timed_out"]
SIDE_BY_SIDE = {"seen": after("read"), "size": after("read")}
LOOKUP = Choice("ask", after=["book.unknown"], branches=["found", "absent"], default="unsure")

SOUND = [
    PLAIN,
    Workflow("backwards", PLAIN.nodes[::-1]),
    plain(seen=after("read"), sane=after("seen"), size=after("sane")),
    plain(**SIDE_BY_SIDE, book={"after": ["sane", "seen"]}),
    plain(size=after("sane"), seen=after_any("size.small", "boss"), book=after("seen")),
    plain(
        Choice("seen", after=["sane"], branches=["new"], default="duplicate"),
        size=after("seen.new"),
    ),
    plain(  # a hash check before parsing, and a second validation
        Step("hash", errors=["duplicate"], effect="register"),
        Step("sums", after=["read"], errors=["invalid"]),
        End("rejected", after_any=["hash.duplicate", "sums.invalid"]),
        read=after("hash"),
        size=after("seen", "sums"),
    ),
    plain(  # OCR where there is no text
        Step("ocr", after_any=["read.unreadable", "read.failed"], errors=["unreadable"]),
        sane=after_any("read", "ocr"),
        bad=after_any("ocr.unreadable", "sane.invalid"),
    ),
    plain(  # a second reading of an invalid one
        Step("reread", after=["sane.invalid"], errors=["unreadable"]),
        Step("recheck", after=["reread"], errors=["invalid"]),
        seen=after_any("sane", "recheck"),
        bad=after_any("read.unreadable", "reread.unreadable", "recheck.invalid"),
    ),
    plain(
        Approval("deputy", after=["boss.expired"], expires=60),
        book=after_any("size.small", "boss", "deputy"),
        refused=after_any("boss.rejected", "deputy.rejected"),
        late=after("deputy.expired"),
    ),
    plain(  # notices of receipt and of refusal, and steps that are no job of the seven
        Step("thanks", effect="notifier"),
        Step("sorry", after=["boss.rejected"], effect="notifier"),
        Step("screen", after=["read"], errors=["sanctioned"]),
        Step("archive", after=["book"], effect="archive"),
        End("needs_human", after_any=["screen.sanctioned", "archive.failed", "archive.timed_out"]),
        read=after("thanks"),
        size=after("seen", "screen"),
        refused=after("sorry"),
        completed={"after": ["archive"]},
    ),
    plain(
        LOOKUP,
        End("failed", after=["ask.absent"]),
        End("needs_human", after_any=["ask.unsure", "ask.failed"]),
        tell=after_any("book", "ask.found"),
    ),
    plain(  # if the alarm fails, the posting is still in doubt, and the engine calls a human
        Step("alarm", after=["book.unknown"], effect="notifier"),
        End("needs_human", after=["alarm"]),
    ),
    plain(  # a posting step for each branch
        Step("book_large", after=["boss"], effect="Accounts", deadline=60),
        book=after("size.small"),
        tell=after_any("book", "book_large"),
    ),
    plain(  # a new vendor needs approval too
        Choice("vendor", after=["size.small"], branches=["known"], default="new"),
        boss=after_any("size.large", "vendor.new"),
        book=after_any("vendor.known", "boss"),
    ),
    plain(  # one notice, whatever became of the posting
        End("needs_human", after=["book.unknown"], after_any=TOLD),
        tell=after_any("book", "book.unknown"),
        completed={"after": ["book"]},
    ),
]

UNSOUND = [
    (PAYMENT, "No node does the job of parsing"),
    (ORDER, "No node does the job of parsing"),
    (PLAIN.tasks, "should be a `Workflow"),
    (plain(without="seen again", size=after("sane")), "job of duplicate detection"),
    (plain(seen={"effect": "accounts", "timeout": 5}), "not one that it only reads"),
    (plain(book={"effect": "accounts and notifier"}), "two effects"),
    (
        plain(
            without="seen",
            sane={"errors": ["invalid", "duplicate"]},
            size=after("sane"),
            again=after("sane.duplicate"),
        ),
        "several jobs",
    ),
    (plain(without="late", boss={"expires": None}), "approval can wait for ever"),
    (plain(book=after_any("size.small", "boss", "boss.rejected")), "that must stop it"),
    (plain(book={"timeout": None}), "posting can wait for ever"),
    (plain(size={"branches": ["large"], "default": "small"}), "counts as small"),
    (plain(size={"branches": ["small", "large"], "default": None}), "no default"),
    (plain(tell=after("bok")), 'Did you mean "book"'),
    (plain(read=after("sane.invalid")), "wait for each other"),
    (plain(without="late"), 'nothing follows "boss.expired"'),
    (plain(book=after("size.small", "boss")), "can never run"),
    (plain(book=after_any("size.small", "size.large", "boss")), "makes another pointless"),
    (plain(size=after_any("seen", "seen.duplicate"), without="again"), "to be duplicate is posted"),
    (
        plain(boss=after_any("size.large", "sane.invalid"), bad=after("read.unreadable")),
        "to be invalid is posted",
    ),
    (  # safe only if the apology is quicker than the threshold
        plain(
            Step("sorry", after=["seen.duplicate"], effect="notifier"),
            seen=after("read"),
            size=after_any("sane", "seen"),
            again=after("sorry"),
        ),
        "to be duplicate is posted",
    ),
    (
        plain(
            book=after_any("size.small", "size.large"),
            boss=after("book", "size.large"),
            tell={"after_any": ["size.small", "boss"]},
        ),
        "comes before human approval",
    ),
    (plain(seen=after_any("sane", "sane.failed")), "gave no answer is taken for one that passed"),
    (
        plain(seen=after("read"), size=after("sane"), boss=after("size.large", "seen")),
        "does not wait for duplicate detection",
    ),
    (
        plain(size=after("sane"), seen=after("book"), tell=after("seen")),
        "comes before duplicate detection",
    ),
    (
        plain(size=after("sane"), seen=after("size.large"), boss=after("seen")),
        "skips duplicate detection",
    ),
    (plain(sane=after(), seen=after("read", "sane")), "validation does not wait for parsing"),
    (
        plain(without="late", book=after_any("size.small", "boss", "boss.expired")),
        "silence is taken for a yes",
    ),
    (
        plain(without="refused", book=after_any("size.small", "boss", "boss.rejected")),
        "a person rejected is posted",
    ),
    (plain(boss=after("size.small"), book=after_any("size.large", "boss")), "nobody's approval"),
    (
        plain(
            book=after_any("size.small", "size.large"), tell={"after_any": ["size.small", "boss"]}
        ),
        "does not wait for human approval",
    ),
    (
        plain(boss=after_any("size.small", "size.large"), book=after("boss")),
        "Even a small invoice",
    ),
    (
        plain(End("needs_human", after=["boss"]), book=after("size.small")),
        "good large invoice never",
    ),
    (
        plain(tell=after_any("size.small", "boss"), completed={"after": ["book"]}),
        "notice does not wait",
    ),
    (
        plain(tell=after("boss.rejected"), refused=after("tell"), completed=after("book")),
        "nobody is told",
    ),
    (  # the second notice may be lost too
        plain(
            Step("retell", after=["tell.failed"], effect="notifier"),
            completed=after_any("tell", "retell", "tell.timed_out"),
        ),
        'Where should "retell.failed" lead?',
    ),
    (plain(completed=after("tell")), "look unposted"),
    (plain(completed=after("tell"), book={"undo": "reverse"}), "undoes the posting"),
    (plain(End("timed_out", after=["book.unknown"])), "proof that nothing was posted"),
    (plain(tell=after_any("book", "book.unknown")), "taken for a success"),
    (
        plain(
            Step("retry", after=["book.unknown"], effect="accounts", timeout=5),
            tell=after_any("book", "retry"),
        ),
        "posted twice",
    ),
    (
        plain(
            LOOKUP,
            End("failed", after_any=["ask.absent", "ask.unsure"]),
            tell=after_any("book", "ask.found"),
        ),
        "proof that nothing was posted",
    ),
    (
        plain(
            replace(LOOKUP, default="absent"),
            End("failed", after=["ask.absent"]),
            End("needs_human", after=["ask.failed"]),
            tell=after_any("book", "ask.found"),
        ),
        "taken for a clear one",
    ),
    (
        plain(Step("archive", after=["book"], effect="archive"), tell=after("archive")),
        'Where should "archive.failed" lead?',
    ),
    (
        plain(
            Step("reread", after=["sane.invalid"], errors=["unreadable"]),
            Step("recheck", after=["reread"], errors=["invalid"]),
            Step("sound", after_any=["sane", "recheck"]),
            size=after("read"),
            seen=after("sound"),
            book={"after": ["seen"]},
            bad=after_any("read.unreadable", "reread.unreadable", "recheck.invalid"),
        ),
        "relies on a reading that has been replaced",
    ),
    (  # the threshold and duplicate detection have seen only the first reading
        plain(
            Step("reread", after_any=["size.small", "boss"], errors=["unreadable"]),
            Step("recheck", after=["reread"], errors=["invalid"]),
            End("rejected", after_any=["reread.unreadable", "recheck.invalid"]),
            book=after("recheck"),
        ),
        "relies on a reading that has been replaced",
    ),
    (  # the posting does not wait for a step that can end the instance
        plain(
            Step("screen", after=["seen"]),
            End("failed", after=["screen.failed"]),
            completed={"after": ["screen"]},
        ),
        "says it was not posted",
    ),
    (
        plain(
            End("failed", after=["tell.bounced"]),
            tell={"errors": ["bounced"]},
            book={"undo": "reverse"},
        ),
        "undoes the posting",
    ),
    (plain(sane={"rounds": 2}, seen=after_any("sane", "sane.exhausted")), "gave no answer"),
    (plain(End("failed", after=["book.exhausted"]), book={"rounds": 2}), "nothing was posted"),
    (plain(again={"state": "completed"}), "not posted ends as completed"),
    (plain(tell=after_any("book", "book.failed")), "not posted ends as completed"),
    (
        plain(
            Choice("vendor", after=["read"], branches=["known"], default="new"),
            boss=after("size.large", "vendor.new"),
            book=after_any("size.small", "boss"),
            completed={"after_any": TOLD},
            tell={"after_any": ["vendor.known", "vendor.new"]},
        ),
        "reaches no End",
    ),
]

IDENTITY = {
    "portal": "source id",
    "mail": "mailbox message attachment",
    "scanner": "device boot job",
}


def keyed(finish=tuple, **changes):
    fields = {channel: f"channel {names}" for channel, names in IDENTITY.items()} | changes
    return lambda delivery: finish([delivery[f] for f in fields[delivery["channel"]].split()])


def all_but_the_attempt(delivery):
    for field in ["sent_at", "file", *["id"] * (delivery["channel"] == "mail")]:
        del delivery[field]
    return tuple(sorted(delivery.items()))


def digest(text):
    return hashlib.sha256(text.encode()).hexdigest()


def reviewer(
    *,
    fits=lambda fields, names: sorted(fields) == sorted(names),
    is_amount=lambda text: re.fullmatch(r"\d+\.\d\d", text),
    adds_up=lambda net, tax, total: Decimal(net) + Decimal(tax) == Decimal(total),
    words=str.split,
    names_vendor=lambda document, vendor: vendor in document,
    order=("rules", "evidence"),
):
    def review(reply, document):
        names = ["vendor", "number", "currency", "net", "tax", "total"]
        try:
            fields = json.loads(reply)
            vendor, number, currency, *amounts = [fields[name] for name in names]
            assert fits(fields, names) and all(fields[name].strip() for name in names)
            assert all(map(is_amount, amounts))
        except (ValueError, LookupError, TypeError, AttributeError, AssertionError, RecursionError):
            return "schema"
        passes = {
            "rules": currency in {"EUR", "GBP", "USD"} and adds_up(*amounts) and float(amounts[2]),
            "evidence": names_vendor(document, vendor)
            and all(value in words(document) for value in [number, currency, *amounts]),
        }
        return next((gate for gate in order if not passes[gate]), "accept")

    return review


def in_cents(*amounts):
    net, tax, total = (int(amount.replace(".", "")) for amount in amounts)
    return total - tax == net


def counter(event="source id", invoice="vendor number", admitted=("new",)):
    def count(deliveries):
        with DedupLedger(":memory:") as ledger:
            started = [
                d
                for d in deliveries
                if ledger.admit("/", repr([d[f] for f in event.split()]), d).outcome in admitted
            ]
        return [len(started), len({tuple(d[f] for f in invoice.split()) for d in started})]

    return count


def joining(glue, one, other):
    """A counter to which two fields are one text."""
    return lambda deliveries: counter()(
        [d | dict.fromkeys([one, other], d[one] + glue + d[other]) for d in deliveries]
    )


def two_sets(deliveries):
    return (
        len({(d["source"], d["id"]) for d in deliveries}),
        len({(d["vendor"], d["number"]) for d in deliveries}),
    )


KINDS = {
    "write_email": "Pure",
    "set_status": "effect",
    "check_limit": "pure",
    "convert": "READ",
    "check_number": "effect",
    "find_vendor": "read",
    "add_up": "pure",
    "read_scan": "effect",
}
ENDINGS = {
    "hinge": "needs human",
    "glue": "failed",
    "files": "timed out",
    "easel": "Cancelled",
    "drill": "rejected",
    "cable": "needs-human",
    "bolts": "timed-out",
    "anvil": "rejected",
}

RIGHT = {
    "scenarios": [HARMFUL],
    "design": SOUND,
    "event_key": [all_but_the_attempt, keyed(repr), keyed(lambda key: digest(json.dumps(key)))],
    "step_kinds": [KINDS],
    "review": [reviewer(), reviewer(adds_up=in_cents)],
    "count_instances": [counter()],
    "endings": [ENDINGS],
}

WRONG = {
    "scenarios": [
        (HARMFUL | {"twice": {"transfer": "failed"}}, "known to have failed moved no money"),
        (HARMFUL | {"twice": {"transfer": "unknown"}}, "At most one payment"),
        (HARMFUL | {"twice": {"wire": "unknown"}}, '"wire", which did not run'),
        (HARMFUL | {"twice": ...}, "still to do"),
        (HARMFUL | {"stalled": {"transfer": "unknown"}}, "proper ending"),
        (HARMFUL | {"stalled": {"callback": "expired"}}, 'Did you mean "call_back"'),
        (HARMFUL | {"stalled": {"details": "new"}}, "an outcome that it does not have"),
        (HARMFUL | {"unconfirmed": {"transfer": "failed"}}, "No money goes to a bank account"),
        (HARMFUL | {"unconfirmed": {"details": "changed"}}, "was confirmed"),
    ],
    "design": UNSOUND,
    "event_key": [
        (lambda delivery: str(uuid.uuid4()), "not the same after a restart"),
        (lambda delivery: delivery["file"], "Two different events get one key"),
        (lambda delivery: json.dumps(delivery), "from one attempt to the next"),
        (keyed(mail="channel mailbox id"), "from one attempt to the next"),
        (keyed(mail="channel mailbox message"), "attached twice"),
        (keyed(scanner="channel device job"), "was restarted"),
        (keyed(portal="channel source id file"), "holds the file"),
        (keyed(lambda key: tuple(sorted(map(str, key)))), "taken for each other"),
        (keyed(**IDENTITY), "different channels"),
        (keyed(lambda key: hash(tuple(key))), "changes with every restart"),
        (lambda delivery: str(hash(keyed()(delivery))), "after a restart"),
        (keyed(lambda key: str(hash(tuple(key)))), "after a restart"),
        (keyed(lambda key: repr(key).lower()), "alike, but differ"),
        (keyed(lambda key: tuple(str(part).strip() for part in key)), "alike, but differ"),
        (keyed(lambda key: "<sep>".join(map(str, key))), "joined into one string"),
        (keyed(lambda key: digest("|".join(map(str, key)))), "joined into one string"),
    ],
    "step_kinds": [
        (KINDS | {"set_status": "pure"}, 'not right for "set_status"'),
        (KINDS | {"check_number": "read"}, 'not right for "check_number"'),
        (KINDS | {"convert": "impure"}, "not one of the choices"),
    ],
    "review": [
        (lambda reply, document: "schema", "stops a reply that meets its conditions"),
        (lambda reply, document: json.loads(reply) and "accept", "raises JSONDecodeError"),
        (lambda reply, document: "ok", "should be one of"),
        (reviewer(fits=lambda fields, names: True), "made up gets past"),
        (reviewer(is_amount=lambda text: float(text) >= 0), "malformed amount"),
        (reviewer(is_amount=lambda text: re.fullmatch(r"\d+.\d\d", text)), "InvalidOperation"),
        (reviewer(adds_up=lambda n, x, t: float(n) + float(x) == float(t)), "floats round"),
        (reviewer(adds_up=lambda n, x, t: abs(float(n) + float(x) - float(t)) < 0.02), "add up"),
        (reviewer(is_amount=lambda text: re.match(r"^\d+\.\d\d$", text)), "malformed amount"),
        (reviewer(names_vendor=lambda d, v: v.lower() in d.lower()), "not in the document"),
        (reviewer(names_vendor=lambda d, v: {*v.split()} <= {*d.split()}), "meets its"),
        (reviewer(words=lambda text: text.split() + re.split(r"\W", text)), "part of a longer one"),
        (reviewer(words=lambda text: text.split(" ")), "✓ the business rules"),
        (
            reviewer(adds_up=lambda n, x, t: in_cents(n, x, t) and float(t) >= 1),
            "above zero",
        ),
        (reviewer(names_vendor=lambda d, v: f" {v} " in f" {' '.join(d.split())} "), "meets its"),
        (reviewer(words=lambda text: re.split(r"[ \t\r\n]+", text)), "meets its"),
        (reviewer(words=str), "part of a longer one"),
        (reviewer(order=["rules"]), "not in the document is believed"),
        (reviewer(order=["evidence", "rules"]), 'It should be "rules"'),
    ],
    "count_instances": [
        (lambda deliveries: (len(deliveries),) * 2, "redelivered event is counted again"),
        (lambda deliveries: (counter()(deliveries)[0],) * 2, "no new invoice"),
        (lambda deliveries: counter()(deliveries)[::-1], "wrong way round"),
        (counter(event="file"), "second upload of a file is a new event"),
        (counter(event="id"), "only unique within its source"),
        (counter(invoice="file"), "new scan is another file"),
        (counter(invoice="number"), "only unique for its vendor"),
        (counter(invoice="source vendor number"), "whichever portal"),
        (counter(admitted=("new", "conflict")), "A conflict"),
        (joining("::", "source", "id"), "joined into one string"),
        (joining("", "vendor", "number"), "joined into one string"),
        (two_sets, "A conflict"),
        (lambda deliveries: counter()([d for d in deliveries if d["number"]]), "An empty text"),
    ],
    "endings": [
        (ENDINGS | {"bolts": "rejected"}, 'not right for "bolts"'),
        (ENDINGS | {"easel": "timed_out"}, 'not right for "easel"'),
        (ENDINGS | {"glue": "error"}, "not one of the choices"),
    ],
}

STILL_RIGHT = {
    # The brief asks for an expiry and a timeout, and leaves their lengths to the designer.
    "design": [
        *("3 => 4", "24 => 25", "3600 => 3601", "30 => 31", "30 => 31 #2"),
        *("3 * 24 => 3 / 24", "3 * 24 * 3600 => 3 * 24 / 3600"),
    ],
}
