"""design: the invoice workflow itself, judged by what happens on each of its paths."""

from dataclasses import replace
from itertools import islice
from typing import Any

from course_lib.checks import Fault, Faults, Mistake, data_exercise
from course_lib.checks.a8_invoice_design.design import jobs, rules
from course_lib.checks.a8_invoice_design.design.rules import APPROVED, COMPLETE, FINISHES
from course_lib.checks.a8_invoice_design.design.stories import stories
from course_lib.checks.authoring.workflows import UNWALKABLE, as_fault, definition_of, upstream
from course_lib.plots import plot_workflow
from course_lib.workflow import Approval, Choice, Step, Workflow, problems

MOST_NODES, MOST_PATHS = 40, 1000
TOO_LARGE = "The design is too large to check."
ON_PATHS = [rules.CHECKED, APPROVED, rules.FLOWS, rules.NOTIFIED, rules.CAREFUL, rules.TRUTHFUL]


def judge(definition: dict[str, Any]) -> Faults:
    workflow = Workflow.from_data(definition)
    if len(workflow.nodes) > MOST_NODES:
        raise Mistake(TOO_LARGE, f"The limit is {MOST_NODES} nodes.")
    yield from _jobs(workflow)
    yield from _settings(workflow)
    flaws = problems(workflow)
    if fatal := [flaw for flaw in flaws if flaw.kind in UNWALKABLE]:
        yield from (as_fault(workflow, fatal[0], rule) for rule in [FINISHES, *ON_PATHS])
        return
    told = list(islice(stories(workflow), MOST_PATHS + 1))
    if len(told) > MOST_PATHS:
        advice = "Each node with several outcomes that runs beside others multiplies them."
        raise Mistake(TOO_LARGE, f"The limit is {MOST_PATHS:,} paths. {advice}")
    told.sort(key=lambda story: (len(story.mishaps), len(story.path.ran)))
    stalls = [story for story in told if story.path.stalled]
    for flaw in flaws:
        fault = as_fault(workflow, flaw, FINISHES)
        if stalls and flaw.kind in ("missing_endpoint", "unreachable"):
            fault = stalls[0].fault(FINISHES, fault.misconception, fault.evidence, *flaw.nodes)
        yield fault
    for story in told:
        yield from rules.broken_rules(story)
    yield from _arrows_from_a_no(workflow)
    yield from _guessing_defaults(workflow)
    untried = [] if any(story.posted for story in told) else ON_PATHS
    for fault in rules.blocked_invoices(told):
        yield from (replace(fault, criterion=rule) for rule in [rules.FLOWS, *untried])


def _fault(workflow: Workflow, rule: str | None, mistake: str, evidence: str, *at: str) -> Fault:
    return Fault(mistake, evidence, rule, lambda: plot_workflow(workflow, marked=at))


def _jobs(workflow: Workflow) -> Faults:
    for node in workflow.nodes:
        effect = (node.effect or "").casefold() if isinstance(node, Step) else ""
        if all(system in effect for system in jobs.SYSTEMS.values()):
            evidence = f'"{node.name}" both posts and notifies. Give each a node.'
            yield _fault(workflow, COMPLETE, "One step has two effects.", evidence, node.name)
        if len(done := jobs.jobs_of(node)) > 1:
            evidence = f'"{node.name}" does {" and ".join(done)}. Give each a node.'
            yield _fault(workflow, COMPLETE, "One node does several jobs.", evidence, node.name)
    missing = [job for job, names in jobs.staff(workflow).items() if not names]
    for job in missing:
        evidence = f"The check looks for {jobs.SIGNS[job]}."
        writers = [n.name for n in workflow.nodes if jobs.CHECKS.get(job) in n.outcomes]
        if writers:
            evidence += (
                f' "{writers[0]}" has that outcome, but its `effect` gives it another job. '
                "An effect names a system that the step changes, not one that it only reads."
            )
        rule = COMPLETE if len(missing) <= 2 else None
        yield _fault(workflow, rule, f"No node does the job of {job}.", evidence, *writers)


def _settings(workflow: Workflow) -> Faults:
    for node in workflow.nodes:
        name, done = node.name, jobs.jobs_of(node)
        if isinstance(node, Approval) and not node.expires:
            evidence = f'"{name}" has no `expires`, and its approver may have left the company.'
            yield _fault(workflow, FINISHES, "An approval can wait for ever.", evidence, name)
        if isinstance(node, Step) and jobs.POSTING in done and not (node.timeout or node.deadline):
            evidence = f'"{name}" has no `timeout`, and the accounts system may never answer.'
            yield _fault(workflow, FINISHES, "The posting can wait for ever.", evidence, name)
        if isinstance(node, Choice) and jobs.THRESHOLD in done and node.default == "small":
            mistake = "An amount that fits no branch counts as small."
            evidence = f'Whatever "{name}" cannot place takes its default, and needs no approval.'
            yield _fault(workflow, APPROVED, mistake, evidence, name)


def _arrows_from_a_no(workflow: Workflow) -> Faults:
    """No path shows such an arrow at work if the same outcome also leads to an End."""
    noes = dict.fromkeys(jobs.CHECKS.values(), rules.CHECKED)
    noes |= {"rejected": APPROVED, "expired": APPROVED}
    for source, outcome, target, _ in workflow.edges:
        if outcome in noes and jobs.POSTING in jobs.jobs_of(workflow[target]):
            mistake = "An arrow leads to the posting from an outcome that must stop it."
            evidence = f'"{target}" accepts "{source}.{outcome}" as a reason to run.'
            yield _fault(workflow, noes[outcome], mistake, evidence, source, target)


def _guessing_defaults(workflow: Workflow) -> Faults:
    """A default is what a Choice takes when it cannot tell, so it settles no doubt."""
    before, posts = upstream(workflow, workflow.by_name), jobs.staff(workflow)[jobs.POSTING]
    mistake = "An unclear answer from the accounts system is taken for a clear one."
    for node in (node for node in workflow.nodes if isinstance(node, Choice)):
        if node.default in ("found", "absent") and before[node.name].intersection(posts):
            evidence = f'When "{node.name}" cannot tell, its default is "{node.default}".'
            yield _fault(workflow, rules.CAREFUL, mistake, evidence, node.name)


exercise = data_exercise(
    "design",
    lesson="07_from_narrative_to_graph",
    criteria=[COMPLETE, FINISHES, *ON_PATHS],
    read=definition_of,
    shape=dict,
    judge=judge,
    hints=[
        "Take the six steps of lesson 07 on paper first. Which two nodes change an outside "
        "system, and what must be known before each of them may run?",
        "Draw the path of a good small invoice, then add the large one. Where two branches meet "
        "only one of them has run, so that join is an `after_any`. A node may have `after` too.",
        "Now list the outcomes that lead nowhere yet: `problems(design)` finds them. Last, ask "
        "of each mishap of the posting and of the notice where it ends if you give it no route, "
        "and whether that state would be true. `rehearse(design, {...})` tells you.",
    ],
)
