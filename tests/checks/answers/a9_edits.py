"""Answers to assignment 9 that differ from its solution by an edit or two. Model-labelled.

Each is a list of texts to find and what replaces them.
"""

import json
from pathlib import Path

NOTEBOOK = Path(__file__).parents[3] / "solutions/a9_invoice_posting/a9_invoice_posting.ipynb"

ASK_KEY = 'effect="approvers",\n            key=["input.source", "input.id"]'
SEND_KEY = 'effect="notifier",\n            key=["input.source", "input.id"]'
POST_KEY = 'key=["validate.vendor", "validate.number"]'
ASK = "await services.approvers.ask(context.instance_id, invoice, key=context.key)"
EXTRACT = 'reading = await services.extraction.extract(context.input["file"])'
FIND = "return await services.accounts.find(context.key)"
SEARCH = 'found = standing(invoice, await services.accounts.search(invoice["vendor"]))'
SEARCHING = 'await services.accounts.search(invoice["vendor"])'
CONFIRM = 'return standing(context.results["validate"], [context.results["post"]])'
ASK_TERMS = "attempts=3,\n            timeout=30,\n        ),\n        Approval"
POST_TERMS = 'errors=["refused"],\n        attempts=3,\n        timeout=30,'
TOP = "import hashlib\n"
GLOBALS = TOP, f"{TOP}import asyncio, os, time, uuid\n\nRUN = uuid.uuid4().hex\nSEEN = {{}}\n"
CENTS = 'invoice | {"total": str(round(Decimal(invoice["total"]), 2))}'
OBJECTIONS = ":= objections(fields, reading)"
EVENT = 'context.input["source"], context.input["id"]'


def solution_with(edits):
    """The solution's imports and answer cells, edited, as one module."""
    cells = json.loads(NOTEBOOK.read_bytes())["cells"]
    imports, *rest = (cell for cell in cells if cell["cell_type"] == "code")
    answers = [cell for cell in rest if cell["metadata"].get("nbgrader", {}).get("solution")]
    source = "\n\n".join("".join(cell["source"]) for cell in [imports, *answers])
    for old, new in edits:
        assert old in source, f"the solution no longer holds {old}"
        source = source.replace(old, new)
    return source


def lines(*each):
    """As they stand in a handler."""
    return "\n        ".join(each)


def keyed(call, key):
    return [GLOBALS, (call, call.replace("context.key", key))]


def post_keyed(key):
    return [*keyed(FIND, key), ('["reference"], key=context.key', f'["reference"], key={key}')]


def terms(old, new):
    return [(old, old.replace("attempts=3", "**dict(" + new + ")").replace("timeout=30,", ""))]


def searching(catch, then="postings = []"):
    handler = lines("try:", f"    postings = {SEARCHING}", f"except {catch}:", f"    {then}")
    return [GLOBALS, (SEARCH, lines(handler, "found = standing(invoice, postings)"))]


def searching_again(attempts):
    """Once the manager has said yes."""
    step = (
        'Step("again", after=["approval.approved"], errors=["duplicate", "reissued"], '
        f"attempts={attempts}, timeout=30)"
    )
    return [
        ('"size.small", "approval.approved"', '"size.small", "again"'),
        ('Choice("confirm"', f'{step}, Choice("confirm"'),
        ("dedupe, confirm)", "dedupe, confirm, again=dedupe)"),
        *((f'"dedupe.{e}"', f'"dedupe.{e}", "again.{e}"') for e in ["duplicate", "reissued"]),
    ]


def finding(catch):
    return [GLOBALS, (FIND, lines("try:", f"    {FIND}", f"except {catch}:", "    return None"))]


def reconciled_by_search(choice):
    return [(FIND, lines('invoice = context.results["validate"]', f"books = {SEARCHING}", choice))]


UNSTABLE_KEYS = {
    "hash": "str(hash(context.key))",
    "a global uuid": "RUN + context.key",
    "today": "f'{datetime.date.today()}{context.key}'",
    "the month": "f'{datetime.datetime.now():%Y-%m}{context.key}'",
    "the pid": "f'{os.getpid()}{context.key}'",
    "the attempt": "f'{context.attempt}{context.key}'",
    "a remembered uuid": "SEEN.setdefault(context.key, uuid.uuid4().hex)",
}

WRONG = {
    "reference": {
        "fifteen digits": [("[:32]", "[:15]")],
        "leading zeros": [('upload["id"]]', 'upload["id"].lstrip("0")]')],
        "first 200 characters": [("event.encode()", "event[:200].encode()")],
        "salted": [GLOBALS, ("event.encode()", "(RUN + event).encode()")],
    },
    "parse": {
        "last labelled line": [("rows = rows[: end + 1]", "rows = rows")],
        "label in the first two cells": [("for cell in row[:-1]}", "for cell in row[:-1][:2]}")],
        "strips the decimal mark": [("Decimal(digits.", 'Decimal(digits.strip(".,").')],
        "five cells": [("len(row) == 4", "len(row) >= 4")],
        "four-cell note": [
            ("rows = rows[: end + 1]", "whole, rows = rows, rows[: end + 1]"),
            ("[row for row in rows if len", "[row for row in whole if len"),
        ],
        "through a float": [
            (
                'Decimal(digits.replace(layout.decimal_mark, "."))',
                'Decimal(str(float(digits.replace(layout.decimal_mark, "."))))',
            )
        ],
        "huge year": [("ArithmeticError)", '__import__("decimal").InvalidOperation)')],
        "minus counts": [
            ('if kind == "credit_note" else', 'if kind == "credit_note" or "-" in cell else')
        ],
        "label next to its value": [
            ("for cell in row[:-1]}", 'for cell in (row[:1] if "%" in str(row) else row[-2:-1])}')
        ],
        "any white space": [('line.split("  ")', r're.split(r"\s\s", line)')],
        "ends at a blank line": [("text.splitlines()", r'text.split("\n\n")[0].splitlines()')],
        "headings by their text": [("4][1:]", '4 and row[-1] != layout.columns["amount"]]')],
        "the table ends at the net": [
            (
                "[row for row in rows if len",
                '[row for row in rows[: [layout.labels["net"] in r for r in rows].index(True)] '
                "if len",
            )
        ],
        "a mark at the end": [("Decimal(digits.", "Decimal(digits.rstrip(layout.decimal_mark).")],
        "labels in another case": [
            ("for cell in row[:-1]}", "for each in row[:-1] for cell in (each, each.capitalize())}")
        ],
        "adds a century": [('date(part["y"],', 'date(part["y"] + 2000 * (part["y"] < 100),')],
        "a label at either end": [
            ("for cell in row[:-1]}", "for cell in row[:-1][:1] + row[-2:-1]}")
        ],
        "any date mark": [("cell.split(layout.date_mark)", 're.split("[./-]", cell)')],
    },
    "objections": {
        "digits as integers": [
            (
                're.findall("[0-9]", reading["total"])',
                'list(re.sub(r"\\D", "", reading["total"]).lstrip("0"))',
            ),
            ('str(fields["total"]))', 'str(fields["total"]).lstrip("0."))'),
        ],
        "dollar sign": [("re.fullmatch(numbering,", 're.match(numbering + "$",')],
        "float sums": [
            (
                'fields["net"] + fields["tax"] != fields["total"]',
                'float(fields["net"] + fields["tax"]) != float(fields["total"])',
            )
        ],
        "two places": [('str(fields["total"])', "f\"{fields['total']:.2f}\"")],
    },
    "standing": {
        "floats": [
            (
                'Decimal(each["total"]) == Decimal(invoice["total"])',
                'float(each["total"]) == float(invoice["total"])',
            )
        ],
        "leading zeros": [('each["number"])', 'each["number"].lstrip("0"))')],
        "ours anywhere": [
            ('invoice["reference"] for each in same', 'invoice["reference"] for each in postings')
        ],
    },
    "routing_part": {
        "zero is small": [("0 < Decimal", "0 <= Decimal")],
        "the vendor's threshold": [
            (
                '"currency"], 0)',
                '"currency"] in THRESHOLDS and VENDORS[invoice["vendor"]].currency, 0)',
            )
        ],
        "a cent at least": [("0 < Decimal", 'Decimal("0.01") <= Decimal')],
        "float": [('0 < Decimal(invoice["total"])', '0 < float(invoice["total"])')],
    },
    "approval_part": {
        "half an hour of grace": [("expires=EXPIRY", "expires=EXPIRY + 1800")],
        "a minute short": [("expires=EXPIRY", "expires=EXPIRY - 60")],
        "waits 31 minutes": terms(ASK_TERMS, "attempts=3, timeout=1860"),
        "a total in cents": [(ASK, ASK.replace("invoice", CENTS))],
        "waits out every throttle": [
            GLOBALS,
            (ASK_TERMS, ASK_TERMS.replace("timeout=30,", "")),
            (
                ASK,
                lines(
                    "while True:",
                    "    try:",
                    f"        return await asyncio.wait_for({ASK.removeprefix('await ')}, 30)",
                    "    except StepError as error:",
                    '        if error.code != "throttled":',
                    "            raise",
                    "        await asyncio.sleep(error.retry_after)",
                ),
            ),
        ],
        "joined key": keyed(ASK, f'"::".join([{EVENT}])'),
        "a failed request is a no": [
            ('after=["approval.rejected"]', 'after_any=["approval.rejected", "ask.failed"]')
        ],
    },
    "posting_part": {
        "key with the month": post_keyed('context.key + context.results["validate"]["date"][5:7]'),
        "key with the branch": post_keyed('context.key + context.results["size"]'),
        **{f"key from {name}": post_keyed(key) for name, key in UNSTABLE_KEYS.items()},
        **{
            f"key with the {name}": [(POST_KEY, f'{POST_KEY[:-1]}, "validate.{name}"]')]
            for name in ["date", "total", "reference"]
        },
        "hash, and a search": [
            *keyed('["reference"], key=context.key', UNSTABLE_KEYS["hash"]),
            *reconciled_by_search(
                'return next((p for p in books if p["number"] == invoice["number"]), None)'
            ),
        ],
        "error is absent": finding("StepError"),
        "reconcile says True": [(FIND, FIND + " is not None")],
        "reconcile looks at the last": reconciled_by_search(
            'return next((p for p in books[-1:] if p["number"] == invoice["number"]), None)'
        ),
        "reconcile takes the last": reconciled_by_search("return books[-1] if books else None"),
        "a total in cents": [("invoice, reference=", f"{CENTS}, reference=")],
        "trusts a refusal": [('reconcile="look_up",', 'reconcile="look_up", trust_refusal=True,')],
        "a float total": [
            ("invoice, reference=", 'invoice | {"total": str(float(invoice["total"]))}, reference=')
        ],
    },
    "notice_part": {
        "a float total": [
            (
                '["uploader"], invoice',
                '["uploader"], invoice | {"total": str(float(invoice["total"]))}',
            )
        ],
        "a total in cents": [('["uploader"], invoice', f'["uploader"], {CENTS}')],
        "lower case": [('["uploader"], invoice', '["uploader"].lower(), invoice')],
        "key on the id": [(SEND_KEY, SEND_KEY.replace('"input.source", ', ""))],
        "only a refusal goes to a human": [
            (SEND_KEY, SEND_KEY + ', errors=["refused"]'),
            ("notify.failed", "notify.refused"),
        ],
        "unknown completes": [
            ('"completed", after=["notify"]', '"completed", after_any=["notify", "notify.unknown"]')
        ],
    },
    "invoice_workflow": {
        "error is no postings": searching("StepError"),
        "goes on after a silent search": [
            ('after=["dedupe"]', 'after_any=["dedupe", "dedupe.timed_out"]')
        ],
        "no reading, no objections": [
            ("found := objections(", 'found := reading["total"] and objections(')
        ],
        "number in capitals": [('labels["number"]]', 'labels["number"]].upper()')],
        "recomputes the tax": [
            (
                "found := objections(fields, reading)",
                'found := objections(fields, reading) or fields["tax"] > fields["net"] / 4 '
                'and {"total"}',
            )
        ],
        "reference cut short": [
            ("reference(context.input)", f'"".join([{EVENT}])[:32]'),
        ],
        "last posting only": [(SEARCHING, f"({SEARCHING})[-1:]")],
        "last twenty postings": [(SEARCHING, f"({SEARCHING})[-20:]")],
        "returns its verdict": [("raise StepError(found)", "return found")],
        "confirm knows no reissue": [(CONFIRM, CONFIRM + '.replace("reissued", "duplicate")')],
        "scan not listed": [(', "image_only"]', "]")],
        "the search has a deadline": [
            ('"reissued"], **patient', '"reissued"], deadline=620, **patient')
        ],
        "zero is small": [("0 < Decimal", "0 <= Decimal")],
        "the last failed search is no postings": searching(
            "StepError as error",
            lines('if context.attempt < 3 or error.code == "refused": raise', "    postings = []"),
        ),
        "postings in its currency": [
            (SEARCHING, f'[p for p in {SEARCHING} if p["currency"] == invoice["currency"]]')
        ],
        "one variable for all uploads": [
            GLOBALS,
            (
                SEARCH,
                lines(
                    'SEEN["invoice"] = invoice',
                    f"postings = {SEARCHING}",
                    'found = standing(SEEN["invoice"], postings)',
                ),
            ),
        ],
        "the manager will check the lines": [
            (
                '!= fields["net"],',
                '!= fields["net"] and fields["total"] < THRESHOLDS[fields["currency"]],',
            )
        ],
        "a second search with two attempts": searching_again(attempts=2),
        "first hundred postings": [(SEARCHING, f"({SEARCHING})[:100]")],
        "one search for each vendor": [
            GLOBALS,
            (SEARCHING, f'SEEN.setdefault(invoice["vendor"], {SEARCHING})'),
        ],
        "numbers by their digits": [
            ('invoice["number"]\n', 'invoice["number"][-6:]\n'),
            ('each["number"])', 'each["number"][-6:])'),
        ],
        "key of currency and digits": post_keyed(
            '"{currency}".format(**context.results["validate"])'
            ' + context.results["validate"]["number"][-6:]'
        ),
        "key of initial and digits": post_keyed(
            'context.results["validate"]["vendor"][0] + context.results["validate"]["number"][-6:]'
        ),
        "confirm compares texts": [
            (
                CONFIRM,
                lines(
                    'ours, theirs = context.results["validate"], context.results["post"]',
                    'return standing(ours, [theirs]) if ours["total"] == theirs["total"] else ""',
                ),
            )
        ],
        "the last attempt validates nothing": [
            (
                OBJECTIONS,
                ":= context.attempt < 3 and objections(fields, reading)",
            )
        ],
        "waits that add up": [('"timeout": 30}', '"timeout": 30, "backoff": 4 * 86400}')],
        "only the first line is added": [('sum(fields["lines"])', 'fields["lines"][0]')],
        "the total in cents": [
            (
                "{name: str(fields[name]) for name in names}",
                '{n: str(round(fields[n], 2) if n == "total" else fields[n]) for n in names}',
            )
        ],
        "postings up to its date": [
            (SEARCHING, f'[p for p in {SEARCHING} if p["date"] <= invoice["date"]]')
        ],
        "too old": [(OBJECTIONS, OBJECTIONS + ' or fields["date"] < "2020" and {"date"}')],
        "in the future": [(OBJECTIONS, OBJECTIONS + ' or fields["date"] > "2040" and {"date"}')],
        "reads only the start": [("return text  #", "return text[:8192]  #")],
        "a throttled model is skipped": [
            (
                EXTRACT,
                lines(
                    "try:",
                    f"    {EXTRACT}",
                    "except StepError:",
                    '    reading = {"total": str(fields["total"])}',
                ),
            )
        ],
        "a note wins": [("rows = rows[: end + 1]", "rows = rows")],
    },
}

RIGHT = {
    "reference": {
        "sixteen digits": [("[:32]", "[:16]")],
        "a number": [
            (
                "hashlib.sha256(event.encode()).hexdigest()[:32]",
                "str(int.from_bytes(hashlib.sha256(event.encode()).digest()[:8]))",
            )
        ],
    },
    "parse": {
        "first line wins": [("for row in rows for", "for row in rows[::-1] for")],
    },
    "approval_part": {
        "instance as key": keyed(ASK, "context.instance_id"),
        "patient": terms(ASK_TERMS, "attempts=6, timeout=900, backoff=60"),
        "opens first": [
            ('after=["ask"], expires', 'after=["size.large"], expires'),
            (
                'End("declined"',
                'End("completed", after=["ask", "approval.approved"]), End("declined"',
            ),
        ],
        "journalled uuid": [
            GLOBALS,
            ('after=["size.large"]', 'after=["token"]'),
            (ASK_KEY, 'effect="approvers", key=["token"]'),
            ('Approval("approval"', 'Step("token", after=["size.large"]), Approval("approval"'),
            (".bind(ask)", ".bind(ask, token=lambda context: uuid.uuid4().hex)"),
        ],
    },
    "posting_part": {
        "reconcile finds only its own": reconciled_by_search(
            'return next((p for p in books if p["reference"] == invoice["reference"]), None)'
        ),
        "looks first": [
            (
                "return await services.accounts.post(",
                "return await services.accounts.find(context.key) or await services.accounts.post(",
            )
        ],
        "slow": terms(POST_TERMS, "attempts=4, timeout=86400, backoff=3600"),
    },
    "notice_part": {
        "posting as key": [(SEND_KEY, 'effect="notifier", key=["post.id"]')],
    },
    "invoice_workflow": {
        "random reference": [GLOBALS, ("reference(context.input)", "uuid.uuid4().hex")],
        "a second search": searching_again(attempts=3),
        "refusal is unreadable": [('+= ["unknown_layout"]', '+= ["unknown_layout", "refused"]')],
    },
}
