"""A journal means something only beside the definition that wrote it. Refuse any other."""

import json
from dataclasses import asdict, fields
from functools import lru_cache
from typing import Any

from course_lib.store import Instance, Store
from course_lib.workflow.definition import Workflow
from course_lib.workflow.history import History

# These say how hard to try from now on, so they cannot alter the meaning of what is journalled.
FREE = ("timeout", "deadline", "attempts", "backoff", "expires", "reconcile", "version", "note")


class UnknownVersion(LookupError):
    """The instance began on a definition that this engine was not given."""


class DefinitionChanged(UnknownVersion):
    """The engine has the instance's version number, but on a definition that has been edited."""


@lru_cache
def as_text(workflow: Workflow) -> str:
    """JSON for the store. Each instance gets a copy, so it leaves out fields at their defaults."""
    data = workflow.to_data()
    for node, written in zip(workflow.nodes, data["nodes"], strict=True):
        for field in fields(node):
            if getattr(node, field.name) == field.default:
                del written[field.name]
    return json.dumps(data, separators=(",", ":"))


def definition_of(instance: Instance, ours: Workflow, history: History, store: Store) -> Workflow:
    """The definition to read the instance's journal by, or DefinitionChanged."""
    recorded = store.definition(instance.id)
    if recorded == as_text(ours) or not (recorded or history.runs):
        return ours
    # With no record, all that we have to go by is which steps the instance has begun.
    original = Workflow.from_data(json.loads(recorded)) if recorded else ours
    if instance.state:
        return original
    refuse_changes(instance.id, original, ours, *history.runs)
    return ours


def refuse_changes(instance_id: str, old: Workflow, new: Workflow, *begun: str) -> None:
    """Raise DefinitionChanged, with each edit that could alter the meaning of a journal."""
    known = dict.fromkeys([*old.by_name, *begun])
    changes = [f'"{name}" is gone' for name in known if name not in new]
    changes += [f'"{name}" is new' for name in new.by_name if name not in known]
    knock_on = ("after", "after_any") if changes else ()
    for name in [node.name for node in old.nodes if new.by_name.get(node.name, node) != node]:
        was, now = _meaning(old, name), _meaning(new, name)
        edited = [f for f in was if was[f] != now.get(f, was[f]) and f not in knock_on]
        changes += [f'the {f} of "{name}" was {was[f]!r} and is {now[f]!r}' for f in edited]
    if changes:
        raise DefinitionChanged(
            f'{instance_id} began on version {new.version} of "{new.name}", which has since '
            f"changed: {'; '.join(changes)}. Put that version back, and give the edit a new one."
        )


def _meaning(workflow: Workflow, name: str) -> dict[str, Any]:
    """A node's fields, apart from the free ones and from how the others are spelled."""
    node, edges = workflow[name], workflow.edges_into[name]
    meaning = {"kind": type(node).__name__} | asdict(node)
    meaning["after"] = sorted({f"{e.source}.{e.outcome}" for e in edges if not e.alternative})
    meaning["after_any"] = sorted({f"{e.source}.{e.outcome}" for e in edges if e.alternative})
    meaning |= {field: sorted(meaning.get(field, ())) for field in ("errors", "branches")}
    meaning["undo"] = "declared" if meaning.get("undo") else None
    return {field: value for field, value in meaning.items() if field not in FREE}
