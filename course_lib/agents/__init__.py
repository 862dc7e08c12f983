"""Models and agents inside a workflow: untrusted output, provenance, allowlists and budgets."""

from course_lib.agents.bounds import Agent, Budget
from course_lib.agents.gates import Schema, Unfit, accept, parse
from course_lib.agents.loop import ToolCall, run_agent
from course_lib.agents.models import Model, Prompt, RecordedModel, Reply, ScriptedModel
from course_lib.agents.nodes import ModelNode, ask, branch, delegate

__all__ = [
    "Agent",
    "Budget",
    "Model",
    "ModelNode",
    "Prompt",
    "RecordedModel",
    "Reply",
    "Schema",
    "ScriptedModel",
    "ToolCall",
    "Unfit",
    "accept",
    "ask",
    "branch",
    "delegate",
    "parse",
    "run_agent",
]
