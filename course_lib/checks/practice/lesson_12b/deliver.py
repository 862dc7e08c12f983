"""deliver: send what is in an outbox, and remove a message only once it has been sent."""

import asyncio
import sqlite3
from typing import Any

from course_lib.checks import Case, Cases, Fault, Faults, Mistake, awaitable, example, expect, show
from course_lib.checks.authoring.worked import practice_exercise
from course_lib.checks.practice.lesson_12b.tables import table

SENDS = "sends each message once, oldest first, and counts them"
KEEPS = "keeps what could not be sent, and what is added meanwhile"
CRASH = "would lose nothing, and repeat only one message, in a crash"


async def deliver(db: sqlite3.Connection, send: Any) -> int:
    removed = 0
    for key, text in db.execute("SELECT key, text FROM outbox ORDER BY rowid").fetchall():
        try:
            await send(key, text)
        except ConnectionError:
            continue
        removed += db.execute("DELETE FROM outbox WHERE key = ?", [key]).rowcount
    return removed


def cases(seed: int) -> Cases:
    yield example(SENDS, CRASH, keys=["m-2", "m-1", "m-3"], failing=[], added=[])
    yield example(SENDS, keys=[], failing=[], added=[])
    yield example(KEEPS, keys=["m-1", "m-2", "m-3"], failing=["m-2"], added=[])
    yield example(KEEPS, keys=["m-1", "m-2"], failing=["m-1", "m-3"], added=["m-3"])


async def observe(answer: Any, case: Case) -> object:
    calls: list[dict[str, object]] = []
    with table("outbox", "key TEXT UNIQUE, text TEXT", [(k, "Hello") for k in case["keys"]]) as db:

        def waiting() -> list[str]:
            return [key for (key,) in db.unwatched("SELECT key FROM outbox ORDER BY rowid")]

        async def send(key: str, text: str) -> None:
            calls.append({"sent": [key, text], "outbox": waiting(), "open": db.in_transaction})
            for added in case["added"] if len(calls) == 1 else []:
                db.unwatched("INSERT INTO outbox VALUES (?, 'Hello')", added)
            await asyncio.sleep(1)
            if key in case["failing"]:
                raise ConnectionError("the mail service is down")

        returned = await awaitable(answer(db, send), "`deliver`")
        return {"returned": returned, "calls": calls, "left": waiting(), "open": db.in_transaction}


def describe(case: Case) -> str:
    added = f", to which {show(case['added'])} is added meanwhile" if case["added"] else ""
    failing = f", and `send` failing for {show(case['failing'])}" if case["failing"] else ""
    return f"the outbox {show(case['keys'])}{added}{failing}"


def judge(case: Case, run: Any) -> Faults:
    keys, calls = case["keys"], [c for c in run["calls"] if c["sent"][0] not in case["added"]]
    gone = [key for key in keys if key not in case["failing"]]
    if keys and not calls:
        raise Mistake("Nothing is sent.", "`send(key, text)` runs only if you `await` it.")
    if (sent := [call["sent"] for call in calls]) != [[key, "Hello"] for key in keys]:
        raise Mistake("The messages are not each sent once, in order.", f"You sent {show(sent)}.")
    if run["open"] or any(call["open"] for call in calls):
        why = "Every other writer is locked out, and a crash would undo it all."
        yield Fault("A transaction is open during `send`, or is left open.", why)
    for place, (key, call) in enumerate(zip(keys, calls, strict=True)):
        during = f"While {show(key)} was being sent, it held {show(call['outbox'])}."
        if key not in call["outbox"]:
            yield Fault("A message is removed before it is sent.", f"{during} A crash loses it.")
        elif set(keys[:place]) & set(gone) & set(call["outbox"]):
            yield Fault("Sent messages are kept too long.", f"{during} A crash repeats them all.")
    if run["left"] != [key for key in keys + case["added"] if key not in gone]:
        yield Fault("The wrong messages are left.", f"It ended as {show(run['left'])}.")
    elif (count := expect(run["returned"], int)) != len(gone):
        yield Fault("The count is wrong.", f"You removed {len(gone)}, and said {count}.")


exercise = practice_exercise(
    deliver,
    cases,
    judge,
    observe=observe,
    describe=describe,
    hints=[
        "Read all the rows first, with `fetchall`. Then send and delete them one at a time.",
        "A statement outside a transaction is committed at once, so you need no `BEGIN` here.",
    ],
    lesson_learnt="Sending before removing can repeat a message, which its key makes harmless.",
)
