"""claim: give a free seat to one person, while another process is after it too."""

import sqlite3
from typing import Any

from course_lib.checks import Case, Cases, Fault, Faults, example, expect, practice_exercise, show
from course_lib.checks.practice.lesson_12b.tables import table

ALONE = "gives away a seat only if it exists and is free"
RACE = "never takes a seat that someone else has just claimed"
SEATS = {"1A": "Ada", "1B": None, "1C": None}
RIVAL = "UPDATE seats SET owner = 'Rival' WHERE seat = ? AND owner IS NULL RETURNING seat"


def claim(db: sqlite3.Connection, seat: str, person: str) -> bool:
    update = "UPDATE seats SET owner = ? WHERE seat = ? AND owner IS NULL"
    return db.execute(update, [person, seat]).rowcount == 1


def cases(seed: int) -> Cases:
    for seat, person in ("1B", "Bo"), ("1A", "Bo"), ("1A", "Ada"), ("9Z", "Bo"), ("1C", "O'Neill"):
        yield example(ALONE, seat=seat, person=person, rival_before=0)
    for statement in 1, 2, 3:
        yield example(RACE, seat="1B", person="Bo", rival_before=statement)


def observe(answer: Any, case: Case) -> object:
    statements: list[str] = []
    rival: list[object] = []
    with table("seats", "seat TEXT UNIQUE, owner TEXT", list(SEATS.items())) as db:

        def before(sql: str) -> None:
            statements.append(sql)
            if len(statements) == case["rival_before"] and not db.in_transaction:
                rival.extend(db.unwatched(RIVAL, case["seat"]))

        db.before = before
        returned = answer(db, case["seat"], case["person"])
        seats = dict(db.unwatched("SELECT * FROM seats"))
        return {"returned": returned, "seats": seats, "rival": rival, "open": db.in_transaction}


def describe(case: Case) -> str:
    return f"the seats {show(SEATS)} and claim(db, {show(case['seat'])}, {show(case['person'])})"


def judge(case: Case, run: Any) -> Faults:
    returned, seat = expect(run["returned"], bool), case["seat"]
    before = SEATS | {seat: "Rival"} if run["rival"] else SEATS
    free = before.get(seat, "") is None
    got = f"You returned {returned} and left {show(run['seats'])}."
    if run["open"]:
        yield Fault("A transaction is left open.", f"{got} Nothing in it has been committed.")
    elif (returned, run["seats"]) == (free, before | {seat: case["person"]} if free else before):
        return
    elif run["rival"]:
        moment = f"Rival claimed the seat just before your statement {case['rival_before']}."
        yield Fault("Two people are told that they have the seat.", f"{got} {moment}")
    elif free and run["seats"] == before:
        advice = "Test for a free seat with `owner IS NULL`: in SQL, `= NULL` is never true."
        yield Fault("A free seat is not given away.", f"{got} {advice}")
    elif returned != free:
        yield Fault("The result does not say whether the seat was free.", got)
    else:
        yield Fault("The table is not as it should be afterwards.", got)


exercise = practice_exercise(
    claim,
    cases,
    judge,
    observe=observe,
    describe=describe,
    hints=[
        "One `UPDATE` is enough. Its `WHERE` can hold two conditions, joined by `AND`.",
        "`db.execute(...).rowcount` is 1 if a row met the conditions, and 0 if none did.",
    ],
    lesson_learnt="A write that carries its own condition is called compare-and-set.",
)
