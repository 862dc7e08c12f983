"""A right engine with a ledger beside its queue. It uses `with db:`, RETURNING and exceptions."""

import asyncio
import base64
import hashlib
import json
import sqlite3

SCHEMA = """
    BEGIN IMMEDIATE;
    CREATE TABLE ledger (source TEXT, id TEXT, PRIMARY KEY (source, id)) WITHOUT ROWID;
    CREATE TABLE queue (number INTEGER PRIMARY KEY AUTOINCREMENT, data TEXT DEFAULT ';');
    CREATE TABLE results (key TEXT PRIMARY KEY, result TEXT);
    CREATE TABLE intents (key TEXT PRIMARY KEY);
    CREATE TABLE waits (job TEXT PRIMARY KEY, deadline REAL, outcome TEXT);
    CREATE TABLE leases (job TEXT PRIMARY KEY, token INTEGER, until REAL, held INTEGER);
    COMMIT;
"""


def ready(db):
    db.isolation_level = "IMMEDIATE"  # so sqlite3 begins a transaction at each first write
    if not db.execute("SELECT name FROM sqlite_master").fetchall():
        db.executescript(SCHEMA.replace("TABLE", "TABLE IF NOT EXISTS"))
    return db


def write(db, sql, *values):
    with ready(db):
        return db.execute(sql, values).fetchall()


def read(db, sql, *values):
    return ready(db).cursor().execute(sql, values).fetchall()


def key_of(*parts):
    return base64.urlsafe_b64encode(hashlib.sha1(ascii(parts).encode()).digest()).decode()[:-1]


def admit(db, source, event_id):
    try:
        write(db, "INSERT INTO ledger VALUES (?, ?)", source, event_id)
    except sqlite3.IntegrityError:
        return False
    return True


def accept(db, source, event_id, data):
    try:
        with ready(db):
            db.execute("INSERT INTO ledger VALUES (?, ?)", (source, event_id))
            db.execute("INSERT INTO queue (data) VALUES (?)", (json.dumps(data),))
    except sqlite3.IntegrityError:
        return False
    return True


async def work(db, handle):
    last, [[newest]] = 0, read(db, "SELECT max(number) FROM queue")
    following = "SELECT * FROM queue WHERE number > ? AND number <= ? ORDER BY 1 LIMIT 1"
    while rows := read(db, following, last, newest):
        [(last, data)] = rows
        try:
            if await asyncio.create_task(handle(f"job {last}", json.loads(data))):
                write(db, "DELETE FROM queue WHERE number = ?", last)
        except ConnectionError:
            await asyncio.sleep(1)


async def step(db, job, name, action):
    key = key_of(job, name)
    rows = read(db, "SELECT result FROM results WHERE key = ?", key) or write(
        db,
        "INSERT INTO results VALUES (?, ?) ON CONFLICT DO UPDATE SET key = key RETURNING result",
        key,
        json.dumps(await action()),
    )
    return json.loads(rows[0][0])


async def effect(db, job, name, send, look_up):
    async def attempt():
        key = key_of(job, name)
        new = write(db, "INSERT OR IGNORE INTO intents VALUES (?) RETURNING key", key)
        found = None if new else await look_up(key)
        return await send(key) if found is None else found

    return await step(db, job, f"effect {name}", attempt)


async def approval(db, job, ask, now, patience):
    [(outcome,)] = write(
        db,
        """INSERT INTO waits VALUES (?, ?, NULL) ON CONFLICT DO UPDATE
           SET outcome = coalesce(outcome, iif(deadline <= ?, 'expired', NULL))
           RETURNING outcome""",
        job,
        now + patience,
        now,
    )
    if outcome is None:
        await step(db, job, "asked", ask)
    return outcome or "waiting"


def decide(db, job, verdict, now):
    sql = """UPDATE waits SET outcome = coalesce(outcome, iif(? < deadline, ?, NULL))
             WHERE job = ? RETURNING outcome"""
    return write(db, sql, now, verdict, job) == [(verdict,)]


def claim(db, job, now, seconds):
    sql = """INSERT INTO leases VALUES (?, 1, ?, 1) ON CONFLICT DO UPDATE
             SET token = token + 1, until = excluded.until, held = 1
             WHERE NOT held OR until <= ? RETURNING token"""
    return next((token for (token,) in write(db, sql, job, now + seconds, now)), None)


def renew(db, job, token, now, seconds):
    sql = "UPDATE leases SET until = ? WHERE (job, token, held) = (?, ?, 1) RETURNING 1"
    return bool(write(db, sql, now + seconds, job, token))


def release(db, job, token):
    write(db, "UPDATE leases SET held = 0 WHERE job = ? AND token = ?", job, token)


class LeaseLost(Exception):
    pass


async def post_invoices(db, services, clock):
    async def handle(job, upload):
        def held(service, *args):
            async def call(*first):
                if not renew(db, job, token, clock(), 300):
                    raise LeaseLost
                return await service(*first, *args)

            return call

        if not (token := claim(db, job, clock(), 300)):
            return False
        try:
            invoice = await step(db, job, "read", held(services.read, upload["file"]))
            ask, outcome = held(services.ask, job, invoice), None
            if invoice["total"] >= 100_000:
                outcome = await approval(db, job, ask, clock(), 3 * 86400)
            if outcome in (None, "approved"):
                post, look_up = held(services.post, invoice), held(services.look_up)
                outcome = await effect(db, job, "post", post, look_up)
            if outcome != "waiting":
                await held(services.tell, upload["file"], outcome)()
        except LeaseLost:
            return False
        return outcome != "waiting"

    await work(db, handle)
