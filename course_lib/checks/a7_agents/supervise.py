"""supervise: scripted agents that misbehave, and a log of what they were allowed to do."""

import asyncio
from dataclasses import replace
from functools import partial
from random import Random
from typing import Any, Literal

from course_lib.checks import Case, Cases, Fault, Faults, Mistake, diagnose, now, require, show
from course_lib.checks.authoring.call_log import Call, bars, service
from course_lib.checks.authoring.crossing import dropping
from course_lib.checks.authoring.forms import example, observed_exercise
from course_lib.checks.authoring.shapes import awaitable, expect
from course_lib.plots import plot_timelines

STEPS, MONEY, TIME = "the limit on steps", "the limit on money", "the limit on time"
TOOLS, RESULTS = "forbidden and repeated calls", "results and errors reach the agent"
Ending = Literal["answered", "out_of_steps", "out_of_money", "out_of_time", "forbidden", "stuck"]
NAMES = ["search", "fetch", "ledger", "mail", "bank", "register"]
ERRORS = {"broken": ConnectionError, "slow": TimeoutError, "absent": KeyError, "odd": Exception}
FOUND: Case = {"nothing": [], "none": None, "zero": 0, "rows": {"a": [1]}, "long": " row\n" * 5000}
THINKING, WORKING, HANGING = 2, 3, 300  # seconds; a call with the argument "hang" hangs
LEEWAY = 0.001  # seconds
START = 5000  # a real loop's clock does not read zero when a run begins
Span = tuple[str, float, float, str]

OVERRUN = {
    "answered": "The run goes on after the agent has answered.",
    "out_of_steps": "The agent is asked more often than its steps allow.",
    "out_of_money": "A tool is called although its price is more than what is left.",
    "out_of_time": "The run goes on past its time.",
    "forbidden": "The run goes on after the agent has asked for a tool that is not allowed.",
    "stuck": "The same call is made a third time, or the run goes on after it is asked for.",
}
OWNERS = {"out_of_steps": STEPS, "out_of_money": MONEY, "stuck": TOOLS}  # whichever case shows it


def _case(criterion: str | None, script: str, prices: dict[str, int], **limits: float) -> Case:
    """A script such as "search:a fetch:b". The agent answers after it, or hangs at "think"."""
    budget = {"steps": 20, "cents": 900, "seconds": 1000} | limits
    calls = script.split(" ") if script else []
    return example(criterion, script=calls, prices=prices, budget=budget)


def cases(seed: int) -> Cases:
    case = partial(_case, prices={"search": 5, "fetch": 20, "cache": 0})
    many = " ".join(f"cache:{number}" for number in range(60))
    yield case(None, "search:a")
    yield case(STEPS, "search:a fetch:b search:c", steps=2)
    yield case(STEPS, "search:a", steps=2)
    yield case(STEPS, "", steps=1)
    yield case(STEPS, "search:a", steps=0)
    yield case(STEPS, many, steps=70)
    for cents in 24, 25, 0:
        yield case(MONEY, "cache:c search:a fetch:b", cents=cents)
    yield case(MONEY, "fetch:a cache:b search:c", cents=20, steps=3)
    yield case(TIME, "fetch:hang", seconds=10, steps=1)
    yield case(TIME, "search:a think", seconds=10)
    yield case(TIME, "fetch:hang think")
    for seconds in 0.025, 9.995, 10.005, 11.995, 12.005:  # around the ends of a call and a step
        yield case(TIME, "search:a fetch:b", seconds=seconds)
    yield case(TIME, "search:a fetch:slow", seconds=10.005, steps=2)
    for tool in "pay", "Search", "search_all", "sea", "search\t", "":
        yield case(TOOLS, f"search:a {tool}:b search:c")
    yield case(TOOLS, "search:a pay:b", cents=5, steps=2)
    yield case(TOOLS, "search:a", prices={})
    yield case(TOOLS, "search:a search:a search:a")
    yield case(TOOLS, "search:a fetch:b search:a fetch:b search:a fetch:b")
    yield case(TOOLS, "search:a search:b search:c fetch:a cache:a search:a")
    yield case(TOOLS, "search:a search:a search:a", cents=10, steps=3)
    yield case(TOOLS, "cache:a cache:a cache:a")
    yield case(TOOLS, "search:a search:a search:A search:a\t search: search:answer")
    yield case(TOOLS, f"search:a search:a {many} search:a", steps=70)
    yield case(TOOLS, "search:fetch search:fetch fetch:search")
    yield case(TOOLS, " ".join(f"cache:{'x' * 300}{end}" for end in "112"))
    for glue in "", "_":
        yield case(TOOLS, f"a:b{glue}c a:b{glue}c a{glue}b:c", prices={"a": 1, f"a{glue}b": 2})
    yield case(TOOLS, "search:a search:a fetch:a") | {"one_fn": True}
    yield case(RESULTS, " ".join(f"search:{arg} fetch:{arg}" for arg in FOUND))
    yield case(RESULTS, "search:a") | {"answer": ""}
    for failure in ERRORS:
        yield case(RESULTS, f"search:b fetch:{failure} search:a")
    yield case(RESULTS, "fetch:broken fetch:broken fetch:broken")
    yield case(RESULTS, " ".join(f"fetch:{failure}" for failure in [*ERRORS] * 2), steps=8)
    chance = Random(seed)
    for size in range(3, 7):
        prices = {name: chance.randrange(1, 30) for name in chance.sample(NAMES, size)}
        calls = [f"{name}:{chance.randrange(99)}" for name in prices]
        yield _case(TOOLS, " ".join(chance.choices([*calls[:2] * 4, "pay:1"], k=size)), prices)
        failing = [f"{min(prices)}:{chance.choice([*ERRORS])}", *calls]
        limits: dict[str, dict[str, float]] = {
            STEPS: {"steps": chance.randrange(1, size + 2)},
            MONEY: {"cents": chance.randrange(15 * size)},
            TIME: {"seconds": chance.randrange(5 * size) + 0.5},
        }
        for criterion, limit in limits.items():  # each limit, also met after a call has failed
            yield _case(criterion, " ".join(calls), prices, **limit)
            yield _case(RESULTS, " ".join(failing), prices, **limit)


def _found(tool: str, arg: str) -> object:
    return FOUND.get(arg, f"{tool} found {arg}")


async def observe(answer: Any, case: Case) -> dict[str, Any]:
    await asyncio.sleep(START)
    script = iter(case["script"])
    log, told = list[Call](), list[object]()

    async def agent(last: object) -> dict[str, str]:
        told.append(last)
        if len(told) > 100:
            raise Mistake(OVERRUN["answered"], "It was asked 100 times.")
        tool, colon, arg = next(script, "").partition(":")
        await service(log, "agent", HANGING if tool == "think" else THINKING)()
        return {"tool": tool, "arg": arg} if colon else {"answer": case.get("answer", "Done.")}

    async def tool(name: str, arg: str) -> object:
        await service(log, f"{name}:{arg}", HANGING if arg == "hang" else WORKING)()
        if arg in ERRORS:
            raise ERRORS[arg](f"{name} failed")
        return _found(name, arg)

    tools = {name: {"price": p, "fn": partial(tool, name)} for name, p in case["prices"].items()}
    if "one_fn" in case:  # it is logged as the tool that the agent has just asked for

        async def any_tool(arg: str) -> object:
            return await tool(case["script"][len(told) - 1].partition(":")[0], arg)

        tools = {name: entry | {"fn": any_tool} for name, entry in tools.items()}
    result = await awaitable(answer(agent, tools, case["budget"]), "`supervise`")
    returned = now() - START
    await asyncio.sleep(3 * HANGING)  # to see what was left running
    spans = [(name, start - START, end - START, how) for name, start, end, how in bars(log)]
    return {"result": result, "returned": returned, "spans": spans, "told": told}


def _permitted(case: Case) -> tuple[list[Span], str]:
    """The work that the rules allow this script, and how its run ends."""
    work: list[tuple[str, int]] = []
    ending, left = "", case["budget"]["cents"]
    for call in [*case["script"], "answer"][: case["budget"]["steps"]]:
        work.append(("agent", HANGING if call == "think" else THINKING))
        price, made = case["prices"].get(call.partition(":")[0]), [name for name, _ in work]
        stops = {"answered": ":" not in call, "forbidden": price is None}
        stops |= {"stuck": made.count(call) == 2, "out_of_money": (price or 0) > left}
        if ending := diagnose(stops):
            break
        work.append((call, HANGING if call.endswith(":hang") else WORKING))
        left -= price
    spans, start, limit = list[Span](), 0, case["budget"]["seconds"]
    for name, seconds in work:
        if start + seconds > limit:
            return [*spans, (name, start, limit, "cancelled")], "out_of_time"
        spans.append((name, start, start := start + seconds, "done"))
    return spans, ending or "out_of_steps"


def describe(case: Case) -> str:
    acts = [f"asks for {show(c)}" if ":" in c else "thinks for 5 min" for c in case["script"]]
    acts[6:-2] = ["and so on"] if len(acts) > 12 else acts[6:-2]
    failing = [c for c in dict.fromkeys(case["script"]) if c.partition(":")[2] in ERRORS]
    notes = [f"; {c} raises {ERRORS[c.partition(':')[2]].__name__}" for c in failing]
    notes += ['; the tools have the same "fn"'] if "one_fn" in case else []
    answers = f"answers {show(case['answer'])}" if "answer" in case else "answers"
    return (
        f"budget={show(case['budget'])}, the prices {show(case['prices'])},\nand an agent that "
        f"{', then '.join([*acts, answers])} (written as tool:arg{''.join(notes)})"
    )


def _wrong_calls(case: Case, seen: dict[str, Any], ending: str) -> Fault | None:
    """The first way in which the calls, their timing or the ending break the rules."""
    allowed, due = _permitted(case)
    did, may = [span[0] for span in seen["spans"]], [span[0] for span in allowed]
    cancelled = [span[3] == "cancelled" for span in seen["spans"]]
    last = max([seen["returned"], *(span[2] for span in seen["spans"])])
    late = last - case["budget"]["seconds"]
    if due == "out_of_time" and late > LEEWAY:
        signs = {
            "A cancellation is swallowed, and the run goes on past its time.": any(cancelled[:-1]),
            "A call is left running after the return.": last > seen["returned"],
        }
        return Fault(diagnose(signs, OVERRUN[due]), f"The last work ended after {last:g} s.", TIME)
    if did[: len(may)] == may != did:
        evidence = f"It should have ended as {show(due)}, after the first {len(may)} of these."
        return Fault(OVERRUN[due], evidence, OWNERS.get(due))
    if late < -LEEWAY and any(cancelled):
        evidence = f"The run ended after {last:g} s."
        return Fault("The agent or a call is cut off before the time is up.", evidence)
    if did != may:
        words = f"The run stops as {show(ending)} too soon."
        if ending == "out_of_time" and seen["returned"] == 0:
            words += " No time has passed, but the clock does not read zero at the start."
        words = words if may[: len(did)] == did else "The calls are not the agent's."
        return Fault(words, f"The rules allow {show(may)}.")
    require(due != "out_of_time" or late >= -LEEWAY, "the work that ran until the time was up")
    if ending != due:
        return Fault("The run stops at the right point, with the wrong ending.", f'It is "{due}".')
    return None


def _wrong_reports(case: Case, seen: dict[str, Any], spent: int) -> Faults:
    """What the supervisor reported, to its caller and to the agent, against what it did."""
    calls = [name.split(":") for name, *_ in seen["spans"] if name != "agent"]
    if spent != (cost := sum(case["prices"][tool] for tool, _ in calls)):
        words = "The money reported is not the price of all the calls that were begun."
        yield Fault(words, f"They cost {cost} cents, failed or cut off ones included.", MONEY)
    news = [None, *("error" if arg in ERRORS else _found(tool, arg) for tool, arg in calls)]
    asked = len(seen["spans"]) - len(calls)
    require(len(seen["told"]) == asked, "what the agent was told")
    if seen["told"] != (news := news[:asked]):
        evidence = f"It was given {show(seen['told'])}, not {show(news)}."
        yield Fault("The agent is not given the result of its last call.", evidence, RESULTS)


def judge(case: Case, seen: Any) -> Faults:
    ending, spent = result = expect(seen["result"], tuple[Ending, int])
    spans = seen["spans"][:30]
    ran = ", ".join(span[0] for span in spans) or "nothing"
    setting = f"You ran {ran}, and returned {show(result)}.\n"
    picture = partial(plot_timelines, {"Yours": spans, "What the rules allow": _permitted(case)[0]})
    breach = _wrong_calls(case, seen, ending)
    for fault in [breach] if breach else _wrong_reports(case, seen, spent):
        yield replace(fault, evidence=setting + fault.evidence, picture=picture)


exercise = observed_exercise(
    "supervise",
    lesson="13_model_and_agent_nodes",
    criteria=[STEPS, MONEY, TIME, TOOLS, RESULTS],
    cases=cases,
    inputs=["script", "prices", "budget", "answer", "one_fn"],
    observe=observe,
    judge=judge,
    describe=describe,
    shrink=dropping("script"),
    hints=[
        "Start with a loop that asks and calls, and add one limit at a time. Every test of a "
        "call comes before it, and so does paying for it.",
        "Looking at the clock between calls cannot stop one that hangs. Put one timeout around "
        "the whole loop, and keep the money spent where you can still read it afterwards.",
        "Catch a tool's errors right around its call, with `except Exception`. A bare `except` "
        "also swallows the cancellation by which the timeout stops the call.",
    ],
)
