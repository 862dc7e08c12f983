"""event_key: what identifies an invoice's arrival, on each of three channels."""

from random import Random
from string import punctuation
from typing import Any

from course_lib.checks import Cases, Fault, Faults, show
from course_lib.checks.authoring import keys
from course_lib.checks.authoring.keys import Fields, different, same, varied
from course_lib.checks.authoring.samples import COUNTS, lookalikes, token
from course_lib.checks.engine.plain import Other

CHANNELS = {"portal": "portal uploads", "mail": "email attachments", "scanner": "scans"}
APART = "no two events collide, whatever their texts hold"

RETRY = "The key holds something that changes from one attempt to the next."
PAYLOAD = "The key holds the file, so a changed payload looks like a new event."
PARTIAL = "Two different events get one key."
TIDIED = "Two texts that are alike, but differ, count as one."
TWO = "These are two events."
STORIES = {  # in which only this field tells two events apart
    "source": "Two offices have each reached this id.",
    "id": "Someone uploads the same file a second time.",
    "mailbox": "One email reaches two of our mailboxes.",
    "message": "A vendor sends the file in a second email.",
    "attachment": "One email has the file attached twice.",
    "device": "Two scanners have reached the same count.",
    "boot": "The scanner was restarted, and counts from 1 again.",
    "job": "The scanner does another job.",
}


def cases(seed: int) -> Cases:
    chance = Random(seed)
    office, count = chance.choice(["leeds", "lyon", "graz", "porto"]), chance.randint(3, 9)
    events: dict[str, Fields] = {
        "portal": {"source": f"/portal/{office}", "id": str(chance.randrange(1000, 9000))},
        "mail": {"mailbox": f"ap-{office}", "message": f"m-{token(chance)}", "attachment": count},
        "scanner": {"device": office, "boot": f"b{chance.randrange(99)}", "job": count},
    }
    namesakes = []
    for channel, event in events.items():
        criterion, made_up = CHANNELS[channel], {"id": token(chance)} if channel == "mail" else {}
        delivery = {"channel": channel, **event, **made_up}
        delivery |= {"sent_at": chance.randrange(10**6), "file": token(chance)}
        texts = [field for field, value in event.items() if isinstance(value, str)]
        yield keys.restarted(delivery, delivery | dict.fromkeys(texts, "x"), criterion, APART)
        later = varied(delivery, "sent_at", [delivery["sent_at"] + 60, 10**9, 0])
        later[1:] = [each | dict.fromkeys(made_up, token(chance)) for each in later[1:]]
        yield same(later, RETRY, "The sender tries again.", criterion)
        for field, value in event.items():
            others = [f"{value}2"] if field in texts else COUNTS
            yield different(varied(delivery, field, others), PARTIAL, STORIES[field], criterion)
        story = "An event comes again with another file: a conflict."
        yield same(varied(delivery, "file", [token(chance), ""]), PAYLOAD, story, criterion)
        yield keys.reordered(delivery, criterion)
        for field in texts:
            yield different(varied(delivery, field, lookalikes(event[field])), TIDIED, TWO, APART)
        swapped = delivery | {a: event[b] for a, b in zip(texts, texts[::-1], strict=True)}
        yield different([delivery, swapped], "Two fields are taken for each other.", TWO, APART)
        yield from keys.collisions(delivery, texts, list(event.keys() - texts), APART)
        namesakes.append(delivery | {f: "hq" if f in texts else 1 for f in event})
    for glue in ["", *punctuation]:  # a portal's two parts may hold another channel's three
        namesakes.append(namesakes[0] | {"id": f"hq{glue}1"})
        namesakes.append(namesakes[0] | {"source": f"hq{glue}hq", "id": "1"})
    story = "A portal, a mailbox and a scanner happen to have similar names."
    yield different(namesakes, "Events from different channels can get one key.", story, APART)


def judge_form(deliveries: list[Fields], given: list[Any]) -> Faults:
    for key in given:
        if not (isinstance(key, str | tuple) and _is_plain(key)):
            why = f"You returned {show(key)}. Use a string, or a tuple of plain values."
            why += " Python's `hash()` changes with every restart." if type(key) is int else ""
            yield Fault("The key is not of a kind that the ledger takes.", why)
            return


def _is_plain(part: object) -> bool:
    if isinstance(part, dict):
        return _is_plain(list(part.items()))
    return all(map(_is_plain, part)) if isinstance(part, tuple | list) else type(part) is not Other


exercise = keys.key_exercise(
    "event_key",
    lesson="08_events_and_the_dedup_ledger",
    criteria=[*CHANNELS.values(), APART],
    cases=cases,
    judge_form=judge_form,
    hints=[
        "Ask of each field: does it belong to the event, to this attempt at delivering it, or to "
        "the payload? Its name may mislead you.",
        "A count is unique only together with who counted, and since when.",
        "Keep the parts of the key apart, and let one of them say which channel it is.",
    ],
)
