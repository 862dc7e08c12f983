"""Two other right engines, and wrong ones that are the solution with a slip edited in."""

from pathlib import Path

import nbformat

from tests.checks.answers import a10_journal_engine, a10_tables_engine

FUNCTIONS = {
    "admit": ["admit"],
    "outbox": ["accept", "work"],
    "step": ["step"],
    "effect": ["effect"],
    "approval": ["approval", "decide"],
    "lease": ["claim", "renew", "release"],
    "post_invoices": ["accept", "decide", "post_invoices"],
}
NOTEBOOK = Path(__file__).parents[3] / "solutions/a10_own_engine/a10_own_engine.ipynb"
CELLS = [
    cell.source
    for cell in nbformat.read(NOTEBOOK, as_version=4).cells
    if cell.cell_type == "code" and not cell.source.startswith("check")
]
SOLUTION = "\n\n".join(CELLS).replace("from course_lib.", "# ")


def answer(stage, namespace):
    functions = tuple(namespace[name] for name in FUNCTIONS[stage])
    return functions if len(functions) > 1 else functions[0]


def slipped(stage, *edits):
    """The solution with each old text replaced by the new one that follows it."""
    source = f"import asyncio, sqlite3, time, uuid\nSEEN = {{}}\n{SOLUTION}"
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in source, f"the solution no longer holds {old}"
        source = source.replace(old, new)
    namespace = {"__name__": "__main__", "_ih": [source]}  # where a restart finds the source
    exec(compile(source, "<cell>", "exec"), namespace)
    return answer(stage, namespace)


ADMIT = "return db.execute(insert, (source, event_id)).rowcount == 1"
CHECK_THEN_INSERT = """if db.execute(
        "SELECT 1 FROM ledger WHERE source = ? AND id = ?", (source, event_id)
    ).fetchall():
        db.commit()
        return False
    db.execute("INSERT INTO ledger VALUES (?, ?)", (source, event_id))
    db.commit()
    return True"""
ACCEPT = "    db.execute(JOBS)\n    row ="
JOB_NAME = "row = json.dumps([source, event_id])"
FINISH = 'db.execute("UPDATE jobs SET done = 1 WHERE job = ?", (job,))'
HANDLE = "if await handle(job, json.loads(data)):"
AS_THEY_COME = """iter(lambda: db.execute(
        "SELECT job, data FROM jobs WHERE NOT done AND rowid > "
        "coalesce((SELECT rowid FROM jobs WHERE job = ?), 0) ORDER BY rowid", (job,)
    ).fetchone(), None)"""
CATCH = "with suppress(ConnectionError):"
STEP_KEY = "key = json.dumps([job, name])"
UNRECORDED = "if not db.execute(recorded, (key,)).fetchone():"
ACTION = "result = json.dumps(await action())"
KEY = "hashlib.sha256(json.dumps([job, name]).encode()).hexdigest()"
LOOK_UP = "result = await look_up(key) if in_doubt else None"
SEND = "result = await send(key)"
EXPIRE = 'db.execute(expiry, ("expired", job, now))'
OPEN = "db.execute(opening, (job, now + patience))"
ASKED = 'db.execute("UPDATE waits SET asked = 1 WHERE job = ?", (job,))'
RELEASE = "UPDATE leases SET until = NULL WHERE job = ? AND token = ?"
FINISHED = 'return outcome != "waiting"'
RENEW = "if not renew(db, job, token, clock(), LEASE):"

# For each stage: words from the diagnosis, then old and new texts.
SLIPS = {
    "admit": [
        ("between your check and your insert", ADMIT, CHECK_THEN_INSERT),
        ("both admit the event", ADMIT, CHECK_THEN_INSERT, ", UNIQUE (source, id)", ""),
        ("finds the database locked", ADMIT, f'db.execute("BEGIN")\n    {CHECK_THEN_INSERT}'),
        ("repeated event is admitted again", ", UNIQUE (source, id)", ""),
        (
            "Another process admits",
            "(insert, (source, event_id))",
            "(insert, (source, hash(event_id)))",
        ),
        ("two sources", "UNIQUE (source, id)", "UNIQUE (id)"),
        (
            "Different events",
            "(insert, (source, event_id))",
            "(insert, (source + ':' + event_id, ''))",
        ),
        ("Different events", "id TEXT, UNIQUE", "id STRING, UNIQUE"),
        ("Different events", "event_id))", "hashlib.sha256(event_id.encode()).hexdigest()[:8]))"),
        ("leaves a transaction open", ADMIT, f'db.execute("BEGIN")\n    {ADMIT}'),
        ("closes a connection", ADMIT, "db.close()\n    return True"),
        ("cannot run one of", "INSERT INTO ledger", "INSERT IN ledger"),
        (
            "cannot crash it",
            "db.execute(insert",
            "__import__('_sqlite3').Cursor(db).execute(insert",
        ),
        ("does not exist", "INSERT INTO ledger", "INSERT INTO events"),
        ("created a second time", "IF NOT EXISTS ledger", "ledger"),
        ("marks and its values", "(insert, (source, event_id))", "(insert, (source,))"),
        ("uses the course's library", ADMIT, f"from course_lib.store import Store\n    {ADMIT}"),
        (
            "Nothing is kept",
            ADMIT,
            "SEEN[source, event_id] = (source, event_id) not in SEEN\n"
            "    return SEEN[source, event_id]",
        ),
    ],
    "outbox": [
        (
            "not written in one transaction",
            ACCEPT,
            f"    if not admit(db, source, event_id):\n        return False\n{ACCEPT}",
        ),
        (
            "not written in one transaction",
            ACCEPT,
            f"    with db:\n        if not admit(db, source, event_id):\n"
            f"            return False\n{ACCEPT}",
        ),
        ("dropped though it is not finished", HANDLE, HANDLE.replace(":", " or True:")),
        (
            "leaves the queue before",
            HANDLE,
            f"{FINISH}\n            try:\n"
            "                done = await handle(job, json.loads(data))\n            finally:\n"
            "                db.execute('UPDATE jobs SET done = 0 WHERE job = ?', (job,))\n"
            "            if done:",
        ),
        ("finished job is handled again", "WHERE NOT done ", ""),
        ("forgotten once its job", "UPDATE jobs SET done = 1", "DELETE FROM jobs"),
        (
            "forgotten once its job",
            "    unfinished =",
            "    db.execute('DELETE FROM jobs WHERE done AND '\n"
            "        'rowid < (SELECT max(rowid) FROM jobs) - 100')\n    unfinished =",
        ),
        ("job is not handled", "ORDER BY rowid", "ORDER BY rowid LIMIT 1000"),
        (
            "not there at its start",
            "    for job, data in unfinished:",
            "    def rest():\n"
            "        if len(unfinished) >= 50:\n"
            "            select = 'SELECT job, data FROM jobs WHERE NOT done ORDER BY rowid'\n"
            "            seen = set(unfinished)\n"
            "            yield from [row for row in db.execute(select) if row not in seen]\n"
            "    for job, data in (row for part in (unfinished, rest()) for row in part):",
        ),
        (
            "Different events",
            JOB_NAME,
            "row = hashlib.sha1(json.dumps([source, event_id]).encode()).hexdigest()[:8]",
        ),
        ("oldest first", "ORDER BY rowid", "ORDER BY job"),
        ("dropped though", FINISH, FINISH.replace("job = ?", "data = ?").replace("job,", "data,")),
        (
            "same job name",
            JOB_NAME,
            "row = str(len(source))",
            "job TEXT PRIMARY KEY, data",
            "job TEXT, data",
            ACCEPT,
            f"    if not admit(db, source, event_id):\n        return False\n{ACCEPT}",
        ),
        ("holds up the others", FINISH, f"{FINISH}\n                continue\n        break"),
        ("does not stop the pass", CATCH, "with suppress(Exception):"),
        (
            "does not stop the pass",
            CATCH,
            "with suppress(ConnectionError, asyncio.CancelledError):",
        ),
        ("does not stop the pass", CATCH, "with suppress(ConnectionError, sqlite3.Error):"),
        (
            "not there at its start",
            "for job, data in unfinished:",
            f"job = None\n    for job, data in {AS_THEY_COME}:",
        ),
        ("data is not its event's", "json.dumps(data)", "json.dumps(data or {})"),
        ("dropped though", FINISH, FINISH.replace("job = ?", "job LIKE ?")),
        ("does not stop the pass", CATCH, "with suppress(ConnectionError, json.JSONDecodeError):"),
        ("ends the pass", CATCH, "with suppress(KeyError):"),
        (
            "new event is turned away",
            'jobs VALUES (?, ?, 0) ON CONFLICT DO NOTHING", row',
            'jobs (rowid, job, data, done) VALUES (?, ?, ?, 0) ON CONFLICT DO NOTHING", '
            "db.execute('SELECT count(*) FROM jobs').fetchone() + row",
        ),
        ("data is not its event's", "json.loads(data)", "data"),
        ("not one that SQLite can store", "json.dumps(data)", "data"),
        ("transaction is open while", CATCH, "with suppress(ConnectionError), transaction(db):"),
    ],
    "step": [
        ("TimeoutError", "await action()", "await asyncio.wait_for(action(), 3600)"),
        (
            "found by its position",
            STEP_KEY,
            f"name = SEEN[job] = SEEN.get(job, 0) + 1\n    {STEP_KEY}",
        ),
        ("result of another step", STEP_KEY, "key = job"),
        ("another job's", STEP_KEY, "key = name"),
        (
            "empty result is taken for no result",
            UNRECORDED,
            "if not json.loads((db.execute(recorded, (key,)).fetchone() or ['0'])[0]):",
        ),
        (
            "two different results",
            '"INSERT INTO steps VALUES (?, ?) ON CONFLICT DO NOTHING"',
            '"REPLACE INTO steps VALUES (?, ?)"',
        ),
        (
            "two different results",
            "(key, result))\n",
            "(key, result))\n        [first] = db.execute(recorded, (key,)).fetchone()\n"
            "        if json.loads(first) == json.loads(result):\n"
            "            return json.loads(result)\n",
        ),
        ("run again in a new process", STEP_KEY, "key = hash((job, name))"),
        (
            "exception is swallowed",
            ACTION,
            f"try:\n            {ACTION}\n        except Exception:\n            return None",
        ),
        ("does not come back as it was", "return json.loads(result)", "return result"),
        (
            "does not come back as it was",
            "return json.loads(result)",
            "return SEEN.setdefault(key, json.loads(result))",
        ),
        (
            "turned into another",
            ACTION,
            f"try:\n            {ACTION}\n        except OSError as error:\n"
            "            raise RuntimeError(name) from error",
        ),
        (
            "exception is swallowed",
            ACTION,
            f"try:\n            {ACTION}\n        except Exception:\n            result = None\n"
            f"            {UNRECORDED}\n                raise",
        ),
    ],
    "effect": [
        (
            "After a crash, an effect is sent again",
            "in_doubt = db.execute(intent, (key,)).rowcount == 0",
            "in_doubt = False",
            '[recorded] = db.execute("SELECT result FROM effects WHERE key = ?", '
            "(key,)).fetchone()",
            '[recorded] = db.execute("SELECT max(result) FROM effects WHERE key = ?", '
            "(key,)).fetchone()",
            "UPDATE effects SET result = ? WHERE key = ?",
            "REPLACE INTO effects (result, key) VALUES (?, ?)",
        ),
        ("never begun is looked up", " if in_doubt else None", ""),
        ("sent again though the look-up found it", "if result is None:", "if not result:"),
        (
            "exception is swallowed",
            SEND,
            f"try:\n            {SEND}\n        except OSError:\n            return None",
        ),
        (
            "look-up that fails is taken for a no",
            LOOK_UP,
            f"try:\n        {LOOK_UP}\n    except OSError:\n        result = None",
        ),
        (
            "without a reply is sent again",
            SEND,
            f"try:\n            {SEND}\n        except OSError:\n"
            "            db.execute('DELETE FROM effects WHERE key = ?', (key,))\n"
            "            raise",
        ),
        ("under two keys", KEY, "uuid.uuid4().hex"),
        ("under two keys", KEY, "str(hash((job, name)))"),
        ("share a key", "send(key)", "send(key[:1])", "look_up(key)", "look_up(key[:1])"),
        ("result of another", KEY, f"{KEY}[:6]"),
        ("result of another", KEY, "hashlib.md5(repr((job, name)).encode()).hexdigest()[:10]"),
        ("not 1 to 64 letters", KEY, 'f"{job}:{name}"'),
        ("never happened", LOOK_UP, "result = 'sent' if in_doubt else None"),
        ("is not replayed", "if recorded is not None:", "if False:"),
    ],
    "approval": [
        (
            "does not survive a restart",
            OPEN,
            f"{OPEN}\n    due = SEEN.setdefault(job, now + patience)\n"
            "    db.execute('UPDATE waits SET deadline = ? WHERE job = ?', (due, job))",
        ),
        ("goes on when the time is up", "deadline <= ?", "deadline < ?"),
        ("goes on when the time is up", "now + patience", "round(now + patience, 6)"),
        ("expires too soon", '("expired", job, now)', '("expired", job, now + 1e-9)'),
        (
            "exception is swallowed",
            "        await ask()\n",
            "        try:\n"
            "            await ask()\n"
            "        except ConnectionError:\n"
            "            if (job, 'expired') in list(db.execute('SELECT job, state FROM waits')):\n"
            "                return 'expired'\n"
            "            raise\n",
        ),
        ("taken when the time is up", "deadline REAL", "deadline TEXT"),
        ("reported as refused", "job TEXT PRIMARY KEY, state", "job STRING UNIQUE, state"),
        ("taken when the time is up", "deadline > ?", "deadline >= ?"),
        ("lost to the deadline", "AND state = 'waiting' AND deadline <=", "AND deadline <="),
        ("second verdict", "AND state = 'waiting' AND deadline >", "AND deadline >"),
        (
            "expired is open again",
            EXPIRE,
            "if db.execute(\"SELECT 1 FROM waits WHERE job = ? AND state = 'waiting' AND "
            "deadline <= ?\", (job, now)).fetchall():\n        return 'expired'",
        ),
        (
            "expires too soon",
            "db.execute(in_time, (verdict, job, now))",
            "db.execute(in_time, (verdict, job, now))\n"
            "    db.execute(in_time, ('expired', job, 0))",
        ),
        (
            "after the wait has expired",
            "= 'waiting' AND deadline >",
            "IN ('waiting', 'expired') AND deadline >",
        ),
        ("asked again", " and not asked", ""),
        (
            "expires too soon",
            OPEN,
            f"{OPEN}\n    db.execute('UPDATE waits SET deadline = min(deadline, ?) WHERE job = ?',"
            " (now + patience, job))",
        ),
        (
            "reported as refused",
            "job = ? AND state = 'waiting' AND deadline <=",
            "? NOTNULL AND state = 'waiting' AND deadline <=",
        ),
        ("may never have been asked", "await ask()", f"{ASKED}\n        await ask()"),
        ("asked when the wait is over", 'state == "waiting" and not asked', "not asked"),
    ],
    "lease": [
        (
            "lost its lease can renew it",
            "AND token = ? AND until IS NOT NULL",
            "AND ? AND until IS NOT NULL",
        ),
        ("can release another's", RELEASE, RELEASE.replace("token = ?", "?")),
        (
            "not greater than those before",
            RELEASE,
            "DELETE FROM leases WHERE job = ? AND token = ?",
        ),
        ("no claim returned", RELEASE, RELEASE.replace("token = ?", "token <= ?")),
        ("no claim returned", "token = ? AND until IS NOT", "token <= ? AND until IS NOT"),
        (
            "latest token cannot renew",
            "with transaction(db):",
            "with transaction(db):\n"
            "        db.execute('UPDATE leases SET until = NULL WHERE until <= ?', (now,))",
        ),
        (
            "not greater than those before",
            "token INTEGER",
            "token TEXT",
            "token, until = last or (0, None)",
            "until = last and last[1]\n"
            "        token = int(db.execute('SELECT max(token) FROM leases').fetchone()[0] or 0)",
        ),
        ("both get the job", "with transaction(db):", "with db:"),
        ("free cannot be claimed", "now < until", "now <= until"),
        ("nobody holds can be renewed", " AND until IS NOT NULL", ""),
        (
            "claimed while its lease runs",
            "token + 1, now + seconds",
            "token + 1, int(now + seconds)",
        ),
    ],
    "post_invoices": [
        (
            "goes on after it has lost its lease",
            RENEW,
            "if renew(db, job, token, clock(), LEASE) is None:",
        ),
        (
            "one invoice at once",
            RENEW,
            "if not 0 < clock() - began < 30 and not renew(db, job, token, clock(), LEASE):",
            "        if token is None:",
            "        began = clock()\n        if token is None:",
        ),
        ("one invoice at once", RENEW, "if False:", "if token is None:", "if False:"),
        (
            "read again",
            'await step(db, job, "read", partial(call, services.read, file))',
            "await call(services.read, file)",
        ),
        (
            "not what `read` returned",
            "services.ask, job, invoice",
            "services.ask, job, dict(file=file, total=invoice['total'])",
        ),
        ("without approval", ">= LIMIT", "> LIMIT"),
        (
            "leaves an invoice that could go on",
            "raise ConnectionError(",
            "raise LookupError(",
            "    await work(db, handle)",
            "    try:\n        await work(db, handle)\n    except LookupError:\n        pass",
        ),
        ("leaves an invoice that could go on", "ORDER BY rowid", "ORDER BY rowid LIMIT 100"),
        ("stays in the queue", FINISHED, "return False"),
        ("below the limit", 'invoice["total"] >=', 'abs(invoice["total"]) >='),
        ("something that is not so", "outcome = await effect(", "await effect("),
        (
            "leaves an invoice that could go on",
            FINISHED,
            "return True",
        ),
        ("came in time is refused", "services.ask, job,", "services.ask, file,"),
        ("wrong arguments", "services.read, file", "services.read, job"),
        ("one invoice at once", RELEASE, RELEASE.replace("token = ?", "?")),
        (
            "leaves an invoice that could go on",
            'if outcome != "waiting"',
            'if outcome and outcome != "waiting"',
        ),
        (
            "leaves an invoice that could go on",
            "return await service(*args)",
            "began, reply = clock(), await service(*args)\n"
            "            if clock() > began + LEASE:\n                raise ConnectionError\n"
            "            return reply",
        ),
    ],
}

STILL_RIGHT = {
    "lease": ["0 => 1"],  # the first token may be any number
    # `renew` refuses a token of None, and a lease may be left to run out.
    "post_invoices": ["if token is None: => if False:", "release(db, job, token) => pass"],
}
RIGHT = {
    stage: [answer(stage, vars(engine)) for engine in (a10_journal_engine, a10_tables_engine)]
    for stage in FUNCTIONS
}
RIGHT["admit"].append(slipped("admit", "db.execute(insert", "sqlite3.Cursor(db).execute(insert"))
RIGHT["effect"].append(slipped("effect", KEY, f"{KEY}[:16]"))
WRONG = {
    stage: [(slipped(stage, *edits), words) for words, *edits in slips]
    for stage, slips in SLIPS.items()
}
