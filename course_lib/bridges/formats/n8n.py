"""n8n: `connections[source][kind][output]` lists the nodes that an output feeds, by name."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from course_lib.bridges.formats.parsing import mapping, text_of
from course_lib.bridges.imported import Choice, Imported, WorkflowFileError, as_tasks, nowhere
from course_lib.bridges.names import quoted, some
from course_lib.graph import TaskName, Tasks

Node = dict[str, Any]

TRIGGER = re.compile(r".*[tT]rigger|webhook|cron|interval|start|emailReadImap")
AI_PART = re.compile(
    r".+Tool|(lm|embeddings|memory(?!Manager)|outputParser|tool|textSplitter|retriever)[A-Z]\w*"
    r"|document\w+Loader"
)
OUTPUT_NAMES = {"if": ["true", "false"], "splitInBatches": ["done", "loop"]}
ONE_AT_A_TIME = "n8n runs one node at a time, so any overlap is what another runner could gain."
ITEM_BY_ITEM = "A branch is chosen for each item, so a run of several items may visit several."


class Link(NamedTuple):
    source: str
    kind: str  # "main" carries items; "ai_tool" and its like plug a part into an agent
    output: int
    target: str


def read(data: Any) -> Imported | None:
    """The workflow, or None if the data is not n8n's."""
    exports = _exports(data)
    if len(exports) > 1:
        raise WorkflowFileError(
            f"The file holds {len(exports)} n8n workflows, so export one of them on its own."
        )
    if not exports:
        return None
    [export] = exports
    nodes = _nodes(export)
    links, left_behind = _links_within(export, nodes)
    flow = [link for link in links if link.kind == "main"]
    parts = _ai_parts(export, nodes, flow)
    deps: dict[TaskName, list[TaskName]] = {name: [] for name in nodes if name not in parts}
    outputs: dict[TaskName, dict[int, list[TaskName]]] = {}
    for source, _, output, target in flow:
        deps[target].append(source)
        outputs.setdefault(source, {}).setdefault(output, []).append(target)
    tasks = as_tasks(deps)
    forks = [Choice(name, _branches(nodes[name], wired), name) for name, wired in outputs.items()]
    remarks = {
        "Left out as parts of an AI node, not steps": parts,
        "Not among the copied nodes, so connections with them are left out": left_behind,
        "Disabled, but still wired": [name for name in tasks if nodes[name].get("disabled")],
        "Kinds of connection that n8n does not follow": dict.fromkeys(
            link.kind for link in links if not re.match("main$|ai_", link.kind)
        ),
    }
    return Imported(
        "n8n export",
        text_of(export.get("name") or export.get("title")),
        tasks,
        choices=[choice for choice in [_starts(nodes, tasks), *forks] if len(choice.branches) > 1],
        notes=[f"{remark}: {some(names)}." for remark, names in remarks.items() if names]
        + [ONE_AT_A_TIME]
        + [ITEM_BY_ITEM] * any(len(fork.branches) > 1 for fork in forks),
    )


def _exports(data: Any, depth: int = 0) -> list[dict[str, Any]]:
    """n8n's command line wraps exports in a list; its API and its templates, in an object."""
    if depth > 4:
        return []
    if isinstance(data, list):
        return [export for item in data for export in _exports(item, depth + 1)]
    data = mapping(data)
    nodes = data.get("nodes")
    if isinstance(nodes, list) and "connections" in data and _is_n8n(nodes, data["connections"]):
        return [data]
    for wrapper in "workflow", "workflows", "workflowData", "data":
        if wrapper in data and (found := _exports(data[wrapper], depth + 1)):
            return [export | {"title": export.get("title") or data.get("name")} for export in found]
    return [data] if isinstance(nodes, list) and _is_n8n(nodes, None) else []


def _is_n8n(nodes: Sequence[object], connections: object) -> bool:
    """Other tools write "nodes" too."""
    typed = any("n8n-nodes" in text_of(mapping(node).get("type")) for node in nodes)
    return typed or isinstance(connections, dict)


def _type(node: Node) -> str:
    return text_of(node.get("type")).rpartition(".")[2]


def _nodes(export: Mapping[str, Any]) -> dict[str, Node]:
    nodes = {}
    for number, node in enumerate(map(mapping, export["nodes"]), 1):
        name = text_of(node.get("name"))
        if _type(node) == "stickyNote":
            continue
        if not name:
            raise WorkflowFileError(f"Node number {number} has no name.")
        if name in nodes:
            raise WorkflowFileError(f"Two nodes are named {quoted(name)}.")
        nodes[name] = node
    return nodes


def _links(connections: object) -> Iterator[Link]:
    if connections and not isinstance(connections, dict):
        raise WorkflowFileError('"connections" should be an object with an entry for each source.')
    for source, kinds in mapping(connections).items():
        try:
            for kind, outputs in (kinds or {}).items():
                for output, ends in enumerate(outputs or []):
                    yield from (Link(source, kind, output, _end(end)) for end in ends or [] if end)
        except (AttributeError, KeyError, TypeError):
            raise WorkflowFileError(
                f"The connections of {quoted(source)} are not in n8n's form, "
                '{"main": [[{"node": NAME}]]}.'
            ) from None


def _end(end: Any) -> str:
    if name := text_of(end["node"]):
        return name
    raise TypeError


def _links_within(
    export: Mapping[str, Any], nodes: Mapping[str, Node]
) -> tuple[list[Link], list[str]]:
    """The links between the nodes, and the nodes that a copy from the canvas left behind."""
    whole = export.keys() & {"id", "name", "active", "settings"}
    copied = not whole and export.keys() & {"meta", "pinData"}
    stickies = {text_of(mapping(node).get("name")) for node in export["nodes"]} - nodes.keys()
    links, absent = [], []
    for link in _links(export.get("connections")):
        missing = [name for name in (link.source, link.target) if name not in nodes]
        if not missing:
            links.append(link)
        elif copied or stickies.issuperset(missing):
            absent += [name for name in missing if name not in stickies]
        elif link.source in missing:
            raise nowhere(f"{quoted(link.target)} is connected from", link.source, "node", nodes)
        else:
            raise nowhere(f"{quoted(link.source)} is connected to", link.target, "node", nodes)
    place = {name: number for number, name in enumerate(nodes)}  # an object's keys have no order
    return sorted(links, key=lambda link: place[link.source]), sorted(set(absent))


def _ai_parts(
    export: Mapping[str, Any], nodes: Mapping[str, Node], flow: Sequence[Link]
) -> dict[str, Node]:
    """Models, memories and tools. One that is plugged into nothing is known by its type."""
    wired = {name for link in flow for name in (link.source, link.target)}
    connections = mapping(export.get("connections"))

    def is_part(name: str) -> bool:
        plugs = any(kind.startswith("ai_") for kind in mapping(connections.get(name)))
        return plugs or bool(AI_PART.fullmatch(_type(nodes[name])))

    return {name: node for name, node in nodes.items() if name not in wired and is_part(name)}


def _starts(nodes: Mapping[str, Node], tasks: Tasks) -> Choice:
    """A run starts from one trigger. Roots that are not triggers start nothing in n8n."""
    branches: dict[str, list[TaskName]] = {}
    for name in tasks:
        if not tasks[name]["deps"]:
            label = name if TRIGGER.fullmatch(_type(nodes[name])) else "no trigger"
            branches.setdefault(label, []).append(name)
    return Choice("the trigger", branches)


def _branches(node: Node, outputs: Mapping[int, list[TaskName]]) -> dict[str, list[TaskName]]:
    """An item leaves by one output, unless the node is set to use several."""
    options = mapping(mapping(node.get("parameters")).get("options"))
    several = options.get("allMatchingOutputs") is True or options.get("multiClass") is True
    names = _output_names(node)
    branches: dict[str, list[TaskName]] = {}
    for output, targets in outputs.items():
        label = names[output] if output < len(names) else ""
        if node.get("onError") == "continueErrorOutput" and names and output >= len(names):
            label = "error"
        elif several or _type(node) == "compareDatasets":
            label = "success"
        elif not label or label in branches:
            label = f"output {output}"
        branches.setdefault(label, []).extend(targets)
    return {label: list(dict.fromkeys(targets)) for label, targets in branches.items()}


def _output_names(node: Node) -> list[str]:
    """One for each output but the error output. Empty if we cannot tell how many there are."""
    parameters, kind = mapping(node.get("parameters")), _type(node)
    options = mapping(parameters.get("options"))
    if kind == "splitInBatches" and node.get("typeVersion") == 2:
        return ["loop", "done"]
    if kind in ("switch", "textClassifier"):
        rules = mapping(parameters.get("rules")).get("values")
        listed = rules or mapping(parameters.get("categories")).get("categories")
        entries = map(mapping, listed if isinstance(listed, list) else [])
        names = [text_of(entry.get("outputKey") or entry.get("category")) for entry in entries]
        extra = options.get("fallbackOutput") == "extra" or options.get("fallback") == "other"
        return names + ["otherwise"] * (extra and bool(names))
    if kind in ("compareDatasets", "sentimentAnalysis", "webhook"):
        return []
    return OUTPUT_NAMES.get(kind, ["success"])
