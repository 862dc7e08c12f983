"""What `course serve` makes of requests, good and bad."""

import json
import socket
import time
from contextlib import suppress
from http.client import HTTPResponse

import pytest
from cloudevents.core.bindings.http import to_binary_event, to_structured_event
from cloudevents.core.v1.event import CloudEvent
from hypothesis import given
from hypothesis import strategies as st

from course_lib.ingress.door import LARGEST
from tests.ingress.sending import MALFORMED, OTHER_SECRET, order, signed
from tests.ingress.serving import serving

START = b"POST /events HTTP/1.1\r\nhost: localhost\r\n"


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("http") / "orders.db") as client:
        yield client


def raw(client, request, then=b""):
    """The status for these bytes, and `then` over and over until the server hangs up."""
    with socket.create_connection(("127.0.0.1", client.port), timeout=60) as connection:
        with suppress(ConnectionError):
            connection.sendall(request)
            while then:
                connection.sendall(then)
        with HTTPResponse(connection) as response:
            response.begin()
            return response.status


def test_the_real_libraries_as_senders(client):
    def send(encode, total):
        attributes = {"id": "sdk", "source": "/shop/web", "type": "com.example.order.placed"}
        message = encode(CloudEvent(attributes, order("sdk", total)["data"]))
        headers, body = signed(message.body, at=time.time(), media_type="application/json")
        return client.post("/events", headers | message.headers, body)

    status, receipt = send(to_structured_event, "12.50")
    assert status == 202
    assert send(to_structured_event, "12.50") == (200, receipt | {"outcome": "duplicate"})
    assert send(to_structured_event, "13.00")[0] == 409
    assert send(to_binary_event, "12.50")[0] == 415  # its ce-* headers would be unsigned
    assert client.settled(receipt["instance_id"])["state"] == "completed"


def test_forged_and_stale(client):
    assert client.deliver(order(), secret=OTHER_SECRET)[0] == 401
    assert client.deliver(order(), at=time.time() - 400)[0] == 401
    assert client.post("/events", {}, b"")[0] == client.post("/control", {}, b"")[0] == 401


@pytest.mark.parametrize(
    "change",
    [{"total": total} for total in [12.5, "12,50", "NaN", "1e3", "12.50\n", "١٢", None]]
    + [{"order_id": ""}, {"order_id": 7}, {"currency": "euro"}],
    ids=str,
)
def test_data_outside_the_profile(client, change):
    status, reply = client.deliver(order(data=order()["data"] | change))
    assert (status, reply["stage"]) == (422, "profile")
    assert f"data.{[*change][0]}" in reply["reason"]


def test_public_cloudevents(client, samples):
    replies = [client.deliver(path.read_bytes()) for path in samples.glob("cloudevents/*.json")]
    assert [(status, reply["stage"]) for status, reply in replies] == [(422, "profile")] * 6


@pytest.mark.parametrize("name", MALFORMED)
def test_malformed_bodies(client, name):
    assert client.deliver(MALFORMED[name])[0] == 400
    headers, body = signed(MALFORMED[name], at=time.time(), media_type="application/json")
    assert client.post("/control", headers, body)[0] == 400


@given(st.data())
def test_damaged_bodies(client, data):
    body = json.dumps(order("damaged")).encode()
    place = data.draw(st.integers(0, len(body)))
    damage = data.draw(st.binary(max_size=4)) + data.draw(st.sampled_from([b"\0", b'"', b"\xff"]))
    assert client.deliver(body[:place] + damage + body[place:])[0] in (400, 422)


NAMES = [b"webhook-id", b"webhook-timestamp", b"webhook-signature", b"content-type", b"expect"]
VALUES = st.binary(max_size=20).filter(lambda value: b"\n" not in value)


@given(st.lists(st.tuples(st.sampled_from(NAMES), VALUES), max_size=6))
def test_malformed_headers(client, headers):
    lines = b"".join(b"%s: %s\r\n" % header for header in headers)
    assert raw(client, START + lines + b"content-length: 2\r\n\r\n{}") in (400, 401)


@pytest.mark.parametrize(
    ("rest", "status"),
    [
        (b"content-length: -1\r\n\r\n", 400),
        (b"content-length: lots\r\n\r\n", 400),
        (b"content-length: " + b"9" * 5000 + b"\r\n\r\n", 400),
        (b"content-length: 1\r\ncontent-length: 2\r\n\r\n{}", 400),
        (b"content-length: 2, 2\r\n\r\n{}", 401),
        (b"content-length: 99999999999\r\n\r\n", 413),
        (b"transfer-encoding: chunked\r\n\r\nzz\r\n", 400),
        (b"transfer-encoding: gzip\r\n\r\n", 400),
        (b"connection: upgrade\r\nupgrade: websocket\r\n\r\n", 401),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_malformed_framing(client, rest, status):
    assert raw(client, START + rest) == status


def test_the_size_limit(client):
    body = json.dumps(order("largest")).encode()
    assert client.deliver(body.ljust(LARGEST))[0] == 202
    assert client.deliver(body.ljust(LARGEST + 1))[0] == 413


def test_endless_requests_are_cut_off(client):
    chunked, chunk = b"transfer-encoding: chunked\r\n\r\n", b"1000\r\n" + b" " * 0x1000 + b"\r\n"
    assert raw(client, START + chunked, chunk) == 413
    assert raw(client, START.replace(b"/events", b"/other") + chunked, chunk) == 404
    assert raw(client, START + b"webhook-id: ", b"x" * 4096) == 400
    assert client.deliver(order("afterwards"))[0] == 202


@pytest.mark.slow
def test_a_body_that_never_comes(client):
    assert raw(client, START + b"content-length: 10\r\n\r\n{") == 408


def test_other_methods(client):
    assert raw(client, START.replace(b"POST", b"GET") + b"\r\n") == 405
