import pytest

from tests.bridges.files import deps, n8n, read, refusal

IF = {"type": "if"}
LINE = n8n({"a": [["b"]]})


def branches(data):
    return {choice.question: choice.branches for choice in read(data).choices}


def test_null_empty_and_repeated_outputs():
    data = n8n({"a": [None, [], ["b", "b"]], "b": []})
    data["connections"] |= {"b": None, "deleted": {"main": [[]]}}
    assert deps(data) == {"a": [], "b": ["a"]}


@pytest.mark.parametrize("connections", [{}, [], None])
def test_a_workflow_with_no_connections(connections):
    assert deps(LINE | {"connections": connections}) == {"a": [], "b": []}


@pytest.mark.parametrize(
    "data",
    [
        [LINE],
        {"data": LINE},
        {"data": [LINE], "nextCursor": None},
        {"workflow": {"name": "Template", "nodes": [{"name": "catalogue"}], "workflow": LINE}},
        {"nodes": LINE["nodes"], "connections": LINE["connections"], "pinData": {}},
    ],
)
def test_wrappers(data):
    assert deps(data) == {"a": [], "b": ["a"]}


def test_sticky_notes_and_ai_parts_are_not_tasks_but_disabled_nodes_are():
    data = n8n(
        {"agent": [["off"]]},
        off={"disabled": True},
        model={},
        spare={"type": "lmChatOllama"},
        note={"type": "stickyNote"},
    )
    data["nodes"] += [{"name": "note", "type": "n8n-nodes-base.stickyNote"}]
    data["connections"]["model"] = {"ai_languageModel": [[{"node": "agent"}]]}
    assert deps(data) == {"agent": [], "off": ["agent"]}
    assert "model, spare" in read(data).notes[0]


def test_an_ai_link_between_steps_is_no_dependency():
    data = n8n({"a": [["store"]]}, agent={})
    data["connections"]["store"] = {"ai_tool": [[{"node": "agent"}]]}
    assert deps(data) == {"a": [], "agent": [], "store": ["a"]}


def test_only_a_copy_from_the_canvas_may_leave_nodes_behind():
    data = n8n({"a": [["b", "Charge"]], "before": [["a"]]}, Charges={})
    data["nodes"] = [node for node in data["nodes"] if node["name"] not in ("Charge", "before")]
    assert refusal(data) == (
        '"a" is connected to "Charge", which is not a node in this file; did you mean "Charges"?'
    )
    del data["name"]
    assert "not a node" in refusal(data)
    data["meta"] = {"instanceId": "1"}
    assert deps(data) == {"Charges": [], "a": [], "b": ["a"]}
    assert "Charge, before" in read(data).notes[0]


def test_outputs_are_alternatives_and_the_targets_of_one_are_not():
    assert branches(n8n({"a": [["b", "c"]]})) == {}
    assert branches(n8n({"a": [["b", "c"], ["d"]]}, a=IF)) == {
        "a": {"true": ["b", "c"], "false": ["d"]}
    }


def test_an_error_output_is_an_alternative_even_to_outputs_that_run_together():
    errors = {"onError": "continueErrorOutput"}
    assert branches(n8n({"a": [["b"], ["c"]]}, a=errors)) == {
        "a": {"success": ["b"], "error": ["c"]}
    }
    rules = {"rules": {"values": [{"outputKey": "big"}, {}]}}
    outputs = {"a": [["b"], ["c"], ["d"]]}
    switch = errors | {"type": "switch", "parameters": rules}
    assert list(branches(n8n(outputs, a=switch))["a"]) == ["big", "output 1", "error"]
    rules["options"] = {"allMatchingOutputs": True}
    assert branches(n8n(outputs, a=switch))["a"] == {"success": ["b", "c"], "error": ["d"]}
    assert branches(n8n(outputs, a={"type": "compareDatasets"})) == {}


def test_triggers_are_alternatives_but_the_roots_of_a_fragment_are_not():
    outputs = {"a": [["c"]], "b": [["c"]]}
    assert branches(n8n(outputs)) == {}
    assert branches(n8n(outputs, a={"type": "webhook"}, b={"type": "scheduleTrigger"})) == {
        "the trigger": {"a": ["a"], "b": ["b"]}
    }


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ([LINE, LINE], "2 n8n workflows"),
        (LINE | {"nodes": LINE["nodes"] * 2}, 'Two nodes are named "a"'),
        (LINE | {"nodes": [{}]}, "number 1 has no name"),
        (LINE | {"connections": {"a": {"main": [{"node": "b"}]}}}, 'connections of "a"'),
        (LINE | {"connections": {"x": {"main": [[{"node": "b"}]]}}}, 'connected from "x"'),
        ({"nodes": [], "connections": {}}, "has no tasks"),
    ],
)
def test_refusals(data, cause):
    assert cause in refusal(data)


def test_the_order_of_keys_changes_nothing():
    data = n8n({"a": [["c"], ["d"]], "b": [["c"], ["d"]]})
    assert read(data) == read(data | {"connections": dict(reversed(data["connections"].items()))})
