"""Is one of a delivery's signatures by one of our keys?"""

import hmac

from course_lib.checks import Cases, compare_with, example, practice_exercise
from course_lib.ingress import sign

FORGED, GENUINE = "A forged delivery is accepted.", "A genuine delivery is refused."


def is_genuine(keys: list[bytes], headers: dict[str, str], body: bytes) -> bool:
    offered = headers["webhook-signature"].split()
    ours = [sign(key, headers["webhook-id"], headers["webhook-timestamp"], body) for key in keys]
    return any(hmac.compare_digest(a.encode(), b.encode()) for a in ours for b in offered)


def cases(seed: int) -> Cases:
    body, headers = b'{"total": "40.00"}', {"webhook-id": "msg-7", "webhook-timestamp": "1000"}
    old, new = (sign(key, "msg-7", "1000", body) for key in (b"old", b"new"))
    for mistake, keys, signature, sent, why in [
        (GENUINE, [b"old"], old, body, "It is signed with our only key."),
        (FORGED, [b"old"], new, body, "It is signed with a key that is not ours."),
        (FORGED, [b"old"], old, body + b" ", "The body has changed since it was signed."),
        (GENUINE, [b"old"], f"{old} {new}", body, "The first of its two signatures is by our key."),
        (GENUINE, [b"new"], f"{old} {new}", body, "The second of its signatures is by our key."),
        (GENUINE, [b"old", b"new"], new, body, "It is signed with the second of our two keys."),
        (GENUINE, [b"old", b"new"], old, body, "It is signed with the first of our two keys."),
        (FORGED, [b"old"], "", body, "It has no signature at all."),
        (FORGED, [b"old"], "v1,", body, "It has only the start of a signature."),
        (FORGED, [b"old"], old + "x", body, "Its signature has something added."),
    ]:
        signed = headers | {"webhook-signature": signature}
        yield example(keys=keys, headers=signed, body=sent, mistake=mistake, why=why)


exercise = practice_exercise(
    is_genuine,
    cases,
    compare_with(is_genuine),
    hints=[
        "A signature cannot be decoded. Work out the right one with `sign`, and compare.",
        "Split the header at its spaces. One match between any key and any part is enough.",
    ],
    lesson_learnt="Either side may hold two keys, so they need not change at the same moment.",
)
