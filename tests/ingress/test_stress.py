"""`course serve` under many senders, and under real kills."""

import multiprocessing
import os
import random
import signal
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from http.client import HTTPException
from itertools import count

import pytest

from course_lib.cases.order_services import OrderServices, order_workflow
from course_lib.cli import serve
from course_lib.sim.crashes import Scenario, every_crash
from course_lib.store import Store
from tests.ingress.sending import SECRET, order
from tests.ingress.serving import Client, effects, port_in, serving, until

pytestmark = pytest.mark.slow

ONCE_EACH = ["reserve", "charge", "notify"]


def deliver_all(client, seed):
    """Even seeds keep in step, to meet on one event at one moment. Odd ones go their own way."""
    numbers = random.Random(seed).sample(range(1000), 1000) if seed % 2 else range(1000)
    return {number: client.deliver(order(number)) for number in numbers}


def finished(db):
    """The instances, once they have all ended."""
    with Store(db) as store:
        until(lambda: not store.db.run("SELECT 1 FROM instances WHERE state IS NULL LIMIT 1"), 240)
        return store.instances()


@pytest.mark.parametrize("servers", [1, 2])
def test_eight_processes_deliver_the_same_thousand_events(tmp_path, servers):
    db = tmp_path / "orders.db"
    with ExitStack() as stack:
        clients = [stack.enter_context(serving(db, "--rate", "1000000")) for _ in range(servers)]
        with ProcessPoolExecutor(8, multiprocessing.get_context("spawn")) as pool:
            replies = list(pool.map(deliver_all, sorted(clients * (8 // servers)), range(8)))
        instances = finished(db)
    assert len(instances) == 1000
    made = {instance.input["order_id"]: instance.id for instance in instances}
    for number in range(1000):
        assert sorted(reply[number][0] for reply in replies) == [200] * 7 + [202]
        assert {reply[number][1]["instance_id"] for reply in replies} == {made[f"A-{number}"]}
    assert {instance.state for instance in instances} == {"completed"}
    assert effects(db) == dict.fromkeys(made, ONCE_EACH)


@contextmanager
def forked_server(db):
    """As `serving`, without the second that the imports would take each time."""
    reader, writer = os.pipe()

    def run():
        sys.stdout = os.fdopen(writer, "w", encoding="utf-8")
        serve.run(port=0, db=db, rate=10**6, latency=0.003)

    process = multiprocessing.get_context("fork").Process(target=run)
    process.start()
    os.close(writer)
    try:
        with os.fdopen(reader, encoding="utf-8") as output:
            yield Client(port_in(output.readline()))
    finally:
        process.kill()
        process.join()
    assert process.exitcode == -signal.SIGKILL


def cut_off(db):
    """The calls that were open when the server died, and whether each had had its effect."""
    done = effects(db)
    with Store(db) as store:
        for instance in store.instances():
            journal = [] if instance.state else store.journal(instance.id)
            for entry in {entry.step: entry for entry in journal}.values():
                if entry.kind == "started":
                    yield entry.step, entry.step in done.get(instance.input["order_id"], [])


def explored():
    """Each way that the crash explorer says an order can end, after a crash anywhere."""

    def build():
        return order_workflow(services := OrderServices()), services

    endings = set()
    for story in every_crash(Scenario(build, [("/shop/web", "1", order()["data"])])):
        [ending] = story.endings
        endings.add((ending.state, *(effect.action for effect in story.services.effects())))
        story.services.close()
    return endings


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_two_hundred_kills(tmp_path, monkeypatch):
    monkeypatch.setenv("COURSE_WEBHOOK_SECRET", SECRET)
    db, chance = tmp_path / "orders.db", random.Random(0)
    receipts, hits, mid_workflow = {}, Counter(), 0

    def send(client, answered):
        """Like a real sender, it repeats only the event for which it has no receipt."""
        with suppress(ConnectionError, HTTPException):
            for number in count(len(receipts)):
                status, receipt = client.deliver(order(number))
                assert status in (200, 202)
                hits["receipt lost"] += status == 200
                receipts[f"A-{number}"] = receipt["instance_id"]
                answered.set()
                time.sleep(0.03)

    for _ in range(200):
        with ThreadPoolExecutor(1) as pool, forked_server(db) as client:
            sending = pool.submit(send, client, answered := threading.Event())
            assert answered.wait(60)
            time.sleep(chance.uniform(0, 0.15))
        sending.result()
        open_calls = set(cut_off(db))
        hits.update(open_calls)
        mid_workflow += bool(open_calls)
    with forked_server(db):
        instances = finished(db)

    print(f"{len(receipts)} receipts; {mid_workflow} kills during a step; {dict(hits)}")
    assert mid_workflow >= 100
    assert hits["charge", True] and hits["charge", False]  # both sides of the charge were hit
    made, done = {each.input["order_id"]: each.id for each in instances}, effects(db)
    assert receipts.items() <= made.items() and len(made) == len(instances) <= len(receipts) + 1
    endings = {(each.state, *done[each.input["order_id"]]) for each in instances}
    assert endings == explored() == {("completed", *ONCE_EACH)}
