"""From a story to a graph. The judge plays the story: is each job handed the papers it uses?"""

from functools import partial
from typing import Any

from course_lib.checks import Case, Exercise, Fault, Faults, Mistake, expect, show
from course_lib.checks.authoring.shapes import entry
from course_lib.graph import did_you_mean
from course_lib.plots import Picture, plot_graph

STAGES = {
    "gathering: fetch, orders, rates, parse": ["fetch", "orders", "rates", "parse"],
    "checking: convert, match, screen": ["convert", "match", "screen"],
    "finishing: approve, post, archive": ["approve", "post", "archive"],
}
JOBS = [job for jobs in STAGES.values() for job in jobs]

# The story's papers: the job that makes each, and the sentences that mention using it.
PAPERS = {
    "fetch": "the scans",
    "orders": "the purchase orders",
    "rates": "the exchange rates",
    "parse": "the line items",
    "convert": "the euro amounts",
    "match": "the discrepancies",
    "screen": "the clearances",
    "approve": "the approved list",
    "post": "the booking numbers",
    "archive": "the archive's receipt",
}
STORY = {
    "parse": "reads the scans",
    "convert": "applies the exchange rates to the line items",
    "match": "compares the euro amounts with the purchase orders",
    "screen": "looks up the suppliers named in the line items",
    "approve": "weighs the discrepancies and the clearances",
    "post": "books the euro amounts of the invoices on the approved list",
    "archive": "files the scans under the booking numbers",
}


def judge(case: Case, answer: Any) -> Faults:
    for job in case["jobs"]:
        deps = _deps_of(job, answer)
        handed, story = [PAPERS[dep] for dep in dict.fromkeys(deps)], STORY.get(job, "")
        if any(PAPERS[job] in STORY.get(dep, "") for dep in deps):
            mistake = "An arrow points the wrong way."
            advice = "`deps` lists what a job needs, and here it lists a job that needs this one."
        elif not all(paper in story for paper in handed):
            mistake = "A job waits for something that it does not use."
            advice = "Does it use all of that itself, or does some of it merely happen earlier?"
        elif any(paper in story and paper not in handed for paper in PAPERS.values()):
            mistake = "A job is not handed everything that it uses."
            advice = "The story mentions more. A job gets the results of its own `deps` only."
        else:
            continue
        evidence = f"In your graph {show(job)} is handed {' and '.join(handed) or 'nothing'}."
        yield Fault(mistake, f"{evidence}\n{advice}", picture=partial(_draw, answer, job))
    if case["jobs"][-1] == JOBS[-1]:
        for name in sorted(set(answer) - set(JOBS)):
            yield Fault("The graph has a job that is not in the story.", f"Leave out {show(name)}.")


def _deps_of(job: str, answer: Any) -> list[str]:
    task = entry(answer, job, "`invoice_run`")
    if not isinstance(task, dict) or "deps" not in task:
        why = f'For {show(job)} you wrote {show(task, 60)}. A task looks like `{{"deps": [...]}}`.'
        raise Mistake("A job is not declared as a task.", why)
    deps = sorted(expect(task["deps"], list[str] | set[str], f'the "deps" of {show(job)}'))
    for dep in deps:
        if dep not in JOBS:
            why = f"{show(job)} needs {show(dep, 60)}. List jobs, not the papers that they make."
            raise Mistake("A dependency is not the name of a job.", why + did_you_mean(dep, JOBS))
    return deps


def _draw(answer: dict[str, Any], job: str) -> Picture:
    declared = {name: task for name, task in answer.items() if isinstance(task, dict)}
    return plot_graph(declared, marked=[job], title="Your graph", legend="reread its sentence")


exercise = Exercise(
    name="invoice_run",
    lesson="02_declaring_the_graph",
    criteria=list(STAGES),
    cases=lambda seed: [{"jobs": jobs, "criteria": [stage]} for stage, jobs in STAGES.items()],
    inputs=[],
    observe=lambda answer, case: answer,
    judge=judge,
    hints=[
        "For each job, ask what must lie on its desk before it can begin.",
        'Words such as "then" and "after lunch" describe one clerk\'s day. They are not needs.',
        "Make two columns: what each job makes, and what it uses. For each thing that a job uses, "
        "list the job that makes it, even if another dependency already waits for that job.",
    ],
)
