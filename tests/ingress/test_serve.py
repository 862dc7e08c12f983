"""The order workflow behind `course serve`: commands, restarts, expiry, and starting up."""

import asyncio
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import closing

import pytest

from course_lib.cases.order_services import OrderServices, order_workflow
from course_lib.cases.orders import ORDER
from course_lib.cli import main
from course_lib.store import Store
from course_lib.workflow import Engine
from tests.ingress.sending import OTHER_SECRET, SECRET, order, signed
from tests.ingress.serving import SERVE, Client, effects, port_in, serving, signed_command, until


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    return tmp_path_factory.mktemp("serve") / "orders.db"


@pytest.fixture(scope="module")
def client(db):
    with serving(db) as client:
        yield client


def awaiting_approval(client, number):
    instance_id = client.deliver(order(number, total="2500.00"))[1]["instance_id"]
    status = client.settled(instance_id)
    assert (status["state"], status["waiting_for"]) == ("waiting", ["approval"])
    return instance_id


@pytest.mark.parametrize(
    ("action", "state", "done", "too_late"),
    [
        ("approve", "completed", ["reserve", "charge", "notify"], "reject"),
        ("reject", "rejected", ["reserve", "release"], "cancel"),
        ("cancel", "cancelled", ["reserve", "release"], "approve"),
    ],
)
def test_commands(client, db, action, state, done, too_late):
    instance_id = awaiting_approval(client, action)
    assert client.command(action, instance_id)[0] == 200
    assert client.settled(instance_id)["state"] == state
    assert client.command(action, instance_id)[0] == 200
    assert client.command(too_late, instance_id)[0] == 409
    assert effects(db)[f"A-{action}"] == done


def test_a_captured_command_is_good_for_nothing_else(client):
    one, other = awaiting_approval(client, "one"), awaiting_approval(client, "other")
    headers, body = signed_command("query", one)
    for action, instance_id in [("approve", one), ("query", other), ("cancel", other)]:
        assert client.post("/control", headers, signed_command(action, instance_id)[1])[0] == 401
    status, reply = client.post(f"/control?action=approve&instance_id={other}", headers, body)
    assert (status, reply["instance_id"]) == (200, one)
    assert client.settled(one)["state"] == client.settled(other)["state"] == "waiting"


def test_bad_commands(client):
    assert client.command("query", "wf-0")[0] == client.command("cancel", "' OR 1 --\0")[0] == 404
    assert client.command("delete", "wf-1")[0] == client.command("query", 1)[0] == 422


def test_a_well_formed_order_can_still_be_rejected(client, db):
    status, receipt = client.deliver(order("negative", total="-5.00"))
    assert (status, client.settled(receipt["instance_id"])["reason"]) == (202, "validate.invalid")
    assert "A-negative" not in effects(db)


def test_accepted_work_resumes_after_a_kill_and_a_rotation(tmp_path):
    db = tmp_path / "orders.db"
    with serving(db, "--latency", "9") as client:
        assert client.deliver(order())[0] == 202
    assert not effects(db)
    with serving(db, secret=f"{OTHER_SECRET} {SECRET}") as client:
        until(lambda: effects(db).get("A-1") == ["reserve", "charge", "notify"])  # with no request
        assert client.deliver(order())[0] == client.deliver(order(), secret=OTHER_SECRET)[0] == 200


def test_an_approval_expires_while_the_server_runs(tmp_path):
    db = tmp_path / "orders.db"
    with serving(db) as client:
        almost_two_days_ago = time.time() - ORDER["approval"].expires + 1
        with (
            Store(db, clock=lambda: almost_two_days_ago) as store,
            closing(OrderServices(f"{db}-services")) as services,
            Engine(store, order_workflow(services)) as engine,
            store.db.transaction(),  # so that the server sees nothing until the approval is open
        ):
            engine.start("/shop/web", "1", order(total="2500.00")["data"])
            assert asyncio.run(engine.run("wf-1")).state == "waiting"
        until(lambda: effects(db)["A-1"] == ["reserve", "release"])
        assert client.settled("wf-1")["state"] == "timed_out"
        assert client.command("approve", "wf-1")[0] == 409


def test_the_rate_option(tmp_path):
    with serving(tmp_path / "orders.db", "--rate", "1") as client, client.connect() as connection:

        def is_limited():
            headers, body = signed(order(), at=time.time())
            connection.request("POST", "/events", body, headers)
            with connection.getresponse() as response:
                response.read()
                return (response.status, response.getheader("retry-after")) == (429, "1")

        until(is_limited)


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
def test_ctrl_c_stops_it_quietly(tmp_path):
    env = os.environ | {"COURSE_WEBHOOK_SECRET": SECRET}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    pipes["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # CI may ignore it
    with subprocess.Popen([*SERVE, "--port=0"], cwd=tmp_path, env=env, **pipes) as server:
        try:
            assert Client(port_in(server.stdout.readline())).deliver(order())[0] == 202
            server.send_signal(signal.SIGINT)
            assert (server.communicate(timeout=60)[1], server.returncode) == ("", 130)
        finally:
            server.kill()


@pytest.mark.parametrize(
    ("secret", "options", "words"),
    [
        ("", [], "COURSE_WEBHOOK_SECRET is not set"),
        ("hunter2!", [], "secret 1 is not whsec_"),
        (SECRET, ["--rate", "0"], "--rate must be"),
        (SECRET, ["--port", "70000"], "cannot listen on port 70000"),
        (SECRET, ["--port", "{taken}"], "choose another --port"),
        (SECRET, ["--db", "notes.txt"], "notes.txt is not a ledger"),
        (SECRET, ["--db", "nowhere/orders.db"], "a folder that exists"),
    ],
    ids=lambda value: "",
)
def test_it_says_why_it_cannot_start(tmp_path, monkeypatch, capsys, secret, options, words):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COURSE_WEBHOOK_SECRET", secret)
    (tmp_path / "notes.txt").write_text("my notes", encoding="utf-8")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        options = [option.format(taken=taken.getsockname()[1]) for option in options]
        assert main(["serve", "--port", "0", *options]) == 2
    message = capsys.readouterr().err
    assert words in message and "hunter2" not in message
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


@pytest.mark.slow
def test_a_locked_database_is_no_receipt_and_no_loss(tmp_path):
    with serving(db := tmp_path / "orders.db") as client:
        with Store(db) as other, other.db.transaction():
            assert client.deliver(order())[0] == 503
        assert client.deliver(order())[0] == 202


def test_the_example_in_the_manual(root, tmp_path):
    page = (root / "docs/ingress.md").read_text(encoding="utf-8")
    example = page.split("```python\n")[1].split("```")[0]
    env = os.environ | {"COURSE_WEBHOOK_SECRET": SECRET}
    with serving(tmp_path / "orders.db") as client:
        command = [sys.executable, "-c", example.replace("8000", str(client.port))]
        receipt, status = subprocess.check_output(command, env=env, text=True).splitlines()
    assert f"# {receipt}" in example and status.startswith("(200, {'instance_id': 'wf-1'")
