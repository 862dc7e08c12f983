"""a10 beyond its stored answers: the watched connection, and the solution under real kills."""

import json
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest

from course_lib.checks import assess
from course_lib.checks.a10_own_engine import check
from course_lib.checks.a10_own_engine.connection import Database, watching_cursors
from course_lib.checks.engine import report
from course_lib.checks.engine.judging import assess_until_fault
from course_lib.sim.crashes import Crash
from tests.checks.answers import a10_own_engine as answers

WORKER = Path(__file__).with_name("a10_worker.py")


def in_with(db, fail):
    with db:
        db.execute("INSERT INTO t VALUES (7)")
        if fail:
            raise sqlite3.DataError


USES = [
    lambda db: db.execute("BEGIN IMMEDIATE"),
    lambda db: db.cursor().execute("/* begin */ insert into t values (?)", [1]),
    lambda db: db.execute("INSERT INTO t VALUES (2) RETURNING x").fetchall(),
    lambda db: db.execute("WITH n AS (SELECT 3) INSERT INTO t SELECT * FROM n"),
    lambda db: db.executemany("INSERT INTO t VALUES (?)", [[4], [5]]),
    lambda db: db.executescript("INSERT INTO t VALUES (';'); -- a;b\n INSERT INTO t VALUES (6)"),
    lambda db: db.execute("UPDATE t SET x = 0 WHERE 0"),
    lambda db: db.execute("SAVEPOINT s"),
    lambda db: db.execute("RELEASE s"),
    lambda db: db.execute("END"),
    lambda db: db.commit(),
    lambda db: db.rollback(),
    lambda db: in_with(db, fail=False),
    lambda db: in_with(db, fail=True),
]


class Commits(list):
    before_statement = before_commit = lambda self, text: None
    after_commit = list.append


def outcome(use, db):
    try:
        use(db)
    except sqlite3.Error as error:
        return repr(error), db.in_transaction
    return db.execute("SELECT * FROM t").fetchall(), db.in_transaction


@pytest.mark.parametrize("isolation_level", [None, "IMMEDIATE"])
def test_the_connection_behaves_as_an_ordinary_one_and_misses_no_commit(isolation_level):
    chance, file = Random(0), Database()
    with watching_cursors():
        for _ in range(100):
            file.empty()
            watched, onlooker = file.connect(commits := Commits()), file.connect(Commits())
            with closing(sqlite3.connect(":memory:")) as ordinary:
                for db in watched, ordinary:
                    db.isolation_level = isolation_level
                    db.execute("CREATE TABLE t (x)")
                durable = []
                for use in chance.choices(USES, k=12):
                    commits.clear()
                    assert outcome(use, watched) == outcome(use, ordinary)
                    before, durable = durable, onlooker.execute("SELECT * FROM t").fetchall()
                    assert bool(commits) == (durable != before)
            watched.kill()
            with pytest.raises(Crash):
                watched.commit()
            assert onlooker.execute("SELECT * FROM t").fetchall() == durable
            assert not file.is_locked()
            onlooker.kill()


def test_a_crash_that_breaks_a_rule_gets_the_grid_and_a_story_with_its_commits():
    verdict = assess(check.exercises["outbox"], answers.WRONG["outbox"][0][0])
    alt = next(iter(verdict.faults.values())).picture().alt
    assert "a rule is broken once in 2 runs" in alt
    assert "to database: commit: INSERT ledger; process 1: crash after commit" in alt
    assert "Traceback" not in report.as_text(verdict)


@pytest.mark.parametrize("stage", answers.SLIPS)
def test_each_wrong_engine_is_told_its_own_mistake_first(stage):
    """test_exercises.py tries every case and a second seed, among the slow tests."""
    for answer, words in answers.WRONG[stage]:
        verdict = assess_until_fault(check.exercises[stage], answer)
        assert words in next(iter(verdict.faults.values())).misconception


def story_of(stage, *edits):
    """The calls in the story that is drawn for the solution with this slip."""
    verdict = assess_until_fault(check.exercises[stage], answers.slipped(stage, *edits))
    return re.findall(r"(\w+)\(", next(iter(verdict.faults.values())).picture().alt)


def test_a_race_is_shown_without_the_calls_that_its_failure_does_not_need():
    loop = (
        "for job, data in unfinished:",
        f"job = None\n    for job, data in {answers.AS_THEY_COME}:",
    )
    assert story_of("outbox", *loop) == ["accept", "work", "accept"]


@pytest.mark.slow
@pytest.mark.parametrize("stage", answers.FUNCTIONS)
def test_shrinking_tries_no_case_in_which_a_right_engine_breaks_a_rule(stage):
    exercise, right, chance = check.exercises[stage], answers.slipped(stage), Random(0)

    def fails(case):
        verdict = assess(replace(exercise, cases=lambda seed: [case], shrink=None), right)
        assert all("a run with a crash" in fault.evidence for fault in verdict.faults.values())
        return chance.random() < 0.3

    for case in exercise.cases(0):
        exercise.shrink(case, fails)


def test_the_wrong_engines_get_many_diagnoses():
    assert len({words for slips in answers.SLIPS.values() for words, *_ in slips}) >= 50


def run_worker(folder, now, uploads, steps=None):
    """Kill it after that many steps, or let it finish. Returns the uploads that it acknowledged."""
    command = [sys.executable, "-I", "-S", WORKER, folder, str(now), json.dumps(sorted(uploads))]
    command.append("3" if steps is None else "1000")
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as run:
        if steps is None:
            output, _ = run.communicate(b"")
            assert run.returncode == 0
        else:
            run.stdin.write(b"." * (steps - 1))
            output = b""
            while output.count(b".") < steps:  # it then waits, so each run dies at the same place
                output += run.stdout.read(4096) or pytest.fail("the worker ended by itself")
            run.kill()
            output += run.stdout.read()
    return set(map(int, re.findall(rb"<(\d+)>", output)))


def after_kills(folder, source, kills):
    """The services' tables. A sender repeats an upload only until it is acknowledged."""
    (folder / "engine.py").write_text(source, encoding="utf-8")
    chance, unheard, now = Random(0), set(), 0
    for kill in range(kills):
        unheard.add(kill)
        unheard -= run_worker(folder, now, unheard, steps=chance.randrange(1, 160))
        now += 86400 if kill % 2 else 300  # leases run out, and keys are forgotten
    run_worker(folder, now, unheard)
    with closing(sqlite3.connect(folder / "services.db")) as db:
        return [
            db.execute(f"SELECT {query}").fetchall()
            for query in [
                "file, total, rowid FROM postings",
                "DISTINCT file, total FROM questions",
                "DISTINCT file, outcome FROM notices",
                "key FROM found",
            ]
        ]


@pytest.mark.slow
def test_the_solution_survives_200_real_kills(tmp_path):
    source = answers.SOLUTION.replace("PATIENCE = 3 *", "PATIENCE = 300 *")  # outlast the kills
    postings, questions, notices, found = after_kills(tmp_path, source, 200)
    files = [str(number) for number in range(200)]
    assert sorted(file for file, *_ in postings) == sorted(f for f in files if int(f) % 3 < 2)
    numbers = {file: number for file, _, number in postings}
    assert sorted(notices) == sorted((file, numbers.get(file, "rejected")) for file in files)
    assert sorted(file for file, _ in questions) == sorted(f for f in files if int(f) % 3)
    assert {(file, total) for file, total, _ in postings if total >= 100_000} <= set(questions)
    assert found, "no kill fell between a posting and its commit"


@pytest.mark.slow
def test_real_kills_double_the_postings_of_an_engine_with_no_look_up(tmp_path):
    source = answers.SOLUTION.replace("if in_doubt else", "if False else")
    assert source != answers.SOLUTION
    postings, *_ = after_kills(tmp_path, source, 200)
    assert len(postings) > len({file for file, *_ in postings})
