import json
import time

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from standardwebhooks import Webhook

from course_lib.ingress import FrontDoor, new_secret, read_keys, signed_headers
from course_lib.ingress.door import LARGEST
from course_lib.store import LedgerError
from tests.ingress.sending import MALFORMED, NOW, OTHER_SECRET, SECRET, order, signed, with_data

one_door = settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)


def test_new_duplicate_and_conflict(door):
    first = door.receive(*signed(order()))
    assert first == (202, {"outcome": "new", "instance_id": "wf-1"})
    rebuilt = dict(reversed(order(time="2026-03-02T09:30:00Z").items()))
    assert door.receive(*signed(rebuilt)) == (200, {"outcome": "duplicate", "instance_id": "wf-1"})
    assert door.receive(*signed(order(total="99.00"))).status == 409
    [instance] = door.store.instances()
    assert (instance.workflow, instance.version, instance.input) == ("order", 3, order()["data"])
    assert [refusal.stage for refusal in door.store.refusals()] == ["dedup"]


def test_identity_is_the_pair(door):
    for source, event_id in [("a::b", "c"), ("a", "b::c"), ("/a", "1"), ("/b", "1")]:
        assert door.receive(*signed(order(source=source, id=event_id))).status == 202


def test_no_id_is_made_up(door):
    event = {name: value for name, value in order().items() if name != "id"}
    assert [door.receive(*signed(event)).status for _ in range(2)] == [400, 400]


def test_an_event_is_not_remembered_without_its_instance(door):
    door.store.db.run("ALTER TABLE instances RENAME TO away")
    with pytest.raises(LedgerError):
        door.receive(*signed(order()))
    door.store.db.run("ALTER TABLE away RENAME TO instances")
    assert door.receive(*signed(order())).status == 202


@pytest.mark.parametrize(
    ("status", "stage", "body", "how"),
    [  # each has the later faults too, so this also pins the order
        (413, "size", b"x" * (LARGEST + 1), {"secret": OTHER_SECRET}),
        (401, "signature", b"{", {"secret": OTHER_SECRET, "at": 5, "media_type": "text/plain"}),
        (401, "replay", b"{", {"at": NOW - 301, "media_type": "text/plain"}),
        (401, "replay", order(), {"at": NOW + 301}),
        (415, "type", b"{", {"media_type": "application/json"}),
        (415, "type", [order()], {"media_type": "application/cloudevents-batch+json"}),
        (400, "json", b'{"private', {}),
        (400, "spec", order(time="private", Private=1), {}),
        (422, "profile", order(private="private"), {}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_is_audited_and_leaves_the_ledger_alone(door, status, stage, body, how):
    headers, body = signed(body, **how)
    reply = door.receive(headers, body)
    assert (reply.status, reply.json["stage"]) == (status, stage)
    [record] = door.store.refusals()
    assert (record.at, record.stage, record.size) == (NOW, stage, len(body))
    assert "private" not in record.reason.lower() and "v1," not in record.reason
    assert (door.store.count(), door.store.instances()) == (0, [])


@pytest.mark.parametrize(
    ("body", "how"),
    [
        (json.dumps(order()).encode().ljust(LARGEST), {}),
        (json.dumps(order(), indent=1).replace("\n", "\r\n").encode("utf-8-sig"), {}),
        (with_data(b"[" * 63 + b"]" * 63), {}),
        (with_data(b'["\\ud83d\\ude00", 18446744073709551615]'), {}),
        (order(subject=None, time=None, region=None), {}),
        (order(), {"at": NOW - 300}),
        (order(), {"at": NOW + 300}),
        (order(), {"media_type": "Application/CloudEvents+JSON ; charset=UTF-8"}),
    ],
    ids=lambda value: "",
)
def test_what_is_just_within_the_rules(door, body, how):
    headers, body = signed(body, **how)
    assert door.receive({k.title(): v for k, v in headers.items()}, body).status == 202


@pytest.mark.parametrize("name", MALFORMED)
def test_malformed_json(door, name):
    reply = door.receive(*signed(MALFORMED[name]))
    assert (reply.status, reply.json["stage"]) == (400, "json")


@pytest.mark.parametrize("header", ["webhook-id", "webhook-timestamp", "webhook-signature"])
def test_each_header_is_needed_and_signed(door, header):
    headers, body = signed(order())
    changed = headers | {header: headers[header][:-1] + "7"}
    assert door.receive(changed, body).json["stage"] == "signature"
    del headers[header]
    assert header in door.receive(headers, body).json["reason"]


def test_rotation(door):
    def status(ours, *theirs):
        headers, body = signed(order())
        offered = [signed(body, secret=one)[0]["webhook-signature"] for one in theirs]
        headers["webhook-signature"] = " ".join(["v1a,unknown", *offered])
        return FrontDoor(door.store, ours, "order", 1).receive(headers, body).status

    both = f"{OTHER_SECRET}, {SECRET}\n"
    assert [status(both, SECRET), status(both, OTHER_SECRET)] == [202, 200]
    assert status(OTHER_SECRET, SECRET, OTHER_SECRET) == 200
    assert status(OTHER_SECRET, SECRET) == status(both, new_secret()) == 401


def test_the_library_verifies_what_we_sign():
    headers = signed_headers(f"{OTHER_SECRET} {SECRET}", "msg_1", time.time(), b"[1]")
    assert Webhook(SECRET).verify(b"[1]", headers) == [1]


def test_secrets():
    assert read_keys(SECRET.removeprefix("whsec_").rstrip("=")) == read_keys(SECRET)
    for bad in ["", " , ", "whsec_", "whsec_c2hvcnQ=", "hunter2!", "é" * 40, f"{SECRET} hunter2!"]:
        with pytest.raises(ValueError, match=r"^secret \d (is not|holds fewer)") as caught:
            read_keys(bad)
        assert "hunter" not in str(caught.value)


def test_only_genuine_deliveries_use_up_the_rate(door):
    door.rate = 2
    for _ in range(3):
        door.receive(*signed(order(), secret=OTHER_SECRET))
        door.receive(*signed(order(), at=5))
    assert [door.receive(*signed(order(n))).status for n in range(3)] == [202, 202, 429]
    for now, number in [(NOW + 1, 2), (NOW - 100, 4)]:  # the second is a clock set back
        door.store.clock = lambda now=now: now
        assert [door.receive(*signed(order(number + n))).status for n in (0, 1)] == [202, 202]


def test_a_command_is_no_event_and_an_event_is_no_command(door):
    command = {"action": "cancel", "instance_id": "wf-1"}
    assert door.control(*signed(command, media_type="application/json"), dict) == (200, command)
    assert door.receive(*signed(command)).status == 400
    disguised = signed(order(**command), media_type="application/json")
    assert door.control(*disguised, pytest.fail).status == 422


TEXT = st.text(st.characters(), max_size=12)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=5,
)
NAMES = st.sampled_from([*order(), "time", "subject", "dataschema", "data_base64"]) | TEXT


@one_door
@given(st.binary(max_size=30) | JSON | st.dictionaries(NAMES, JSON).map(lambda d: order() | d))
def test_any_signed_body_gets_an_answer(door, body):
    before = door.store.count()
    reply = door.receive(*signed(body))
    assert reply.status in (200, 202, 400, 409, 422)
    assert door.store.count() == before + (reply.status == 202)
    json.dumps(reply.json, ensure_ascii=False).encode()


@one_door
@given(st.sampled_from(list(signed(b"")[0])), st.text(st.characters(codec="latin-1")))
def test_any_changed_header_is_refused(door, name, value):
    headers, body = signed(order())
    assert door.receive(headers | {name: value}, body).status in (401, 415)
