"""Practice for lesson 06: limits and failure."""

import asyncio
from collections.abc import Callable, Coroutine, Iterator
from functools import partial
from random import Random
from typing import Any

from course_lib.checks import Case, Checks, Exercise, Fault, Mistake, awaitable, expect, quiz, show
from course_lib.checks.graphs import PORTFOLIO_TASKS
from course_lib.plots import plot_timelines
from course_lib.runner import Span, clock
from course_lib.runner.trace import State
from course_lib.sim import simulate

LESSON = "06_limits_and_failure"

Job = Callable[[], Coroutine[Any, Any, str]]  # quoted below, so that worked answers can be pasted


async def staggered(jobs: list["Job"], gap: float) -> list[str]:
    async def start_after(delay: float, job: "Job") -> str:
        await asyncio.sleep(delay)
        return await job()

    return await asyncio.gather(*(start_after(place * gap, job) for place, job in enumerate(jobs)))


async def all_or_stop(jobs: list["Job"]) -> list[str]:
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(job()) for job in jobs]
    return [task.result() for task in tasks]


def watch_jobs(answer: Any, case: Case) -> object:
    """Run the answer on jobs that return their names, then wait for any that it left running."""
    spans = []
    seen: dict[str, object] = {}

    async def job(name: str) -> str:
        now = asyncio.get_running_loop().time
        start = now()
        state: State = "cancelled"
        try:
            await asyncio.sleep(case["seconds"][name])
            state = "failed" if name == case.get("fails") else "done"
        except asyncio.CancelledError:
            await asyncio.sleep(1)  # tidying up takes a moment, which the caller has to wait for
            raise
        finally:
            spans.append(Span(name, start, now(), state))
        if state == "failed":
            raise ConnectionError(f"{name} got no reply")
        return name

    async def main() -> None:
        jobs = [partial(job, name) for name in case["seconds"]]
        work = awaitable(answer(jobs, case["gap"]) if "gap" in case else answer(jobs))
        try:
            seen["result"] = await work
        except Exception:
            if not any(span.state == "failed" for span in spans):
                raise
        seen["ended"] = asyncio.get_running_loop().time()
        await asyncio.sleep(3600)

    simulate(main())
    return seen | {"spans": sorted(spans, key=lambda span: span.start)}


def spans_of(case: Case, seen: Any) -> list[Span]:
    spans = [Span(*span) for span in seen["spans"]]
    if sorted(span.task for span in spans) != sorted(case["seconds"]):
        ran = show([span.task for span in spans])
        raise Mistake("Not every job is run exactly once.", f"The jobs that ran are {ran}.")
    return spans


def judge_results(case: Case, seen: Any) -> Iterator[Fault]:
    if expect(seen["result"], list[str]) != list(case["seconds"]):
        yield Fault(
            "The results are not those of the jobs, in the jobs' order.",
            f"The jobs return {show(list(case['seconds']))}. You returned {show(seen['result'])}.",
            IN_ORDER,
        )


def random_jobs(chance: Random, size: int) -> dict[str, int]:
    names = chance.sample(PORTFOLIO_TASKS.split(), size)
    return dict(zip(names, chance.sample(range(5, 60, 3), size), strict=True))


def describe_jobs(case: Case) -> str:
    extra = f", of which {case['fails']} fails" if "fails" in case else ""
    extra += f", and gap={case['gap']}" if "gap" in case else ""
    return f"jobs that take {show(case['seconds'])} seconds{extra}"


SPACED, IN_ORDER = "starts the jobs one gap apart", "returns the results in order"


def stagger_cases(seed: int) -> Iterator[Case]:
    yield {"seconds": {"prices": 30, "rates": 5}, "gap": 10}
    chance = Random(seed)
    for size in (3, 4, 6):
        yield {"seconds": random_jobs(chance, size), "gap": chance.randint(2, 9)}


def judge_stagger(case: Case, seen: Any) -> Iterator[Fault]:
    spans = spans_of(case, seen)
    for name, start, _, _ in spans:
        due = list(case["seconds"]).index(name) * case["gap"]
        if abs(start - due) > 0.01:
            if start < due:
                misconception = "A job starts before its gap has passed."
            elif any(other.task != name and other.end <= start for other in spans):
                misconception = "A job waits for another to end, not only for its gap."
            else:
                misconception = "A job starts later than it should."
            evidence = f"{name} should start at {clock(due)}, and starts at {clock(start)}."
            picture = partial(plot_timelines, spans, marked=[name])
            yield Fault(misconception, evidence, SPACED, picture)
    yield from judge_results(case, seen)


STOPS = "after a failure, stops the others and raises"


def failure_cases(seed: int) -> Iterator[Case]:
    yield {"seconds": {"charge": 20, "reserve": 5}, "criteria": [IN_ORDER]}
    yield {"seconds": {"charge": 20, "reserve": 5}, "fails": "reserve", "criteria": [STOPS]}
    chance = Random(seed)
    for size in (3, 5):
        seconds = random_jobs(chance, size)
        yield {"seconds": seconds, "criteria": [IN_ORDER]}
        second_to_end = sorted(seconds, key=seconds.__getitem__)[1]
        yield {"seconds": seconds, "fails": second_to_end, "criteria": [STOPS]}


def judge_failure(case: Case, seen: Any) -> Iterator[Fault]:
    spans = spans_of(case, seen)
    for name, start, end, state in spans:
        fault = partial(Fault, picture=partial(plot_timelines, spans, marked=[name]))
        if start > 0.01:
            yield fault("The jobs do not run side by side.", f"{name} starts at {clock(start)}.")
        elif "fails" in case and state == "done" and end > case["seconds"][case["fails"]]:
            yield fault(
                "A sibling of the failed job carries on.",
                f"{case['fails']} fails at {clock(case['seconds'][case['fails']])}, and {name} "
                f"still goes on to do its work at {clock(end)}. Nobody cancelled it.",
            )
        elif end > seen["ended"]:
            yield fault(
                "The function ends while a job is still running.",
                f"It ends at {clock(seen['ended'])}, and {name} stops at {clock(end)}. "
                "Even a cancelled job takes time to tidy up, and has to be awaited.",
            )
    if "fails" not in case:
        yield from judge_results(case, seen)
    elif "result" in seen:
        evidence = f"{case['fails']} raised an error, and you returned {show(seen['result'])}."
        yield Fault("The failure is hidden from the caller.", evidence)


check = Checks(
    Exercise(
        name="staggered",
        lesson=LESSON,
        criteria=[SPACED, IN_ORDER],
        cases=stagger_cases,
        observe=watch_jobs,
        judge=judge_stagger,
        describe=describe_jobs,
        hints=[
            "When should the job at position 3 start? Does that depend on any other job?",
            "Write an inner coroutine that sleeps for a delay and then runs one job. Gather one "
            "of those for each job.",
        ],
        worked=staggered,
        lesson_learnt="Staggering fixes when jobs start. How many overlap still depends on how "
        "long they take.",
    ),
    quiz(
        "remedies",
        lesson=LESSON,
        choices=dict.fromkeys("abcd", ["semaphore", "rate limiter", "thread"]),
        key={"a": "rate limiter", "b": "semaphore", "c": "thread", "d": "semaphore"},
        nudges={
            "a": "Only one call is ever under way. What is the service counting?",
            "b": "A query may take a second or an hour. What does the database count?",
            "c": "Nothing is refused here. Why can no other task move during the download?",
            "d": "Starts are rare already. What grows when each one takes longer?",
        },
        hints=[
            "Is the trouble how many are under way, how many start, or that the loop stands still?",
            "A limit with a unit of time in it is a rate. One with none is about concurrency.",
        ],
        lesson_learnt="A semaphore counts calls under way, a rate limiter counts starts, and a "
        "thread keeps a blocking call off the event loop. None does another's job.",
    ),
    Exercise(
        name="all_or_stop",
        lesson=LESSON,
        criteria=[IN_ORDER, STOPS],
        cases=failure_cases,
        observe=watch_jobs,
        judge=judge_failure,
        describe=describe_jobs,
        hints=[
            "`gather` cancels nothing when a job fails. What does `run_levels` use instead?",
            "Inside `async with asyncio.TaskGroup() as group`, create a task for each job and "
            "keep them in a list. After the block, ask each for its `result()`.",
        ],
        worked=all_or_stop,
        lesson_learnt="No task outlives the `async with` block that started it, whether the "
        "block ends well or badly.",
    ),
)
