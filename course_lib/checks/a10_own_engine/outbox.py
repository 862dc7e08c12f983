"""outbox: admit an event and queue its job in one transaction, then work through the queue."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from random import Random
from typing import Any

from course_lib.checks import Case, show
from course_lib.checks.a10_own_engine.admit import admitted_once
from course_lib.checks.a10_own_engine.records import (
    Call,
    Flaw,
    Record,
    Request,
    gets_out,
    grouped,
    same,
)
from course_lib.checks.a10_own_engine.running import Move, Outside, failure, use_up
from course_lib.checks.a10_own_engine.samples import (
    ERRORS,
    JSON_VALUES,
    LONG_CALL,
    confusable_pairs,
)
from course_lib.checks.a10_own_engine.stages import RESTART, RIVAL, move, scenes, stage

QUEUES = "hands each event's job over, in order"
KEEPS = "keeps a job until it is finished"
CRASHES = "loses no job in a crash"
RACES = "accepts events while other processes accept and work"
BACKLOG = 1010  # jobs: more than a round number that a pass might stop at


def cases(seed: int) -> Iterator[Case]:
    """A move of `work` says what `handle` does with the first jobs of that pass."""
    chance = Random(seed)
    low, middle, high = sorted(chance.sample(range(100, 1000), 3))
    a, b, c = (move("accept", "/shop", f"e{n}", {"order": n}) for n in (middle, high, low))
    changed = move("accept", *a["args"][:2], {"order": "changed"})
    twin = move("accept", "/bank", *a["args"][1:])
    down = "ConnectionResetError"
    work, scene = move("work"), scenes(chance)

    def working(*replies: str) -> Move:
        return move("work", replies=list(replies))

    yield scene(QUEUES, work, a, a, work, work, a, b, work)
    yield scene(QUEUES, a, b, changed, c, work | RESTART, changed, twin, work, work | RESTART)
    yield scene(QUEUES, a, twin, b, c | RESTART, work)
    for value in [each for each in JSON_VALUES if not each]:  # one may come back as another
        yield scene(QUEUES, move("accept", *a["args"][:2], value), changed, work)
    values = [move("accept", "/shop", f"v{n}", value) for n, value in enumerate(JSON_VALUES)]
    yield scene(QUEUES, *values, work, work)
    for reply in "not yet", down, "ValueError":
        yield scene(KEEPS, a, b, c, working("done", reply), work | RESTART, work)
    outage = [down, "BrokenPipeError", "ConnectionAbortedError", "ConnectionRefusedError"] * 4
    yield scene(KEEPS, *values, working(*outage), working(*["not yet"] * len(values)), work)
    yield scene(KEEPS, a, b, working(down, "not yet"), c, changed, working("not yet"), work)
    alike = move("accept", *b["args"][:2], a["args"][2])
    yield scene(KEEPS, a, alike, working("done", "not yet"), work)
    for reply in "not yet", down:
        yield scene(KEEPS, a, b, c, working(reply, "ValueError"), work)
    bugs = [working(down, "not yet", each) for each in ERRORS * 5]
    yield scene(KEEPS, a, b, c, *bugs, *[working(down, "not yet")] * 46, work)  # 101 tries
    events = [move("accept", *pair, n) for n, pair in enumerate(confusable_pairs(chance))]
    backlog = [move("accept", "/", f"n{n}", n, filler=True) for n in range(len(events), BACKLOG)]
    meanwhile = a | RIVAL | {"always": True}
    yield scene(QUEUES, *events, *backlog, working(*["not yet"] * 5), meanwhile, work, events[5])
    yield scene(KEEPS, a, b, work, work, latency=LONG_CALL)
    yield scene(CRASHES, a, work, a, work, trouble="crash", times=2)
    yield scene(CRASHES, a, b, c, working("done", down), work, trouble="crash")
    yield scene(RACES, a, a | RIVAL, b, changed | RIVAL, work, work, trouble="race")
    yield scene(RACES, a, work | RIVAL, b, twin | RIVAL, a, work, c | RIVAL, work, trouble="race")


class Handler(Outside):
    def arguments(self, move: Move) -> Sequence[object]:
        replies = iter(move.get("replies", []))

        async def handle(job: object, data: object) -> Any:
            reply = next(replies, "done")
            outcome = failure(reply) if reply.endswith("Error") else reply == "done"
            about = deepcopy(data)
            use_up(data)
            return await self.world.request("handle", about, lambda: outcome, job)

        return [handle] if move["name"] == "work" else deepcopy(move["args"])


@dataclass(eq=False)
class Job:
    deliveries: list[Call]
    handled: list[Request] = field(default_factory=list)

    @cached_property
    def first(self) -> Call:
        return next((call for call in self.deliveries if call.result is True), self.deliveries[0])

    def finished(self, before: int) -> list[Request]:
        return [each for each in self.handled if each.result is True and each.end < before]

    def __str__(self) -> str:
        return f"the job of {show(tuple(self.first.args[:2]), 120)}"


def rules(record: Record) -> Iterator[Flaw]:
    yield from admitted_once(record, "accept")
    jobs = [Job(deliveries) for deliveries in grouped(record.named("accept"), by=2)]
    named: dict[str, Job] = {}
    unnamed = list(jobs)
    for call in record.named("work"):
        for request in call.requests:
            yield from _identify(request, unnamed, named)
        turns = [named[request.key] for request in call.requests]
        yield from _judge_turns(call, turns)
        for request, job in zip(call.requests, turns, strict=True):
            job.handled.append(request)
        taken = set(turns)
        for job in (each for each in jobs if each not in taken and not each.finished(call.end)):
            due = any(each.how == "return" and each.end < call.start for each in job.deliveries)
            if due and call.how == "return":
                yield call.flaw(*_left_out(record, call, job))


def _identify(request: Request, unnamed: list[Job], named: dict[str, Job]) -> Iterator[Flaw]:
    """Move the request's job from `unnamed` to `named`, unless its name or its data is wrong."""
    name, data = request.key, request.about

    def flaw(misconception: str, why: str) -> Flaw:
        given = f"`handle` was given {show(name, 80)} and {show(data, 80)}."
        return request.flaw(misconception, f"{given} {why}")

    if not isinstance(name, str):
        yield flaw("A job's name is not a string.", "")
    if name in named and same(named[name].first.args[2], data):
        return
    job = next((j for j in chain(unnamed, named.values()) if same(j.first.args[2], data)), None)
    if not job:
        if any(same(c.args[2], data) for j in [*unnamed, *named.values()] for c in j.deliveries):
            why = "That data came with a repeat, which should change nothing."
            yield flaw("A repeated event changes the queue.", why)
        oldest = named.get(name) or next(iter(unnamed), None)
        why = f"For {oldest} it was {show(oldest.first.args[2])}." if oldest else ""
        yield flaw("A job's data is not its event's.", f"No event had that data. {why}")
    elif name in named:
        why = f"That is also the name of {named[name]}, and this is {job}."
        yield flaw("Two events get the same job name.", why)
    elif job not in unnamed and unnamed:
        why = f"That was the data of {job}, under another name. A name or some data has changed."
        yield flaw("One event's data comes under two job names.", why)
    elif job not in unnamed:
        yield flaw("One event has two job names.", f"Earlier, {job} had another name.")
    else:
        unnamed.remove(job)
        named[name] = job


def _judge_turns(call: Call, turns: list[Job]) -> Iterator[Flaw]:
    first_turn: dict[Job, int] = {}
    for place, (request, job) in enumerate(zip(call.requests, turns, strict=True)):
        if place and request.start < call.requests[place - 1].end:
            yield request.flaw("Jobs are handled at the same time.", "Await one after another.")
        if first_turn.setdefault(job, place) != place:
            yield request.flaw("One pass handles a job twice.", f"It came back to {job}.")
        if not all(r.cut_off and r.call.how == "crash" for r in job.finished(call.start)):
            yield request.flaw(*_handled_again(job))
        if place and job.deliveries[0].end < turns[place - 1].deliveries[0].start:
            evidence = f"It handled {turns[place - 1]} before {job}, which is older."
            yield request.flaw("Jobs are not handled oldest first.", evidence)
        if job.deliveries[0].start > call.requests[0].start:
            evidence = f"It handled {job}, which came later and must wait for the next pass."
            yield request.flaw("A pass takes a job that was not there at its start.", evidence)
    failures = (request for request in call.requests if request.how == "failure")
    bug = next((r for r in failures if not isinstance(failure(r.result), ConnectionError)), None)
    if bug and (call.how == "return" or bug is not call.requests[-1]):
        why = f"It went on after `handle` had raised {bug.result}, not a ConnectionError."
        yield call.flaw("A bug in `handle` does not stop the pass.", why)
    yield from gets_out(call, bug)
    if not bug and call.how == "raise":
        yield call.flaw("One job's ConnectionError ends the pass.", "Go on to the next job.")


def _handled_again(job: Job) -> tuple[str, str]:
    evidence = f"`handle` had returned True for {job}"
    if job.handled[-1].call.how != "return":
        why = "and the pass had gone on. Commit that before you take the next job."
        return "Finished jobs are not recorded one by one.", f"{evidence}, {why}"
    return "A finished job is handled again.", f"{evidence}."


def _left_out(record: Record, call: Call, job: Job) -> tuple[str, str]:
    evidence = f"It left out {job}, which is not finished."
    last = job.handled[-1] if job.handled else None
    if last and last.how != "silence" and not (last.cut_off and last.call.how == "crash"):
        did = f"{'raised' if last.how == 'failure' else 'returned'} {last.result}"
        return "A job is dropped though it is not finished.", f"{evidence} `handle` {did} for it."
    if any(each.how == "crash" for each in job.deliveries):
        why = f"{evidence} The event is in the ledger, so its repeat is turned away."
        return "The ledger and the queue are not written in one transaction.", why
    if any(each.how == "crash" for each in record.named("work")):
        return "A job leaves the queue before it is finished.", evidence
    if call.requests and call.requests[-1].result is not True:
        return "A job that is not finished holds up the others.", evidence
    if len(call.requests) > 1:
        evidence += f" It handled {len(call.requests)} others."
    return "An accepted event's job is not handled.", evidence


exercise = stage(
    "outbox",
    functions=["accept", "work"],
    awaited=["work"],
    outside=Handler,
    criteria=[QUEUES, KEEPS, CRASHES, RACES],
    cases=cases,
    rules=rules,
    hints=[
        "If the process dies between the ledger's commit and the queue's, who will queue the job? "
        "The sender's repeat is turned away.",
        "`json.dumps([source, event_id])` is a name that no other event has. `ORDER BY rowid` "
        "gives rows in the order of their insertion.",
        "Read the unfinished jobs with `fetchall()`, and mark each only after `handle` gave True.",
    ],
)
