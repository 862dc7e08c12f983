import asyncio
import json
import logging
import threading
import traceback
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from course_lib.bridges.endpoint import EndpointModel, ModelError

KEY = "sk-made-up-4242"
COMPLETION = {"choices": [{"message": {"content": "héllo"}}], "usage": {"total_tokens": 9}}


class Mock(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers["Authorization"], body))
        if self.server.answer:  # otherwise it hangs up
            status, text = self.server.answer
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(text.encode())

    def log_message(self, *args):
        pass


@pytest.fixture
def server(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Mock) as server:
        server.requests, server.answer = [], (200, json.dumps(COMPLETION))
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.setenv("COURSE_MODEL_URL", f"http://127.0.0.1:{server.server_port}/v1/")
        monkeypatch.setenv("COURSE_MODEL_NAME", "tiny")
        monkeypatch.setenv("COURSE_MODEL_KEY", f"{KEY}\r\n")
        yield server
        server.shutdown()


def test_a_round_trip_shows_the_key_to_the_endpoint_alone(server, caplog):
    caplog.set_level(logging.DEBUG)
    model = EndpointModel(max_tokens=50)
    assert not server.requests
    assert asyncio.run(model("hi")) == ("héllo", 9)
    assert model.config == {"model": "tiny", "temperature": 0, "max_tokens": 50}
    request = model.config | {"messages": [{"role": "user", "content": "hi"}]}
    assert server.requests == [("/v1/chat/completions", f"Bearer {KEY}", request)]
    assert caplog.text and KEY not in caplog.text + repr(model)


def test_a_local_server_needs_no_key(server, monkeypatch):
    monkeypatch.delenv("COURSE_MODEL_KEY")
    asyncio.run(EndpointModel()("hi"))
    assert server.requests[0][1] is None


@pytest.mark.parametrize("name", ["COURSE_MODEL_URL", "COURSE_MODEL_NAME"])
def test_there_is_no_default_address_or_model(server, monkeypatch, name):
    monkeypatch.delenv(name)
    with pytest.raises(ValueError, match=name):
        EndpointModel()


def test_a_mangled_key_is_refused_without_being_shown(server, monkeypatch):
    monkeypatch.setenv("COURSE_MODEL_KEY", f"{KEY}\nmore")
    with pytest.raises(ValueError, match="COURSE_MODEL_KEY") as caught:
        EndpointModel()
    assert KEY not in str(caught.value)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ((401, f"Incorrect key: {KEY}"), "401 Unauthorized"),
        ((429, ""), "429 Too Many"),
        ((307, ""), "307"),
        ((200, f"<html>{KEY}"), "no chat completion"),
        ((200, json.dumps(COMPLETION | {"choices": []})), "no chat completion"),
        ((200, json.dumps(COMPLETION | {"usage": None})), "total_tokens"),
        (None, "no answer"),
    ],
)
def test_a_failure_names_its_cause_and_not_the_key(server, answer, words):
    server.answer = answer
    with pytest.raises(ModelError, match=words) as caught:
        asyncio.run(EndpointModel()("hi"))
    assert KEY not in "".join(traceback.format_exception(caught.value))
    assert len(server.requests) == 1
