"""Models and agents as work for a step: each gives JSON data that a choice can branch on."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from course_lib.agents.bounds import Agent, Scope
from course_lib.agents.gates import Rules, Schema, Unfit, accept
from course_lib.agents.loop import run_agent
from course_lib.agents.models import Model
from course_lib.agents.provenance import Prompt, provenance

# "ending", "value", "reason", "tokens" and "provenance". A refusal is a result too, so that the
# journal keeps its provenance, and the engine does not ask again until something slips through.
Result = dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class ModelNode:
    """One call to a model, and the gates behind it. The facts of its rules are its inputs."""

    model: Model
    prompt: Prompt
    schema: type[Schema]
    rules: Rules[Any]
    evaluation_version: str


async def ask(node: ModelNode, input_ref: str, inputs: Mapping[str, object]) -> Result:
    """Ends as "verified", with a value, or else under the name of the gate that said no."""
    text, tokens = await node.model(node.prompt.fill(inputs))
    try:
        value = accept(text, node.schema, node.rules, inputs).model_dump(mode="json")
        verdict: Result = {"ending": "verified", "value": value, "reason": ""}
    except Unfit as unfit:
        verdict = {"ending": unfit.gate, "value": None, "reason": unfit.reason}
    record = provenance(input_ref, node.prompt, node.model, text, node.evaluation_version)
    return {**verdict, "tokens": tokens, "provenance": record}


async def delegate(
    agent: Agent, input_ref: str, inputs: Mapping[str, object], scope: Scope
) -> Result:
    """Run an agent. The fingerprint is that of its last reply."""
    run = await run_agent(agent, inputs, scope)
    last = run.replies[-1] if run.replies else ""
    record = provenance(input_ref, agent.prompt, agent.model, last, agent.evaluation_version)
    verdict = {"ending": run.ending, "value": run.value, "reason": run.reason}
    return {**verdict, "tokens": run.tokens, "provenance": record}


def branch(result: Result, field: str) -> Any:
    """For a choice: a field of a verified value. Otherwise None, which takes the default."""
    return result["value"][field] if result["ending"] == "verified" else None
