"""what_became_of: a result must rest on what the bank really said about the payment.

A case's times count from the start of the call, except `transit`, which is how long the request
takes to arrive. A payment is pending from its arrival until it `settles`. A reply takes `lag`
seconds, and the longest allowed from the time `slows`.
"""

import asyncio
from functools import partial
from itertools import pairwise, product
from random import Random
from types import SimpleNamespace
from typing import Any, Literal

from course_lib.checks import Case, Cases, Fault, Faults, Mistake, awaitable, expect, now, show
from course_lib.checks.authoring.crossing import crossed, plainer, shrinking
from course_lib.checks.authoring.forms import example, observed_exercise
from course_lib.plots import Picture, plot_story

READS = "reads the bank's answer about this very payment"
NEVER = "says not paid only when it never will be"
PATIENT = "waits out a pending payment and an outage"
BOUNDED = "spaces its searches, and gives up in time"

IN_TRANSIT, SLOWEST_REPLY, GAP, PROMPT, PATIENCE = 600, 20, 30, 120, 1800  # seconds
SLACK, FOR_EVER = 1e-6, 10**6
START = 5000  # what the loop's clock reads when the answer is called, as no real clock starts at 0
VERDICTS = {"paid": "paid", "declined": "not paid"}
STATES = [*VERDICTS, "pending"]
USUAL: Case = {"others": {}, "outage": (0, 0), "settles": 0, "transit": 0, "age": 700, "lag": 2}
USUAL |= {"slows": FOR_EVER}
Search = tuple[float, str]  # when it began, and what the reply said of our payment


def cases(seed: int) -> Cases:
    chance = Random(seed)
    reference = f"PAY-{chance.randint(1, 99)}"

    def case(criterion: str, state: str | None, **changes: object) -> Case:
        return example(criterion, state=state, **USUAL | {"reference": reference} | changes)

    crowd = [f"{n}-{reference}" for n in range(12)] + [f"{reference}{end}" for end in "0 -./A"]
    for names in [], [f"{reference}0"], [f"A{reference}"], crowd:
        for (state, age), theirs in product([("paid", 40), ("declined", 40), (None, 700)], STATES):
            yield case(READS, state, age=age, others=dict.fromkeys(names, theirs))
    yield case(NEVER, "paid", age=30, transit=chance.randint(130, 430))
    yield case(NEVER, None, age=0)
    yield case(NEVER, "paid", age=585, transit=599, lag=20)
    yield case(NEVER, "paid", age=599.99, transit=IN_TRANSIT)
    for state in VERDICTS:
        yield case(PATIENT, state, settles=chance.randint(100, 900))
        yield case(PATIENT, state, outage=(0, PATIENCE - 1), lag=0)
    yield case(PATIENT, "paid", lag=SLOWEST_REPLY)
    yield case(BOUNDED, "paid", settles=PATIENCE, age=FOR_EVER)
    for lag in 0, 11, 17, 19:  # a search that fails takes time too
        yield case(BOUNDED, "paid", outage=(0, FOR_EVER), lag=lag)
    yield case(BOUNDED, "paid", outage=(1700, FOR_EVER), settles=FOR_EVER)
    for lag in range(1, SLOWEST_REPLY + 1):  # each shifts the last search before the time is up
        yield case(BOUNDED, "paid", settles=FOR_EVER, lag=lag - 0.001)
        yield case(BOUNDED, "paid", settles=FOR_EVER, lag=lag - 1, slows=1500)
    features: dict[str, list[Any]] = {
        "reference": [reference, "pay+7 (B)"],
        "age": [700, 0, chance.randint(1, 599), chance.randint(2000, 9000)],
        "transit": [0, chance.randint(1, 599), IN_TRANSIT],
        "settles": [0, chance.randint(400, 1700)],
        "lag": [2, 0, SLOWEST_REPLY],
        "others": [{}, *(dict.fromkeys(crowd[11:13], word) for word in STATES)],
    }
    outages = [(0, 0), (0, chance.randint(40, 1700)), (chance.randint(30, 90), 800)]
    for world, (state, outage) in crossed(features, product([*VERDICTS, None], outages), chance):
        if _is_fair(made := case(PATIENT, state, **world, outage=outage)):
            yield made


def _is_fair(case: Case) -> bool:
    """Once a search could settle the matter, the bank stays up."""
    return not case["outage"][0] or _fixed_at(case) > float(case["outage"][0])


def _fixed_at(case: Case) -> float:
    """From when the bank's list shows what has become of the payment for good."""
    if case["state"]:
        return float(max(case["transit"] - case["age"], case["settles"]))
    return float(IN_TRANSIT - case["age"])


def _lag(case: Case, at: float) -> float:
    return float(case["lag"] if at < case["slows"] else SLOWEST_REPLY)


def _standing(case: Case, at: float) -> str:
    """What a search at that time says of our payment."""
    if case["outage"][0] <= at + SLACK < case["outage"][1]:
        return "down"
    if case["state"] is None or case["age"] + at + SLACK < case["transit"]:
        return "not listed"
    return "pending" if at + SLACK < case["settles"] else str(case["state"])


async def observe(answer: Any, case: Case) -> object:
    searches: list[tuple[float, str]] = []

    async def search(text: str) -> list[dict[str, str]]:
        searches.append((at := now() - START, text))
        if len(searches) > 2 * PATIENCE:  # a bank that takes no time could be searched for ever
            evidence = f"You searched {len(searches)} times in {at:g} s."
            raise Mistake("The bank is searched too often.", evidence)
        state = _standing(case, at)
        await asyncio.sleep(_lag(case, at))
        if state == "down":
            raise ConnectionError("the bank is down")
        ours = {} if state == "not listed" else {case["reference"]: state}
        listed = sorted((case["others"] | ours).items())
        return [{"reference": name, "state": word} for name, word in listed if text in name]

    await asyncio.sleep(START)
    call = awaitable(answer(SimpleNamespace(search=search), case["reference"], case["age"]))
    ended, _ = await asyncio.wait([asyncio.ensure_future(call)], timeout=2 * PATIENCE)
    return [task.result() for task in ended], now() - START, searches[:100] + searches[100:][-100:]


def _proof(case: Case, at: float, reply: str) -> str | None:
    """The verdict that one reply justifies, if any."""
    final = reply == "not listed" and case["age"] + at >= IN_TRANSIT - SLACK
    return "not paid" if final else VERDICTS.get(reply)


def _unfounded(case: Case, verdict: str, last: str) -> tuple[str, str | None]:
    """What a verdict with no proof seems to rest on, and the criterion that this costs."""
    if last == "down":
        return "A failed search is treated as a reply.", PATIENT
    if last and verdict in map(VERDICTS.get, case["others"].values()):
        return "The result fits another payment, with a longer reference, and not this one.", READS
    if last == "not listed" and verdict == "not paid":
        return "The payment is given up as lost while its request may still be on its way.", NEVER
    if last == "pending":
        return "A pending payment is treated as settled.", PATIENT
    return "The result is not what the bank said about the payment.", None


def judge(case: Case, observation: Any) -> Faults:
    verdicts, ended, searches = observation
    asked = [(t, _standing(case, t) if text in case["reference"] else "") for t, text in searches]
    fault = partial(Fault, picture=partial(_draw, case, verdicts, ended, asked))
    if not verdicts:
        yield fault("The function never gives up.", "You had not returned after an hour.")
        return
    verdict = expect(verdicts[0], Literal["paid", "not paid", "unknown"])
    said = f"You returned {show(verdict)} after {ended:g} s."
    heard = [(at, reply) for at, reply in asked if at + _lag(case, at) <= ended + SLACK]
    knowable = max(_fixed_at(case), case["outage"][1])  # when a search would first settle it
    if verdict != "unknown" and verdict not in [_proof(case, *search) for search in heard]:
        at, last = heard[-1] if heard else (0, "")
        age = f" At your last search the request was {case['age'] + at:g} s old." if heard else ""
        misconception, criterion = _unfounded(case, verdict, last)
        yield fault(misconception, f"{said} No reply that you had proves that.{age}", criterion)
    elif verdict == "unknown" and knowable <= PATIENCE:
        evidence = f"{said} A search from {knowable:g} s on would have settled it."
        yield fault('The result is "unknown", though the bank could have said.', evidence)
    elif ended > (due := min(knowable, PATIENCE) + PROMPT) + SLACK:
        yield fault("The result comes too late.", f"{said} It was due by {due:g} s.")
    elif verdict == "unknown" and (latest := max(asked, default=[0])[0]) < PATIENCE - SLACK:
        evidence = f"{said} You began no search after {latest:g} s."
        yield fault("The function gives up with no search at 30 minutes or later.", evidence)
    for (first, reply), (second, _) in pairwise(asked):
        both = f"{said} You searched at {first:g} s, and next at {second:g} s."
        open_then = first < PATIENCE - SLACK and not _proof(case, first, reply)
        if second - first < GAP - SLACK:
            yield fault("The bank is searched too often.", both, BOUNDED)
        elif open_then and (wait := second + SLOWEST_REPLY - first) > PROMPT + SLACK:
            late = f"News from just after the first could take {wait:g} s to reach you."
            yield fault("The bank is searched too seldom.", f"{both} {late}", BOUNDED)


def _draw(case: Case, verdicts: list[object], ended: float, asked: list[Search]) -> Picture:
    """The first and last few searches, beside what really became of the payment."""
    few = asked if len(asked) <= 6 else [*asked[:2], *asked[-4:]]
    events = [(-case["age"], "you", "bank", "the request leaves", "message")]
    events += [(at, "you", "bank", f"search: {reply}", "question") for at, reply in few]
    events += [(ended, "you", "you", f"return {show(word)}", "message") for word in verdicts]
    if case["state"] and (settled := _fixed_at(case)) <= PATIENCE:
        kind = "effect" if case["state"] == "paid" else "message"
        events.insert(1, (settled, "bank", "payee", case["state"], kind))
    left_out = f"{len(asked) - len(few)} searches are left out" if few != asked else None
    return plot_story(sorted(events, key=lambda event: event[0]), title=left_out)


def describe(case: Case) -> str:
    arrives, when = case["transit"] - case["age"], _fixed_at(case)
    fate = "stays pending" if when == FOR_EVER else f"is {case['state']}"
    fate += f" after {when:g} s" if 0 < case["settles"] < FOR_EVER else ""
    fate = f"arrives {arrives:g} s from now and {fate}" if arrives > 0 else fate
    request = f"a request {show(case['reference'])} that is {case['age']} s old"
    words = [f"{request} and {fate if case['state'] else 'never arrives'}"]
    begins, ends = case["outage"]
    if ends:
        until = "on" if ends == FOR_EVER else f"to {ends} s"
        words.append(f"a bank that is down from {begins} s {until}")
    if case["others"]:
        words.append(f"other payments {show(case['others'])}")
    later = f" ({SLOWEST_REPLY} s from {case['slows']} s on)" if case["slows"] < FOR_EVER else ""
    return f"{', '.join(words)}, and replies that take {case['lag']:g} s{later}"


def simpler(case: Case) -> Cases:
    return filter(_is_fair, plainer(case, {name: [value] for name, value in USUAL.items()}))


exercise = observed_exercise(
    "what_became_of",
    lesson="12_crashes",
    criteria=[READS, NEVER, PATIENT, BOUNDED],
    cases=cases,
    inputs=["reference", "state", *USUAL],  # all that the simulated bank needs
    observe=observe,
    judge=judge,
    shrink=shrinking(simpler),
    describe=describe,
    hints=[
        "A search can show five things about this payment: paid, declined, pending, not listed, "
        "or nothing because the bank is down. Which of them can still change?",
        "Ask in a loop. Leave it only with a reply that cannot change, or when time is up.",
        "A reply tells how things stood when you asked. Do you read the clock before the "
        "search, or after it?",
    ],
)
