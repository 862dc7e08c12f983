"""Practice for lesson 09: the signature, the replay window, and which defence does what."""

import hmac
from collections.abc import Iterator
from random import Random
from typing import Any

from course_lib.checks import Case, Checks, Exercise, Fault, expect, quiz, show
from course_lib.ingress import sign

LESSON = "09_the_front_door"


def is_genuine(keys: list[bytes], headers: dict[str, str], body: bytes) -> bool:
    offered = headers["webhook-signature"].split()
    ours = [sign(key, headers["webhook-id"], headers["webhook-timestamp"], body) for key in keys]
    return any(hmac.compare_digest(a.encode(), b.encode()) for a in ours for b in offered)


def deliveries(seed: int) -> Iterator[Case]:
    chance = Random(seed)
    body = b'{"total": "%d.00"}' % chance.randrange(10, 99)
    message_id = f"msg-{chance.randrange(100)}"

    def by(*keys: bytes) -> str:
        return " ".join(sign(key, message_id, "1000", body) for key in keys)

    for keys, signature, sent, story in [
        ([b"old"], by(b"old"), body, "It is signed with our only key."),
        ([b"old"], by(b"guess"), body, "It is signed with a stranger's key."),
        ([b"old"], by(b"old"), body + b" ", "The body has changed since it was signed."),
        ([b"old"], by(b"old", b"new"), body, "Of its two signatures, the first is by our key."),
        ([b"new"], by(b"old", b"new"), body, "Of its two signatures, the second is by our key."),
        ([b"old", b"new"], by(b"new"), body, "It is signed with the second of our two keys."),
        ([b"old", b"new"], by(b"old"), body, "It is signed with the first of our two keys."),
        ([b"old"], "", body, "It has no signature at all."),
        ([b"old"], "v1,", body, "It has only the start of a signature."),
        ([b"old"], by(b"old") + "x", body, "Its signature has something added."),
    ]:
        headers = {"webhook-id": message_id, "webhook-timestamp": "1000"}
        headers["webhook-signature"] = signature
        yield {"keys": keys, "headers": headers, "body": sent, "story": story}


def judge_genuine(case: Case, observation: Any) -> Iterator[Fault]:
    given = expect(observation, bool)
    if given != is_genuine(case["keys"], case["headers"], case["body"]):
        what = "A forged delivery is accepted." if given else "A genuine delivery is refused."
        header = show(case["headers"]["webhook-signature"])
        yield Fault(
            what, f"{case['story']} The keys are {show(case['keys'])}, the header {header}."
        )


def is_fresh(timestamp: str, now: int) -> bool:
    return timestamp.isascii() and timestamp.isdigit() and abs(now - int(timestamp)) <= 300


def times(seed: int) -> Iterator[Case]:
    for now in [1000, Random(seed).randrange(10**9, 2 * 10**9)]:
        for timestamp, mistake in [
            (now, "A fresh timestamp is refused."),
            (now - 900, "A stale timestamp is accepted."),
            (now + 900, "A timestamp far in the future would stay fresh for too long."),
            (now + 20, "The sender's clock may be a little ahead of ours."),
            *((now + age, "The window ends at exactly 300 s.") for age in (-300, 300, -301, 301)),
            *((text, "Only digits make a timestamp.") for text in ("soon", "", "nan", f"{now}.5")),
            *((text, "`int` takes more than digits.") for text in (f"+{now}", f" {now}")),
        ]:
            yield {"timestamp": str(timestamp), "now": now, "mistake": mistake}


def judge_fresh(case: Case, observation: Any) -> Iterator[Fault]:
    given, timestamp, now = expect(observation, bool), case["timestamp"], case["now"]
    if given != is_fresh(timestamp, now):
        yield Fault(case["mistake"], f"`is_fresh({show(timestamp)}, {now})` returned {given}.")


ANSWERS = {
    "reformatted": ("signature", "The data is the same. Is it the data that is signed?"),
    "captured": ("replay", "Every byte is as the shop signed it. What has changed since?"),
    "redated": ("signature", "Which three things does the signature cover?"),
    "retried": ("dedup", "The shop signs each attempt anew, with the time of that attempt."),
    "no_offset": ("spec", "Is that a time that RFC 3339 allows, and we merely do not want?"),
    "extension": ("profile", "Would another receiver of CloudEvents be right to take it?"),
    "mtls": ("nothing", "mTLS vouches for the connection. Who is at its other end?"),
}

check = Checks(
    Exercise(
        name="is_genuine",
        lesson=LESSON,
        criteria=["accepts a delivery exactly if one of its signatures is by one of our keys"],
        cases=deliveries,
        observe=lambda answer, case: answer(case["keys"], case["headers"], case["body"]),
        judge=judge_genuine,
        describe=lambda case: f"keys={show(case['keys'])}, headers={show(case['headers'])}",
        hints=[
            "You cannot read a signature. You can only make your own, and compare.",
            "Split the header at its spaces. One match between any key and any part is enough.",
        ],
        worked=is_genuine,
        lesson_learnt="Either side may hold two keys, so they need not change at the same moment.",
    ),
    Exercise(
        name="is_fresh",
        lesson=LESSON,
        criteria=["accepts exactly the whole numbers within 300 s of now"],
        cases=times,
        observe=lambda answer, case: answer(case["timestamp"], case["now"]),
        judge=judge_fresh,
        describe=lambda case: f"timestamp={show(case['timestamp'])}, now={case['now']}",
        hints=[
            "A header is text, and may be any text. Test its form before you do sums with it.",
            '`float("nan")` is neither more nor less than 300. Use `str.isdigit`, `int` and `abs`.',
        ],
        worked=is_fresh,
        lesson_learnt="Say what passes. A test for what fails lets through all that you forgot.",
    ),
    quiz(
        "stopped_by",
        lesson=LESSON,
        choices=dict.fromkeys(
            ANSWERS, ["signature", "replay", "spec", "profile", "dedup", "nothing"]
        ),
        key={question: answer for question, (answer, _) in ANSWERS.items()},
        nudges={question: nudge for question, (_, nudge) in ANSWERS.items()},
        hints=[
            "Walk each delivery through the stages in order, and stop at the first that objects.",
            "For all but the last, you can make the delivery and hand it to a `FrontDoor`.",
        ],
        lesson_learnt="Each defence answers one question, and none can stand in for another.",
    ),
)
