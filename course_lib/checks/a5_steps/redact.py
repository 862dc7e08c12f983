"""redact: the judge walks the event and its copy side by side."""

import re
from collections.abc import Iterator
from functools import partial
from random import Random
from typing import Any

from course_lib.checks import Case, Cases, Exercise, Fault, Faults, diagnose, example, expect, show

FLAT = "hides every field that is not on the list"
NESTED = "does so at any depth"
MESSAGES = "cleans messages, and leaves them readable"
INTACT = "leaves the original as it was"

SAFE = {"step", "kind", "attempt", "number", "currency", "code"}
MASK = "***"
TEMPTING = ["id", "name", "status", "type", "time", "error", "messages", "message_id"]
TEMPTING += ["", "steps", "kin", " code", "code_word", "in.code"]
ODD_SECRETS = ["ap+eu@elm.example", 'C:\\"Zoë"', "4111", "Li", "q", "None", " Elm ", "\t", "a\nb"]
UNLISTED = ["email", "token", "contact", "phone", "payee", "account", "tax_id", "note", "x_auth"]


def _case(criterion: str, **fields: object) -> Case:
    """Each event has something to keep and something to hide, so that doing nothing earns none."""
    return example(criterion, event={"step": "pay", "iban": "DE44500105"} | fields)


def cases(seed: int) -> Cases:
    yield _case(FLAT)
    yield _case(FLAT, attempt=2, beneficiary="Ada Elm", card_number="4111", Code="7731")
    yield _case(FLAT, cents=12000, rate=1.5, blocked=True, note=None, memo="", tax=0, sent=False)
    yield _case(FLAT, kind="", attempt=0, number=7.5, currency=False, code=None)
    yield _case(FLAT, Message="Ada Elm", error_message="Fir Labs", age="41", DE44500105="closed")
    yield _case(FLAT, **dict.fromkeys(TEMPTING, "7731"))
    yield _case(FLAT, number="DE44500105", code="DE44500105 closed")
    yield _case(NESTED, input={"number": "INV-7", "email": "ap@elm.example"})
    yield _case(NESTED, lines=[{"currency": "EUR", "cents": 900}], tags=["vip", ["code"], {}])
    yield _case(NESTED, code={"kind": "refused", "token": "tk9f2c"}, number=["4111", ["INV-7"]])
    message = partial(_case, MESSAGES)
    yield message(message="pay was refused for DE44500105")
    yield message(message="DE44500105 is closed; DE44500105, DE44500105 and INV-7", number="INV-7")
    yield message(message=" DE44500105DE44500105\n\nde44500105 ", error={"message": ""})
    yield message(tries=[[{"message": "Ada Elm is away"}]], input={"to": ["Ada Elm"]})
    yield message(message="Ada Elm is away", error={"message": "away"}, reply={"message": "Elm"})
    for secret in ODD_SECRETS:
        yield message(payee=secret, message=f"no reply to ref{secret}x from <{secret}>: limit Elm")
    yield message(payee="code", message="the code is wrong; " * 200 + "DE44500105")
    yield message(to=(to := [f"<{n}>" for n in range(150)]), message=" ".join(to), cc=[[], [None]])
    for memo in "", 900:  # no string to look for
        yield example(MESSAGES, event={"step": "pay", "memo": memo, "message": "900 is too much"})
    yield message(short="Elm", payee="Elm Print Ltd", message="Elm Print Ltd is not Elm")
    yield message(trade="Print", payee="Elm Print Ltd", message="Elm Print Ltd is away")
    yield message(memo="", tries=3, rush=True, note=None, message="3 tries: True, None, null")
    yield message(message=["Ada Elm"], errors=[{"message": value} for value in (4111, None)])
    yield message(message="Ada is not Fir", number=["Ada"], code={"who": "Fir"})
    yield message(error={"message": "Ada is not Fir"}, message=["Ada", {"who": "Fir"}])
    yield message(message="Ada is not Fir", number="Ada", to={"who": "Ada"}, cc={"who": "Fir"})
    yield _case(INTACT, code=[], kind={})
    yield _case(INTACT, input={"number": "INV-7"}, error={"message": "closed"})
    yield _case(INTACT, input={"payee": "Ada Elm", "lines": [{"cents": 900}], "tags": [], "cc": {}})
    chance = Random(seed)
    for depth in 0, 1, 2, 3, 19:  # with its lists, the last is 30 deep
        yield _case(NESTED if depth else FLAT, **_random_fields(chance, depth))
        fields = _random_fields(chance, depth)
        quoted = [value for _, value in _parts(fields) if isinstance(value, str)]
        yield message(**fields, message=f"refused {quoted[-1]}, then {chance.choice(quoted)}")


def _random_fields(chance: Random, depth: int) -> dict[str, Any]:
    names = [*chance.sample(UNLISTED, 2), f"field_{chance.randrange(100)}"]
    fields: dict[str, Any] = {name: f"Q{chance.getrandbits(24):06X}" for name in names}
    fields["attempt"] = chance.randint(1, 9)
    if depth:
        inner = _random_fields(chance, depth - 1)
        fields[chance.choice(["input", "reply", "vendor"])] = [inner] if depth % 2 else inner
    return fields


def _parts(value: object, key: str = "") -> Iterator[tuple[str, object]]:
    """The value and all that is inside it, each with the key that it is directly under."""
    yield key, value
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _parts(item, name)
    elif isinstance(value, list):
        for item in value:
            yield from _parts(item)


def observe(answer: Any, case: Case) -> dict[str, object]:
    result = answer(event := case["event"])
    own = {id(part) for _, part in _parts(event) if isinstance(part, dict | list)}
    shared = any(id(part) in own for _, part in _parts(result))
    return {"result": result, "afterwards": event, "shared": shared}


def judge(case: Case, seen: Any) -> Faults:
    event, result = case["event"], expect(seen["result"], dict)
    hidden = [v for k, v in _parts(event) if k not in {*SAFE, "message"} and isinstance(v, str)]
    story = f"{show(event)}\nbecame\n{show(result)}\n"
    for mistake, path, value in _compare(event, result, "event", "", hidden):
        yield Fault(mistake, f"{story}Look at `{path}`, which became {show(value)}.")
    if seen["afterwards"] != event:
        evidence = f"After your call, {show(event)}\nis {show(seen['afterwards'])}."
        yield Fault("The original event is changed.", evidence, INTACT)
    elif seen["shared"]:
        detail = "A list or dict in your result is the event's own, so changing one changes both."
        yield Fault("The result shares a dict or a list with the event.", story + detail, INTACT)


def _compare(old: Any, new: Any, path: str, key: str, hidden: list[str]) -> Iterator[Any]:
    """Each mistake in the copy, with where it is and what is there."""
    if isinstance(old, dict) and isinstance(new, dict) and set(old) == set(new):
        for name in old:
            yield from _compare(old[name], new[name], f"{path}[{show(name)}]", name, hidden)
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for place, item in enumerate(old):
            yield from _compare(item, new[place], f"{path}[{place}]", "", hidden)
    elif isinstance(old, dict | list):
        yield "A dict or a list has another shape in the copy.", path, new
    elif key == "message" and isinstance(old, str):
        if mistake := _wrong_message(old, new, hidden):
            yield mistake, path, new
    elif key in SAFE and show(new) != show(old):
        yield "A value under a safe key is changed.", path, new
    elif key not in SAFE and new != MASK:
        leaks = "A value that is under no safe key leaks."
        yield leaks if new == old else f'A hidden value does not become "{MASK}".', path, new


def _wrong_message(old: str, new: Any, hidden: list[str]) -> str:
    if not isinstance(new, str):
        return "A message is no longer text."
    secrets = sorted(filter(None, hidden), key=len, reverse=True)
    harmless = re.split("|".join(map(re.escape, secrets)), old) if secrets else [old]
    extra = len(new.replace("*", "")) - len("".join(harmless))
    signs = {
        "A message still quotes a hidden value.": any(secret in new for secret in secrets),
        "Part of a hidden value is left in a message.": extra > 0,
        "A message is changed in other ways than rule 4 says.": new.split(MASK) != harmless,
    }
    return diagnose(signs)


exercise = Exercise(
    name="redact",
    lesson="10_steps",
    criteria=[FLAT, NESTED, MESSAGES, INTACT],
    cases=cases,
    inputs=["event"],
    observe=observe,
    judge=judge,
    hints=[
        "Leave the messages for later. A helper that takes any value, and the key that it is "
        "under, can call itself for the insides of dicts and lists.",
        "A message may come before the value that it quotes, so go through the event twice: once "
        "to gather the hidden strings, and once to build the copy.",
        "Think about the order in which you replace, and about what replacing the empty string "
        "does.",
    ],
)
