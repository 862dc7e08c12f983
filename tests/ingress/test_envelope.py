import json

import pytest

from course_lib.ingress import Refused, read_event
from tests.ingress.sending import order


def verdict(document):
    """Who refuses it, and what they say."""
    try:
        read_event(document)
    except Refused as refusal:
        assert refusal.stage in str(refusal)
        assert refusal.status == {"spec": 400, "profile": 422}[refusal.stage]
        return refusal.stage, str(refusal)
    return "nobody", ""


@pytest.mark.parametrize(
    ("name", "value", "who"),
    [
        *(("id", value, "spec") for value in [None, "", 7, "a\nb"]),
        *(("source", value, "spec") for value in ["", "my shop", "/shop\n", "%zz"]),
        *(("source", value, "nobody") for value in ["urn:shop:1", "https://example.com/a?b#c"]),
        *(("specversion", value, "spec") for value in [None, "0.3", 1.0]),
        *(("time", value, "spec") for value in ["2026-03-02T09:30:00", "1700000000", 17, ""]),
        ("time", "2026-02-29T09:30:00Z", "spec"),
        ("time", "2026-03-02T24:00:00Z", "spec"),
        ("time", "2026-03-02T09:30:00+10:60", "spec"),
        ("time", "2026-03-02T09:30:60Z", "spec"),
        ("time", "2017-01-01T00:59:60+01:00", "profile"),
        ("time", "0001-01-01T00:00:00+23:59", "nobody"),
        ("time", "2028-02-29t09:30:00.123456789z", "nobody"),
        ("Region", "eu", "spec"),
        *(("region", value, "spec") for value in [{}, [], 1.5, 2**31]),
        *(("region", value, "profile") for value in ["eu", True, 5]),
        ("region", None, "nobody"),
        ("subject", "", "spec"),
        ("subject", "A-1", "profile"),
        ("datacontenttype", "application/json", "profile"),
        ("data_base64", "AAAA", "spec"),  # beside data
        ("data", None, "profile"),
    ],
)
def test_who_refuses(name, value, who):
    stage, message = verdict(order(**{name: value}))
    assert stage == who
    assert who == "nobody" or name in message


def test_a_refusal_stays_short():
    event = order(**{f"{'X' * 500}{n}": 1 for n in range(100)})
    assert len(verdict(event)[1]) < 1000


def test_public_timestamps(samples):
    groups = json.loads((samples / "rfc3339/date-time.json").read_text(encoding="utf-8"))
    tests = [test for group in groups for test in group["tests"] if isinstance(test["data"], str)]
    assert len(tests) == 27
    for test in tests:
        leap = "leap second" in test["description"]
        due = "spec" if not test["valid"] else "profile" if leap else "nobody"
        assert verdict(order(time=test["data"]))[0] == due, test


def test_public_cloudevents_are_valid_but_not_ours(samples):
    paths = sorted((samples / "cloudevents").glob("*.json"))
    assert len(paths) == 6
    for path in paths:
        stage, message = verdict(json.loads(path.read_bytes()))
        cause = {"batch": "batch", "base64-no-time": "data_base64"}.get(path.stem, "comexample")
        assert stage == "profile" and cause in message, path.name
