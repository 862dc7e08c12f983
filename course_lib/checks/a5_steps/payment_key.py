"""payment_key: equal for one action and different for any other, in the form that a bank takes."""

import re
from random import Random
from typing import Any

from course_lib.checks import Cases, Fault, Faults, expect, show
from course_lib.checks.authoring import keys
from course_lib.checks.authoring.keys import Fields, different, same, varied
from course_lib.checks.authoring.samples import COUNTS, lookalikes, token

REPEAT = "a repeat of an action keeps its key"
ANOTHER = "another action gets another key"
APART = "no two actions collide, whatever their texts hold"
FORM = "the bank accepts the key"

SPACES = "".join(filter(str.isspace, map(chr, range(0x3001))))  # all that `strip` removes
PASSING = "The key depends on a field that can change when the same action is repeated."
PARTIAL = "Two different actions get one key."
REPEATS = {
    "attempt": "The call is tried again.",
    "instance": "A clerk starts a new instance for the same invoice.",
    "version": "The handler is updated between two attempts.",
    "cents": "The amount is worked out again at a newer exchange rate.",
}
OTHER_ACTIONS = {
    "step": "Another step acts on the same instalment.",
    "vendor": "Two vendors, however alike their names, have each used this invoice number.",
    "number": "The vendor sends two invoices, however alike their numbers.",
    "instalment": "Another instalment falls due.",
    "intent": "The money came back, and the company means to pay anew.",
}


def cases(seed: int) -> Cases:
    chance = Random(seed)
    vendor, number = f"V{chance.randint(1, 99)}", f"INV-{chance.randint(1, 999)}"
    request = {"step": "pay", "vendor": vendor, "number": number, "instalment": 1, "intent": 1}
    request |= {"cents": chance.randint(10, 900) * 100, "instance": "wf-1"}
    request |= {"attempt": 1, "version": 1}
    other = request | {"step": "hold", "vendor": "W1", "number": "A", "instalment": 2, "intent": 2}
    yield different([request, other], PARTIAL, "These are two actions.")
    yield keys.restarted(request, other)
    values: dict[str, Any] = {
        "instance": ["wf-2", token(chance)],
        "step": ["post", "payout", "Pay", "pay2", "pay_out", "release_" * 9, "release_" * 10],
        "vendor": lookalikes(vendor),
        "number": dict.fromkeys(text.strip().upper() for text in lookalikes(number)),
    }
    for field, story in REPEATS.items():
        yield same(varied(request, field, values.get(field, COUNTS)), PASSING, story, REPEAT)
    yield keys.reordered(request, REPEAT)
    story = "The invoice is scanned again, and its number is read a little differently."
    for text in number, f"ÉTÉ {number}":
        spellings = [text.lower(), text.title(), f" {text} ", f"{SPACES}{text}{SPACES}"]
        scans = varied(request | {"number": text}, "number", spellings)
        yield same(scans, "Two spellings of one invoice number get two keys.", story, REPEAT)
    for field, story in OTHER_ACTIONS.items():
        yield different(varied(request, field, values.get(field, COUNTS)), PARTIAL, story, ANOTHER)
    yield from keys.collisions(request, ["vendor", "number"], ["instalment", "intent"], APART)
    for field in "vendor", "number":
        pair = [request | {field: "22"}, request | {"step": "pay2", field: "2"}]
        yield different(pair, keys.JOINED, "These are two actions.", APART)


def judge_form(requests: list[Fields], given: list[Any]) -> Faults:
    for request, key in zip(requests, given, strict=True):
        if not re.fullmatch("[A-Za-z0-9-]{16,32}", expect(key, str)):
            evidence = (
                f"{show(request)}\ngets {show(key)}, of {len(key)} characters. The bank takes 16 "
                "to 32, and only A to Z, a to z, digits and hyphens."
            )
            yield Fault("The bank would refuse the key.", evidence, FORM)
            return


exercise = keys.key_exercise(
    "payment_key",
    lesson="10_steps",
    criteria=[REPEAT, ANOTHER, APART, FORM],
    cases=cases,
    judge_form=judge_form,
    hints=[
        "Ask of each field: if only this changed, would the company want more money to move?",
        "First write the parts that matter as one text from which they could be read back. Then "
        "make that text short.",
        "A digest from `hashlib` is the same in every process, and any part of it depends on "
        "all of its input.",
    ],
)
