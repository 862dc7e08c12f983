"""A rate limiter that counts lines, in front of a service that answers 429."""

import asyncio
from dataclasses import replace
from functools import partial
from math import inf
from random import Random
from typing import Any, NamedTuple

from course_lib.checks import Case, Cases, Fault, Faults, Mistake, example, observed_exercise, show
from course_lib.checks.a3_shared_resources.moments import GRACE, slow_down_polling
from course_lib.checks.authoring.call_log import ROUNDING, TINY, now
from course_lib.checks.authoring.crossing import dropping
from course_lib.checks.authoring.shapes import awaitable
from course_lib.checks.engine.plain import from_json, to_json
from course_lib.graph import Seconds
from course_lib.plots import Picture, plot_timelines
from course_lib.runner import clock

WINDOW, LINES = "keeps to the window with one-line invoices", "counts lines, in order of arrival"
BUSY, MIXED = "waits out a 429 and sends again", "does all of that at once"
MOST_REQUESTS = 200
TWINS_INVOICE = "INV-0"  # sent through a second limiter, which has a quota of its own


class Request(NamedTuple):
    """One call of `send`, as the service recorded it."""

    id: str
    lines: int
    at: Seconds
    retry_after: Seconds | None  # None: it was accepted


def _case(criterion: str, quota: int, per: float, arrivals: Any, *busy: Any) -> Case:
    """An arrival is a time and a number of lines. `busy` holds pairs of a start and an end."""
    in_order = sorted(arrivals, key=lambda arrival: arrival[0])
    step = 1 if len(arrivals) < 5 else 37  # so that the ids do not always give the order away
    invoices = {f"INV-{n * step % 101}": arrival for n, arrival in enumerate(in_order, 1)}
    office = {"quota": quota, "per": per, "busy": busy, "no_waits": 0}
    return example(criterion, invoices=invoices, **office, twin=False)


def cases(seed: int) -> Cases:
    yield _case(WINDOW, 2, 10, [(0, 1)] * 3)
    yield _case(WINDOW, 2, 10, [(0, 1), (8, 1), (11, 1), (12, 1)])
    yield _case(WINDOW, 1, 10, [(0, 1), (1, 1), (2, 1), (45, 1)])
    yield _case(WINDOW, 1, 10, [(1, 1)]) | {"twin": True}
    yield _case(LINES, 5, 10, [(0, 3), (0, 3)])
    yield _case(LINES, 5, 10, [(0, 3), (1, 4), (2, 1)])
    yield _case(LINES, 5, 10, [(0, 2), (3, 2), (4, 5), (5, 1)])
    yield _case(LINES, 40, 10, [(0, 21), (1, 20), (2, 20), (3, 1)])
    yield _case(BUSY, 5, 10, [(0, 1)], (0, 3))
    yield _case(BUSY, 5, 10, [(0, 1), (1, 1)], (0, 4))
    yield _case(BUSY, 5, 10, [(0, 1)], (0, 2), (2, 9), (9, 9.5), (9.5, 13), (13, 140))
    yield _case(BUSY, 5, 10, [(0, 1)], *((second, second + 1) for second in range(25)))
    yield _case(BUSY, 1, 10, [(0, 1), (0, 1)], (0, 3))
    yield _case(BUSY, 2, 10, [(0, 1), (1, 1), (1, 1)], (1, 9))
    yield _case(BUSY, 1, 10, [(0, 1)]) | {"no_waits": 3}  # that many 429s with retry_after=0
    for odd in TINY, 5 / 16, 13 / 16:  # whatever is rounded, some invoice goes at a wrong time
        yield _case(WINDOW, 1, 2 + odd, [(odd, 1), (1, 1)])
        yield _case(BUSY, 1, 10, [(0, 1)], (0, 2 + odd))
        yield _case(WINDOW, 1, 2, [(0, 1), (2 - odd, 1)])  # and no wait is too short to matter
        yield _case(BUSY, 1, 10, [(0, 1)], (0, odd))
    chance = Random(seed)
    for size in range(4, 14):
        for criterion in (WINDOW, LINES, BUSY, MIXED):
            weighted = criterion in (LINES, MIXED)
            quota = chance.randint(4, 9) if weighted else chance.randint(2, 4)
            per, most = chance.randint(2, 8), quota if weighted else 1
            times = [step / (2 if size % 2 else 1) for step in range(25)]
            arrivals = [(chance.choice(times), chance.randint(1, most)) for _ in range(size)]
            edges = sorted(chance.sample(times, 6)) if criterion in (BUSY, MIXED) else []
            yield _case(criterion, quota, per, arrivals, *zip(edges[::2], edges[1::2], strict=True))
    yield _case(MIXED, 6, 10, [(0, 2), (1, 4), (2, 5), (3, 1), (30, 6)], (1, 4), (13, 27))
    spells = [(start + second, start + second + 1) for start in (0, 30, 60) for second in range(25)]
    yield _case(BUSY, 5, 10, [(0, 1), (30, 1), (60, 1)], *spells)
    yield _case(WINDOW, 1, 1 / 16, [(0, 1)] * 2)
    yield _case(WINDOW, 1, 130, [(0, 1), (125, 1)])
    yield _case(WINDOW, 40, 3, [(number // 30, 1) for number in range(45)])


def _counting(case: Case, requests: list[Request], moment: Seconds) -> list[Request]:
    """The accepted requests that are still in the window."""
    accepted = [request for request in requests if request.retry_after is None]
    return [request for request in accepted if request.at + case["per"] > moment + ROUNDING]


def _fits(case: Case, requests: list[Request], lines: int, moment: Seconds) -> bool:
    return bool(sum(r.lines for r in _counting(case, requests, moment)) + lines <= case["quota"])


async def observe(answer: Any, case: Case) -> object:
    requests: list[Request] = []
    replies: dict[str, object] = {}

    async def send(invoice: dict[str, Any]) -> dict[str, object]:
        if invoice["id"] == TWINS_INVOICE:
            return _receipt(TWINS_INVOICE)
        if len(requests) == MOST_REQUESTS:  # an answer that retries without waiting
            patience.reschedule(now())
            await asyncio.sleep(inf)
        name, lines = invoice["id"], case["invoices"][invoice["id"]][1]
        if invoice != {"id": name, "lines": lines}:
            raise Mistake("An invoice is changed on its way.", f"You sent {show(invoice)}.")
        waits = [end - now() for start, end in case["busy"] if start <= now() + ROUNDING < end]
        waits += [0] if len(requests) < case["no_waits"] else []
        if not _fits(case, requests, lines, now()):
            waits.append(_counting(case, requests, now())[0].at + case["per"] - now())
        requests.append(Request(name, lines, now(), max(waits, default=None)))
        return {"status": 429, "retry_after": max(waits)} if waits else _receipt(name)

    async def caller(name: str, arrival: Seconds, lines: int) -> None:
        await asyncio.sleep(arrival)
        replies[name] = await awaitable(submit({"id": name, "lines": lines}), "`submit`"), now()

    slow_down_polling()
    if not callable(submit := answer(send, case["quota"], case["per"])):
        why = f"It gave {show(from_json(to_json(submit)), 60)}. It is a plain `def` that defines "
        raise Mistake("`limited` has to return an async function.", why + "and returns `submit`.")
    answer(send, 1, 999)  # another limiter, which must share nothing with the first
    try:
        async with asyncio.timeout(None) as patience:
            if case["twin"]:
                twin = answer(send, case["quota"], case["per"])
                await awaitable(twin({"id": TWINS_INVOICE, "lines": 1}), "`submit`")
            await asyncio.gather(*(caller(name, *it) for name, it in case["invoices"].items()))
    except TimeoutError:
        if not patience.expired():
            raise
    return requests, replies


def _receipt(name: str) -> dict[str, object]:
    return {"status": 200, "receipt": f"receipt for {name}"}


def judge(case: Case, observation: Any) -> Faults:
    requests, replies = [Request(*request) for request in observation[0]], observation[1]
    for place, request in enumerate(requests):
        if fault := next(_wrong_with(case, requests[:place], request), None):
            yield replace(fault, picture=partial(_picture, case, requests[: place + 1]))
            return
    latest = {request.id: request for request in requests}
    for name in case["invoices"]:
        reply, returned = replies.get(name, (None, 0))
        if not (last := latest.get(name)):
            yield Fault("An invoice is never sent.", f"The service never sees {name}.")
        elif last.retry_after is not None:
            yield Fault("A refused invoice is given up.", f"{name} gets a 429 at {clock(last.at)}.")
        elif reply != _receipt(name):
            yield Fault("`submit` does not return the 200 reply.", f"{name} gets {show(reply)}.")
        elif returned > last.at + GRACE:
            why = f"{name} is accepted at {clock(last.at)}, and returns at {clock(returned)}."
            yield Fault("The caller waits for a reply that has come.", why)


def _wrong_with(case: Case, before: list[Request], request: Request) -> Faults:
    """The rules that a request breaks, given those before it. Only the first is reported."""
    sent = f"{request.id} is sent at {clock(request.at)}"
    accepted = [earlier.id for earlier in before if earlier.retry_after is None]
    if request.id in accepted:
        yield Fault("An invoice is sent again after it was accepted.", f"{sent}, a second time.")
    quiet_until = max((r.at + (r.retry_after or 0) for r in before), default=0)
    if (early := quiet_until - request.at) > ROUNDING:
        last = before[-1]
        why = f"At {clock(last.at)} the service asks for {last.retry_after:g} s of quiet. {sent}"
        if last.id == request.id:
            why += f", {early:.3g} s before that is over."
            yield Fault("A refused invoice is sent again too soon.", why)
        else:
            yield Fault("After a 429, other invoices are still sent.", f"{why}.")
    if request.id != (first := list(case["invoices"])[len(accepted)]):
        why = f"{sent}, but {first} came first and has not been accepted yet."
        yield Fault("An invoice overtakes one that was submitted earlier.", why)
    if not _fits(case, before, request.lines, request.at):
        window = [*_counting(case, before, request.at), request]
        lines = " + ".join(f"{r.lines} ({r.id} at {clock(r.at)})" for r in window)
        what = "invoices" if len(window) > case["quota"] else "lines"
        why = f"{sent}, which makes {lines} lines within {case['per']} s. {window[0].id} "
        why += f"counts for another {window[0].at + case['per'] - request.at:.3g} s."
        yield Fault(f"More {what} are sent in one window than the quota allows.", why)
    arrival, sooner = case["invoices"][request.id][0], request.at - GRACE - 2 * ROUNDING
    if sooner > max(arrival, quiet_until) and _fits(case, before, request.lines, sooner):
        why = f"{sent}, though it was next in line and there was room for it earlier."
        if len(accepted) < len(before):
            why += " Wait only as long as `retry_after` says. A refusal uses up no quota."
        yield Fault("An invoice waits longer than it has to.", why)


def _picture(case: Case, requests: list[Request]) -> Picture:
    spans: list[tuple[str, Seconds, Seconds, str]] = []
    for name, lines, at, retry_after in requests[-30:]:
        row, arrival = f"{name} ({lines})", case["invoices"][name][0]
        if at > arrival and all(row != span[0] for span in spans):
            spans.append((row, arrival, at, "waiting"))
        length, state = (case["per"], "done") if retry_after is None else (retry_after, "failed")
        spans.append((row, at, at + length, state))
    title = "How long each invoice (lines) counts against the quota, or the pause after its 429"
    return plot_timelines(spans, marked=[spans[-1][0]], title=title)


def describe(case: Case) -> str:
    arrivals = ", ".join(f"{lines} at {clock(at)}" for at, lines in case["invoices"].values())
    text = f"quota={case['quota']}, per={case['per']} and invoices with these lines: {arrivals}"
    twin = ", after a separate limiter with the same arguments has sent 1 at 0:00"
    return text + twin if case["twin"] else text


exercise = observed_exercise(
    "limited",
    lesson="06_limits_and_failure",
    criteria=[WINDOW, LINES, BUSY, MIXED],
    cases=cases,
    inputs=["invoices", "quota", "per", "busy", "no_waits", "twin"],
    observe=observe,
    judge=judge,
    describe=describe,
    shrink=dropping("invoices", "busy", most=30),
    same_mistake=True,
    hints=[
        "`RateLimiter` remembers when its last few calls started. What else do you have to "
        "remember about each? And is it always enough for one old entry to leave the window?",
        "Several callers are inside `submit` at once, and there is an `await` between finding "
        "room and using it. An `asyncio.Lock` serves its waiters in the order in which they came.",
        "Let one caller at a time do the whole job: wait until enough old lines have left the "
        "window, send, and wait and send again while the reply is 429. Only then note its lines.",
    ],
)
