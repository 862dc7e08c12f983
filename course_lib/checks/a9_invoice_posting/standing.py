"""standing: is this invoice in the books already, and whose posting is it?"""

from decimal import Decimal
from itertools import permutations
from random import Random

from course_lib.cases import invoices
from course_lib.checks import Case, Cases, example, function_exercise, show
from course_lib.checks.a9_invoice_posting.worlds import fields_of
from course_lib.checks.authoring.samples import token

IDENTITY, AMOUNT = "one invoice is one vendor and one number", "tells a duplicate from a reissue"
OURS, ORDER = "knows its own posting", "looks at all of the postings"
NOT_THIS = "A posting with another number is taken for this invoice's."
NOT_REISSUED = "An invoice posted with another total is not seen as reissued."
AS_TEXTS = "Totals are compared as texts, and not as amounts."
NOT_OURS = "The instance's own posting is not recognised."
BY_REFERENCE = "Another invoice's posting counts, because it has this reference."
SEVERAL = "Each posting alone is judged rightly, but several together are not."
# Books to try (split by commas), the standing, the criterion, and the mistake. A word is one
# posting, and says how it differs from the invoice; + joins differences.
KINDS = [
    ("", "new", IDENTITY, "An invoice is not new although the books are empty."),
    ("same", "duplicate", IDENTITY, "A second upload of an invoice is not seen as a duplicate."),
    ("vendor", "new", IDENTITY, "Two vendors that use one number are taken for one invoice."),
    ("branch, capitals", "new", IDENTITY, "Two vendors with similar names are taken for one."),
    ("shifted", "new", IDENTITY, "A vendor and a number that are joined into one text collide."),
    ("number, longer, shorter, prefix, zero, case, spaced", "new", IDENTITY, NOT_THIS),
    ("date", "duplicate", IDENTITY, "Another date is taken to make another invoice."),
    ("currency", "duplicate", IDENTITY, "The currency is compared, though the table does not."),
    ("more, less, tenfold, minus, hair, nothing", "reissued", AMOUNT, NOT_REISSUED),
    ("more+date, more+clerk", "reissued", AMOUNT, NOT_REISSUED),
    ("typed+clerk, whole, padded", "duplicate", AMOUNT, AS_TEXTS),
    ("ours, ours+more, ours+date", "ours", OURS, NOT_OURS),
    ("same, like_ours, OURS", "duplicate", OURS, "Another's posting is taken for our own."),
    ("ours+number, ours+vendor", "new", OURS, BY_REFERENCE),
    ("vendor same number", "duplicate", ORDER, "Some of the postings are overlooked."),
    ("vendor+more number+less", "new", ORDER, SEVERAL),
    ("more same less", "duplicate", ORDER, SEVERAL),
    ("same ours more, same ours+more", "ours", ORDER, SEVERAL),
    ("same ours+number, same same", "duplicate", ORDER, SEVERAL),
    ("more less", "reissued", ORDER, SEVERAL),
    ("number more vendor", "reissued", ORDER, "The total of another invoice's posting is used."),
]


def cases(seed: int) -> Cases:
    chance = Random(seed)
    for books, expected, criterion, mistake in KINDS:
        for words in books.split(","):
            for case in _in_each_order(words.split(), chance):
                yield example(criterion, **case, expected=expected, mistake=mistake)


def _in_each_order(words: list[str], chance: Random) -> Cases:
    vendor = chance.choice(["Kranzwerder Technik KG", "Firnhalde Systems AG"])
    made = invoices.invent(chance, vendor)
    number, cent = made.number + "A", Decimal("0.01")
    total = Decimal(chance.randrange(10, 900) * 10) + Decimal("0.00")
    invoice = fields_of(made) | {
        "number": number,
        "total": str(total),
        "reference": "r" + token(chance),
    }
    changes = {
        "same": {},
        "vendor": {"vendor": "Saltmeridian Shipping Co."},
        "branch": {"vendor": f"{vendor} Nord"},
        "capitals": {"vendor": vendor.upper()},
        "shifted": {"vendor": vendor + number[0], "number": number[1:]},
        "number": {"number": invoices.invent(chance, vendor).number + "B"},
        "longer": {"number": number + "0"},
        "shorter": {"number": number[:-1]},
        "prefix": {"number": "X" + number},
        "zero": {"number": "0" + number},
        "case": {"number": number.lower()},
        "spaced": {"number": number + " "},
        "date": {"date": "2025-12-31"},
        "currency": {"currency": "USD"},
        "more": {"total": str(total + cent)},
        "less": {"total": str(total - cent)},
        "tenfold": {"total": f"{total * 10:.0f}"},
        "minus": {"total": str(-total)},
        "hair": {"total": f"{total}{1:018}"},
        "nothing": {"total": "0.00"},
        "typed": {"total": str(total)[:-1]},
        "whole": {"total": f"{total:.0f}"},
        "padded": {"total": f"0{total}0"},
        "clerk": {"reference": "clerk"},
        "ours": {"reference": invoice["reference"]},
        "OURS": {"reference": invoice["reference"].upper()},
        "like_ours": {"reference": invoice["reference"] + "0"},
    }
    for order in dict.fromkeys(permutations(words)):
        postings = [
            {"id": f"P-{place}", **invoice, "reference": token(chance)}
            | {field: new for name in names.split("+") for field, new in changes[name].items()}
            for place, names in enumerate(order, 1)
        ]
        yield {"invoice": invoice, "postings": postings}


def describe(case: Case) -> str:
    postings = "".join(f"\n  {show(posting)}" for posting in case["postings"]) or " none"
    return f"the invoice\n  {show(case['invoice'])}\nand these postings:{postings}"


exercise = function_exercise(
    "standing",
    lesson="14_invoice_posting",
    criteria=[IDENTITY, AMOUNT, OURS, ORDER],
    cases=cases,
    inputs=["invoice", "postings"],
    returns=str,
    describe=describe,
    hints=[
        "First keep only the postings of this invoice. Then ask the table's questions.",
        '`"120.5"` and `"120.50"` are different strings. What are they as `Decimal`s?',
    ],
)
