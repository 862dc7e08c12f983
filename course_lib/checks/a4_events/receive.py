"""An ingress with its stages in a safe order, tried on flawed deliveries and through power cuts."""

import json
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from math import inf
from random import Random
from typing import Any

from course_lib.checks import Case, Cases, Fault, Faults, example, observed_exercise, require, show
from course_lib.checks.a4_events.desk import NOW, Desk, PowerCut, signed
from course_lib.checks.a4_events.leaks import decodings, quotes
from course_lib.checks.authoring.crossing import shorter, shrinking
from course_lib.checks.authoring.shapes import expect
from course_lib.sim.restart import Program

ORDER = "spends nothing on a delivery before it has passed the earlier tests"
LEDGER = "lets no refused delivery into the ledger"
TOGETHER = "saves the event, the instance and its version together"
RECEIPT = "answers with the right receipt, and runs nothing"
AUDIT = "audits each refusal, and nothing secret"

FLAWS = {  # in the order of the tests, with the status for each
    "oversized": 413,
    **dict.fromkeys(["forged", "unsigned", "stale", "dated in the future"], 401),
    "over the rate limit": 429,
    **dict.fromkeys(["not JSON", "not UTF-8", "empty"], 400),
    **dict.fromkeys(["outside the profile", "`null`", "`[]`"], 422),
}
PARSING = ["parse", "body.decode"]
TOO_FAR = {413: ["genuine", "take_slot", *PARSING], 401: ["take_slot", *PARSING], 429: PARSING}
COSTS = {
    "genuine": "An oversized body is hashed.",
    "take_slot": "A delivery that is refused earlier uses up one of the real sender's slots.",
    "parse": "A body is parsed although the delivery has to be refused first.",
    "body.decode": "A body is decoded or parsed although the delivery has to be refused first.",
}
CHANGED, NO_DATA, FULL = "for another amount", "empty of data", "of the largest size"
LONG = "600 bytes longer"


def _delivery(chance: Random, largest: int, number: int, kinds: list[str]) -> dict[str, Any]:
    """Event `number`, with values that can be recognised in an audit record."""
    event_id, source, field, payee = f"EV{number}", "/px7hub4de", "px4payee7", "Müllerqz"
    cents, extra = number // 3 + (CHANGED in kinds), "x9rank4q"
    data = {} if NO_DATA in kinds else {field: payee, "cents": cents}
    data |= {"note": chance.randbytes(295).hex()} if LONG in kinds else {}
    event: dict[str, object] = {"id": event_id, "source": source, "data": data}
    event |= {extra: 1} if "outside the profile" in kinds else {}
    text = json.dumps(event, ensure_ascii=False)
    others = {"not JSON": text[:-1].encode(), "not UTF-8": text.encode("latin-1"), "empty": b""}
    others |= {"`null`": b"null", "`[]`": b"[]"}
    body = next((others[kind] for kind in kinds if kind in others), text.encode())
    size = largest + 1 if "oversized" in kinds else largest if FULL in kinds else 0
    body = body.rjust(size) if LONG in kinds else body.ljust(size)  # either end may be quoted
    age = 301 if "stale" in kinds else -301 if "dated in the future" in kinds else 0
    headers = signed(body, NOW - (age or chance.choice([300, -300, 7])))
    headers |= {"signature": chance.randbytes(8).hex()} if "forged" in kinds else {}
    sent = {} if "unsigned" in kinds else headers, body, "over the rate limit" in kinds
    secrets = [event_id, source, field, payee, str(cents), extra, headers["signature"]]
    return {"sent": sent, "kinds": kinds, "secrets": secrets}


def cases(seed: int) -> Cases:
    chance = Random(seed)

    def case(criteria: list[str], *stories: list[str], cuts: bool = False) -> Case:
        """Each story is one delivery, by what is unusual about it."""
        largest, number = chance.randrange(800, 1500), chance.randrange(10**9, 2 * 10**9)
        made = [_delivery(chance, largest, number + ("another event" in s), s) for s in stories]
        desk = {"largest": largest, "version": chance.randint(2, 99), "cuts": cuts}
        return desk | example(*criteria, deliveries=made, sent=[each["sent"] for each in made])

    yield case([ORDER, LEDGER, TOGETHER, RECEIPT, AUDIT], [])
    yield case([ORDER], [FULL])
    yield from (case([ORDER, LEDGER, AUDIT], [flaw], []) for flaw in FLAWS)
    yield from (case([ORDER], list(pair)) for pair in combinations(FLAWS, 2))
    yield from (case([ORDER, LEDGER, AUDIT], [], [flaw]) for flaw in FLAWS)
    yield from (case([AUDIT], [], [kind], [kind, LONG]) for kind in [*FLAWS, CHANGED])
    yield case([TOGETHER, RECEIPT, AUDIT], [], ["another event"], [], [CHANGED], [], [CHANGED])
    yield case([RECEIPT], [NO_DATA], [NO_DATA], [CHANGED])
    yield case([RECEIPT], [], [NO_DATA])
    yield case([TOGETHER], [], cuts=True)
    for earlier in "good", "another event", "forged", "over the rate limit":
        yield case([TOGETHER], [earlier], [], cuts=True)


def _watched(body: bytes, desk: Desk) -> bytes:
    """A body that counts as parsed once it is decoded, as `json.loads` does before it parses."""

    class Body(bytes):
        def decode(self, encoding: str = "utf-8", errors: str = "strict") -> str:
            desk.calls += [] if "parse" in desk.calls else ["body.decode"]
            return body.decode(encoding, errors)

    return Body(body)


def observe(program: Program, case: Case) -> list[Any]:
    """What each delivery did. With `cuts`: the state after a cut at each point, and a retry."""

    def deliver(answer: Any, desk: Desk, sent: Any) -> dict[str, Any]:
        headers, body, busy = sent
        desk.calls, desk.records, desk.busy = [], [], busy
        desk.version += 1
        reply = answer(desk, dict(headers), _watched(body, desk))
        seen = {"reply": reply, "calls": desk.calls, "version": desk.version}
        seen["statuses"] = [isinstance(r, dict) and r.get("status") for r in desk.records]
        state = {"ledger": dict(desk.ledger), "instances": list(desk.instances)}
        return seen | state | {"records": repr(desk.records)[:5000]}

    def after(sent: list[Any]) -> tuple[Any, Desk, list[Any]]:
        answer, desk = program.start(0), Desk(case["largest"], case["version"])
        return answer, desk, [deliver(answer, desk, delivery) for delivery in sent]

    if not case["cuts"]:
        return after(case["sent"])[2]
    runs: list[Any] = []
    while not runs or runs[-1]["cut"]:
        answer, desk, _ = after(case["sent"][:-1])
        desk.calls_until_cut = point = len(runs)
        with suppress(PowerCut):
            deliver(answer, desk, case["sent"][-1])
        cut, desk.calls_until_cut = desk.calls[point : point + 1], inf
        runs.append(deliver(program.start(1), desk, case["sent"][-1]) | {"cut": cut})
    return runs


def _fewer(case: Case) -> Cases:
    for rest in filter(None, shorter(case["deliveries"])):
        yield case | {"deliveries": rest, "sent": [each["sent"] for each in rest]}


def describe(case: Case) -> str:
    kinds = (" and ".join(delivery["kinds"]) or "good" for delivery in case["deliveries"])
    return "a delivery that is " + ", then one that is ".join(kinds)


def judge(case: Case, seen: Any) -> Faults:
    if case["cuts"]:
        yield from _after_power_cuts(seen)
        return
    before: dict[str, Any] = {"ledger": {}, "instances": []}
    for number, (delivery, after) in enumerate(zip(case["deliveries"], seen, strict=True), 1):
        calls = f"For delivery {number} you called: {', '.join(after['calls']) or 'nothing'}."
        faults = [*_handling(delivery, before, after), *_auditing(delivery, before, after)]
        yield from (replace(fault, evidence=f"{calls} {fault.evidence}") for fault in faults)
        if any(fault.criterion in (None, LEDGER) for fault in faults):
            return  # what follows would only be a consequence
        before = after


def _after_power_cuts(runs: Any) -> Faults:
    require(runs and not runs[-1]["cut"], "a run with no power cut")
    for run in runs:
        owed = sorted(instance_id for _, instance_id in run["ledger"].values())
        made = sorted(instance_id for instance_id, _ in run["instances"])
        cut = f"The power fails at `{run['cut'][0]}`. " if run["cut"] else ""
        story = f"{cut}The portal sends the last delivery again."
        if made != owed or not made:
            mistake = "an event with no instance" if len(made) <= len(owed) else "an extra instance"
            state = f"The ledger then holds {show(owed)}, and the instances are {show(made)}."
            yield Fault(f"A crash and a retry leave {mistake}.", f"{story} {state}")


def _handling(delivery: Any, before: Any, after: Any) -> Faults:
    reply, calls = expect(after["reply"], tuple[int, str | None]), after["calls"]
    due = next((FLAWS[flaw] for flaw in FLAWS if flaw in delivery["kinds"]), 0)
    if due and ("admit" in calls or after["instances"] != before["instances"]):
        why = "The real event may now meet a record that it never made."
        yield Fault("A delivery that must be refused reaches the ledger.", why, LEDGER)
    for tool in TOO_FAR.get(due, []):
        if tool in calls:
            yield Fault(COSTS[tool], f"It should not have got as far as `{tool}`.", ORDER)
    if not due:
        yield from _admitted(delivery, before, after, reply)
    elif reply != (due, None):
        why = f"You returned {show(reply)}. It should be ({due}, None)."
        yield Fault("A refusal has the wrong reply.", why, ORDER)
    if due not in (413, 401) and calls.count("take_slot") != 1:
        yield Fault("A delivery does not take exactly one slot.", criterion=ORDER)
    if "run" in calls:
        yield Fault("The sender is kept waiting while the workflow runs.", criterion=RECEIPT)


def _auditing(delivery: Any, before: Any, after: Any) -> Faults:
    text, status = after["records"], after["reply"][0]
    secrets, signature = (delivery["sent"][1], delivery["secrets"]), delivery["secrets"][-1]
    again = LONG in delivery["kinds"] and before.get("statuses")  # refused as before, but longer
    grows = again and len(text) > len(before["records"]) + 200  # no hash does
    # Four digits of a signature may be in a hash by chance, but not in two records running.
    after["echoes"] = signature[:4] in text or signature[-4:] in text
    if quotes(text, *secrets) or (again and before["echoes"] and after["echoes"]):
        yield Fault("An audit record quotes the delivery.", f"You recorded `{text:.300}`.", AUDIT)
    elif grows or any(quotes(decoded, *secrets) for decoded in decodings(text)):
        why = f"You recorded `{text:.300}`. Whoever reads that can decode it."
        yield Fault("An audit record holds the body or the signature, encoded.", why, AUDIT)
    elif after["statuses"] != ([status] if status >= 400 else []):
        why = f"For the status {status} you recorded `{text:.300}`."
        yield Fault("There is not one audit record, with its status, for each refusal.", why, AUDIT)


def _admitted(delivery: Any, before: Any, after: Any, reply: Any) -> Faults:
    event, said = json.loads(delivery["sent"][1]), f"You returned {show(reply)}."
    key, made = (event["source"], event["id"]), after["instances"][len(before["instances"]) :]
    if key not in after["ledger"]:
        yield Fault("A good delivery is not admitted.", said)
        return
    data, instance_id = after["ledger"][key]
    new = key not in before["ledger"]
    due = (409, None) if data != event["data"] else (202 if new else 200, instance_id)
    if reply != due:
        yield Fault("The receipt is wrong.", f"{said} It should be {show(due)}.", RECEIPT)
    if [made_id for made_id, _ in made] != ([instance_id] if new else []):
        why = f"The instances are now {show(after['instances'])}."
        yield Fault("An event does not end up with exactly one instance.", why, TOGETHER)
    elif new and made[0][1] != after["version"]:
        why = f"It has version {show(made[0][1])}, and `desk.version` is {after['version']}."
        yield Fault("The instance is not tied to today's definition.", why, TOGETHER)


exercise = observed_exercise(
    "receive",
    lesson="09_the_front_door",
    criteria=[ORDER, LEDGER, TOGETHER, RECEIPT, AUDIT],
    cases=cases,
    inputs=["sent", "largest", "version", "cuts"],
    prepare=Program,
    observe=observe,
    judge=judge,
    describe=describe,
    shrink=shrinking(_fewer),
    same_mistake=True,
    hints=[
        "Read the draft as a stranger would. What can you make it do without knowing the key?",
        "Sort the tests by the rules in the brief, and let each return as soon as it fails. One "
        "small function can write the audit record and make the reply for them all.",
        "Suppose the power fails between any two lines. Which two writes must not be parted?",
    ],
)
