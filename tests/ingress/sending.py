"""The sender's side, signed by the standardwebhooks library and not by our own code."""

import json
from base64 import b64encode
from datetime import UTC, datetime

from standardwebhooks import Webhook

SECRET, OTHER_SECRET = ("whsec_" + b64encode(bytes([n]) * 32).decode() for n in (1, 2))
NOW = 1_800_000_000
EVENT_JSON = "application/cloudevents+json"


def order(number=1, total="12.50", **changes):
    return {
        "specversion": "1.0",
        "id": str(number),
        "source": "/shop/web",
        "type": "com.example.order.placed",
        "data": {"order_id": f"A-{number}", "total": total, "currency": "EUR"},
    } | changes


def signed(body, *, secret=SECRET, at=NOW, media_type=EVENT_JSON):
    """The headers and the bytes. Anything but bytes is written as JSON."""
    body = body if isinstance(body, bytes) else json.dumps(body).encode()
    signature = Webhook(secret).sign("msg_1", datetime.fromtimestamp(int(at), UTC), body)
    headers = {"webhook-id": "msg_1", "webhook-timestamp": str(int(at))}
    return headers | {"webhook-signature": signature, "content-type": media_type}, body


def with_data(text):
    """An event whose data is this JSON text, however bad."""
    return json.dumps(order(data="?")).encode().replace(b'"?"', text)


MALFORMED = {
    "empty": b"",
    "cut short": json.dumps(order()).encode()[:-1],
    "two documents": json.dumps(order()).encode() * 2,
    "UTF-16": json.dumps(order()).encode("utf-16"),
    "Latin-1": with_data(b'"caf\xe9"'),
    "repeated attribute": with_data(b'1, "id": "2"'),
    "repeated key": with_data(b'{"total": "1", "\\u0074otal": "2"}'),
    "NaN": with_data(b"NaN"),
    "infinity": with_data(b"[-Infinity]"),
    "overflow": with_data(b"1e999"),
    "endless number": with_data(b"9" * 200_000),
    "65 deep": with_data(b"[" * 64 + b"]" * 64),
    "very deep": b"[" * 200_000,
    "very deep objects": with_data(b'{"a":' * 30_000 + b"1" + b"}" * 30_000),
    "lone surrogate": with_data(b'"\\ud800"'),
    "lone surrogate in a key": with_data(b'{"\\udfff": 1}'),
    "raw surrogate": with_data(b'"\xed\xa0\x80"'),
}
