"""lease: one worker has a job at a time, and a fencing token stops one that has stalled."""

from collections.abc import Iterator, Sequence
from functools import partial
from random import Random
from typing import Any

from course_lib.checks import Case, expect
from course_lib.checks.a10_own_engine.records import Call, Flaw, Record, grouped, in_no_order
from course_lib.checks.a10_own_engine.running import Move, Outside, World
from course_lib.checks.a10_own_engine.samples import confusable_names
from course_lib.checks.a10_own_engine.stages import move, scenes, stage

EXCLUDES = "gives a job to one worker at a time"
FENCES = "refuses a worker that has lost its lease"
CRASHES = "survives a crash"
RACES = "has one winner when workers race"
UNISSUED = (
    "A token that no claim returned counts as valid.",
    "Bo showed a token greater than Ada's. Only one that equals the latest is valid.",
)


def cases(seed: int) -> Iterator[Case]:
    """Each move is by a `worker`, who shows its last token, or one just `above` another's."""
    chance = Random(seed)
    job, seconds = f"job-{chance.randrange(1000)}", chance.randrange(10, 600)

    def by(worker: str, name: str, wait: float = 0, on: str = job, **details: object) -> Move:
        usual = {"worker": worker, "wait": wait, "seconds": seconds, "optional": name != "claim"}
        return move(name, on, **usual | details)

    ada, bo, cy = (partial(by, worker) for worker in ("Ada", "Bo", "Cy"))
    scene, almost = scenes(chance), seconds - 0.25
    yield scene(EXCLUDES, ada("claim"), bo("claim", almost), bo("claim", 0.25), cy("claim", almost))
    yield scene(EXCLUDES, ada("claim"), bo("claim", restart=True), cy("claim", 1, seconds=1))
    yield scene(EXCLUDES, ada("claim"), ada("renew", 5), bo("claim", almost), bo("claim", 0.25))
    for length in 0.5, 2**-12, 10**8:
        turns = [bo("claim", length - 2**-13), bo("claim", 2**-13)]
        yield scene(EXCLUDES, ada("claim", seconds=length), *turns, start=0.0)
        yield scene(
            EXCLUDES, ada("claim"), ada("renew", seconds=length), *turns, start=9.5 - 2**-24
        )
    yield scene(EXCLUDES, ada("claim", seconds=1), bo("claim", 1 - 2**-40), start=0.0)
    yield scene(EXCLUDES, ada("claim"), ada("renew", 2 * seconds), bo("claim", almost))
    freed = [ada("claim"), ada("release")]
    yield scene(EXCLUDES, *freed, bo("claim", -1), cy("claim"), cy("claim", seconds))
    yield scene(FENCES, ada("claim"), bo("claim", -1), ada("renew"), cy("claim", almost))
    yield scene(FENCES, ada("claim"), ada("release", 2 * seconds), ada("renew"), bo("claim"))
    takeover = [ada("claim"), bo("claim", seconds)]
    yield scene(FENCES, *takeover, ada("renew", 5), cy("claim", seconds - 5), cy("renew"))
    yield scene(FENCES, *takeover, ada("release"), cy("claim"), bo("renew"))
    yield scene(FENCES, *takeover, ada("renew", seconds), bo("release"), ada("renew"), cy("claim"))
    yield scene(FENCES, *freed, ada("renew"), bo("claim", restart=True))
    yield scene(FENCES, ada("claim"), ada("renew", on="x"), ada("release", on="x"), bo("claim"))
    yield scene(FENCES, ada("claim"), bo("claim", 10**8, "x"), ada("renew"), cy("claim"))
    for name in "renew", "release":  # before the table exists
        yield scene(FENCES, bo(name, above="Ada"), ada("claim"))
    yield scene(FENCES, ada("claim"), bo("renew", above="Ada"))
    yield scene(FENCES, ada("claim"), bo("release", above="Ada"), cy("claim"))
    yield scene(FENCES, *(each("claim", seconds) for each in [ada, bo, cy] * 90), bo("renew"))
    jobs = confusable_names(job)
    claims = [by(f"Worker {n}", "claim", on=each) for n, each in enumerate(jobs, 1)]
    for name in "renew", "release":
        every_other = [
            each | {"name": name, "seconds": 1, "optional": True} for each in claims[::2]
        ]
        yield scene(EXCLUDES, *claims, *every_other, bo("claim", 1, "x"), *claims)
    yield scene(FENCES, *(each | {"wait": seconds} for each in claims * 2))
    for _ in range(4):
        names = chance.choices(["claim", "claim", "renew", "release"], k=30)
        waits = chance.choices([0, 0, -0.25, 0.25, almost, seconds], k=30)
        walk = [chance.choice([ada, bo, cy])(*each) for each in zip(names, waits, strict=True)]
        yield scene(FENCES, ada("claim"), *walk)
    life = [*takeover, bo("renew", 1), bo("release"), cy("claim"), ada("renew")]
    life.append(ada("claim", seconds))
    yield scene(CRASHES, *life, trouble="crash")
    yield scene(CRASHES, *life, trouble="crash", downtime=seconds)
    rival = partial(bo, "claim", rival=True)
    for moves in [
        [ada("claim"), rival()],
        [ada("claim"), rival(seconds)],
        [ada("claim"), ada("renew"), ada("release", rival=True)],
        [ada("claim"), bo("claim", seconds), ada("renew", rival=True), bo("release")],
        [cy("claim"), ada("claim", seconds), rival()],
        [cy("claim"), cy("release"), ada("claim"), rival()],
        [ada("claim"), ada("renew", seconds), rival()],
        [ada("claim"), ada("release", seconds), rival()],
    ]:
        yield scene(RACES, *moves, cy("claim"), ada("renew"), bo("renew"), trouble="race")


class Workers(Outside):
    def __init__(self, world: World) -> None:
        super().__init__(world)
        self._tokens: dict[str, object] = {}

    def arguments(self, move: Move) -> Sequence[object] | None:
        [job], token = move["args"], self._tokens.get(move["worker"])
        if move["name"] == "claim":
            return [job, self.world.now, move["seconds"]]
        if "above" in move and isinstance(known := self._tokens.get(move["above"], 0), int):
            token = known + 1
        if token is None:
            return None
        times = [self.world.now, move["seconds"]] if move["name"] == "renew" else []
        return [job, token, *times]

    def returned(self, move: Move, result: object) -> None:
        if move["name"] == "claim" and result is not None:
            self._tokens[move["worker"]] = result


def rules(record: Record) -> Iterator[Flaw]:
    for calls in grouped(record.calls, by=1):
        yield from in_no_order(calls, _judge_job)


def _judge_job(calls: list[Call]) -> Iterator[Flaw]:
    holder = ""  # the worker whose token is the valid one
    until, highest = 0.0, None
    for call in calls:
        worker, answered = call.move["worker"], call.how == "return"
        if call.name == "claim":
            free = not holder or call.at >= until
            if answered:
                token: Any = expect(call.result, int | None, "the result of `claim`")
                if (token is not None) != free:
                    yield call.flaw(*_wrong_claim(calls, call, holder, until))
                if free and highest is not None and token <= highest:
                    why = f"An earlier claim got {highest}, and its worker may still be running."
                    yield call.flaw("A token is not greater than those before it.", why)
                highest = token if free else highest
            if free:
                holder = worker if answered else "A crashed worker"
                until = call.at + call.move["seconds"]
        elif call.name == "renew":
            valid = worker == holder
            if answered and expect(call.result, bool, "the result of `renew`") != valid:
                yield call.flaw(*_wrong_renewal(call, holder))
            if valid:
                until = call.at + call.move["seconds"]
        elif worker == holder:
            holder = ""


def _wrong_claim(calls: list[Call], call: Call, holder: str, until: float) -> tuple[str, str]:
    if call.result is None:
        why = f"{holder}'s lease ended {call.at - until:g} s ago." if holder else "Nobody holds it."
        return "A job that is free cannot be claimed.", why
    why = f"{holder}'s lease has {until - call.at:g} s to run."
    if call.rival or call.is_rival:
        return (
            "Two workers that race both get the job.",
            f"{why} Check, write and read your token in one transaction.",
        )
    before = calls[calls.index(call) - 1]
    if "above" in before.move:
        return UNISSUED
    if before.name == "release":
        return "A worker that has lost its lease can release another's.", (
            f"{why} {before.move['worker']} had called `release` with an old token."
        )
    return "A job is claimed while its lease runs.", why


def _wrong_renewal(call: Call, holder: str) -> tuple[str, str]:
    worker = call.move["worker"]
    if "above" in call.move and holder:
        return UNISSUED
    if worker == holder:
        return "The holder of the latest token cannot renew.", "Nobody has claimed the job since."
    if holder:
        why = f"{worker} showed an old token: {holder} has claimed the job since."
        return "A worker that has lost its lease can renew it.", why
    return "A lease that nobody holds can be renewed.", "It was released, or never claimed."


exercise = stage(
    "lease",
    functions=["claim", "renew", "release"],
    outside=Workers,
    criteria=[EXCLUDES, FENCES, CRASHES, RACES],
    cases=cases,
    rules=rules,
    hints=[
        "Keep a row for each job, with the latest token and the end of its lease. If `release` "
        "deleted the row, what would the next token be?",
        "`claim` reads and then writes, so it needs `transaction(db)`. The other two can put the "
        "token into the `WHERE` of one `UPDATE`.",
    ],
)
