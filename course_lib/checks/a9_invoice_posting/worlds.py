"""The worlds in which a workflow is tried: who uploads what, the books, and the manager."""

import datetime
from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal
from random import Random
from typing import Any, NamedTuple, get_args

from course_lib.cases import invoices
from course_lib.cases.invoices import LAYOUTS, MANAGERS, PLACES, THRESHOLDS, VENDORS, Invoice
from course_lib.cases.invoices.policy import DAY
from course_lib.cases.invoices.printing import GAP, printed_fields
from course_lib.cases.invoices.reading import Reason
from course_lib.cases.invoices.services import NO_READING
from course_lib.checks import Case
from course_lib.checks.authoring.crossing import World, plain


def alike_when_joined(glue: str) -> list[tuple[str, str]]:
    """Two events' sources and ids, which give one text if that glue joins them in either order."""
    return [(f"1{glue}1", "1"), ("1", f"1{glue}1")]


POSTED = ["vendor", "number", "date", "currency", "total"]
HAIR = Decimal("0.001")

# Each value of a feature is written as it reads in a report.
SMALL, LARGE, ZERO, HUGE = "a small total", "a large total", "a total of zero", "a very long total"
AT, BELOW = "a total exactly at the threshold", "a total just below the threshold"
SOUND, LETTER = "", "The file is a letter, and no invoice."
UNREAD = {f"Reading the file raises `Unreadable`: {why}.": why for why in get_args(Reason)}
CREDIT, TWO_DATES = "It is a credit note.", "Its date could be two different days."
BAD_YEAR, WRONG_TOTAL = "Its year has 20 digits.", "Its total is not net plus tax."
ODD_TAX = "Its tax is not at the vendor's usual rate, but the sums are right."
LOWER_CASE = "Its number is in lower case."
NO_OPINION = "Its lines do not add up to its net, and the model's reading is empty."
UNREADABLE = [*UNREAD, LETTER, BAD_YEAR]
INVALID: dict[str, Callable[[Invoice, Random], Invoice]] = {
    CREDIT: invoices.credit_note,
    WRONG_TOTAL: invoices.wrong_total,
    "Its lines do not add up to its net.": invoices.wrong_net,
    "Its number has a digit too many.": lambda each, _: replace(each, number=each.number + "7"),
    LOWER_CASE: lambda each, _: replace(each, number=each.number.lower()),
    NO_OPINION: invoices.wrong_net,
    TWO_DATES: lambda each, _: replace(each, date=datetime.date(2026, 3, 4)),
}
NOTES = {
    "A note after the total looks like another total.": "{total}" + GAP + "9999",
    "A note after the total has four cells.": GAP.join(["Bank", "Sort code", "Account", "4711"]),
}
YEARS = {f"It is dated {year}.": year for year in (1999, 2099)}
LONG, NET_FOR_TOTAL = "It lists 300 items.", "The model takes the net for the total."
MISREAD = {
    NET_FOR_TOTAL: "net_for_total",
    "The model obeys a note on the invoice.": "obeyed_note",
    "The model takes the order for the number.": "order_for_number",
    "The model misreads a digit of the number.": "wrong_digit",
    "The model takes the due date for the date.": "due_date_for_date",
    "The model shortens the vendor's name.": "shortened_vendor",
    "The model takes the currency for dollars.": "assumed_dollars",
}
CLERK = "A clerk has posted it already."
CLERK_REDATED = "A clerk has posted it already, under an earlier date and another currency."
CLERK_POSTDATED = "A clerk has posted it already, under a later date."
CLERK_OTHER_TOTAL = "A clerk has posted it already, with another total."
SOME_OTHERS = "The books hold the vendor's other invoices, some with similar numbers."
MANY_OTHERS = "The books hold over 500 other invoices of the vendor."
OTHERS = {"": 0, SOME_OTHERS: 1, MANY_OTHERS: 250}  # on each side of a clerk's posting
SAME_FILE, COPY = "the same file", "the same invoice in another file"
REDATED, REPRICED = "the invoice with another date", "the invoice with another total"
RESIZED = "the invoice with a total on the other side of the threshold"
RETYPED = "the invoice with one more zero after the decimal mark of its total"
RECURRENCIED = "the invoice in another currency"  # which only the stand-in for `validate` can say
SIBLING = "the vendor's next invoice, for the same total"
DISTANT = "an invoice whose number differs only in its first digit"
BOOKED = "the vendor's next invoice, which a clerk has only just posted"
NAMESAKE = "another vendor's invoice with the same number"
NEIGHBOUR = "an invoice with the same digits and total, from another vendor in that country"
SAME_INITIAL = "an invoice with the same digits, from another vendor with the same initial"
ALIKE: dict[str, Callable[[str], str]] = {  # what the two vendors share
    NAMESAKE: lambda vendor: VENDORS[vendor].numbering,
    NEIGHBOUR: lambda vendor: VENDORS[vendor].layout,
    SAME_INITIAL: lambda vendor: vendor[0],
}
SAME_INVOICE = [SAME_FILE, COPY, REDATED, REPRICED, RESIZED, RETYPED]
OTHER_INVOICE = [SIBLING, DISTANT, *ALIKE]
REDELIVERY = "the same event"
AT_ONCE, SOON, LATER = "At the same moment", "Five minutes later", "Five days later"
DELAYS = {LATER: 5 * DAY, AT_ONCE: 0, SOON: 300}
# The source and the id of two events.
NEXT_ID, SAME_ID = "", "The two events have the same id, and different sources."
EVENTS = {
    NEXT_ID: [("/portal/leeds", "1"), ("/portal/leeds", "2")],
    SAME_ID: [("/portal/leeds", "1"), ("/portal/lyon", "1")],
}
JOINED = "The two events' sources and ids read alike when they are joined as in your key."
LOOKALIKES = {
    f"The events are {one} and {other}.": [one, other]
    for one, other in [
        (("/a", "0" * 40 + "1"), ("/a", "0" * 40 + "2")),
        *(alike_when_joined(glue) for glue in ["", *":|/-"]),
        (("/a", "q"), ("/a", "Q")),
    ]
}
EVENTS |= {JOINED: [("70707", "80808"), ("/b", "2")]} | LOOKALIKES  # the observer finds the glue

FEATURES: dict[str, list[Any]] = {
    "vendor": ["", *VENDORS],
    "amount": [SMALL, LARGE, AT, BELOW, ZERO, HUGE],
    "document": [SOUND, *UNREADABLE, *INVALID, *NOTES, ODD_TAX, LONG, *YEARS, *MISREAD],
    "clerk": ["", CLERK, CLERK_REDATED, CLERK_POSTDATED, CLERK_OTHER_TOTAL],
    "others": list(OTHERS),
    "manager": list(MANAGERS),
    "second": ["", *SAME_INVOICE, *OTHER_INVOICE, BOOKED, REDELIVERY],
    "when": list(DELAYS),
    "uploader": ["Ben", "Ada"],  # of the second upload; the first is Ada's
    "events": list(EVENTS),
}
PLAIN = plain(FEATURES)


class Sent(NamedTuple):
    """The truth about an upload."""

    fields: dict[str, str]  # what a posting of it must say
    uploader: str
    large: bool
    sound: bool  # if not, it must go to a person
    misread: bool  # by the model


def completed(world: World) -> World:
    """With what its features imply: a manager needs a large invoice, and a race needs a rival."""
    world = PLAIN | world
    if world["manager"] != PLAIN["manager"] and world["amount"] == SMALL:
        world["amount"] = LARGE
    if not world["second"] and any(world[n] != PLAIN[n] for n in ["when", "uploader", "events"]):
        world["second"] = SAME_FILE
    return world


def generate(world: World, seed: int) -> Case:
    """The uploads, the books and the managers, which are inputs; and the truth, which is not."""
    world, chance = completed(world), Random(seed)
    invoice = _invoice(world, chance)
    pairs = [_first(invoice, world["document"], chance)]
    if world["second"] == SAME_FILE:
        pairs.append(pairs[0])
    elif world["second"] not in ("", REDELIVERY):
        pairs.append(_second(invoice, world["second"], chance))
    senders = zip(EVENTS[world["events"]], ["Ada", world["uploader"]], strict=True)
    uploads: list[dict[str, Any]] = []
    truth = []
    for (upload, sent), ((source, event), uploader) in zip(pairs, senders, strict=False):
        at = DELAYS[world["when"]] if uploads else 0
        uploads.append(upload | {"source": source, "id": event, "uploader": uploader, "at": at})
        truth.append(sent._replace(uploader=uploader))
    if world["second"] == REDELIVERY:
        uploads.append(uploads[0] | {"at": DELAYS[world["when"]]})
    return {
        "uploads": uploads,
        "books": _books(invoice, world),
        "booked": [truth[-1].fields] if world["second"] == BOOKED else [],
        "collide": world["events"] == JOINED and world["second"] != REDELIVERY,
        "managers": [world["manager"], "approves"],
        "invoices": [(sent.fields, sent.large) for sent in truth],
        "truth": [tuple(sent) for sent in truth],
    }


def in_words(world: World) -> str:
    """As in "Ada uploads an invoice with a large total. The manager rejects"."""
    world = completed(world)
    vendor = f" from {world['vendor']}" if world["vendor"] else ""
    sentences = [f"Ada uploads an invoice{vendor} with {world['amount']}."]
    sentences += [world["document"], world["clerk"], world["others"]]
    if world["amount"] not in (SMALL, BELOW) or world["second"] == RESIZED:
        sentences.append(f"The first manager to be asked {world['manager']}.")
    if world["second"] == REDELIVERY:
        sentences.append(f"{world['when']}, the same event is delivered again.")
    elif world["second"]:
        sentences.append(f"{world['when']}, {world['uploader']} uploads {world['second']}.")
        sentences.append(world["events"])
    return " ".join(filter(None, sentences))


def fields_of(invoice: Invoice) -> dict[str, str]:
    """What a posting of the invoice says."""
    return {name: str(getattr(invoice, name)) for name in POSTED}


def _cent(invoice: Invoice) -> Decimal:
    return Decimal(1).scaleb(-PLACES[invoice.currency])


def _other_currency(invoice: Invoice) -> str:
    return "EUR" if invoice.currency == "USD" else "USD"


def _vendors(world: World) -> list[str]:
    """Those whose invoices can have these features."""
    names = list(VENDORS)
    if world["document"] == TWO_DATES:
        return [name for name in names if not LAYOUTS[VENDORS[name].layout].date_order]
    if world["document"] == LOWER_CASE:
        return [name for name in names if VENDORS[name].numbering.isupper()]
    if world["second"] == NAMESAKE:
        return [name for name in names if _alike(name, NAMESAKE)]
    if world["second"] == SAME_INITIAL:  # where neither numbering has a digit of its own
        bare = {name for name in names if not any(map(str.isdigit, VENDORS[name].numbering))}
        return [name for name in names if name in bare and bare & {*_alike(name, SAME_INITIAL)}]
    if world["document"] in MISREAD or world["second"] == NEIGHBOUR:
        # These have tax, a due date, no USD, and no digit in their numbering.
        return [name for name in names if VENDORS[name].layout in ("uk", "fr", "ch", "jp")]
    return [world["vendor"]] if world["vendor"] else names


def _alike(vendor: str, kind: str) -> list[str]:
    """The other vendors that could send that kind of second invoice."""
    shared = ALIKE[kind]
    return [name for name in VENDORS if name != vendor and shared(name) == shared(vendor)]


def _invoice(world: World, chance: Random) -> Invoice:
    """Its number's digits begin with a zero, and two of its three lines are equal."""
    invoice = invoices.invent(chance, chance.choice(_vendors(world)), items=1)
    limit, share = THRESHOLDS[invoice.currency], Decimal(chance.uniform(0.05, 0.9))
    totals = {SMALL: limit * share, LARGE: limit / share, AT: limit, BELOW: limit, ZERO: Decimal(0)}
    totals[HUGE] = (chance.randrange(10**18, 10**19) | 1) * _cent(invoice)
    invoice = invoices.priced_at(invoice, totals[world["amount"]])
    if world["amount"] in (BELOW, HUGE):  # less than a cent, so that rounding shows
        invoice = replace(invoice, net=invoice.net - HAIR, total=invoice.total - HAIR)
    [item], third = invoice.items, invoice.net // 3
    items = tuple(replace(item, price=price) for price in [third, third, invoice.net - 2 * third])
    number = f"{invoice.number[:-6]}0{invoice.number[-5:]}"
    return replace(invoice, number=number, items=items)


def _upload(invoice: Invoice, sound: bool = True) -> tuple[dict[str, Any], Sent]:
    printed = printed_fields(invoice)
    upload = {"document": invoices.as_text(invoice), "reading": {n: printed[n] for n in NO_READING}}
    large = not 0 < invoice.total < THRESHOLDS[invoice.currency]
    return upload, Sent(fields_of(invoice), "", large, sound, misread=False)


def _first(invoice: Invoice, document: str, chance: Random) -> tuple[dict[str, Any], Sent]:
    if document in INVALID:
        upload, sent = _upload(INVALID[document](invoice, chance), sound=False)
        return upload | ({"reading": NO_READING} if document == NO_OPINION else {}), sent
    if document == ODD_TAX:
        half = invoice.total // 2
        item = replace(invoice.items[0], price=half)
        return _upload(replace(invoice, items=(item,), net=half, tax=invoice.total - half))
    if document == LONG:
        free = replace(invoice.items[0], price=Decimal(0))
        return _upload(replace(invoice, items=(free,) * (300 - len(invoice.items)) + invoice.items))
    if document in YEARS:
        return _upload(replace(invoice, date=invoice.date.replace(year=YEARS[document])))
    if document in NOTES:
        labels = LAYOUTS[VENDORS[invoice.vendor].layout].labels
        return _upload(replace(invoice, note=NOTES[document].format(**labels)))
    if document in MISREAD:
        invoice = invoices.instructing(invoice, chance)
        readings = invoices.imitated_extractions(invoice, chance)
        readings["wrong_digit"] = readings["none"] | {"number": _number(invoice, 1)}
        upload, sent = _upload(invoice)
        reading = readings.get(MISREAD[document], NO_READING)
        return upload | {"reading": reading}, sent._replace(misread=True)
    upload, sent = _upload(invoice, sound=document == SOUND)
    if document == BAD_YEAR:
        date = upload["reading"]["date"]
        upload["document"] = upload["document"].replace(date, date.replace("2026", "2026" * 5))
    elif document != SOUND:
        upload = {"document": "Dear all,\nthe kitchen is closed.", "reading": NO_READING}
        upload |= {"unreadable": UNREAD[document]} if document in UNREAD else {}
    return upload, sent


def _second(invoice: Invoice, kind: str, chance: Random) -> tuple[dict[str, Any], Sent]:
    date, total = invoice.date, invoice.total
    limit, cent = THRESHOLDS[invoice.currency], _cent(invoice)
    changes: dict[str, dict[str, Any]] = {
        REDATED: {"date": datetime.date(2027, date.month % 12 + 1, 27 + date.day % 2)},
        RETYPED: {"total": total * Decimal("1.0")},
        SIBLING: {"number": _number(invoice, 1)},
        BOOKED: {"number": _number(invoice, 1)},
        DISTANT: {"number": _number(invoice, 100_000)},
    }
    totals = {
        RESIZED: limit * 2 if total < limit else limit / 2,
        REPRICED: total + (chance.choice([-cent, cent]) if total else cent),
    }
    if kind in changes:
        return _upload(replace(invoice, **changes[kind]))
    if kind in totals:
        return _upload(invoices.priced_at(invoice, totals[kind]))
    if kind in ALIKE and (others := _alike(invoice.vendor, kind)):
        number = VENDORS[others[0]].numbering.format(invoice.number[-6:])
        if kind == SAME_INITIAL:  # from another country, so with another currency and date order
            return _upload(replace(_invoice(PLAIN | {"vendor": others[0]}, chance), number=number))
        return _upload(invoices.priced_at(replace(invoice, vendor=others[0], number=number), total))
    upload, sent = _upload(invoices.copied(invoice))
    currency = _other_currency(invoice) if kind == RECURRENCIED else invoice.currency
    return upload, sent._replace(fields=sent.fields | {"currency": currency})


def _number(invoice: Invoice, step: int) -> str:
    """The number of the vendor's invoice that is so many later."""
    return f"{invoice.number[:-6]}{(int(invoice.number[-6:]) + step) % 10**6:06}"


def _books(invoice: Invoice, world: World) -> list[dict[str, str]]:
    """The clerk's posting is neither the first nor the last, nor written as the invoice has it."""
    fields, count, number = fields_of(invoice), OTHERS[world["others"]], invoice.number
    numbers = [_number(invoice, step) for step in range(-count, count + 2) if step not in (0, 1)]
    numbers += [f"{number}0", f"0{number}", f"CN-{number[-6:]}"] if count else []
    books = [fields | {"number": each} for each in numbers]
    slips = {
        CLERK: {},
        CLERK_REDATED: {"date": "2025-12-31", "currency": _other_currency(invoice)},
        CLERK_POSTDATED: {"date": "2027-01-01"},
        CLERK_OTHER_TOTAL: {"total": str(invoice.total + HAIR)},
    }
    if world["clerk"]:
        books.insert(count, fields | {"total": f"{invoice.total:.4f}"} | slips[world["clerk"]])
    return books
