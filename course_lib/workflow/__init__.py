"""Durable workflows: steps, branches, approvals, compensation, terminal states and resuming."""

from course_lib.workflow.decision import Decision, decide
from course_lib.workflow.definition import Edge, Workflow
from course_lib.workflow.nodes import TERMINAL_STATES, Approval, Choice, End, Node, Step
from course_lib.workflow.rehearsal import Rehearsal, every_path, rehearse
from course_lib.workflow.validation import Problem, WorkflowError, problems, validate_workflow

__all__ = [
    "TERMINAL_STATES",
    "Approval",
    "Choice",
    "Decision",
    "Edge",
    "End",
    "Node",
    "Problem",
    "Rehearsal",
    "Step",
    "Workflow",
    "WorkflowError",
    "decide",
    "every_path",
    "problems",
    "rehearse",
    "validate_workflow",
]
