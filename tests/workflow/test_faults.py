"""Faults of the engine, each on real threads and files where the simulator has stand-ins."""

import asyncio
import sqlite3
import sys
import threading
from contextlib import closing, nullcontext, suppress
from contextvars import copy_context
from itertools import count, pairwise

import pytest

from course_lib import GraphError, simulate
from course_lib.runner import RateLimiter
from course_lib.sim import Calendar, block, trial
from course_lib.store import LedgerBusy, Store
from course_lib.workflow import (
    Again,
    Approval,
    Choice,
    End,
    Engine,
    Step,
    StepError,
    Workflow,
    driver,
    rehearse,
)


def paying(*handlers, **terms):
    step = Step("pay", effect="bank", **terms)
    others = [f"pay.{way}" for way in step.outcomes[1:]]
    ends = [End("rejected", after_any=others)] if others else []
    return Workflow("w", [step, End("completed", after=["pay"]), *ends]).bind(*handlers)


@pytest.mark.parametrize(("seconds", "state"), [(8, "completed"), (800, "needs_human")])
@pytest.mark.parametrize("way", ["plain", "to_thread", "executor", "shield"])
def test_an_attempt_that_is_still_running_is_not_absent(way, seconds, state):
    payments = []

    def slowly(context):
        block(seconds)
        payments.append(context.attempt)

    async def in_a_task(context):
        await asyncio.sleep(seconds)
        payments.append(context.attempt)

    async def pay(context):
        loop = asyncio.get_running_loop()
        await {
            "to_thread": lambda: asyncio.to_thread(slowly, context),
            "executor": lambda: loop.run_in_executor(None, copy_context().run, slowly, context),
            "shield": lambda: asyncio.shield(in_a_task(context)),
        }[way]()

    workflow = paying(reconcile="find", timeout=5, attempts=2)
    workflow = workflow.bind(pay=slowly if way == "plain" else pay, find=lambda _: bool(payments))
    run = trial(workflow, meanwhile={9_000: "cancel"})
    assert (run.state, payments) == (state, [1])


def test_the_next_engine_knows_of_a_thread_that_the_last_one_left_running(tmp_path):
    began, go, calls = threading.Event(), threading.Event(), []

    def pay(context):
        calls.append(context.attempt)
        began.set()
        go.wait(30)

    workflow = paying(pay, reconcile="find", timeout=60).bind(find=lambda context: None)

    async def main():
        with Store(tmp_path / "w.db") as store, Engine(store, workflow) as first:
            running = asyncio.create_task(first.run(first.start("/shop", "1", {}).instance_id))
            await asyncio.to_thread(began.wait)
            running.cancel()
            await asyncio.wait([running])
        with Store(tmp_path / "w.db") as store, Engine(store, workflow) as second:
            return await second.run("wf-1")

    try:
        assert (asyncio.run(main()).state, calls) == ("needs_human", [1])
    finally:
        go.set()


@pytest.mark.parametrize(
    ("terms", "state"),
    [
        ({}, "needs_human"),
        ({"reconcile": "find"}, "needs_human"),
        ({"trust_refusal": True}, "rejected"),
    ],
)
def test_a_refusal_does_not_settle_an_earlier_silence_unless_the_step_says_so(terms, state):
    def pay(context):
        raise ConnectionError if context.attempt == 1 else StepError("declined")

    def find(context):
        raise ConnectionError

    handlers = [pay, find] if "reconcile" in terms else [pay]
    workflow = paying(*handlers, key=["input"], errors=["declined"], attempts=3, **terms)
    assert trial(workflow, "A-1").state == state


def test_an_engine_that_is_used_after_it_was_closed_does_not_pass_for_dead(tmp_path):
    calls = []

    async def pay(context):
        calls.append(context.attempt)
        await other.advance("wf-1")

    workflow = paying(pay, reconcile="find").bind(find=lambda context: None)
    with Store(tmp_path / "w.db") as store, Engine(store, workflow) as other:
        with Engine(store, workflow) as closed:
            closed.start("/shop", "1", {})
        assert (asyncio.run(closed.run("wf-1")).state, calls) == ("completed", [1])


def test_trusting_a_refusal_takes_a_key():
    with pytest.raises(GraphError, match="a key for trust_refusal"):
        Step("pay", effect="bank", trust_refusal=True)


def test_a_look_up_that_hides_its_timeout_is_not_believed():
    def pay(context):
        raise ConnectionError

    async def find(context):
        with suppress(asyncio.CancelledError):
            await asyncio.sleep(60)

    run = trial(paying(pay, find, reconcile="find", timeout=5, attempts=2))
    assert run.state == "needs_human"
    assert [(e.action, e.kind) for e in run.journal].count(("run", "started")) == 1


def test_doubt_is_not_settled_by_an_end_on_another_branch():
    nodes = [Step("pay", effect="bank"), Approval("look", after=["pay.unknown"]), Approval("boss")]
    nodes += [End("needs_human", after_any=["look", "look.rejected"])]
    nodes += [End("completed", after=["pay", "boss"]), End("rejected", after=["boss.rejected"])]

    def pay(context):
        raise ConnectionError

    workflow = Workflow("w", nodes).bind(pay)
    with Store(":memory:", clock=Calendar()) as store, Engine(store, workflow) as engine:
        simulate(engine.run(engine.start("/shop", "1", {}).instance_id))
        assert engine.reject("wf-1", "boss")
        assert simulate(engine.run("wf-1")).state == "needs_human"


def test_a_route_for_doubt_that_leads_nowhere_does_not_let_the_instance_complete():
    nodes = [Step("pay", effect="bank"), Step("log", after=["pay.unknown"]), Step("other")]
    nodes += [End("needs_human", after=["log", "other.failed"]), End("completed", after=["other"])]
    assert rehearse(Workflow("w", nodes), {"pay": "unknown"}).state == "needs_human"


def test_a_branch_named_reached_is_not_an_end():
    nodes = [Choice("goal", branches=["missed"], default="reached")]
    assert rehearse(Workflow("w", [*nodes, End("completed", after=["goal.missed"])])).stalled


def test_each_round_of_a_loop_is_undone_under_its_own_key():
    paid, refunds = [], []

    def pay(context):
        paid.append((context.key, context.state))
        return Again(len(paid))

    def refund(context):
        refunds.append(context)

    run = trial(paying(pay, refund, key=["input"], undo="refund", rounds=3), "A-1")
    assert run.state == "rejected"
    assert [(context.undoes, context.state) for context in refunds] == paid[::-1]
    assert len({context.key for context in refunds}) == 3


@pytest.mark.parametrize("patient", [True, False])
def test_a_result_outlasts_a_reader_that_locks_the_file(tmp_path, monkeypatch, patient):
    monkeypatch.setattr(driver, "BUSY_PAUSE", 0.01)
    monkeypatch.setattr(driver, "BUSY_TRIES", 10_000 if patient else 2)
    path = tmp_path / "w.db"

    def pay(context):
        reader.execute("BEGIN").execute("SELECT * FROM journal").fetchall()
        if patient:
            asyncio.get_running_loop().call_later(0.1, reader.rollback)
        return "receipt"

    with Store(path, wait=0.01) as store, closing(sqlite3.connect(path)) as reader:
        with Engine(store, paying(pay)) as engine:
            instance = engine.start("/shop", "1", {}).instance_id
            with nullcontext() if patient else pytest.raises(LedgerBusy):
                asyncio.run(engine.run(instance))
            reader.rollback()
        with Engine(store, paying(pay)) as engine:
            status = asyncio.run(engine.run(instance))
    assert (status.state, status.results) == ("completed", {"pay": "receipt"})


def test_a_locked_store_saves_up_no_burst_of_limited_calls():
    starts = []

    async def check(context):
        await asyncio.sleep(1)

    def run_unless_locked(sql, *values):
        if sql == "COMMIT" and 0 < store.clock() < 20:
            raise LedgerBusy("locked")
        return run(sql, *values)

    async def main():
        ids = [engine.start("/shop", str(n), {}).instance_id for n in range(4)]
        await asyncio.gather(*map(engine.run, ids))

    nodes = [Step("check"), Step("pay", after=["check"]), End("completed", after=["pay"])]
    workflow = Workflow("w", nodes).bind(check, pay=lambda _: starts.append(store.clock()))
    limits = {"pay": RateLimiter(1, per=3)}
    with (
        Store(":memory:", clock=Calendar()) as store,
        Engine(store, workflow, limits=limits) as engine,
    ):
        run, store.db.run = store.db.run, run_unless_locked
        simulate(main())
    assert [later - sooner for sooner, later in pairwise(starts)] == [3, 3, 3]


@pytest.mark.parametrize(
    ("retry_after", "second"),
    [(None, 1), ("7", 7), ("soon", 1), (float("nan"), 1), (-5, 1), (1e300, None)],
)
def test_any_retry_after_is_either_honoured_or_left_to_the_backoff(retry_after, second):
    def pay(context):
        raise StepError("busy", retry_after=retry_after)

    run = trial(paying(pay, attempts=2))
    assert run.state == "failed"
    assert [e.at for e in run.journal if e.kind == "started"][1:] == ([second] if second else [])


def test_an_on_error_that_raises_loses_nothing(caplog):
    def pay(context):
        raise StepError("declined")

    workflow = paying(pay, errors=["declined"])
    with Store(":memory:") as store, Engine(store, workflow, on_error=lambda *_: 1 / 0) as engine:
        assert simulate(engine.run(engine.start("/shop", "1", {}).instance_id)).state == "rejected"
    assert "ZeroDivisionError" in caplog.text


def test_keys_that_would_merge_are_an_error():
    workflow = Workflow("w", [Step("read"), End("completed", after=["read"])])
    assert trial(workflow.bind(read=lambda _: {1: "a"})).results == {"read": {"1": "a"}}
    run = trial(workflow.bind(read=lambda _: [{1: "a", "1": "b"}]))
    assert run.state == "failed"
    assert "the same key twice" in str(run.errors[0][1])


@pytest.mark.parametrize("way", ["rounds", "retries", "undos"])
def test_the_work_grows_no_faster_than_the_journal(way):
    def lines_run(size):
        def pay(context):
            if way == "retries":
                raise StepError("busy", retry_after=1)
            return Again()

        terms = {"attempts": size, "backoff": 0} if way == "retries" else {"rounds": size}
        workflow = paying(pay, **terms, undo="back" if way == "undos" else None)
        workflow = workflow.bind(back=lambda context: None) if way == "undos" else workflow
        lines = count()

        def trace(frame, event, argument):
            next(lines)
            return trace

        async def main():
            sys.settrace(trace)
            try:
                await engine.run(engine.start("/shop", "1", {}).instance_id)
            finally:
                sys.settrace(None)

        with Store(":memory:", clock=Calendar()) as store, Engine(store, workflow) as engine:
            simulate(main())
        return next(lines)

    assert lines_run(200) < 10.5 * lines_run(20)
