"""Jobs that sleep, may fail, and note when they ran: for two of this lesson's exercises."""

import asyncio
from typing import Any

from course_lib.checks import Case, Fault, Faults, Mistake, awaitable, expect, require, show
from course_lib.checks.authoring.call_log import Call, bars, now, service

IN_ORDER = "returns the results in order"


async def watch(answer: Any, case: Case) -> object:
    """Run the answer on jobs that return their names, then wait for any that it left running."""
    calls: list[Call] = []
    jobs, seen = [], {}
    for name, seconds in case["seconds"].items():
        result = ConnectionError(f"{name} got no reply") if name == case.get("fails") else name
        jobs.append(service(calls, name, seconds, result, tidying=1))
    work = awaitable(answer(jobs, case["gap"]) if "gap" in case else answer(jobs))
    try:
        seen["result"] = await work
    except Exception:
        if not any(call["state"] == "failed" for call in calls):
            raise
    seen["ended"] = now()
    await asyncio.sleep(3600)
    if sorted(ran := [name for name, *_ in bars(calls)]) != sorted(case["seconds"]):
        raise Mistake("Not every job is run exactly once.", f"The jobs that ran are {show(ran)}.")
    return seen | {"spans": bars(calls)}


def judge_results(case: Case, seen: Any) -> Faults:
    require(len(seen["spans"]) == len(case["seconds"]), "a span for each job")
    if "fails" in case and "result" in seen:
        why = f"{case['fails']} raised an error, and you returned {show(seen['result'])}."
        yield Fault("The failure is hidden from the caller.", why)
    elif "fails" not in case and expect(seen["result"], list[str]) != list(case["seconds"]):
        why = f"The jobs return {show(list(case['seconds']))}. You returned {show(seen['result'])}."
        yield Fault("The results are not those of the jobs, in the jobs' order.", why, IN_ORDER)


def describe(case: Case) -> str:
    extra = f", of which {case['fails']} fails" if "fails" in case else ""
    extra += f", and gap={case['gap']}" if "gap" in case else ""
    return f"jobs that take {show(case['seconds'])} seconds{extra}"
