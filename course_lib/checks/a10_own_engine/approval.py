"""approval: a wait for a person, with a deadline, that outlives the process."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import cycle, product
from random import Random
from typing import Any, Literal

from course_lib.checks import Case, expect, show
from course_lib.checks.a10_own_engine.records import (
    Call,
    Flaw,
    Record,
    gets_out,
    grouped,
    in_no_order,
)
from course_lib.checks.a10_own_engine.running import Move, Outside, failure
from course_lib.checks.a10_own_engine.samples import ERRORS, HOUR, LONG_CALL, confusable_names
from course_lib.checks.a10_own_engine.stages import RESTART, RIVAL, move, scenes, stage

DECIDES = "asks once, and keeps the first verdict"
EXPIRES = "keeps the deadline of the first call"
SURVIVES = "survives a failure and a crash"
RACES = "gives one outcome when processes race"

State = Literal["waiting", "approved", "rejected", "expired"]


def cases(seed: int) -> Iterator[Case]:
    chance = Random(seed)
    job, patience = f"job-{chance.randrange(1000)}", chance.randrange(2, 100) * HOUR
    look = move("approval", job, patience=patience)
    yes, no = (move("decide", job, verdict) for verdict in ("approved", "rejected"))
    failing = look | {"fails": "ConnectionError"}
    just_before, at_deadline = {"at": patience - 0.25}, {"at": float(patience)}
    scene, late = scenes(chance), {"at": patience + 0.5}  # only EXPIRES tries the very moment
    yield scene(DECIDES, look, look, yes, look, no, yes, look)
    yield scene(DECIDES, no, look, look, yes, look)
    yield scene(EXPIRES, look, look | just_before, look | at_deadline, look)
    yield scene(EXPIRES, look, look | RESTART | just_before, look | RESTART | at_deadline)
    yield scene(DECIDES, look, look | RESTART, yes | {"elsewhere": True}, look, no | RESTART)
    # Each way for a wait to stand meets each call, on either side of the deadline.
    for criterion, opening in [
        (EXPIRES, [look]),
        (EXPIRES, [look, look | at_deadline]),
        (DECIDES, [look, yes]),
        (DECIDES, [look, no]),
        (SURVIVES, [failing]),
    ]:
        moves: list[Move] = []
        times = just_before, at_deadline if criterion == EXPIRES else late
        for n, (call, when) in enumerate(product([look, yes, no], times)):
            story = [opening[0] | {"at": 0}, *opening[1:], call | when, look | just_before]
            story += [no | just_before, look | late]
            moves += [each | {"args": [f"{job}-{n}", *each["args"][1:]]} for each in story]
        yield scene(criterion, *moves)
    longer, shorter = look | {"patience": 2 * patience}, look | {"patience": 0.5}
    yield scene(EXPIRES, look, shorter, look | just_before, longer | at_deadline, start=0.0)
    yield scene(EXPIRES, shorter, look | {"at": 0.25}, look | {"at": 0.5}, start=9.5 - 2**-24)
    for wait, now in (9, 10), (10, 9):  # as text, "10.0" comes before "9.0"
        opened = look | {"patience": wait}
        yield scene(EXPIRES, opened, yes | {"at": now}, look, start=0.0)
        yield scene(EXPIRES, opened, look | {"at": now}, start=0.0)
    yield scene(EXPIRES, look | {"patience": patience + 2**-13}, look | at_deadline)
    hair = {"at": 0.5 - 2**-40}
    yield scene(EXPIRES, shorter, look | hair, yes | hair, start=0.0)
    yield scene(DECIDES, look, look | {"at": 1}, latency=LONG_CALL)
    yield scene(EXPIRES, look | {"patience": 10**8}, yes | {"at": 10**8 - 1})
    yield scene(DECIDES, look, look | {"at": -1}, yes, look)
    other = move("approval", "x", patience=patience)
    yield scene(EXPIRES, look, other, other | {"at": 10**8}, yes | just_before, yes | {"at": 10**8})
    jobs = confusable_names(job)
    looks = [move("approval", each, patience=patience + n) for n, each in enumerate(jobs)]
    verdicts = list(map(partial(move, "decide"), jobs, cycle(["approved", "rejected"])))
    yield scene(DECIDES, *looks, *verdicts[1:], looks[0] | late, *looks)
    failures = [look | {"fails": error} for error in ERRORS]
    yield scene(SURVIVES, *failures, other, *failures, look | just_before, look | late)
    yield scene(SURVIVES, look, look, trouble="crash", times=2)
    yield scene(SURVIVES, look, yes, look, trouble="crash")
    yield scene(SURVIVES, look, look | late, no, look, trouble="crash", downtime=HOUR)
    yield scene(SURVIVES, look, no | just_before, look, trouble="crash", downtime=HOUR)
    for moves in [
        [look, yes | RIVAL, look],
        [failing, no | RIVAL, look],
        [look, look | RIVAL | {"at": 1}, look | late],
        [look, yes, no | RIVAL, look],
        [look, yes, yes | RIVAL, look],
        [look, look | RIVAL | late, yes | just_before, look],
        [look, yes, look | RIVAL, look],
        [failing, look | RIVAL, look],
        [failing, look | RIVAL | late, look],
        [look, failing | RIVAL, look],
        [look, yes | just_before, look | RIVAL | late, look],
        [look, look | late, yes | RIVAL | just_before, look | late],
    ]:
        yield scene(RACES, *moves, trouble="race")


class Approver(Outside):
    def arguments(self, move: Move) -> Sequence[object]:
        async def ask() -> Any:
            reply = failure(move["fails"]) if "fails" in move else None
            return await self.world.request("ask", move["args"][0], lambda: reply)

        if move["name"] == "decide":
            return [*move["args"], self.world.now]
        return [*move["args"], ask, self.world.now, move["patience"]]


def rules(record: Record) -> Iterator[Flaw]:
    for calls in grouped(record.calls, by=1):
        yield from in_no_order(calls, _judge_outcomes, split=True)
        yield from _judge_asking(calls)


def _judge_outcomes(calls: list[Call]) -> Iterator[Flaw]:
    state, deadline, opener = "", 0.0, 0
    for call in calls:
        if call.name == "decide":
            if state == "waiting" and call.at < deadline:
                state = call.args[1]
            if call.how == "return":
                stands = expect(call.result, bool, "the result of `decide`")
                if stands != (state == call.args[1]):
                    yield call.flaw(*_wrong_decision(call, state, deadline))
            continue
        if not state:
            state, deadline, opener = "waiting", call.at + call.move["patience"], call.process
        if state == "waiting" and call.at >= deadline:
            state = "expired"
        if call.how == "return" and expect(call.result, State, "the result of `approval`") != state:
            yield call.flaw(*_wrong_state(call, state, deadline, opener != call.process))
        if state != "waiting" and call.requests and not (call.rival or call.is_rival):
            evidence = f"`{call.signature}` called `ask`, though the outcome was {show(state)}."
            yield call.requests[0].flaw("A person is asked when the wait is over.", evidence)


def _when(call: Call, deadline: float) -> str:
    gap = call.at - deadline
    side = f"{abs(gap):g} s {'after' if gap > 0 else 'before'}" if gap else "exactly at"
    return f"Its `now` was {side} the deadline that the first call of `approval` set."


def _wrong_decision(call: Call, state: str, deadline: float) -> tuple[str, str]:
    if not state:
        return "A verdict is taken for a job that is not waiting.", "`approval` was never called."
    if not call.result:
        if call.is_rival:
            why = "A person can answer before `ask` returns, so commit the wait before you ask."
            return "A verdict that comes while `ask` is running is refused.", why
        return "A verdict that stands is reported as refused.", _when(call, deadline)
    if state == "waiting":
        return "A verdict is taken when the time is up.", _when(call, deadline)
    if state == "expired":
        why = '`approval` has returned "expired", and its caller acts on that. Record it.'
        return "A verdict is taken after the wait has expired.", why
    return "A second verdict is taken.", f"The verdict {show(state)} came first."


def _wrong_state(call: Call, state: str, deadline: float, restarted: bool) -> tuple[str, str]:
    if state == "expired" and call.result == "waiting":
        if call.at < deadline:
            return "A wait that has expired is open again.", "An outcome is for good, so record it."
        if restarted:
            return "The deadline does not survive a restart.", _when(call, deadline)
        return "The wait goes on when the time is up.", _when(call, deadline)
    if state == "waiting" and call.result == "expired":
        return "The wait expires too soon.", _when(call, deadline)
    if state in ("waiting", "expired"):
        return "A verdict counts that was not taken.", f"The outcome is {show(state)}."
    why = f"`decide` had taken the verdict {show(state)}, in time."
    if call.result == "expired":
        return "A verdict that came in time is lost to the deadline.", why
    return "The verdict that was taken is not the outcome.", why


def _judge_asking(calls: list[Call]) -> Iterator[Flaw]:
    asks = [request for call in calls for request in call.requests]
    for call in calls:
        yield from gets_out(call, call.failure)
        heard = [each for each in asks if each.how == "reply" and each.call.how == "return"]
        if len(call.requests) > 1 or (
            call.requests and any(each.call.end < call.start for each in heard)
        ):
            evidence = f"`{call.signature}` called `ask`, which had been called and had returned."
            yield call.requests[-1].flaw("A person is asked again.", evidence)
        sent = (each for each in asks if each.how == "reply" and each.end < call.end)
        if call.result == "waiting" and not call.is_rival and not any(sent):
            why = "But no call of `ask` has returned. Record that you asked only once it has."
            if not asks and all(each.how != "crash" for each in calls):
                why = "But `ask` was never called for this job."
            yield call.flaw("A job waits for a person who may never have been asked.", why)


exercise = stage(
    "approval",
    functions=["approval", "decide"],
    awaited=["approval"],
    outside=Approver,
    criteria=[DECIDES, EXPIRES, SURVIVES, RACES],
    cases=cases,
    rules=rules,
    hints=[
        "Keep a row for each wait, with its deadline and its state. Insert it before you ask.",
        'The state leaves "waiting" once. Put the condition into the statement that changes it: '
        "`UPDATE ... WHERE state = 'waiting' AND ...`. Then read what the state is.",
        "Asking is something to do once, unless it fails. Stage 3 did that.",
    ],
)
