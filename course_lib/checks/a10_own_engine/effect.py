"""effect: an intent, a key and a look-up make a request happen exactly once."""

from collections.abc import Iterator, Sequence
from functools import partial
from random import Random
from typing import Any

from course_lib.checks import Case, show
from course_lib.checks.a10_own_engine.keyed_service import KeyedService, judge_keys
from course_lib.checks.a10_own_engine.records import Call, Flaw, Record, gets_out, grouped, same
from course_lib.checks.a10_own_engine.running import Move
from course_lib.checks.a10_own_engine.samples import (
    DAY,
    ERRORS,
    JSON_VALUES,
    LONG_CALL,
    confusable_pairs,
)
from course_lib.checks.a10_own_engine.stages import RESTART, RIVAL, move, scenes, stage

ONCE = "sends once, and replays the result"
KEYS = "gives each effect a key of its own"
FAULTS = "survives requests and replies that are lost or late"
CRASHES = "survives crashes, however long the restart takes"
RACES = "acts once when two processes race"


def cases(seed: int) -> Iterator[Case]:
    """A move says what goes wrong with `send` and `look_up`, and what the service `gives`."""
    chance = Random(seed)
    job, other_job = (f"job-{n}" for n in chance.sample(range(1000), 2))
    pay, mail = move("effect", job, "pay"), move("effect", job, "mail")
    other = move("effect", other_job, "pay")
    later = RESTART | {"wait": 2 * DAY}
    lost, down, late = (pay | {"send": fault} for fault in ("lost", "down", "late"))
    unsure = pay | {"look_up": "down"}
    scene = scenes(chance)
    yield scene(ONCE, pay, pay, pay | later)
    yield scene(KEYS, pay, mail, other, mail | later, pay, other)
    yield scene(CRASHES, pay, pay, trouble="crash", times=2, downtime=2 * DAY)
    for first in lost, down, late:
        yield scene(FAULTS, first, pay, pay)
        yield scene(FAULTS, first, mail, other, pay | later, pay | later)
        yield scene(FAULTS, first, unsure | later, pay | later, pay)
        yield scene(FAULTS, down, first | later, pay | later, pay)
    yield scene(FAULTS, down, pay, pay, latency=LONG_CALL)
    yield scene(FAULTS, *[down] * 25, lost, *[unsure | {"wait": DAY}] * 12, pay)
    kinds = [move("effect", job, error, error=error) for error in ERRORS]
    rounds: list[Move] = [{"send": "lost"}, {"look_up": "down", "wait": DAY}, {"wait": DAY}]
    yield scene(FAULTS, *(each | trouble for trouble in rounds for each in kinds))
    values = [move("effect", job, f"pay {n}", gives=each) for n, each in enumerate(JSON_VALUES)]
    yield scene(ONCE, *values, pay | later, *values, *values)
    yield scene(FAULTS, *(each | {"send": "lost"} for each in values), pay | later, *values * 2)
    effects = [move("effect", *pair) for pair in confusable_pairs(chance)]
    yield scene(KEYS, *effects, effects[0] | later)
    for first in lost, late:  # `down` leaves what a crash before `send` does, as in the pairs above
        yield scene(CRASHES, first, pay, pay, trouble="crash", downtime=2 * DAY)
    yield scene(CRASHES, pay, mail, pay, trouble="crash", downtime=30)
    for first, second in (pay, pay), (down, pay), (down, lost), (lost, down):
        yield scene(RACES, first, second | RIVAL, pay | later, trouble="race")
    for first, second in (pay, lost), (unsure, pay):
        yield scene(RACES, down, first, second | RIVAL, pay | later, trouble="race")


class Service(KeyedService):
    def arguments(self, move: Move) -> Sequence[object]:
        about, error = move["args"], move.get("error", "ConnectionError")

        async def send(key: object) -> Any:
            act = partial(self.perform, key, about, move.get("send", ""), move.get("gives"), error)
            return await self.world.request("send", about[1], act, key)

        async def look_up(key: object) -> Any:
            act = partial(self.find, key, move.get("look_up", ""), error)
            return await self.world.request("look_up", about[1], act, key)

        return [*about, send, look_up]


def rules(record: Record) -> Iterator[Flaw]:
    yield from judge_keys(record, record.requests, lambda request: request.call.args)
    results = {tuple(effect.about): effect for effect in record.effects}
    for calls in grouped(record.calls, by=2):
        for call in calls:
            yield from _judge_requests(call, [each for each in calls if each.start < call.end])
            if call.how != "return":
                continue
            done = results.get(tuple(call.args))
            if done and done.place < call.end:
                if not same(call.result, done.result):
                    why = f"The service's result was {show(done.result)}."
                    yield call.flaw("The result is not the service's.", why)
                continue
            for owner in record.effects:
                if not done and same(owner.result, call.result):
                    why = f"That is the result of {show(owner.about, 120)}. Do they share a key?"
                    yield call.flaw("An effect is given the result of another.", why)
            why = "The service has not done it. An intent says only that it may have."
            yield call.flaw("An effect counts as done that never happened.", why)


def _judge_requests(call: Call, so_far: list[Call]) -> Iterator[Flaw]:
    others = [each for each in so_far if each is not call]
    yield from gets_out(call, call.failure)
    names = [request.name for request in call.requests]
    if names and any(each.how == "return" and each.end < call.start for each in others):
        evidence = f"`{call.signature}` called `{names[0]}`, after a call had returned its result."
        yield call.requests[0].flaw("A finished effect is not replayed.", evidence)
    if "look_up" in names and not others:
        evidence = f"This was the first call of `{call.signature}`, so nothing was in doubt."
        yield call.requests[0].flaw("An effect that was never begun is looked up.", evidence)
    if names.count("send") > 1:
        yield call.requests[-1].flaw("One call sends twice.", "Retrying is up to its caller.")


exercise = stage(
    "effect",
    functions=["effect"],
    awaited=["effect"],
    outside=Service,
    criteria=[ONCE, KEYS, FAULTS, CRASHES, RACES],
    cases=cases,
    rules=rules,
    hints=[
        "An effect is in one of three states: never begun, begun with no result, and finished. "
        "What does each call for?",
        "Commit the intent before `send`, and never take it back: an exception from `send` does "
        "not say that nothing happened.",
        "`hashlib.sha256(json.dumps([job, name]).encode()).hexdigest()` is 64 characters long, "
        "and the same in every process.",
    ],
)
