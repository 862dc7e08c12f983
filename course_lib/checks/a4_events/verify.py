"""The supplier portal's signature, while its keys change. Each case is built to pass or to fail."""

import hmac
from itertools import product
from random import Random
from typing import Any

from course_lib.checks import Case, Cases, example, function_exercise, show
from course_lib.checks.authoring.call_log import TINY

BYTES = "checks the raw bytes and the timestamp"
SEVERAL = "accepts any one good signature"
DATES = "uses a key only while it is in force"
WINDOW = "keeps to the replay window"
MALFORMED = "refuses a malformed header without raising"
ACCEPTED = {
    DATES: "A key is trusted although it is not in force now.",
    WINDOW: "A delivery from outside the replay window is accepted.",
    MALFORMED: "A malformed header is accepted.",
}


def _stories(chance: Random, now: int, names: list[str]) -> Cases:
    old, new, unknown, *spare = names
    secrets = {name: b" \xff%s\n" % chance.randbytes(4).hex().encode() for name in names}
    secrets |= dict(zip(spare, [b"", chance.randbytes(99)], strict=False))
    body = b'{"invoice": "INV-%d"}' % chance.randrange(1000)

    def mac(name: str, t: object = now, signed: bytes = body) -> str:
        return hmac.digest(secrets[name], f"{t}.".encode() + signed, "sha256").hex()

    def header(t: object, *names: str) -> str:
        return ",".join([f"t={t}", *(f"{name}={mac(name, t)}" for name in names)])

    def story(criterion: str, genuine: bool, text: str, why: str, **terms: Any) -> Case:
        """`old=(-9, 5)`: the old key is in force from 9 s before now until 5 s after."""
        spans: dict[str, Any] = dict.fromkeys(spare, (-900, 900))
        spans |= {old: terms.get("old", (-now, 500)), new: terms.get("new", (-500, None))}
        keys = {
            name: {"secret": secrets[name], "from": now + a, "until": b if b is None else now + b}
            for name, (a, b) in spans.items()
        }
        sent = {"header": text, "body": terms.get("body", body), "keys": keys, "now": now}
        accepted = ACCEPTED.get(criterion, "A forged delivery is accepted.")
        mistake = "A genuine delivery is refused." if genuine else accepted
        return sent | example(criterion, expected=genuine, mistake=mistake, why=why)

    good, forged, wrong = header(now, old), f"t={now},{old}={mac(unknown)}", mac(unknown)
    everything = example(BYTES, SEVERAL, DATES, WINDOW, MALFORMED)
    yield story(BYTES, True, good, "It has one signature.") | everything
    yield story(BYTES, False, forged, "It was made with another secret.") | everything
    yield story(BYTES, False, good, "A space has gone from the body.", body=body.replace(b" ", b""))
    yield story(BYTES, False, good, "The body has gained a newline.", body=body + b"\n")
    renewed = {"keys": {old: {"secret": secrets[unknown], "from": 0, "until": None}}}
    yield story(BYTES, False, good, "The key of that name has another secret now.") | renewed
    for raw in b"\xff\xfe caf\xe9 ", b"", b"\xef\xbb\xbfa.b,c=\r\n\0", body * 4000:
        text = f"t={now},{old}={mac(old, now, raw)}"
        yield story(BYTES, True, text, "Any bytes may be signed.", body=raw)
    yield story(BYTES, True, header(f"{now:020}", old), "`t` was signed with leading zeros.")
    for text, why in [
        (f"t={now},{old}={mac(old, now - 50)}", "The timestamp has been changed."),
        (f"t=0{good[2:]}", "The timestamp has gained a zero since it was signed."),
        (good[:-1], "The signature is cut short."),
        (good[:-1] + ("0" if good[-1] != "0" else "1"), "The signature's last digit is wrong."),
        (good[:-64] + mac(old).upper(), "The signature is in upper case."),
        (f"{good[:-1]}%{ord(good[-1]):x}", "The signature's last digit is written as in a URL."),
        (good.replace(",", ";"), "Its parts are not joined by commas."),
    ]:
        yield story(BYTES, False, text, why)
    for extra, place in product([*' \n"é€', "00", "=x", "sha256="], ["before", "after"]):
        text = good[:-64] + (extra + mac(old) if place == "before" else mac(old) + extra)
        yield story(BYTES, False, text, f"There is {show(extra)} {place} the signature.")
    for genuine, text, why in [
        (True, header(now, old, new), "It is signed with both keys."),
        (True, header(now, unknown, old), "The first key is one that we do not have."),
        (False, header(now, unknown), "We do not have its only key."),
        (True, f"{good},{new}={wrong}", "Only the first signature is good."),
        (True, f"t={now},{new}={wrong},{old}={mac(old)}", "Only the last signature is good."),
        (True, f"t={now},{old}=é,{new}={mac(new)}", "Only the last signature is good."),
        (False, f"t={now},{new}={mac(old)}", "The signature is under the other key's name."),
        (True, "".join(f"n{n}={wrong}," for n in range(300)) + good, "It has 302 parts."),
        (True, f"{good},{new}={mac(old)}", "The good signature is also under another name."),
        (True, f"{old}={mac(old)},t={now}", "The timestamp comes last."),
        *((True, header(now, name), "Any key that is in force will do.") for name in spare),
    ]:
        yield story(SEVERAL, genuine, text, why)
    for name in old.swapcase(), f" {old}", f"{old} ", f"x{old}", f"{old}0":
        yield story(SEVERAL, False, f"t={now},{name}={mac(old)}", f"We have no key {show(name)}.")
    for part in "v=c2lnbg==", "sent=5", "T=5", "ts=5", "note=é", "n=", "=x", "a b= \n", f"{new}=":
        for text in f"{part},{good}", f"{good},{part}":
            yield story(SEVERAL, True, text, f"The part {show(part)} is one to ignore.")
    for start, end in product([-now, -200, -30, 0, 1, 200], [None, -now, -130, -9, 0, 1, 40, 500]):
        in_force = start <= 0 and (end is None or end > 0)
        why = f"The key is {'' if in_force else 'not '}in force now, whatever `t` says."
        for at in [now, now - 60, now + 60] if end is None or start <= end else []:
            yield story(DATES, in_force, header(at, old), why, old=(start, end))
    both, early = header(now, old, new), {"now": now - TINY}
    yield story(DATES, True, both, "One of its keys is retired.", old=(-900, -9))
    yield story(DATES, True, both, "One of its keys is not in force yet.", new=(9, None))
    for gap, when in (0, early), (TINY, {}):
        yield story(DATES, True, good, "The key has a moment left.", old=(-9, gap)) | when
        yield story(DATES, False, good, "The key is not quite in force yet.", old=(gap, 9)) | when
    yield story(DATES, False, good, "We have no keys at all.") | {"keys": {}}
    mixed = f"{good},{new}={wrong}"
    yield story(DATES, False, mixed, "Only the retired key's signature is right.", old=(-900, -9))
    yield story(WINDOW, True, header(0, old), "It was signed at time 0, which is now.") | {"now": 0}
    yield story(WINDOW, False, header(1000 * now, old), "`t` is in seconds.")
    for age, sign in product([200, 120, 121, 120 + TINY, chance.randint(1, 119)], [1, -1]):
        why = f"It is dated {age:.9g} s {'before' if sign > 0 else 'after'} now."
        yield story(WINDOW, age <= 120, good, why) | {"now": now + sign * age}
    arabic = "".join(chr(0x660 + int(digit)) for digit in str(now))  # `int` reads these
    odd = [form.format(now) for form in ("{}.0", "+{}", "{}\n", " {}", "{:_}", "{}e0", "{}=1")]
    for t in "soon", "", "nan", *odd, "²", arabic, "9" * 5000:
        for text in header(t, old), f"t={t},{old}={mac(old)}":
            yield story(MALFORMED, False, text, f"Its timestamp is {show(t, 40)}.")
    yield story(MALFORMED, False, header("9" * 400, old), "No float holds its timestamp.") | early
    yield story(MALFORMED, False, header(-1, old), "Its timestamp has a sign.") | {"now": 0}
    lacking = "", ",", "=", f"t={now}", good.split(",")[1], f"t,{old}={mac(old, '')}"
    for text in *lacking, f" {good}":
        yield story(MALFORMED, False, text, "It lacks a part named `t`, or a signature.")
    for ending in "=", "=é", "=a=b", "":
        yield story(MALFORMED, False, f"t={now},{old}{ending}", "That is no signature.")


def cases(seed: int) -> Cases:
    chance = Random(seed)
    yield from _stories(chance, 1000, [f"k{number}" for number in chance.sample(range(1, 99), 3)])
    names = [f"{word}-{chance.randrange(99)}" for word in ("tax", "Main", "old", "2026", "eu")]
    yield from _stories(chance, chance.randrange(1_700_000_000, 1_800_000_000), names)


exercise = function_exercise(
    "verify",
    lesson="09_the_front_door",
    criteria=[BYTES, SEVERAL, DATES, WINDOW, MALFORMED],
    cases=cases,
    inputs=["header", "body", "keys", "now"],
    returns=bool,
    hints=[
        "Take it in three parts: split the header, judge the timestamp, look for a good signature.",
        "`str.partition` always gives three pieces, so no part can make it raise. `int` takes "
        "more than the digits 0 to 9, and hundreds of them are too many to subtract from a float. "
        "`hmac.compare_digest` raises on text that is not ASCII: give it bytes.",
        "Go through your own keys, not the header's names. Skip those that are not in force now, "
        "and stop early only on a success.",
    ],
)
