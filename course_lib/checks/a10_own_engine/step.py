"""step: run an action once, record its result, and replay that."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

from course_lib.checks import Case, show
from course_lib.checks.a10_own_engine.records import Call, Flaw, Record, gets_out, grouped, same
from course_lib.checks.a10_own_engine.running import Move, Outside, failure
from course_lib.checks.a10_own_engine.samples import (
    ERRORS,
    JSON_VALUES,
    LONG_CALL,
    confusable_pairs,
)
from course_lib.checks.a10_own_engine.stages import RESTART, RIVAL, move, scenes, stage

REPLAYS = "records any result, and replays it"
FINDS = "finds a step by its job and its name"
SURVIVES = "survives a failure and a crash"
RACES = "gives two processes that race the same result"


def cases(seed: int) -> Iterator[Case]:
    """An action gives a new result each time, unless its move says what it `gives`."""
    chance = Random(seed)
    job, other_job = (f"job-{n}" for n in chance.sample(range(1000), 2))
    read, price = move("step", job, "read"), move("step", job, "price")
    other = move("step", other_job, "read")
    failing, empty = read | {"fails": "ConnectionError"}, read | {"gives": None}
    scene = scenes(chance)
    yield scene(REPLAYS, read, read | RESTART)
    yield scene(FINDS, read, price, other, price | RESTART, read, other)
    yield scene(REPLAYS, read, read, read, latency=LONG_CALL)
    for value in [*JSON_VALUES, "x" * 100_000]:
        yield scene(REPLAYS, read | {"gives": value}, read | RESTART)
    steps = [move("step", *pair) for pair in confusable_pairs(chance)]
    yield scene(FINDS, *steps, steps[-1] | RESTART, *steps[::20])
    failures = [read | {"fails": error} for error in ERRORS]
    yield scene(SURVIVES, price, other, *failures * 3, read, failing | RESTART, price, other)
    yield scene(SURVIVES, read, price, read, price, trouble="crash")
    yield scene(SURVIVES, read, read, trouble="crash", times=2)
    yield scene(RACES, read, read | RIVAL, read, trouble="race")
    for odd in failing, empty:
        yield scene(RACES, odd, read | RIVAL, read, trouble="race")
        yield scene(RACES, read, odd | RIVAL, read, trouble="race")
    yield scene(RACES, read | {"gives": 1}, read | RIVAL | {"gives": True}, trouble="race")
    yield scene(RACES, read, price | RIVAL, price, read, trouble="race")


class Actions(Outside):
    _runs = 0

    def arguments(self, move: Move) -> Sequence[object]:
        def act() -> object:
            self._runs += 1
            if "fails" in move:
                return failure(move["fails"])
            return move.get("gives", {"run": self._runs})

        async def action() -> Any:
            return await self.world.request("action", move["args"][1], act)

        return [*move["args"], action]


def rules(record: Record) -> Iterator[Flaw]:
    flaws = [flaw for calls in grouped(record.calls, by=2) for flaw in _judge_step(record, calls)]
    yield from sorted(flaws, key=lambda flaw: flaw.place)


def _judge_step(record: Record, calls: list[Call]) -> Iterator[Flaw]:
    returned = sorted((call for call in calls if call.how == "return"), key=lambda call: call.end)
    replies = [each for call in calls for each in call.requests if each.how == "reply"]
    for call in calls:
        yield from gets_out(call, call.failure)
        if len(call.requests) > 1:
            yield call.requests[1].flaw("One call runs the action twice.", "Its caller retries.")
        if call.requests and returned and returned[0].end < call.start:
            yield call.requests[0].flaw(*_run_again(returned[0], call))
        if call.how != "return":
            continue
        if not any(same(each.result, call.result) and each.end < call.end for each in replies):
            yield call.flaw(*_foreign_result(record, call, [each.result for each in replies]))
        if not same(call.result, returned[0].result):
            why = f"Another call had returned {show(returned[0].result)}, and its job went on."
            yield call.flaw("One step gives two different results.", why)


def _run_again(first: Call, again: Call) -> tuple[str, str]:
    evidence = f"`{again.signature}` ran its action, after a call returned {show(first.result)}."
    if not first.result:
        return "An empty result is taken for no result.", f"{evidence} Ask whether there is a row."
    if first.process != again.process:
        return "A step is run again in a new process.", evidence
    return "A finished step is run again.", evidence


def _foreign_result(record: Record, call: Call, own: list[object]) -> tuple[str, str]:
    def turn(call: Call) -> int:
        return [each for each in record.calls if each.process == call.process].index(call)

    source = next((each.call for each in record.requests if same(each.result, call.result)), None)
    if source and source.args != call.args:
        why = f"That is the result of `{source.signature}`."
        if source.process != call.process and turn(source) == turn(call):
            return "A step is found by its position, not by its name.", (
                f"{why} Each was call number {turn(call) + 1} of its process."
            )
        if source.args[1] == call.args[1]:
            return "A step is given the result of another job's.", why
        return "A step is given the result of another step.", why
    if not call.requests and not any(each.how == "reply" for each in record.requests):
        return "A step counts as finished before it has a result.", "No action had given one."
    return "A result does not come back as it was given.", (
        f"The action gave {show(own[0]) if own else 'no result'}. Store `json.dumps(result)` in a "
        "`TEXT` column, and `json.loads` it in every call."
    )


exercise = stage(
    "step",
    functions=["step"],
    awaited=["step"],
    outside=Actions,
    criteria=[REPLAYS, FINDS, SURVIVES, RACES],
    cases=cases,
    rules=rules,
    hints=[
        "One row for each finished step is enough. What is its primary key?",
        "Two processes may both find no row, and both run the action. Only one insert can win. "
        "Whose result should the other return?",
    ],
)
