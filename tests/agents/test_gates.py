import json
from typing import Literal

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from course_lib.agents import Schema, Unfit, accept, parse


class Refund(Schema):
    order_id: str
    cents: int
    reason: Literal["broken", "late"]
    confidence: float = 1


GOOD = {"order_id": "A-17", "cents": 40, "reason": "late"}


def within_total(refund, total):
    if refund.cents > total:
        yield "more than was paid"


def test_a_sound_candidate_becomes_data():
    assert accept(json.dumps(GOOD), Refund, within_total, 40) == Refund(**GOOD)


@pytest.mark.parametrize(
    "change",
    [
        {"cents": "40"},
        {"cents": 40.0},
        {"cents": True},
        {"reason": "Late"},
        {"approved": True},
        {"confidence": float("nan")},
    ],
)
def test_nothing_is_converted_or_let_in(change):
    with pytest.raises(Unfit, match=f"schema: {min(change)} "):
        parse(json.dumps(GOOD | change), Refund)


@given(st.text())
@example("[" * 100_000)
@example('"\ud800"')
@example(f"Sure! {json.dumps(GOOD)}")
def test_any_other_text_is_unfit(text):
    with pytest.raises(Unfit) as caught:
        parse(text, Refund)
    assert caught.value.gate == "schema"


def test_a_reason_quotes_no_value():
    with pytest.raises(Unfit) as caught:
        parse(json.dumps(GOOD | {"cents": "card 4242"}), Refund)
    assert "4242" not in str(caught.value)


def test_the_rules_come_second():
    with pytest.raises(Unfit, match="rules: more than was paid"):
        accept(json.dumps(GOOD), Refund, within_total, 39)


def test_an_objection_with_no_words_still_objects():
    with pytest.raises(Unfit, match="rules"):
        accept(json.dumps(GOOD), Refund, lambda refund, facts: [""], None)


@pytest.mark.parametrize("verdict", [False, True, None, "too much"])
def test_rules_that_return_a_verdict_are_a_mistake_and_let_nothing_pass(verdict):
    with pytest.raises(TypeError, match="yield their objections"):
        accept(json.dumps(GOOD), Refund, lambda refund, facts: verdict, None)
