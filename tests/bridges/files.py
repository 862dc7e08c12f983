"""Small files in each format, written from a few words."""

import json

import pytest

from course_lib.bridges.formats import read_workflow
from course_lib.bridges.imported import WorkflowFileError


def n8n(outputs, **settings):
    """`outputs` is {source: [targets of output 0, ...]}. A node's settings go under its name."""
    targets = [name for ends in outputs.values() for end in ends for name in end or []]
    nodes = [{"name": name} | settings.get(name, {}) for name in {*outputs, *targets, *settings}]
    return {
        "name": "Example",
        "nodes": [
            node | {"type": f"n8n-nodes-base.{node.get('type', 'set')}"}
            for node in sorted(nodes, key=lambda node: node["name"])
        ],
        "connections": {
            source: {"main": [end and [{"node": name, "index": 0} for name in end] for end in ends]}
            for source, ends in outputs.items()
        },
    }


def trace(parents, runtimes=()):
    tasks = [{"id": name, "name": "step", "parents": list(deps)} for name, deps in parents.items()]
    records = [{"id": name, "runtimeInSeconds": time} for name, time in dict(runtimes).items()]
    workflow = {"specification": {"tasks": tasks}, "execution": {"tasks": records}}
    return {"schemaVersion": "1.5", "workflow": workflow}


def content(data):
    if isinstance(data, bytes):
        return data
    return (data if isinstance(data, str) else json.dumps(data)).encode()


def read(data):
    return read_workflow(content(data))


def deps(data):
    return {name: task["deps"] for name, task in read(data).tasks.items()}


def refusal(data):
    """The message, which must be one line and one sentence."""
    with pytest.raises(WorkflowFileError) as caught:
        read(data)
    message = str(caught.value)
    assert message.isprintable() and message.endswith((".", "?")) and ". " not in message
    return message
