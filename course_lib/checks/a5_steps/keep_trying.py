"""keep_trying: the service's record of its calls is compared with the times that the rules give."""

import asyncio
import builtins
from dataclasses import replace
from functools import partial
from itertools import groupby
from random import Random
from typing import Any, NamedTuple

from course_lib.checks import Case, Cases, Fault, Faults, Mistake, awaitable, diagnose, now, show
from course_lib.checks.a5_steps.retries import Busy
from course_lib.checks.authoring.crossing import dropping
from course_lib.checks.authoring.forms import example, observed_exercise
from course_lib.plots import Picture, plot_timelines

BACKOFF = "retries with pauses that double, up to the longest"
TIMEOUT = "cuts off an attempt that hangs"
DEADLINE = "keeps to the deadline, and gives up as soon as it must"
ERRORS = "lets other errors through at once"
BUSY = "waits as long as a busy service asks"

SLACK = 0.0005  # seconds
LONGEST_DEADLINE = 1200  # by the brief; with pauses of a second, also the most attempts
# A line of a service's script: what it does, after how many seconds, and perhaps a `retry_after`.
# After its script, the service does what the case has as "then", again and again.
UP, DOWN, HANG = ("answers", 1), ("ConnectionError", 1), ("answers", 9000)
SUCCESSES = {"answers": "a receipt", "returns None": None, "returns 0": 0}
TRANSIENT = ["ConnectionError", "ConnectionResetError", "ConnectionRefusedError", "BrokenPipeError"]
PERMANENT = ["ValueError", "PermissionError", "TimeoutError", "RuntimeError", "KeyError", "OSError"]


class Call(NamedTuple):
    """One attempt, as the service saw it."""

    start: float
    end: float
    how: str  # what the script said, or "cut off"


def _case(criterion: str, *script: tuple[Any, ...], cancel: float = 9000, **terms: float) -> Case:
    terms = {"timeout": 10, "pause": 2, "longest": 600, "deadline": 300} | terms
    return example(criterion, script=list(script[:-1]), then=script[-1], terms=terms, cancel=cancel)


def cases(seed: int) -> Cases:
    yield from (_case(BACKOFF, (how, 1)) for how in SUCCESSES)
    yield _case(BACKOFF, *[DOWN] * 5, UP, longest=5.5)
    yield _case(BACKOFF, *((error, 1) for error in TRANSIENT), UP)
    yield _case(BACKOFF, *[DOWN] * 10, UP, pause=1, deadline=LONGEST_DEADLINE)
    yield _case(BACKOFF, DOWN, DOWN, UP, pause=350, longest=9000, deadline=LONGEST_DEADLINE)
    for timeout in 9.5, 0.025, 500:
        yield _case(TIMEOUT, HANG, ("answers", timeout - 0.002), timeout=timeout, deadline=1100)
    yield from (_case(DEADLINE, HANG, deadline=deadline) for deadline in (17, 5, 0.025))
    for deadline in 25, 14, 11, 11.002:
        yield _case(DEADLINE, DOWN, pause=10, deadline=deadline)
    for error in PERMANENT:
        yield _case(ERRORS, (error, 1), UP)
        yield _case(ERRORS, HANG, DOWN, (error, 9.998), UP)
        yield _case(ERRORS, (error, 4.998), UP, deadline=5)
    for moment in 2, 8:  # in a pause, and in an attempt
        yield _case(ERRORS, DOWN, HANG, UP, cancel=moment)
    for asked in 30, 2.025, 0, 59, 90:
        yield _case(BUSY, ("Busy", 1, asked), UP, deadline=60)
    yield _case(BUSY, ("Busy", 1, 3), ("Busy", 1, 0), ("Busy", 1, 50), HANG, DOWN, UP, pause=8)
    yield _case(BUSY, ("Busy", 1, 1000), DOWN, DOWN, UP, longest=20, deadline=LONGEST_DEADLINE)
    yield _case(BACKOFF, ("ConnectionError", 0), pause=1, longest=1, deadline=LONGEST_DEADLINE)
    chance = Random(seed)
    failures = [(BACKOFF, DOWN), (TIMEOUT, HANG), (BUSY, ("Busy", 2, chance.randint(1, 50)))]
    for criterion, failure in failures * 2:  # each kind of failure meets each kind of ending
        others = [("ConnectionError", chance.randint(1, 4)) for _ in range(3)]
        script = chance.sample([failure, failure, *others], 5)
        terms: dict[str, float] = {"timeout": chance.randint(5, 15), "pause": chance.randint(1, 6)}
        yield _case(criterion, *script, UP, **terms, longest=chance.randint(8, 30), deadline=900)
        yield _case(criterion, *script, (chance.choice(PERMANENT), 1), UP, **terms, deadline=900)
        for last in HANG, failure:  # the half second keeps a reply from tying with the deadline
            yield _case(criterion, *script, last, **terms, deadline=chance.randint(10, 200) + 0.5)


def _line(case: Case, place: int) -> Any:
    return case["script"][place] if place < len(case["script"]) else case["then"]


async def observe(answer: Any, case: Case) -> dict[str, Any]:
    calls, errors = list[Call](), list[BaseException]()
    await asyncio.sleep(began := 1000)  # a deadline counts from the call, and not from zero

    async def call() -> object:
        place, start = len(calls), round(now() - began, 4)
        how, seconds, *asks = _line(case, place)
        calls.append(Call(start, start + seconds, how))
        try:
            await asyncio.sleep(seconds)
        except asyncio.CancelledError:
            calls[place] = Call(start, now() - began, "cut off")
            raise
        if how in SUCCESSES:
            return SUCCESSES[how]
        errors.append(Busy(*asks) if asks else getattr(builtins, how)())
        raise errors[-1]

    task = asyncio.ensure_future(awaitable(answer(call, **case["terms"])))
    asyncio.get_running_loop().call_later(case["cancel"], task.cancel)
    await asyncio.wait([task], timeout=case["terms"]["deadline"] + 120)
    if not task.done() or task.cancelled():
        ending = "is cancelled" if task.done() else "is still going"
    elif (error := task.exception()) is None:
        ending = f"returns {show(task.result())}"
    elif error in errors:
        ending = f"raises the call's own {type(error).__name__}"
    elif isinstance(error, TimeoutError):
        ending = "raises a new TimeoutError"
    else:
        raise error
    at = now() - began
    await asyncio.sleep(1)  # an attempt that was cancelled at the last moment gets to record it
    return {"calls": calls[: LONGEST_DEADLINE + 10], "at": at, "ending": ending}


def _due(case: Case) -> tuple[list[Call], float, str]:
    """The attempts that the rules give for this script, and when and how the function ends."""
    timeout, pause, longest, deadline = case["terms"].values()
    calls, start = list[Call](), 0.0
    while start < case["cancel"]:
        how, seconds, *asks = _line(case, len(calls))
        end = min(start + seconds, start + timeout, deadline, case["cancel"])
        calls.append(Call(start, end, how := how if end == start + seconds else "cut off"))
        if how in SUCCESSES:
            return calls, end, f"returns {show(SUCCESSES[how])}"
        if how in PERMANENT:
            return calls, end, f"raises the call's own {how}"
        start, pause = end + max([pause, *asks]), min(2 * pause, longest)
        if start >= deadline:
            return calls, end, "raises a new TimeoutError"
    return calls, case["cancel"], "is cancelled"


def _differs(one: float, other: float) -> bool:
    return abs(one - other) > SLACK


def _wrong_start(case: Case, earlier: list[Call], start: float) -> str:
    if not earlier:
        return "The first attempt does not start at once."
    pause, asked = start - earlier[-1].end, sum(_line(case, len(earlier) - 1)[2:])
    signs = {
        "A busy service is called sooner than it asked.": pause < asked,
        "A pause is wrong after the service has been busy.": any(c.how == "Busy" for c in earlier),
        "A pause is longer than the longest.": pause > case["terms"]["longest"],
    }
    return diagnose(signs, "The pauses do not start at `pause` and double to `longest`.")


def _first_fault(case: Case, calls: list[Call], at: float, ending: str) -> Fault | None:
    (due_calls, due_at, due_ending), deadline = _due(case), case["terms"]["deadline"]
    did = f"At {at:g} s your function {ending}. By the rules, at {due_at:g} s it {due_ending}."
    ends_wrong, ends_late = ending != due_ending, _differs(at, due_at)
    if due_ending == "is cancelled" and at >= due_at:
        swallowed = ends_wrong or ends_late
        return Fault("A cancellation from outside is swallowed.", did) if swallowed else None
    for place, (call, due) in enumerate(zip(calls, due_calls, strict=False)):
        if _differs(call.start, due.start):
            evidence = f"Attempt {place + 1} should start at {due.start:g} s."
            return Fault(_wrong_start(case, calls[:place], call.start), evidence)
        if _differs(call.end, due.end) or call.how != due.how:
            evidence = f"Attempt {place + 1} should end at {due.end:g} s."
            if call.end > due.end == deadline:
                return Fault("An attempt runs on past the deadline.", evidence, DEADLINE)
            if call.end < due.end - SLACK:
                return Fault("An attempt is cut off too soon.", evidence)
            return Fault("An attempt is not cut off at its timeout.", evidence, TIMEOUT)
    last, extra = due_calls[-1].how, calls[len(due_calls) :]
    if (permanent := last in PERMANENT) and extra:
        evidence = f"Attempt {len(due_calls)} was not cut off: the call itself raised {last}."
        return Fault("A permanent error is retried.", evidence, ERRORS)
    signs = {
        ("It gives up while there is time for another attempt.", None): len(calls) < len(due_calls),
        ("A call that succeeded is repeated.", None): extra and last in SUCCESSES,
        ("An attempt starts when no time is left.", DEADLINE): extra and extra[0].start >= deadline,
        ("An attempt starts before its pause is over.", DEADLINE): extra,
        ("The service's reply is not returned.", None): ends_wrong and last in SUCCESSES,
        ("A permanent error does not reach the caller as it is.", ERRORS): ends_wrong and permanent,
        ("Running out of time does not raise TimeoutError.", DEADLINE): ends_wrong,
        ("It waits although no further attempt will follow.", DEADLINE): ends_late,
    }
    return next((Fault(words, did, cost) for (words, cost), sign in signs.items() if sign), None)


def judge(case: Case, seen: Any) -> Faults:
    if not (calls := [Call(*call) for call in seen["calls"]]):
        advice = "An attempt is `await call()`, and its time limit must be above zero."
        raise Mistake("The service is never called.", advice)
    at = seen["at"]
    calls = [Call(c.start, at, "running") if c.end > at + SLACK else c for c in calls]
    if fault := _first_fault(case, calls, at, seen["ending"]):
        record = "; ".join(f"{start:g} to {end:g} s, {how}" for start, end, how in calls[:8])
        record += f"; and {len(calls) - 8} more" if len(calls) > 8 else ""
        evidence = f"Your attempts: {record}.\n{fault.evidence}"
        yield replace(fault, evidence=evidence, picture=partial(_draw, case, calls, at))


def _draw(case: Case, calls: list[Call], at: float) -> Picture:
    def bars(calls: list[Call], until: float) -> list[tuple[str, float, float, str]]:
        looks = dict.fromkeys(SUCCESSES, "done") | {"cut off": "cut off"}
        return [("whole function", 0, until, "done")] + [
            (f"attempt {number}", start, end, looks.get(how, "failed"))
            for number, (start, end, how) in enumerate(calls[:6], 1)
        ]

    return plot_timelines({"Yours": bars(calls, at), "By the rules": bars(*_due(case)[:2])})


def describe(case: Case) -> str:
    def in_words(how: str, seconds: float, *asks: float) -> str:
        does = how if how in SUCCESSES else f"raises {how}" + "".join(f"({ask})" for ask in asks)
        return "hangs" if (how, seconds) == HANG else f"{does} after {seconds:g} s"

    runs = [(in_words(*line), len(list(same))) for line, same in groupby(case["script"])]
    parts = [line + (f" ({n} times)" if n > 1 else "") for line, n in runs]
    script = ", then ".join([*parts, f"always {in_words(*case['then'])}"])
    terms = ", ".join(f"{name}={value:g}" for name, value in case["terms"].items())
    cancel = f", and a caller who cancels at {case['cancel']} s" if case["cancel"] < 9000 else ""
    return f"{terms}, and a service that {script}{cancel}"


exercise = observed_exercise(
    "keep_trying",
    lesson="10_steps",
    criteria=[BACKOFF, TIMEOUT, DEADLINE, ERRORS, BUSY],
    cases=cases,
    inputs=["script", "then", "terms", "cancel"],
    observe=observe,
    judge=judge,
    describe=describe,
    shrink=dropping("script"),
    hints=[
        "Turn the deadline into a moment on the loop's clock, once, before the first attempt. "
        "That clock does not start at 0, and `time.time()` does not follow it.",
        "Each attempt has two limits, and the nearer one counts. Catch only the three errors that "
        "call for another try. Retry a `TimeoutError` only if `limit.expired()` is true.",
        "After a failure, work out how long you would wait, and see where that would take you, "
        "before you sleep. Keep that wait apart from the pause that you double.",
    ],
)
