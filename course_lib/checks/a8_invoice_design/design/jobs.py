"""Which job a node of an invoice design does, whatever it is called."""

from course_lib.workflow import Approval, Choice, Node, Step, Workflow

PARSING, VALIDATION, DUPLICATES = "parsing", "field validation", "duplicate detection"
THRESHOLD, APPROVAL = "the amount threshold", "human approval"
POSTING, NOTICE = "posting", "notification"

CHECKS = {PARSING: "unreadable", VALIDATION: "invalid", DUPLICATES: "duplicate"}
OBJECTIONS = CHECKS | {APPROVAL: "rejected"}
SYSTEMS = {POSTING: "accounts", NOTICE: "notifier"}
SIGNS = {
    **{job: f'a Step or a Choice with the outcome "{word}"' for job, word in CHECKS.items()},
    THRESHOLD: 'a Choice with the branch "small"',
    APPROVAL: "an Approval",
    **{job: f'a Step with `effect="{system}"`' for job, system in SYSTEMS.items()},
}


def jobs_of(node: Node) -> list[str]:
    """The jobs whose sign the node carries. A sound node has one, or none if it is an extra."""
    effect = (node.effect or "").casefold() if isinstance(node, Step) else ""
    if writes := [job for job, system in SYSTEMS.items() if system == effect]:
        return writes  # accounts may well answer "duplicate", but by then it has been asked to post
    jobs = [job for job, word in CHECKS.items() if word in node.outcomes]
    if isinstance(node, Choice) and "small" in node.outcomes:
        jobs.append(THRESHOLD)
    return [APPROVAL] if isinstance(node, Approval) else jobs


def staff(workflow: Workflow) -> dict[str, list[str]]:
    """For each job, the names of the nodes that do it."""
    return {job: [node.name for node in workflow.nodes if job in jobs_of(node)] for job in SIGNS}
