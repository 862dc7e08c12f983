"""Practice for lesson 08: the envelope, the three verdicts, and what a ledger cannot know."""

from collections.abc import Iterator
from random import Random
from typing import Any

from course_lib import DedupLedger
from course_lib.checks import Case, Checks, Exercise, Fault, expect, quiz, show

LESSON = "08_events_and_the_dedup_ledger"

Event = dict[str, Any]


def missing_fields(event: dict[str, object]) -> set[str]:
    required = ["specversion", "id", "source", "type"]
    return {name for name in required if not (isinstance(event.get(name), str) and event[name])}


def envelopes(seed: int) -> Iterator[Case]:
    whole = {"specversion": "1.0", "id": "7", "source": "/shop/web", "type": "order.placed"}
    yield {"event": whole | {"time": "2026-03-02T09:30:00Z", "data": {"total": 40}}}
    yield {"event": whole}
    for name in whole:
        yield {"event": {key: value for key, value in whole.items() if key != name}}
    yield {"event": whole | {"id": ""}}
    yield {"event": whole | {"source": None}}
    yield {"event": whole | {"id": 7}}
    chance = Random(seed)
    for _ in range(5):
        kept = chance.sample([*whole], 3)
        yield {"event": {name: chance.choice([whole[name], "", None, 1.0]) for name in kept}}


def judge_fields(case: Case, observation: Any) -> Iterator[Fault]:
    event, given = case["event"], expect(observation, set[str])
    right, said = missing_fields(event), f"For {show(event)} you returned {show(given)}."
    for name in sorted(given - right):
        kind = "is there" if name in missing_fields({}) else "is not required"
        yield Fault(f"A field that {kind} is reported.", f"{said} {show(name)} {kind}.")
    for name in sorted(right - given):
        if name in event:
            evidence = f"{said} {show(name)} is {show(event[name])}, which is no non-empty string."
            yield Fault("A field counts as given although its value is of no use.", evidence)
        else:
            yield Fault("A required field is not looked for.", f"{said} It has no {show(name)}.")


def verdicts(events: list[dict[str, object]]) -> list[str]:
    first_data, results = {}, []
    for event in events:
        key = event["source"], event["id"]
        if key not in first_data:
            first_data[key] = event["data"]
            results.append("new")
        else:
            results.append("duplicate" if first_data[key] == event["data"] else "conflict")
    return results


def _event(source: str, event_id: str, total: int) -> Event:
    return {"source": source, "id": event_id, "data": {"item": "lamp", "total": total}}


def streams(seed: int) -> Iterator[Case]:
    first, changed = _event("/web", "1", 40), _event("/web", "1", 90)
    reordered = first | {"data": {"total": 40, "item": "lamp"}}
    for events, mistake in [
        ([first, first], "A redelivery is not told from its first delivery."),
        ([first, _event("/web", "2", 40)], "Two events with equal data are taken for one."),
        ([first, _event("/app", "1", 40)], "An id is only unique within its source."),
        ([first, changed], "The same event with other data is a conflict."),
        ([first, changed, first, changed], "A conflict must not replace what was recorded."),
        ([first, reordered], "The order of a dict's keys is no part of its data."),
        *(
            ([_event(f"a{glue}b", "c", 40), _event("a", f"b{glue}c", 40)], "Joined keys collide.")
            for glue in ["::", "", *":/|-_,.# "]
        ),
    ]:
        yield {"events": events, "mistake": mistake}
    pick = Random(seed).choice
    for size in range(4, 12, 2):
        events = [_event(pick(["/web", "/app"]), pick("12"), pick([40, 90])) for _ in range(size)]
        yield {"events": events, "mistake": "A verdict is wrong in a longer stream."}


def judge_verdicts(case: Case, observation: Any) -> Iterator[Fault]:
    events, given = case["events"], expect(observation, list[str])
    with DedupLedger(":memory:") as ledger:
        right = [ledger.admit(e["source"], e["id"], e["data"]).outcome for e in events]
    if len(given) != len(right):
        evidence = f"For {len(right)} events you returned {show(given)}."
        yield Fault("There is not one verdict for each event.", evidence)
    elif given != right:
        lines = [
            f"{show(event)}: {show(yours)}" + ("" if yours == due else f", but it is {show(due)}")
            for event, yours, due in zip(events, given, right, strict=True)
        ]
        yield Fault(case["mistake"], "\n".join(lines))


ANSWERS = {
    "restart": ("duplicate", "The ledger is a file. What does a restart do to a file?"),
    "double_click": ("new", "The ledger compares source and id. Does it know what an order is?"),
    "late_retry": ("new", "What is left of the event after `forget`?"),
    "forged": ("conflict", "Someone else has used this source and id first. Can the ledger tell?"),
    "schedule": ("duplicate", "Both machines make the id from the date. Do their events differ?"),
}

check = Checks(
    Exercise(
        name="missing_fields",
        lesson=LESSON,
        criteria=["reports exactly the required fields that are missing"],
        cases=envelopes,
        observe=lambda answer, case: answer(case["event"]),
        judge=judge_fields,
        hints=[
            "Four fields are required. `time` and `data` are not among them.",
            "`event.get(name)` gives None for an absent field, so one test covers both.",
        ],
        worked=missing_fields,
        lesson_learnt="Refuse such an event. An id that you make up would differ on each delivery.",
    ),
    Exercise(
        name="verdicts",
        lesson=LESSON,
        criteria=["tells new, duplicate and conflict apart"],
        cases=streams,
        observe=lambda answer, case: answer(case["events"]),
        judge=judge_verdicts,
        describe=lambda case: show(case["events"]),
        hints=[
            "A set remembers that a key was seen. You also need to know what came with it.",
            "Keep a dict from the pair to the first data, and write to it only for a new event.",
        ],
        worked=verdicts,
        lesson_learnt="The first delivery is the record, and later ones are only compared with it.",
    ),
    quiz(
        "predictions",
        lesson=LESSON,
        choices=dict.fromkeys(ANSWERS, ["new", "duplicate", "conflict"]),
        key={question: answer for question, (answer, _) in ANSWERS.items()},
        nudges={question: nudge for question, (_, nudge) in ANSWERS.items()},
        hints=[
            "Answer with what the ledger will say, and not with what the shop would like to hear.",
            "It asks two things: do I hold this source and id, and if so, is the payload the same?",
        ],
        lesson_learnt="A ledger knows events, for a time. It knows neither orders nor senders.",
    ),
)
