"""transfer: two updates that happen together or not at all."""

import sqlite3
from typing import Any

from course_lib.checks import Case, Cases, Fault, Faults, example, expect, practice_exercise, show
from course_lib.checks.practice.lesson_12b.tables import table

MOVES = "moves the money only if both accounts exist and the payer has enough"
WHOLE = "moves nothing if a statement fails"
ACCOUNTS = {"Ada": 500, "Bo": 0, "O'Neill": 70}


class DiskError(Exception):
    """The failure that a check makes a statement have."""


def transfer(db: sqlite3.Connection, payer: str, payee: str, cents: int) -> bool:
    change = "UPDATE accounts SET cents = cents + ? WHERE name = ?"
    db.execute("BEGIN IMMEDIATE")
    with db:  # commits, or rolls back after an exception, as the lesson's `transaction` does
        balances = dict(db.execute("SELECT * FROM accounts WHERE name IN (?, ?)", [payer, payee]))
        if len(balances) < 2 or balances[payer] < cents:
            return False
        db.execute(change, [-cents, payer])
        db.execute(change, [cents, payee])
        return True


def cases(seed: int) -> Cases:
    for cents in 200, 500, 501:
        yield example(MOVES, payer="Ada", payee="Bo", cents=cents, failing=0)
    for payer, payee, cents in ("Ada", "Cy", 200), ("Cy", "Ada", 200), ("O'Neill", "Ada", 70):
        yield example(MOVES, payer=payer, payee=payee, cents=cents, failing=0)
    for statement in range(1, 7):
        yield example(WHOLE, payer="Ada", payee="Bo", cents=200, failing=statement)


def observe(answer: Any, case: Case) -> object:
    statements: list[str] = []
    with table("accounts", "name TEXT, cents INTEGER", list(ACCOUNTS.items())) as db:

        def before(sql: str) -> None:
            if not sql.strip().upper().startswith(("COMMIT", "END", "ROLLBACK")):
                statements.append(sql)
                if len(statements) == case["failing"]:
                    raise DiskError

        db.before = before
        try:
            returned = expect(answer(db, case["payer"], case["payee"], case["cents"]), bool)
        except DiskError:
            returned = None
        failed = statements[case["failing"] - 1 :][:1] if case["failing"] else []
        accounts = dict(db.unwatched("SELECT * FROM accounts"))
        return {"returned": returned, "left": accounts, "failed": failed, "open": db.in_transaction}


def describe(case: Case) -> str:
    call = f"transfer(db, {show(case['payer'])}, {show(case['payee'])}, {case['cents']})"
    return f"the accounts {show(ACCOUNTS)} and {call}"


def judge(case: Case, run: Any) -> Faults:
    payer, payee, cents, returned = case["payer"], case["payee"], case["cents"], run["returned"]
    possible = payee in ACCOUNTS and ACCOUNTS.get(payer, 0) >= cents
    right = dict(ACCOUNTS)
    if possible and not run["failed"]:
        right |= {payer: ACCOUNTS[payer] - cents, payee: ACCOUNTS[payee] + cents}
    event = f"`{run['failed'][0]}` failed" if run["failed"] else f"You returned {returned}"
    got = f"{event}, and the accounts were then {show(run['left'])}."
    if run["open"]:
        yield Fault("A transaction is left open.", f"{got} Every other writer would be locked out.")
    elif run["failed"] and run["left"] != right:
        yield Fault("A failure leaves half a transfer behind.", got)
    elif run["failed"] and returned is not None:
        yield Fault("A failure is hidden from the caller.", f"{got} You returned {returned}.")
    elif run["left"] != right:
        yield Fault("The balances are wrong.", f"{got} They should be {show(right)}.")
    elif not run["failed"] and returned != possible:
        yield Fault("The result does not say whether the money moved.", got)


exercise = practice_exercise(
    transfer,
    cases,
    judge,
    observe=observe,
    describe=describe,
    hints=[
        "Put everything inside `with transaction(db):`, the looking as well as the changing.",
        "Look at both accounts before you change either. Returning from the block commits it.",
    ],
    lesson_learnt="Inside `BEGIN IMMEDIATE` it is safe to look and then write: nobody else can.",
)
