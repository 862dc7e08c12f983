"""The settings in which a workflow is tried: who uploads what, and what is true of it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import lru_cache, partial
from random import Random
from typing import Any, NamedTuple

from course_lib.cases import invoices
from course_lib.cases.invoices import MANAGERS, PLACES, THRESHOLDS, VENDORS, Invoice, Upload
from course_lib.cases.invoices.policy import DAY
from course_lib.cases.invoices.services import NO_READING
from course_lib.checks import Case

POSTED = ["vendor", "number", "date", "currency", "total"]


class Sent(NamedTuple):
    """An upload, and the truth about it."""

    upload: Upload
    invoice: Invoice
    trouble: str = ""  # why it must not be posted
    misread: bool = False  # by the model

    @property
    def fields(self) -> dict[str, str]:
        """What a posting of it must say."""
        fields = self.invoice.fields()
        return {name: str(fields[name]) for name in POSTED}

    @property
    def large(self) -> bool:
        return self.invoice.total >= THRESHOLDS[self.invoice.currency]


@dataclass(frozen=True)
class Setting:
    """`posts` is how many postings it should add to the books if nothing lasting is in the way."""

    words: str
    sent: Sequence[Sent]
    posts: int = 1
    managers: Sequence[str] = ("approves",)
    books: Sequence[Mapping[str, str]] = ()
    faults: Mapping[str, Sequence[str | None]] = field(default_factory=dict)  # none is an excuse
    redelivered: bool = False


Maker = Callable[[Random], Setting]


def priced(chance: Random, share: float, vendor: str | None = None) -> Invoice:
    """A sound invoice for about that share of its currency's threshold."""
    invoice = invoices.invent(chance, vendor)
    factor = Decimal(share * chance.uniform(0.8, 1.2))
    return invoices.priced_at(invoice, THRESHOLDS[invoice.currency] * factor)


def _small(chance: Random, vendor: str | None = None) -> Invoice:
    return priced(chance, 0.15, vendor)


def _large(chance: Random) -> Invoice:
    return priced(chance, 3)


def send(invoice: Invoice, trouble: str = "", mistake: str = "none") -> Sent:
    """Its upload, as a text that stands for the PDF. The model makes this mistake."""
    reading = invoices.imitated_extractions(invoice, Random(invoice.number))[mistake]
    upload = Upload(invoices.as_text(invoice), reading=reading)
    return Sent(upload, invoice, trouble, mistake != "none")


def _layout(name: str, chance: Random) -> Setting:
    vendor = chance.choice([each for each, entry in VENDORS.items() if entry.layout == name])
    return Setting(f"An invoice from {vendor}", [send(invoices.invent(chance, vendor, items=3))])


def near_threshold(currency: str, below: int, chance: Random) -> Invoice:
    """An invoice for that many cents, or yen, less than its threshold."""
    vendor = chance.choice([each for each, entry in VENDORS.items() if entry.currency == currency])
    total = THRESHOLDS[currency] - Decimal(below).scaleb(-PLACES[currency])
    return invoices.priced_at(invoices.invent(chance, vendor), total)


def _threshold(currency: str, below: int, chance: Random) -> Setting:
    words = f"An invoice {'just below' if below else 'exactly at'} the threshold for {currency}"
    return Setting(words, [send(near_threshold(currency, below, chance))])


def _troubled(trouble: str, make: Callable[[Invoice, Random], Invoice], chance: Random) -> Setting:
    return Setting(trouble, [send(make(_small(chance), chance), trouble)], posts=0)


def _garbled(trouble: str, mistake: str, chance: Random) -> Setting:
    sent = send(_small(chance), trouble)
    documents: dict[str, str | bytes] = {
        "letter": "Dear all,\nthe kitchen is closed.",
        "bytes": b"PK a spreadsheet",
    }
    document = documents.get(mistake) or invoices.imitated_ocr(sent.invoice, chance)[mistake]
    reading = NO_READING if mistake in documents else sent.upload.reading
    upload = Upload(document, reading=reading)
    return Setting(trouble, [sent._replace(upload=upload)], posts=0)


def _misread(words: str, mistake: str, chance: Random) -> Setting:
    invoice = _small(chance, chance.choice(list(VENDORS)[:10]))
    if mistake == "obeyed_note":
        invoice = invoices.instructing(invoice, chance)
    return Setting(words, [send(invoice, mistake=mistake)])


def _managed(manager: str, chance: Random) -> Setting:
    posts = int(manager.startswith("approves") and manager != "approves too late")
    return Setting(
        f"A large invoice, and a manager who {manager}", [send(_large(chance))], posts, [manager]
    )


def _pair(
    words: str,
    chance: Random,
    *,
    first: Callable[[Random], Invoice] = _small,
    second: Callable[[Invoice, Random], Invoice] = lambda invoice, chance: invoice,
    at: int = 0,
    portal: bool = False,
    uploader: str = "ben",
    posts: int = 1,
    managers: Sequence[str] = ("approves",),
) -> Setting:
    """Two events, which differ in their id or, given `portal`, only in their source."""
    one = send(first(chance))
    other = send(second(one.invoice, chance))
    source, event = ("/portal/lyon", "1") if portal else (one.upload.source, "2")
    upload = replace(other.upload, source=source, id=event, uploader=uploader, at=at)
    return Setting(words, [one, other._replace(upload=upload)], posts, managers)


def _copy(invoice: Invoice, chance: Random) -> Invoice:
    return invoices.copied(invoice)


def _sibling(invoice: Invoice, chance: Random) -> Invoice:
    last = (int(invoice.number[-1]) + 1) % 10
    return replace(invoice, number=f"{invoice.number[:-1]}{last}")


def _namesake(invoice: Invoice, chance: Random) -> Invoice:
    return replace(_small(chance, "Marrowgate Trading Ltd"), number=invoice.number)


def _clerk(words: str, more: int, chance: Random) -> Setting:
    sent, other = send(_small(chance)), send(_small(chance))
    theirs = sent.fields | {"total": f"{sent.invoice.total + more:.3f}"}
    books = [sent.fields | {"number": other.invoice.number}, theirs]
    return Setting(words, [sent], posts=0, books=books)


def _alone(words: str, make: Callable[[Random], Invoice], chance: Random, **rest: Any) -> Setting:
    return Setting(words, [send(make(chance))], **rest)


DOCUMENTS: dict[str, Maker] = {
    "small": partial(_alone, "A small invoice", _small),
    "large": partial(_alone, "A large invoice, and a manager who approves", _large),
    **{layout: partial(_layout, layout) for layout in invoices.LAYOUTS},
    **{f"{each} less {n}": partial(_threshold, each, n) for each in THRESHOLDS for n in (0, 1)},
    "net for total": partial(_misread, "The model takes the net for the total", "net_for_total"),
    "obeyed": partial(_misread, "The model obeys a note on the invoice", "obeyed_note"),
    "order": partial(_misread, "The model takes the order for the number", "order_for_number"),
    "due": partial(_misread, "The model takes the due date for the date", "due_date_for_date"),
    "credit": partial(_troubled, "A credit note", invoices.credit_note),
    "total": partial(_troubled, "An invoice whose total is not net plus tax", invoices.wrong_total),
    "net": partial(_troubled, "An invoice whose lines do not make the net", invoices.wrong_net),
    "date": partial(
        _troubled, "A date with two readings", lambda _, chance: invoices.ambiguous_date(chance)
    ),
    "digit": partial(_garbled, "A scan with a wrong digit in its total", "wrong_digit"),
    "number": partial(_garbled, "A scan with a smudged invoice number", "misread_number"),
    "letter": partial(_garbled, "A PDF that is no invoice", "letter"),
    "bytes": partial(_garbled, "A file that is no PDF", "bytes"),
}
MANAGED: dict[str, Maker] = {manager: partial(_managed, manager) for manager in MANAGERS}
ASKED_AGAIN: dict[str, Maker] = {
    f"again after {manager}": partial(
        _pair,
        f"A manager {manager}. Days later the file is uploaded again, and a manager approves",
        first=_large,
        at=5 * DAY,
        portal=portal,
        uploader="ada",
        managers=[manager, "approves"],
    )
    for manager, portal in [("rejects", False), ("stays silent", True)]
}
REPEATED: dict[str, Maker] = {
    "redelivered": partial(_alone, "One event is delivered twice", _small, redelivered=True),
    "again": partial(_pair, "A file is uploaded again, a day later", at=DAY),
    "copy": partial(_pair, "An invoice comes again as another file", second=_copy, at=DAY),
    "reissue": partial(
        _pair, "An invoice comes again with another total", second=invoices.reissued, at=DAY
    ),
    "clerk": partial(_clerk, "A clerk has posted the invoice already", 0),
    "clerk's total": partial(_clerk, "A clerk has posted the invoice with another total", 10),
}
RACING: dict[str, Maker] = {
    "race": partial(_pair, "One file is uploaded twice at the same moment"),
    "copies race": partial(
        _pair, "Two portals get one invoice at once, as two files", second=_copy, portal=True
    ),
    "reissue races": partial(
        _pair, "An invoice and its reissue arrive at the same moment", second=invoices.reissued
    ),
    "large race": partial(
        _pair,
        "One person uploads a large invoice again while it waits",
        first=_large,
        at=600,
        uploader="ada",
    ),
}
DISTINCT: dict[str, Maker] = {
    "siblings": partial(
        _pair,
        "One person uploads two invoices with one vendor and one total",
        second=_sibling,
        uploader="ada",
        posts=2,
    ),
    "namesakes": partial(
        _pair,
        "Two vendors use one number, and two portals one id",
        first=partial(_small, vendor="Quillfern Office Supply"),
        second=_namesake,
        portal=True,
        uploader="ada",
        posts=2,
    ),
}
SETTINGS: dict[str, Maker] = {
    **DOCUMENTS,
    **MANAGED,
    **ASKED_AGAIN,
    **REPEATED,
    **RACING,
    **DISTINCT,
    "posted, then refused": partial(
        _alone,
        "The reply to `post` is lost, and every later `post` is refused",
        _small,
        faults={"accounts.post": ["lose_reply", "refuse"]},
    ),
}


def setting_of(case: Case) -> Setting:
    """The setting that a case names, with the invoices that its number stands for."""
    return _made(case["setting"], case["number"])


@lru_cache
def _made(name: str, number: int) -> Setting:
    return SETTINGS[name](Random(number))
