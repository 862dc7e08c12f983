"""Other answers to the practice of lesson 12b."""

from contextlib import suppress


def claiming(begin=False, commit=True):
    def claim(db, seat, person):
        cursor = db.cursor()
        if begin:
            cursor.execute("BEGIN IMMEDIATE")
        free = cursor.execute("SELECT owner FROM seats WHERE seat = ?", [seat]).fetchone() == (
            None,
        )
        if free:
            cursor.execute("UPDATE seats SET owner = ? WHERE seat = ?", [person, seat])
        if commit:
            db.commit()
        return free

    return claim


def overwrites(db, seat, person):
    return db.execute("UPDATE seats SET owner = ? WHERE seat = ?", [person, seat]).rowcount == 1


def equals_null(db, seat, person):
    update = "UPDATE seats SET owner = ? WHERE seat = ? AND owner = NULL"
    return db.execute(update, [person, seat]).rowcount == 1


async def never_awaits(db, send):
    for key, text in db.execute("SELECT * FROM outbox").fetchall():
        send(key, text).close()
    return db.execute("DELETE FROM outbox").rowcount


def moving(begin=True, payee_needed=True, enough=">=", hides=False):
    def transfer(db, payer, payee, cents):
        take = f"UPDATE accounts SET cents = cents - ? WHERE name = ? AND cents {enough} ?"
        give = "UPDATE accounts SET cents = cents + ? WHERE name = ?"
        if not db.execute("SELECT 1 FROM accounts WHERE name = ?", [payee]).fetchone():
            if payee_needed:
                return False
        elif begin:
            db.execute("BEGIN")
        with suppress(Exception if hides else ()), db:
            taken = db.execute(take, [cents, payer, cents]).rowcount
            return bool(taken and db.execute(give, [cents, payee]).rowcount)
        return False

    return transfer


def sending(slip=None):
    async def deliver(db, send):
        sent = []
        if slip == "transaction":
            db.execute("BEGIN")
        for number, key, text in db.execute("SELECT rowid, * FROM outbox ORDER BY 1").fetchall():
            if slip == "first":
                db.execute("DELETE FROM outbox WHERE rowid = ?", [number])
            with suppress(ConnectionError):
                await send(key, text)
                sent.append([number])
                if slip != "last":
                    db.execute("DELETE FROM outbox WHERE rowid = ?", [number])
        db.executemany("DELETE FROM outbox WHERE rowid = ?", sent)
        if slip == "all":
            db.execute("DELETE FROM outbox")
        db.commit()
        return len(sent)

    return deliver


RIGHT = {"claim": [claiming(begin=True)], "transfer": [moving()], "deliver": [sending()]}
WRONG = {
    "claim": [
        (claiming(), "Two people"),
        (claiming(begin=True, commit=False), "left open"),
        (equals_null, "free seat is not given away"),
        (overwrites, "whether the seat was free"),
    ],
    "transfer": [
        (moving(begin=False), "half a transfer"),
        (moving(payee_needed=False), "balances are wrong"),
        (moving(enough=">"), "balances are wrong"),
        (moving(hides=True), "hidden from the caller"),
    ],
    "deliver": [
        (never_awaits, "Nothing is sent"),
        (sending("first"), "removed before it is sent"),
        (sending("last"), "kept too long"),
        (sending("transaction"), "transaction is open"),
        (sending("all"), "wrong messages are left"),
    ],
}
