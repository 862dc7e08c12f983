"""The observer and the judge that stages 6 to 9 share: run a workflow through a case's mishaps."""

import asyncio
import gc
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from functools import cache, lru_cache, partial
from random import Random
from typing import Any

from course_lib.cases.invoices import Services, Upload
from course_lib.cases.invoices.uploads import HORIZON, Build, visitors
from course_lib.checks import Case, Cases, Exercise, Fault, Faults, Mistake, require
from course_lib.checks.a9_invoice_posting import mishaps, records, scenarios, worlds
from course_lib.checks.a9_invoice_posting.diagnoses import cause_of
from course_lib.checks.a9_invoice_posting.mishaps import CRASH, Plan, explore
from course_lib.checks.a9_invoice_posting.pictures import plot_failure
from course_lib.checks.a9_invoice_posting.records import Bug, Run
from course_lib.checks.a9_invoice_posting.rules import DOWNTIME, Breach, breach_in, swayed
from course_lib.checks.a9_invoice_posting.stand_ins import PARTS, StandIns, built, naming_flaws
from course_lib.checks.engine.errors import explain
from course_lib.sim.crashes import Scenario, Story, World, live_through
from course_lib.sim.restart import Program
from course_lib.workflow import StepError, Workflow
from course_lib.workflow.validation import validate_workflow

UNWRITTEN = "The workflow uses an earlier stage that is not written yet."
SURVIVAL = (
    "A call with no reply ends only at the step's `timeout`. The engine retries an `effect` only "
    "if the step has a `key` and `attempts` left. Pass `key=context.key` on to the service."
)


def crash_test(
    name: str, lesson: str, criteria: list[str], cases: Callable[[Random], Cases], hints: list[str]
) -> Exercise:
    """The answer builds the whole workflow, or a part that `StandIns` complete."""
    # What the stand-in for `validate` returns is an input of a part, and of nothing else.
    inputs = [*scenarios.INPUTS, "invoices"] if name in PARTS else scenarios.INPUTS
    return Exercise(
        name=name,
        lesson=lesson,
        criteria=criteria,
        cases=lambda seed: cases(Random(seed)),
        inputs=inputs,
        prepare=lambda answer: Program(answer) if callable(answer) else answer,
        observe=partial(observe, name),
        judge=judge,
        describe=lambda case: f"the story “{worlds.in_words(case['world'])}”",
        hints=hints,
        seconds=5,
        seconds_in_all=90,
        long=True,
        shrink=scenarios.shrink,
    )


@naming_flaws()
def observe(name: str, program: Program, case: Case) -> list[str]:
    """The record of each run, in the order in which `explore` asks for them."""

    def build(services: Services) -> Workflow:
        workflow = built(program, services)
        if "invoices" in case:
            workflow = StandIns(case, services, name).around(workflow)
        twin = copy(_first_like(workflow))
        vars(twin)["handlers"] = workflow.handlers
        return twin

    try:
        with _one_collection():
            if case["collide"]:
                case["uploads"] = _colliding(case["uploads"], live(build, case, ()))
            return [records.as_text(run) for _, run in explore(case, partial(live, build, case))]
    except NotImplementedError:
        advice = "It raises NotImplementedError. Finish the earlier stages, and run their cells."
        raise Mistake(UNWRITTEN, advice) from None


def _colliding(uploads: list[dict[str, Any]], run: Run) -> list[dict[str, Any]]:
    """The uploads as events that collide, if a key in that run joins a source and an id."""
    either = f"(?:{uploads[0]['source']}|{uploads[0]['id']})"
    keys = "\n".join(call.key or "" for call in run.calls)
    glues = re.findall(f"{either}(.*?){either}", keys)
    events = worlds.alike_when_joined(min(glues, key=lambda glue: '"' in glue, default=""))
    pairs = zip(uploads, events, strict=False)
    return [upload | {"source": source, "id": event} for upload, (source, event) in pairs]


@lru_cache(maxsize=4)
def _first_like(workflow: Workflow) -> Workflow:
    """Sorting the same graph for each story would take a tenth of the time."""
    validate_workflow(workflow)
    workflow.order, workflow.handler_names  # noqa: B018
    return workflow


@contextmanager
def _one_collection() -> Iterator[None]:
    """Collect garbage once, at the end, and only among new objects.

    Left alone, the collector lets old stories pile up, and then searches all that the kernel holds.
    """
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.collect(0)
            gc.enable()


def live(build: Build, case: Case, plan: Plan) -> Run:
    """One story, with each handler's own exceptions put into words."""
    story = _story(build, case, plan)
    errors = with_memory = _bugs_in(story)
    if errors and story.crashes:  # again, with one set of handlers that outlives each crash
        with_memory = _bugs_in(_story(cache(build), case, plan))
    bugs = [Bug(step, *explain(error), step not in with_memory) for step, error in errors.items()]
    return records.run_of(story, [(each["source"], each["id"]) for each in case["uploads"]], bugs)


def _story(build: Build, case: Case, plan: Plan) -> Story:
    def set_up() -> tuple[Workflow, Services]:
        services = Services(mishaps.scripts(plan), case["books"])
        return build(services), services

    async def clerk(world: World) -> None:
        await asyncio.sleep(uploads[-1].at)
        world.story.services.accounts.enter(*case["booked"])

    uploads = [Upload(**upload) for upload in case["uploads"]]
    people, horizon = visitors(uploads, case["managers"]), uploads[-1].at + HORIZON
    people += [clerk] if case["booked"] else []
    scenario = Scenario(set_up, visitors=people, downtime=DOWNTIME, horizon=horizon, rebuild=build)
    return live_through(scenario, [mishap.place for mishap in plan if mishap.what == CRASH])


def _bugs_in(story: Story) -> dict[str, BaseException]:
    """The last exception of each step, other than a refusal or a timeout."""
    for _, error in story.errors:
        if isinstance(error, NotImplementedError):
            raise error
    return {step: e for step, e in story.errors if not isinstance(e, StepError | TimeoutError)}


def judge(case: Case, observation: Any) -> Faults:
    """The failing run with the fewest mishaps, and then the fewest events."""
    truth, texts = [worlds.Sent(*sent) for sent in case["truth"]], iter(observation)

    def recorded(plan: Plan) -> Run:
        require(text := next(texts, None), f"the run with {mishaps.in_words(plan)}")
        run = records.from_text(str(text))
        require(len(run.endings) == len(truth), "an ending for each upload")
        require(len(run.points) >= 4 + 2 * len(run.effects), "the crash points")
        reached = [m for m in plan[:1] if m.what == CRASH and m.place < len(run.points)]
        require(len(run.crashes) >= len(reached), "the crash")
        return run

    runs, books = explore(case, recorded), case["books"] + case["booked"]
    breaches = {plan: breach_in(truth, books, plan, run) for plan, run in runs}
    if undisturbed := dict(runs).get(()):
        breaches = {p: breaches[p] or swayed(truth, p, run, undisturbed) for p, run in runs}
    if failing := {plan: breach for plan, breach in breaches.items() if breach}:
        plan = min(failing, key=lambda plan: (len(plan), len(failing[plan].culprit.run.events)))
        breach = failing[plan]
        misconception, cause = cause_of(breach)
        lines = [worlds.in_words(case["world"]), _mishaps_met(breach), _evidence(breach), cause]
        picture = partial(plot_failure, dict(runs), failing, plan)
        yield Fault(misconception, "\n".join(filter(None, lines)), picture=picture)


def _mishaps_met(breach: Breach) -> str:
    """In the order in which they struck."""
    run, met = breach.culprit.run, []
    for mishap in breach.culprit.plan:
        if mishap.what == CRASH and mishap.place < len(run.points):
            at, point = run.points[mishap.place]
            met.append(mishap._replace(at=at, where=point))
        elif calls := [call for call in run.calls if call.name == mishap.where][mishap.place :]:
            met.append(mishap._replace(at=mishap.at or calls[0].at))
    plan = tuple(sorted(met, key=lambda mishap: mishap.at))
    return f"What goes wrong: {mishaps.in_words(plan)}." if plan else ""


def _evidence(breach: Breach) -> str:
    ending = breach.culprit.ending
    if breach.effect or not ending.reason:
        return breach.evidence
    why = f", after the error `{ending.code}`" if ending.code and ".failed" in ending.reason else ""
    return f"{breach.evidence} The engine's reason is `{ending.reason}`{why}."
