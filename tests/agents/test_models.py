import hashlib

import pytest

from course_lib import simulate
from course_lib.agents import ModelNode, Prompt, RecordedModel, Schema, ScriptedModel, ask
from course_lib.cases import payables, support


def test_a_script_is_played_in_turn_and_its_last_reply_repeats():
    model = ScriptedModel("one", ConnectionError("down"), {"n": 2})
    assert simulate(model("a b")) == ("one", 3)
    with pytest.raises(ConnectionError):
        simulate(model("again"))
    assert [simulate(model("")).text for _ in range(2)] == ['{"n": 2}'] * 2


def test_each_prompt_of_the_course_has_its_recording():
    model = RecordedModel(support.RECORDING)
    for email in support.EMAILS.values():
        assert simulate(model(support.READ_EMAIL.fill(email))).tokens > 0
    assert all(payables.recorded(payables.SORT_LETTER, payables.LETTERS))
    assert all(payables.recorded(payables.SPLIT_PAYMENT, payables.PAYMENTS))


def test_a_recording_names_the_model_that_its_script_runs(root):
    script = (root / "scripts" / "record_replies.py").read_text(encoding="utf-8")
    for path in (support.RECORDING, payables.RECORDING):
        config = RecordedModel(path).config
        assert f'"{config["model"]}"' in script and f'"{config["revision"]}"' in script


def test_a_recording_invents_no_reply():
    with pytest.raises(LookupError, match="not recorded"):
        simulate(RecordedModel(support.RECORDING)("something new"))


def test_an_input_is_never_read_as_a_template():
    prompt = Prompt("1", 'Reply {"a": 1} to $text')
    assert prompt.fill({"text": "$key {x}", "key": "secret"}) == 'Reply {"a": 1} to $key {x}'


def test_provenance_holds_references_and_no_content():
    model, prompt = ScriptedModel("für Ada"), Prompt("p/2", "$text")
    node = ModelNode(
        model=model, prompt=prompt, schema=Schema, rules=None, evaluation_version="e/3"
    )
    assert simulate(ask(node, "m1", {"text": "private"}))["provenance"] == {
        "input_ref": "m1",
        "prompt_version": "p/2",
        "model_config": {"model": "scripted"},
        "result_fingerprint": hashlib.sha256("für Ada".encode()).hexdigest(),
        "evaluation_version": "e/3",
    }
