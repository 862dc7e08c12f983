import asyncio
import threading
from itertools import pairwise

import pytest

from course_lib import GraphError, RateLimiter, simulate
from course_lib.cli import main
from course_lib.operations import overview, retry, settle
from course_lib.sim import Calendar
from course_lib.store import Store
from course_lib.workflow import Approval, End, Engine, Step, StepError, Workflow

WHO = {"by": "ada", "why": "read the bank's statement"}


class Bank:
    """`trouble` is what each call raises, and `acts` whether it pays before that."""

    def __init__(self, trouble=ConnectionError, acts=False):
        self.trouble, self.acts, self.paid, self.log = trouble, acts, {}, []

    def pay(self, context):
        if self.acts or not self.trouble:
            self.paid.setdefault(context.key or len(self.paid), context.input)
        if self.trouble:
            raise self.trouble
        return "receipt"

    def workflow(self, *more, **terms):
        nodes = [Step("pay", effect="bank", attempts=2, **terms), Step("tell", after=["pay"])]
        workflow = Workflow("w", [*nodes, End("completed", after=["tell"]), *more])
        logged = dict.fromkeys(
            workflow.handler_names, lambda context: self.log.append(context.step)
        )
        return workflow.bind(**logged).bind(self.pay)


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path / "w.db", clock=Calendar()) as store:
        yield store


def run(store, workflow):
    with Engine(store, workflow) as engine:
        return simulate(engine.run(engine.start("/shop", "1", "A-1").instance_id))


@pytest.mark.parametrize("happened", [True, False])
def test_a_settled_doubt_leads_to_one_payment_and_is_journalled(store, happened):
    bank = Bank(acts=happened)
    workflow = bank.workflow(End("needs_human", after=["pay.unknown"]))
    assert run(store, workflow).state == "needs_human"
    assert overview(store)[0].steps_in_doubt == ["pay"]
    with pytest.raises(ValueError, match='"pay" may have happened'):
        retry(store, "wf-1", **WHO)
    bank.trouble = None
    said = [settle(store, "wf-1", "pay", happened=happened, result="found", **WHO) for _ in "12"]
    status = run(store, workflow)
    assert (said, status.state, len(bank.paid)) == ([True, False], "completed", 1)
    assert status.results["pay"] == ("found" if happened else "receipt")
    assert [WHO.items() <= e.data.items() for e in status.journal if e.kind == "reopened"] == [True]


def test_the_same_words_do_not_settle_a_later_attempt(store):
    bank = Bank()
    run(store, bank.workflow())
    assert settle(store, "wf-1", "pay", happened=False, **WHO)
    bank.acts = True
    assert run(store, bank.workflow()).state == "needs_human"
    assert not settle(store, "wf-1", "pay", happened=False, **WHO)


@pytest.mark.parametrize("trouble", [ConnectionError, StepError("busy")])
def test_a_retry_after_an_outage_keeps_the_key_and_restarts_the_deadline(store, trouble):
    bank = Bank(trouble, acts=trouble is ConnectionError)
    workflow = bank.workflow(key=["input"], deadline=60)
    assert run(store, workflow).state in ("failed", "needs_human")
    assert [retry(store, "wf-1", **WHO) for _ in "12"] == [True, False]
    bank.trouble = None
    store.clock.skip(9_000)
    assert (run(store, workflow).state, len(bank.paid)) == ("completed", 1)
    assert not retry(store, "wf-1", **WHO)


def test_what_was_undone_is_not_taken_up_again(store):
    bank = Bank(StepError("busy"))
    steps = Step("hold", effect="stock", undo="release"), Step("mail", effect="post")
    assert run(store, bank.workflow(*steps, after=["hold", "mail"])).state == "failed"
    with pytest.raises(ValueError, match=r'of "hold" have been undone.*"mail" did still stands'):
        retry(store, "wf-1", **WHO)


@pytest.mark.parametrize("trouble", [StepError("locked"), ConnectionError])
@pytest.mark.parametrize("happened", [True, False])
def test_an_undo_that_gave_up_can_be_settled(store, trouble, happened):
    def release(context):
        raise trouble

    bank = Bank(StepError("busy"))
    workflow = bank.workflow(Step("hold", effect="stock", undo="release"), after=["hold"])
    assert run(store, workflow.bind(release)).state == "needs_human"
    [stuck] = overview(store)
    assert stuck.steps_in_doubt == ["hold"]
    assert "undo hold: " in stuck.why
    said = [settle(store, "wf-1", "hold", happened=happened, **WHO) for _ in "12"]
    assert (said, run(store, workflow).state) == ([True, False], "failed")
    assert bank.log.count("hold") == (1 if happened else 2)


def test_doubt_on_which_the_design_has_acted_is_not_reopened(store):
    other = Step("pay_by_post", effect="post", after=["pay.unknown"])
    run(store, Bank().workflow(other, End("needs_human", after=["pay_by_post"])))
    with pytest.raises(ValueError, match='has acted on the doubt about "pay", in "pay_by_post"'):
        settle(store, "wf-1", "pay", happened=False, **WHO)


def test_nobody_can_declare_absent_an_attempt_that_is_still_running(tmp_path):
    go = threading.Event()
    workflow = Bank().workflow(timeout=0.01).bind(pay=lambda context: go.wait(30))

    def declare_absent():
        with Store(tmp_path / "w.db") as another:
            return settle(another, "wf-1", "pay", happened=False, **WHO)

    async def main():
        with Store(tmp_path / "w.db") as store, Engine(store, workflow) as engine:
            await engine.run(engine.start("/shop", "1", {}).instance_id)
        with pytest.raises(ValueError, match="still running"):
            declare_absent()
        go.set()
        while store.present:
            await asyncio.sleep(0.01)
        assert declare_absent()

    asyncio.run(asyncio.wait_for(main(), 30))


@pytest.mark.parametrize(
    ("step", "terms", "words"),
    [
        ("pya", {}, 'has no step "pya"'),
        ("pay", {"why": " "}, "say who you are"),
        ("pay", {"happened": "no"}, "True or False"),
        ("pay", {"result": {1}}, "must be JSON data"),
    ],
)
def test_a_bad_request_is_named_and_changes_nothing(store, step, terms, words):
    before = run(store, Bank().workflow()).journal
    with pytest.raises((ValueError, TypeError), match=words):
        settle(store, "wf-1", step, **{"happened": True} | WHO | terms)
    assert store.journal("wf-1") == before


def test_an_instance_with_no_recorded_definition_needs_one(store):
    workflow = Bank().workflow()
    run(store, workflow)
    store.db.run("DELETE FROM journal WHERE position < 0")
    with pytest.raises(ValueError, match='Pass version 1 of "w" as workflow='):
        settle(store, "wf-1", "pay", happened=True, **WHO)
    assert settle(store, "wf-1", "pay", happened=True, workflow=workflow, **WHO)


@pytest.mark.parametrize(
    "limit", [lambda: RateLimiter(1, per=4), lambda: asyncio.Semaphore(1)], ids=["rate", "overlap"]
)
def test_queueing_for_a_limit_counts_against_no_time_limit_and_leaves_no_doubt(store, limit):
    starts = []

    async def pay(context):
        starts.append(store.clock())
        await asyncio.sleep(4)

    workflow = Bank().workflow(timeout=5, deadline=6).bind(pay)

    async def serve(seconds):
        with Engine(store, workflow, limits={"pay": limit()}) as engine:
            for number in range(20):
                engine.start("/shop", str(number), None)
            serving = asyncio.create_task(engine.serve())
            await asyncio.sleep(seconds)
            serving.cancel()
            await asyncio.wait([serving])

    simulate(serve(10))
    assert {later - sooner for sooner, later in pairwise(starts)} == {4}
    simulate(serve(1_000))
    states = [each.state for each in store.instances()]
    assert (states.count("needs_human"), states.count("completed"), len(starts)) == (1, 19, 20)


def test_a_limit_must_be_one_and_on_a_step(store):
    for limits, words in [({"pya": RateLimiter(1, 1)}, "not a step"), ({"pay": 5}, "RateLimiter")]:
        with pytest.raises(GraphError, match=words):
            Engine(store, Bank().workflow(), limits=limits)


def test_a_limit_that_raises_is_reported_and_not_waited_for(store):
    class Broken(asyncio.Semaphore):
        async def acquire(self):
            raise RuntimeError("bound to a different event loop")

    engine = Engine(store, Bank().workflow(), limits={"pay": Broken()})
    with engine, pytest.raises(RuntimeError, match="different event loop"):
        simulate(engine.run(engine.start("/shop", "1", {}).instance_id))


def test_the_command_says_who_is_stuck_and_why(store, capsys):
    bank, file = Bank(), str(store.db.file)
    asking = [Approval("boss"), End("rejected", after=["boss.rejected"])]
    with Engine(store, bank.workflow(*asking, after=["boss"], key=["input"])) as engine:
        ids = [engine.start("/shop", str(n), n).instance_id for n in range(5)]
        for each in ids[:4]:
            simulate(engine.run(each))
        for each in ids[:3]:
            engine.approve(each, by="\x1b[2Jada")
        simulate(engine.run("wf-1"))
        simulate(engine.advance("wf-2"))
        bank.trouble = None
        simulate(engine.run("wf-3"))
    assert main(["instances", file]) == 0
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert lines[0].endswith("pay.unknown; pay: 2 attempts, the last raised ConnectionError")
    assert [line.split()[3] for line in lines[:4]] == [
        "needs_human",
        "retrying",
        "waiting",
        "queued",
    ]
    assert lines[4] == "1 needs_human, 1 retrying, 1 completed, 1 waiting, 1 queued"
    assert main(["instances", file, "wf-3"]) == 0
    shown = capsys.readouterr().out
    assert "approved by  [2Jada" in shown and "receipt" not in shown


def test_the_command_names_a_wrong_file_or_id_and_makes_no_file(store, tmp_path, capsys):
    (tmp_path / "notes.txt").write_text("not a database, " * 20)
    for arguments, words in [
        ([tmp_path / "none.db"], "missing"),
        ([tmp_path / "notes.txt"], "not a ledger"),
        ([store.db.file, "wf-9"], "no instance 'wf-9'"),
    ]:
        assert main(["instances", *map(str, arguments)]) == 2
        assert words in capsys.readouterr().err
    assert not (tmp_path / "none.db").exists()
