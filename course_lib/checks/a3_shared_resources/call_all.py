"""A concurrency limit for each API and one for all of them, with no place left idle."""

import asyncio
from dataclasses import replace
from itertools import starmap
from random import Random
from typing import Any

from course_lib.checks import Case, Cases, Fault, Faults, Mistake, example, observed_exercise, show
from course_lib.checks.a3_shared_resources.moments import GRACE, drawn, slow_down_polling, under_way
from course_lib.checks.authoring.call_log import now
from course_lib.checks.authoring.crossing import dropping
from course_lib.checks.authoring.shapes import awaitable
from course_lib.plots.drawing.lettering import listing
from course_lib.runner import Span, clock

ONE, SEVERAL = "fills the places of one API", "gives each API its own limit"
TOTAL, REPLIES = "fills the total as well", "returns the replies in order"
APIS = ["tax", "bank", "Tax", "tax eu"]
ODD_REPLIES = [None, "", "ok", "ok", [], ["a", "b"], {"error": "x"}]


def _case(criterion: str, apis: list[str], seconds: list[int], total: int, **limits: int) -> Case:
    """Invoices are numbered downwards for each API, so sorting the calls changes their order."""
    pairs = [(api, f"INV-{apis[place:].count(api)}") for place, api in enumerate(apis)]
    calls = {pair: (time, " on ".join(pair)) for pair, time in zip(pairs, seconds, strict=True)}
    return example(criterion, REPLIES, calls=calls, limits=limits, total=total)


def _label(api: str, invoice: str) -> str:
    """A name for the call that no other call has."""
    return f"{show(api) if ' ' in api else api} {invoice}"


def cases(seed: int) -> Cases:
    yield _case(ONE, ["tax"] * 3, [6, 2, 3], 9, tax=2)
    yield _case(SEVERAL, ["tax", "tax", "bank"], [4, 3, 2], 9, tax=1, bank=1)
    yield _case(SEVERAL, ["tax", "bank"] * 2, [4, 3, 2, 5], 9, tax=1, bank=2)
    yield _case(TOTAL, ["tax", "bank", "bank"], [4, 3, 2], 2, tax=2, bank=2)
    yield _case(TOTAL, ["tax", "tax", "bank"], [4, 3, 2], 2, tax=1, bank=1)
    yield _case(TOTAL, ["tax", "tax"], [4, 3], 1, tax=3)
    yield _case(ONE, [], [], 1, tax=1)
    odd = {("tax", f"INV-{n}"): (125 - n, reply) for n, reply in enumerate(ODD_REPLIES)}
    yield _case(ONE, [], [], 9, tax=7) | {"calls": odd}
    for glue in "", *" :/-_|,.#":  # two calls that are equal if each is joined into one text
        alike = {("tax", f"eu{glue}7"): (2, "first"), (f"tax{glue}eu", "7"): (1, "second")}
        yield _case(SEVERAL, [], [], 9, **{api: 1 for api, _ in alike}) | {"calls": alike}
    chance = Random(seed)
    for size in range(4, 16):
        for criterion, count in (ONE, 1), (SEVERAL, 3), (TOTAL, 2), (TOTAL, 4):
            limits = {api: chance.randint(1, 3) for api in chance.sample(APIS, count)}
            total = chance.randrange(1, sum(limits.values())) if criterion == TOTAL else 20
            apis = chance.choices(list(limits), k=size)
            yield _case(criterion, apis, chance.choices(range(1, 5), k=size), total, **limits)
    yield _case(SEVERAL, ["tax"] * 64 + ["bank"] * 2, [5] * 64 + [1] * 2, 10, tax=8, bank=1)
    yield _case(ONE, ["tax"] * 120, [2] * 120, 130, tax=115)


async def observe(answer: Any, case: Case) -> object:
    spans = []

    async def send(api: str, invoice: str) -> object:
        if (pair := (api, invoice)) not in case["calls"]:
            raise Mistake("A call is made that was not asked for.", f"It is {show(pair)}.")
        seconds, reply = case["calls"][pair]
        spans.append((_label(api, invoice), now(), now() + seconds))
        return await asyncio.sleep(seconds, reply)

    slow_down_polling()
    replies = await awaitable(answer(list(case["calls"]), case["limits"], case["total"], send))
    return {"replies": replies, "spans": spans}


def judge(case: Case, seen: Any) -> Faults:
    spans = [Span(*span) for span in seen["spans"]]
    if sorted(made := [span.task for span in spans]) != sorted(starmap(_label, case["calls"])):
        raise Mistake("Not every call is made exactly once.", f"The calls made are {show(made)}.")
    if fault := next(_misused_places(case, spans), None):
        yield drawn(replace(fault, criterion=case["criteria"][0]), spans)
    due, replies = [reply for _, reply in case["calls"].values()], seen["replies"]
    if replies not in (due, tuple(due)):
        mistake = "The result is not a list with one reply for each call."
        if isinstance(replies, list) and sorted(map(show, replies)) == sorted(map(show, due)):
            mistake = "The replies are not in the order of the calls."
        yield Fault(mistake, f"They were {show(due)}. You returned {show(replies)}.", REPLIES)


def _misused_places(case: Case, spans: list[Span]) -> Faults:
    api_of = {_label(api, invoice): api for api, invoice in case["calls"]}
    limits, total = case["limits"], case["total"]
    for call in spans:
        busy, api, at = under_way(spans, call.start), api_of[call.task], clock(call.start)
        if len(same := [name for name in busy if api_of[name] == api]) > limits[api]:
            why = f"At {at}, {len(same)} calls to {api} are under way: {listing(same)}."
            yield Fault("An API has more calls at once than its limit.", why, marked=same)
        elif len(busy) > total:
            why = f"At {at}, {len(busy)} calls are under way: {listing(busy)}."
            yield Fault("There are more calls at once than the total allows.", why, marked=busy)
    for moment in sorted({0, *(span.end for span in spans)}):
        busy = [api_of[name] for name in under_way(spans, moment, moment + GRACE)]
        waiting = {span: api_of[span.task] for span in spans if span.start > moment + GRACE}
        for call, api in waiting.items():
            if busy.count(api) < limits[api] and len(busy) < total:
                why = f"At {clock(moment)}, {api} has {busy.count(api)} calls under way, of "
                why += f"{len(busy)} in all. Yet {call.task} waits until {clock(call.start)}."
                if sum(busy.count(a) == limits[a] for a in waiting.values()) + len(busy) >= total:
                    why += " Is a call holding a place that it cannot use yet?"
                yield Fault("A call waits although there is room for it.", why, marked=[call.task])


def describe(case: Case) -> str:
    apis = listing([api for api, _ in case["calls"]] or ["no API"], most=15)
    return f"calls to {apis}; limits={show(case['limits'])} and total={case['total']}"


exercise = observed_exercise(
    "call_all",
    lesson="06_limits_and_failure",
    criteria=[ONE, SEVERAL, TOTAL, REPLIES],
    cases=cases,
    inputs=["calls", "limits", "total"],
    observe=observe,
    judge=judge,
    describe=describe,
    shrink=dropping("calls", most=20),
    same_mistake=True,
    hints=[
        "How many semaphores do you need, and which calls have to share each one?",
        "A call needs two places, and holds the first while it waits for the second. Which of the "
        "two can it hold without getting in the way of a call to another API?",
        "Make the semaphores once, before any call starts. Give each call a coroutine that takes "
        "its places and then sends, and start all of those together.",
    ],
)
