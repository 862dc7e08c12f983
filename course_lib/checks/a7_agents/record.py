"""record: provenance in which each field follows one thing, and nothing private is kept."""

import hashlib
import re
from collections.abc import Iterator
from itertools import combinations, product
from random import Random
from typing import Any

from course_lib.checks import Case, Cases, Exercise, Fault, Faults, Mistake, example, expect, show
from course_lib.checks.authoring.samples import COUNTS, VENDORS, lookalikes, token
from course_lib.sim.restart import Program

FIELDS = ["input_ref", "prompt_version", "model_config", "result_fingerprint", "evaluation_version"]
INPUT, PROMPT, CONFIG, RESULT, EVALUATION = FIELDS
PRIVATE = "nothing private"
SHAPING = ["model", "temperature", "max_tokens", "seed"]
OTHER_SETTINGS = {"timeout": 30, "top_p": 0.9, "top_k": 40, "stop": ["END"], "stream": False}
OTHER_SETTINGS |= {"model_key": "k", "seed_phrase": "p", "tokens": 5, "Model": "m"}
Call = dict[str, Any]

RESTART = "a restart of the program"
LONG = "Read it well. " * 1000
MOVED = ["Read $text, then sum", "Read , then sum$text"]
LIMITS = {"net": 900, "tax": 20, "Tax": 20}
VALUES = [1, "1", True, 1.001, 1.002, None, "None", "null", 2**53, 2**53 + 1, 0, False, [], {}]
NESTINGS = [[1], [1, 1], [1, 2], [[1], 2], [1, [2]], {"b": 1}, [["b", 1]], {"b": 1, "c": 2}]
NESTINGS += [[2, 1], ["b", "c"], ["c", "b"], ["b, c"], [{"b": 1}, {"c": 2}], [{"c": 2}, {"b": 1}]]
OTHER_RULES = [{}, [], {"A": 1}, {"a.b": 1}, {"a": {"b": 1}, "c": 2}, {"a": {"b": 2, "c": 1}}]


def _changes(flat: Call) -> Iterator[tuple[str, str | None, list[Call]]]:
    """What differs among some calls, the one field that must show it, and each call's entries."""

    def each(name: str, *values: object) -> list[Call]:
        return [{name: value} for value in values]

    yield "the time", None, each("at", 99, 10**9)
    yield RESTART, None, [{}, {}]
    ids = ["", "x", "X", "-", "-1", "/", "x" * 90 + "1", "x" * 90 + "2"]
    yield "the document's id", INPUT, each("id", *(flat["id"] + ending for ending in ids))
    yield "the revision", INPUT, each("revision", *COUNTS)
    pairs = [{"id": "1" * n, "revision": int("1" * (3 - n))} for n in (1, 2)]
    yield "the id and the revision", INPUT, pairs
    yield "the document and its text", INPUT, [{}, {"id": "doc-x", "text": "Fir Labs 4.00"}]
    yield "the text alone", None, each("text", "Fir Labs 4.00", "Give the", "Elm Print 9.00\n" * 99)
    yield "the template", PROMPT, each("template", *lookalikes(flat["template"]), *MOVED)
    yield "the template", PROMPT, each("template", *(f"{LONG}{end}{LONG}" for end in "12"))
    yield "the model", CONFIG, each("model", "reader", "Reader:2026-01", ...)
    yield "the temperature", CONFIG, each("temperature", 0, 0.7, 0.70001, 1, 2.5, None, ...)
    yield "the most tokens", CONFIG, each("max_tokens", 0, 10, 100_000, None, ...)
    yield "the seed", CONFIG, each("seed", ..., 0, None, -1, 2**53 + 1)
    yield "the settings", CONFIG, [{}, dict.fromkeys(SHAPING, ...)]
    yield "the key", None, each("api_key", "sk-first", "sk-rotated")
    yield "other settings", None, [{}, dict.fromkeys(OTHER_SETTINGS, 5)]
    replies = ["total: 12 €", " Total:  12 €\r\n", "cafe\u0301 12", '{"total":  12}', LONG]
    yield "the reply", RESULT, each("reply", *replies, "", "\ufeff12\0", "```\n12\n```")
    yield "the order of a list", EVALUATION, each("rules", {"a": [1, 2]}, {"a": [2, 1]})
    orders = LIMITS, dict(reversed(LIMITS.items()))
    yield "the order of the rules' keys", None, each("rules", *orders)
    yield "the order of keys inside the rules", None, [{"rules": {"a": {"b": o}}} for o in orders]
    deep = [{"a": [o, [{"b": {"c": {"d": [o]}}}]]} for o in orders]
    yield "the order of keys inside a list", None, each("rules", *deep)
    yield "a text in the rules", EVALUATION, [{"rules": {"a": text}} for text in lookalikes("EUR")]
    others = [{"a": value} for value in VALUES + NESTINGS] + OTHER_RULES
    yield "the rules", EVALUATION, each("rules", *others)


def cases(seed: int) -> Cases:
    chance = Random(seed)
    flat: Call = OTHER_SETTINGS | {
        "id": f"doc-{chance.randrange(1000)}",
        "revision": chance.randrange(1, 5),
        "text": f"{chance.choice(VENDORS)} account {token(chance)}",
        "template": f"Give the {chance.choice(['total', 'net', 'tax'])} of: $text",
        "model": f"reader-{chance.randrange(9)}",
        "temperature": 0,
        "max_tokens": chance.randrange(50, 500),
        "api_key": f"sk-{token(chance)}",
        "reply": f"Pay to {token(chance)}",
        "rules": {"currency": "EUR", "limits": LIMITS},
        "at": chance.randrange(1000, 9000),
    }
    hidden = {chance.choice(["headers", "extra", "proxy", "session"]): {"cookie": token(chance)}}

    def call(flat: Call) -> Call:
        names = [n for n in [*SHAPING, *OTHER_SETTINGS, "api_key"] if flat.get(n, ...) is not ...]
        return {
            "document": {name: flat[name] for name in ("id", "revision", "text")},
            "prompt": flat["template"].replace("$text", flat["text"]),
            "settings": {name: flat[name] for name in names} | hidden,
        } | {name: flat[name] for name in ("template", "reply", "rules", "at")}

    for what, field, changes in _changes(flat):
        calls = [call(flat | change) for change in changes]
        yield example(field, calls=calls, restart=what == RESTART, what=what, field=field)


def observe(answer: Any, case: Case) -> list[object]:
    program, records = Program(answer) if case["restart"] else None, list[object]()
    for number, call in enumerate(case["calls"]):
        record = (program.start(number) if program else answer)(call)
        records.append(dict(record) if isinstance(record, dict) else record)  # it may be reused
    return records


def _leaks(call: Call, record: dict[str, Any]) -> Faults:
    *_, hidden = call["settings"].values()
    secrets = {
        "The document's text": call["document"]["text"],
        "The reply": call["reply"].strip(),
        "The API key": call["settings"]["api_key"],
        "A secret in another setting": hidden["cookie"],
    }
    shown = {field: show(value, 10_000) for field, value in record.items()}
    for (what, secret), field in product(secrets.items(), record):
        if secret and secret in shown[field]:
            evidence = f"{show(secret)} can be read in {show(field)}: {show(record[field])}."
            yield Fault(f"{what} is in the record.", evidence, PRIVATE)


def _forms(call: Call, record: dict[str, Any]) -> Faults:
    def fault(field: str, misconception: str, given: object) -> Fault:
        evidence = f"Given {show(given)},\nyour {show(field)} is {show(record[field])}."
        return Fault(misconception, evidence, field)

    document, settings, config = call["document"], call["settings"], record[CONFIG]
    if not (isinstance(record[INPUT], str) and document["id"] in record[INPUT]):
        yield fault(INPUT, "The reference is no string with the document's id in it.", document)
    if type(config) is not dict or any(config.get(n, ...) != settings.get(n, ...) for n in SHAPING):
        yield fault(CONFIG, "One of the four settings is lost, changed or made up.", settings)
    elif config.keys() - SHAPING:
        yield fault(CONFIG, "A setting is kept that is not on the list.", settings)
    for field, source in [(PROMPT, "template"), (RESULT, "reply"), (EVALUATION, "rules")]:
        if not (isinstance(record[field], str) and re.fullmatch("[0-9a-fA-F]{64}", record[field])):
            yield fault(field, "A fingerprint is not a string of 64 hex digits.", call[source])
    if str(record[RESULT]).lower() != hashlib.sha256(call["reply"].encode()).hexdigest():
        yield fault(RESULT, "The fingerprint is not that of the reply as it came.", call["reply"])


def judge(case: Case, observation: Any) -> Faults:
    records = [expect(record, dict[str, Any]) for record in observation]
    made = list(zip(case["calls"], records, strict=True))
    for call, record in made:
        if missing := [field for field in FIELDS if field not in record]:
            raise Mistake("The record lacks a field.", f"It has no {show(missing[0])}.")
        yield from _leaks(call, record)
        if extra := [field for field in record if field not in FIELDS]:
            yield Fault("The record has more than five fields.", f"It has {show(extra)}.", PRIVATE)
        yield from _forms(call, record)
    for field in FIELDS:
        does = "misses a change of" if field == case["field"] else "changes with"
        for (a, first), (b, second) in combinations(made, 2):
            if (first[field] == second[field]) == (field == case["field"]):
                parts = [part for part in a if repr(a[part]) != repr(b[part])]
                lines = [f"  {part}: {show(call[part], 400)}" for part in parts for call in (a, b)]
                setting = "Two calls differ in this:" if lines else "One call is recorded twice."
                ending = f"It is {show(first[field])}, then {show(second[field])}."
                evidence = "\n".join([setting, *lines, ending])
                yield Fault(f"`{field}` {does} {case['what']}.", evidence, field)
                break


exercise = Exercise(
    name="record",
    lesson="13_model_and_agent_nodes",
    criteria=[*FIELDS, PRIVATE],
    cases=cases,
    inputs=["calls", "restart"],
    observe=observe,
    judge=judge,
    describe=lambda case: show(case["calls"][0], 600),
    hints=[
        "For each field, find the one part of the call that it may depend on.",
        "Pick the settings that you know, since you cannot list all that might be secret. "
        "A temperature of 0 is a setting too.",
        "`hashlib` takes bytes, and `str` of a dict shows its keys in the order of insertion. "
        "`json.dumps` has an option that sorts them at every depth.",
    ],
)
