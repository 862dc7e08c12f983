"""Other answers to assignment 4."""

import base64
import hashlib
import hmac
import json
import re
import uuid
from contextlib import nullcontext
from datetime import datetime
from unittest.mock import patch

from course_lib.ingress import Refused, read_event

COLLISIONS = {
    "counted": (["2", "x" * 13], ["x" * 12, "x"]),
    "stripped": (["/portal", "7"], ["/portal", "|7"]),
    "doubled": (["||", "|x"], ["|||", "x"]),
    "escaped": (["~", "|x"], ["|~", "x"]),
}


def searching(signed_at, window, keep):
    fresh = range(signed_at - window, signed_at + window + 1)
    return next(([now - keep, now] for now in reversed(fresh) if now - keep in fresh), None)


def ledger(
    key=lambda e: json.dumps([e["source"], e["id"]]),
    renew=("duplicate",),
    old=lambda age, keep: age >= keep,
    purge=True,
    overwrite=False,
    data=lambda e: e["data"],
    same=lambda old, new: old == new,
):
    def admit(memory, event, now, keep):
        for name in list(memory) if purge else [key(event)]:
            if name in memory and old(now - memory[name]["at"], keep):
                memory.pop(name)
        if key(event) not in memory:
            memory[key(event)] = {"data": data(event), "at": now}
            return "new"
        record = memory[key(event)]
        verdict = "duplicate" if same(record["data"], data(event)) else "conflict"
        record["at"] = now if verdict in renew else record["at"]
        record["data"] = data(event) if overwrite else record["data"]
        return verdict

    return admit


def by_serial_number(memory, event, now, keep):
    """Its dict keys say nothing about the event, so equal ones are no collision."""
    by_pair = dict(memory.values())
    verdict = ledger()(by_pair, event, now, keep)
    memory.clear()
    memory.update(enumerate(by_pair.items()))
    return verdict


def payment(line):
    return line["date"], line["payer"], line["reference"], line["cents"]


def counting(encode=repr, fields=payment, among=payment):
    def payment_ids(lines):
        for place, line in enumerate(lines):
            later = sum(among(other) == among(line) for other in lines[place:])
            yield encode((*fields(line), later))

    return payment_ids


NUMBERS = {}


def from_a_register(lines):
    return [str(NUMBERS.setdefault(key, len(NUMBERS))) for key in counting(tuple)(lines)]


def verifier(
    clock=lambda now, t: now,
    stale=lambda age: abs(age) > 120,
    enough=any,
    tidy=lambda body: body,
    catch=(KeyError, ValueError, OverflowError),
    same=lambda ours, theirs: ours == theirs,
    digits=lambda t: t.isascii() and t.isdigit(),
    signed=str,
    end=lambda until: float("inf") if until is None else until,
):
    def verify(header, body, keys, now):
        try:
            parts = dict(part.split("=", 1) for part in header.split(","))
            t = parts.pop("t")
            if not digits(t) or stale(now - int(t)):
                return False
        except catch:
            return False
        at, message = clock(now, int(t)), signed(t).encode() + b"." + tidy(body)
        return enough(
            name in keys
            and keys[name]["from"] <= at < end(keys[name]["until"])
            and same(hmac.new(keys[name]["secret"], message, hashlib.sha256).hexdigest(), theirs)
            for name, theirs in parts.items() or [("", "")]
        )

    return verify


def by_library(event):
    try:
        read_event(event)
    except Refused as refusal:
        return refusal.stage
    return "accepted"


def classifier(whole=lambda n: type(n) is int, spec=lambda e: by_library(e) != "spec", nulls=False):
    def classify(event):
        if not spec(event):
            return "spec"
        names = {name for name in event if nulls or event[name] is not None}
        if names - {"specversion", "id", "source", "traceparent"} == {
            *["type", "subject", "time", "data"]
        }:
            match event:
                case {
                    "type": "com.example.invoice.received",
                    "time": str(time),
                    "data": dict(data),
                }:
                    sound = isinstance(data.get("invoice"), str) and data["invoice"]
                    sound = sound and len(data) == 2 and whole(data.get("cents"))
                    if sound and data["cents"] > 0 and time[-1] == "Z":
                        return "accepted"
        return "profile"

    return classify


def lax_time(event):
    try:
        datetime.fromisoformat(event.get("time") or "2026-01-01")
    except (TypeError, ValueError):
        return False
    return by_library(event | {"time": None}) != "spec"


def ingress(
    order="size genuine fresh slot parse profile",
    atomic=True,
    version=lambda desk: desk.version,
    extra=lambda headers, body: {},
    unaudited=(),
    run=False,
    conflict=409,
    creating=("new",),
    harmless=lambda event: False,
):
    def receive(desk, headers, body):
        parsed = []

        def parse():
            try:
                parsed.append(desk.parse(body))
            except ValueError:
                return False
            return True

        tests = {
            "size": (413, lambda: len(body) <= desk.largest),
            "genuine": (401, lambda: desk.genuine(headers, body)),
            "fresh": (401, lambda: desk.fresh(headers)),
            "slot": (429, desk.take_slot),
            "parse": (400, parse),
            "profile": (422, lambda: desk.in_profile(parsed[0])),
            "admit": (
                0,
                lambda: parsed[0].keys() == {"source", "id", "data"} or desk.admit(parsed[0]),
            ),
        }
        status = next((tests[name][0] for name in order.split() if not tests[name][1]()), None)
        if status is None:
            with desk.transaction() if atomic else nullcontext():
                verdict, instance_id = desk.admit(parsed[0])
                if verdict in creating:
                    desk.create(instance_id, version(desk))
                    run and desk.run(instance_id)
            verdict = "duplicate" if verdict == "conflict" and harmless(parsed[0]) else verdict
            status = {"new": 202, "duplicate": 200, "conflict": conflict}[verdict]
        if status >= 400 and status not in unaudited:
            desk.audit({"status": status} | extra(headers, body))
        return [status, instance_id if status < 400 else None]

    return receive


UNCREATED = set()


def mending_from_memory(desk, headers, body):
    """It has no transaction, and counts on a variable that a power cut wipes."""
    create, admit = desk.create, desk.admit

    def admit_and_create(event):
        verdict, instance_id = admit(event)
        if verdict == "new":
            UNCREATED.add(instance_id)
        if instance_id in UNCREATED:
            create(instance_id, desk.version)
            UNCREATED.remove(instance_id)
        return verdict, instance_id

    with patch.object(desk, "admit", admit_and_create):
        return ingress(atomic=False, creating=())(desk, headers, body)


RIGHT = {
    "collisions": [COLLISIONS],
    "replay_times": [searching],
    "admit": [ledger(), ledger(key=lambda e: (e["id"], e["source"])), by_serial_number],
    "payment_ids": [
        counting(),
        counting(lambda key: str(uuid.uuid5(uuid.NAMESPACE_URL, repr(key)))),
        counting(lambda key: "".join(f"{len(str(part))}:{part}" for part in key)),
    ],
    "verify": [verifier()],
    "classify": [classifier()],
    "receive": [
        ingress(),
        ingress("size fresh genuine slot parse profile"),
        ingress(extra=lambda headers, body: {"at": headers.get("timestamp"), "why": "signature"}),
        ingress(extra=lambda headers, body: {"digest": hashlib.sha256(body).hexdigest()}),
    ],
}

WRONG = {
    "collisions": [
        (COLLISIONS | {"doubled": [("a|b", "c"), ("a", "b|c")]}, "get different keys"),
        (COLLISIONS | {"escaped": [("a", "b"), ("a", "b")]}, "one and the same"),
        (COLLISIONS | {"stripped": [("", "b"), ("|", "b")]}, "empty source or id"),
        (COLLISIONS | {"counted": ...}, "still to do"),
    ],
    "replay_times": [
        (lambda at, window, keep: (at, at + keep) if keep <= window else None, "is possible"),
        (lambda at, window, keep: (at, at + keep), "outside the replay window"),
        (lambda at, window, keep: searching(at, window, keep + 1), "is possible"),
        (lambda at, window, keep: (at + window, at - window), "before the first"),
        (lambda at, window, keep: (at - window, at + window), "still remembers"),
    ],
    "admit": [
        (ledger(renew=()), "A duplicate does not renew"),
        (ledger(renew=("duplicate", "conflict")), "A conflict renews"),
        (ledger(old=lambda age, keep: age > keep), "exactly `keep` seconds"),
        (ledger(old=lambda age, keep: False), "remembered for too long"),
        (ledger(purge=False), "holds more than"),
        (ledger(same=lambda old, new: not old or old == new), "taken for the same"),
        (ledger(same=lambda old, new: not new or old == new), "taken for the same"),
        (ledger(same=lambda old, new: old is None or old == new), "taken for the same"),
        (ledger(data=lambda e: e["data"] or {}), "taken for the same"),
        (ledger(overwrite=True), "replaces the record"),
        (ledger(data=lambda e: str(e["data"])), "order of the data's keys"),
        (ledger(key=lambda e: e["source"] + ":" + e["id"]), "taken for a known one"),
        (ledger(key=lambda e: f"{e['source']}<§>{e['id']}"), "taken for a known one"),
        (ledger(key=lambda e: frozenset([e["source"], e["id"]])), "taken for a known one"),
        (ledger(key=lambda e: (e["source"].lower(), e["id"])), "taken for a known one"),
    ],
    "payment_ids": [
        (lambda lines: [repr(payment(line)) for line in lines], "look-alike lines"),
        (lambda lines: [repr((payment(x), x["row"])) for x in lines], "counts twice"),
        (lambda lines: [json.dumps(line) for line in lines], "counts twice"),
        (lambda lines: [str(uuid.uuid4()) for _ in lines], "counts twice"),
        (counting(lambda key: str(hash(key))), "counts twice"),
        (counting(lambda k: repr((k[:3], int(k[3] / 100), abs(k[3]) % 100, k[4]))), "that differ"),
        (counting(among=lambda line: line["date"]), "counts twice"),
        (counting(lambda key: "|".join(map(str, key))), "that differ get one id"),
        (counting(fields=lambda line: payment(line)[1:]), "that differ get one id"),
        (counting(lambda key: " - ".join(map(str, key))), "that differ get one id"),
        (counting(lambda key: repr(key).lower()), "that differ get one id"),
        (counting(lambda key: f"{key[:3]}{key[3]}{key[4]}"), "that differ get one id"),
        (counting(lambda key: "".join(f"{len(str(p))}{p}" for p in key)), "that differ get one id"),
        (counting(lambda key: repr(key).encode("latin-1", "replace").hex()), "differ get one id"),
        (from_a_register, "that differ get one id"),
    ],
    "verify": [
        (verifier(clock=lambda now, t: t), "whatever `t` says"),
        (verifier(stale=lambda age: age > 120), "outside the replay window"),
        (verifier(stale=lambda age: abs(age) >= 120), "dated 120 s before"),
        (verifier(stale=lambda age: abs(int(age)) > 120), "dated 120.000008 s"),
        (verifier(clock=lambda now, t: round(now)), "a moment left"),
        (verifier(enough=all), "one that we do not have"),
        (verifier(tidy=bytes.strip), "gained a newline"),
        (verifier(catch=()), "raises ValueError"),
        (verifier(same=hmac.compare_digest), "raises TypeError"),
        (verifier(same=str.startswith), "cut short"),
        (verifier(same=lambda ours, theirs: ours == theirs.lower()), "in upper case"),
        (verifier(same=lambda ours, theirs: ours == theirs.strip()), '" " before'),
        (verifier(end=lambda until: until or float("inf")), "not in force now"),
        (verifier(digits=lambda t: t.isascii() and t.isdigit() and int(t)), "time 0"),
        (verifier(digits=str.isdecimal), "malformed header is accepted"),
        (verifier(digits=re.compile("^[0-9]+$").match), "malformed header is accepted"),
        (verifier(signed=lambda t: str(int(t))), "leading zero"),
    ],
    "classify": [
        (by_library, "within the profile is refused"),
        (classifier(whole=lambda n: isinstance(n, int)), "an int above 0"),
        (classifier(spec=lax_time), "should be RFC 3339"),
        (lambda e: classifier()(e) if e.get("traceparent") != "" else "profile", "is refused"),
        (lambda e: "spec" if str(e.get("time"))[:2] == "00" else classifier()(e), "A valid"),
        (classifier(nulls=True), "within the profile is refused"),
        (
            classifier(spec=lambda e: by_library(e) != "spec" and all(map(str.islower, e))),
            "A valid CloudEvent",
        ),
        (classifier(spec=lambda e: True), "breaks the spec is accepted"),
        (classifier(spec=lambda e: all(re.fullmatch(r"\w+", name) for name in e)), "the spec"),
    ],
    "receive": [
        (ingress("size slot genuine fresh parse profile"), "the real sender's slots"),
        (ingress("size parse genuine fresh slot profile"), "A body is parsed"),
        (ingress("genuine size fresh slot parse profile"), "oversized body is hashed"),
        (ingress("size genuine fresh slot parse admit profile"), "reaches the ledger"),
        (ingress("size genuine slot parse profile"), "reaches the ledger"),
        (mending_from_memory, "event with no instance"),
        (ingress(extra=lambda headers, body: {"end": headers.get("signature", "")[-4:]}), "quotes"),
        (ingress(extra=lambda headers, body: {"length": len(body.decode("latin-1"))}), "decoded"),
        (ingress(atomic=False), "event with no instance"),
        (ingress(creating=("new", "duplicate")), "exactly one instance"),
        (ingress(version=lambda desk: 3), "today's definition"),
        (ingress(run=True), "kept waiting"),
        (ingress(conflict=200), "receipt is wrong"),
        (ingress(unaudited=[409]), "one audit record"),
        (ingress(extra=lambda headers, body: {"headers": headers}), "quotes the delivery"),
        (ingress(extra=lambda headers, body: {"start": body[:25]}), "quotes the delivery"),
        *(
            (ingress(extra=lambda *sent, write=write: {"sent": write(*sent)}), "encoded")
            for write in [
                lambda headers, body: body.hex(),
                lambda headers, body: body[:16].hex().upper(),
                lambda headers, body: base64.b64encode(body).decode(),
                lambda headers, body: base64.urlsafe_b64encode(body[1:]),
                lambda headers, body: base64.b32encode(body),
                lambda headers, body: list(body),
                lambda headers, body: base64.b64encode(json.dumps(headers).encode()),
            ]
        ),
        (ingress(harmless=lambda event: not event["data"]), "receipt is wrong"),
    ],
}

STILL_RIGHT = {
    # Look-alikes may be numbered in any fixed way.
    "payment_ids": ["so_far[payment] += 1 => so_far[payment] -= 1", "1 => 2"],
}
