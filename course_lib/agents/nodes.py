"""Models and agents as work for a step: each gives JSON data that a choice can branch on."""

from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from course_lib.agents.bounds import Agent, Scope
from course_lib.agents.gates import Rules, Schema, Unfit, accept
from course_lib.agents.loop import AgentRun, run_agent
from course_lib.agents.models import Inputs, Model, Prompt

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


async def ask(node: ModelNode, input_ref: str, inputs: Inputs) -> Result:
    """Ends as "verified", with a value, or else under the name of the gate that said no."""
    text, tokens = await node.model(node.prompt.fill(inputs))
    run = AgentRun("verified", tokens=tokens, replies=[text])
    try:
        run.value = accept(text, node.schema, node.rules, inputs).model_dump(mode="json")
    except Unfit as unfit:
        run.ending, run.reason = unfit.gate, unfit.reason
    return _result(node, input_ref, run)


async def delegate(agent: Agent, input_ref: str, inputs: Inputs, scope: Scope) -> Result:
    """Run an agent. The fingerprint is that of its last reply."""
    return _result(agent, input_ref, await run_agent(agent, inputs, scope))


def _result(node: ModelNode | Agent, input_ref: str, run: AgentRun) -> Result:
    last = run.replies[-1] if run.replies else ""
    provenance = {  # it holds neither the input nor the reply
        "input_ref": input_ref,
        "prompt_version": node.prompt.version,
        "model_config": dict(node.model.config),
        "result_fingerprint": sha256(last.encode(errors="surrogatepass")).hexdigest(),
        "evaluation_version": node.evaluation_version,
    }
    verdict = {"ending": run.ending, "value": run.value, "reason": run.reason}
    return verdict | {"tokens": run.tokens, "provenance": provenance}


def branch(result: Result, field: str) -> Any:
    """For a choice: a field of a verified value. Otherwise None, which takes the default."""
    return result["value"][field] if result["ending"] == "verified" else None
