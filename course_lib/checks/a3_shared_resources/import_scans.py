"""A blocking library, kept off the event loop and within its licences."""

import asyncio
import threading
from math import inf
from random import Random
from typing import Any

from course_lib.checks import Case, Cases, Fault, Faults, Mistake, example, observed_exercise, show
from course_lib.checks.a3_shared_resources.moments import GRACE, drawn, slow_down_polling, under_way
from course_lib.checks.authoring.call_log import ROUNDING, now
from course_lib.checks.authoring.crossing import dropping
from course_lib.checks.authoring.shapes import awaitable
from course_lib.plots.drawing.lettering import listing
from course_lib.runner import Span, clock
from course_lib.sim import block
from course_lib.sim.watchdog import Watched

READS = "reads off the loop, one scan for each licence"
SAVES, FAILS = "saves at once, without holding a licence", "stops cleanly after a failure"
KINDS = ValueError, FileNotFoundError, TimeoutError, ConnectionError, RuntimeError, KeyError
SLOW_START = {"first_save": 30}  # so that the saves do not end in the order in which they began
ERRORS = {kind.__name__: kind for kind in (*KINDS, Exception)}


def _case(criterion: str, seconds: list[int], licences: int, *bad: int, error: str = "") -> Case:
    """A bad scan takes 0.999 s longer, so that it fails just before something else happens."""
    scans: Any = {f"scan-{n}": (time, f" Text of scan-{n}\n") for n, time in enumerate(seconds, 1)}
    scans |= {f"scan-{n}": (round(seconds[n - 1] + 0.999, 3), error or "ValueError") for n in bad}
    saving = 0 if criterion == READS else 4
    return example(criterion, scans=scans, licences=licences, saving=saving, first_save=None)


def cases(seed: int) -> Cases:
    yield _case(READS, [6, 2, 3], 2)
    yield _case(SAVES, [3, 2], 1)
    yield _case(SAVES, [2, 7, 2], 2)
    yield _case(FAILS, [2, 6], 2, 1)
    yield from (_case(FAILS, [1, 2, 2], 2, 1, error=error) for error in ERRORS)
    yield _case(FAILS, [2, 0], 1, 2)
    yield _case(FAILS, [1, 2, 3], 3, 3) | SLOW_START
    yield from (_case(FAILS, [1, 2, 4, 4], licences, 1, 2) for licences in (2, 4))
    yield _case(READS, [], 1)
    yield _case(READS, [125, 1], 3)
    yield _case(SAVES, [2, 1], 1) | {"saving": 400}
    yield _case(FAILS, [1, 125], 2, 1) | {"saving": 400}
    for text in "", "Paid":
        scans = {"a.png": (2, text), "A.png": (3, text)}
        yield _case(SAVES, [], 1) | {"scans": scans} | SLOW_START
        yield _case(FAILS, [], 3) | {"scans": scans | {"b.png": (1, "ValueError")}}
    chance = Random(seed)
    for size in 3, 4, 6, 8:
        seconds, licences = chance.choices(range(1, 7), k=size), chance.randint(2, size // 2 + 1)
        yield from (_case(criterion, seconds, licences) for criterion in (READS, SAVES))
        yield _case(SAVES, seconds, licences) | SLOW_START
        for bad in [[n + 1] for n in range(size)] + [chance.sample(range(1, size + 1), 2)]:
            yield _case(FAILS, seconds, licences, *bad, error=chance.choice(list(ERRORS)))
    yield from (_case(SAVES, [1] * 14, licences) | {"saving": 20} for licences in (12, 1))


async def observe(answer: Any, case: Case) -> object:
    seen: dict[str, Any] = {"reads": [], "saves": [], "raised": None, "on_loop": []}
    time, loop_thread, errors = asyncio.get_running_loop().time, threading.current_thread(), []
    first_save = iter([case["first_save"] or case["saving"]])

    def read(scan: str) -> object:
        if not isinstance(threading.current_thread(), Watched):
            raise RuntimeError("virtual time cannot see this thread: use asyncio.to_thread")
        seconds, text = case["scans"][scan]
        seen["on_loop"] += [scan] if threading.current_thread() is loop_thread else []
        state = "failed" if text in ERRORS else "done"
        seen["reads"].append((scan, time(), time() + seconds, state))
        block(seconds)
        if text in ERRORS:
            errors.append(error := ERRORS[text](f"{scan} is unreadable"))
            raise error
        return text

    async def save(scan: str, text: str) -> None:
        start = now()
        await asyncio.sleep(next(first_save, case["saving"]))
        seen["saves"].append((scan, text, start, now()))

    slow_down_polling()
    try:
        call = awaitable(answer(list(case["scans"]), read, save, case["licences"]))
        [ended], _ = await asyncio.wait([asyncio.ensure_future(call)])  # it is not the only task
        ended.result()
    except Exception as error:
        if not errors:
            raise
        seen["raised"] = "the same" if error in errors else type(error).__name__
    seen["ended"] = now()
    await asyncio.sleep(600)  # whatever was left running now shows itself
    return seen | {"reads": sorted(seen["reads"], key=lambda read: (read[1], read[0]))}


def judge(case: Case, seen: Any) -> Faults:
    reads = [Span(f"read {scan}", *rest) for scan, *rest in seen["reads"]]
    saves = [Span(f"save {scan}", start, end) for scan, _, start, end in seen["saves"]]
    failed_at = min((span.end for span in reads if span.state == "failed"), default=inf)
    scans = sorted(scan for scan, *_ in seen["reads"])
    if len(set(scans)) < len(scans) or (failed_at == inf and scans != sorted(case["scans"])):
        raise Mistake("Not every scan is read exactly once.", f"`read` got {show(scans)}.")
    if seen["on_loop"]:
        why = f"Nothing else could move while {seen['on_loop'][0]} was read. An `async def` around "
        why += "`read` does not help, nor does `to_thread(read(scan))`, which makes the call first."
        raise Mistake("`read` is called on the event loop, and blocks it.", why)
    faults = [*_licences(case, reads, saves), *_ending(seen, reads, saves, failed_at)]
    for fault in [*faults, *_saving(case, seen, failed_at)]:
        yield drawn(fault, reads + saves if case["saving"] else reads)


def _licences(case: Case, reads: list[Span], saves: list[Span]) -> Faults:
    for read in reads:
        if len(busy := under_way(reads, read.start)) > case["licences"]:
            why = f"At {clock(read.start)} these are under way: {listing(busy)}."
            yield Fault("More scans are read at once than there are licences.", why, marked=busy)
    for moment in [] if FAILS in case["criteria"] else sorted({0, *(read.end for read in reads)}):
        waiting = [read.task for read in reads if read.start > moment + GRACE]
        if waiting and len(under_way(reads, moment, moment + GRACE)) < case["licences"]:
            why = f"At {clock(moment)} a licence is not in use, yet {waiting[0]} has to wait."
            why += " Saving needs no licence." if under_way(saves, moment) else ""
            yield Fault("A scan waits although a licence is free.", why, marked=waiting[:1])


def _ending(seen: Any, reads: list[Span], saves: list[Span], failed_at: float) -> Faults:
    for read in reads:
        if read.start >= failed_at - ROUNDING:
            why = f"One fails at {failed_at:g} s, and {read.task} starts at {read.start:g} s."
            yield Fault("A new read starts after one has failed.", why, marked=[read.task])
    for span in reads + saves:
        if span.end > seen["ended"] + ROUNDING:
            why = f"It ends at {clock(seen['ended'])}, and {span.task} only at {clock(span.end)}."
            if failed_at < inf and span in reads:
                why += " Nothing stops a read: `gather` leaves siblings running, and though a "
                why += "`TaskGroup` tries, a thread cannot be cancelled."
            yield Fault("The function ends while work is still under way.", why, marked=[span.task])
    if failed_at < inf and seen["raised"] != "the same":
        did = f"raised a new {seen['raised']}" if seen["raised"] else "returned as if all were well"
        why = f"`read` raised an error, and your function {did}."
        yield Fault("The caller does not get the error that `read` raised.", why)


def _saving(case: Case, seen: Any, failed_at: float) -> Faults:
    good = {scan: end for scan, _, end, state in seen["reads"] if state == "done"}
    for scan, text, *_ in seen["saves"]:
        if not isinstance(scan, str) or scan not in good or text != case["scans"][scan][1]:
            why = f"You called `save({show(scan)}, {show(text)})`."
            yield Fault("What is saved is not a scan with the text that was read from it.", why)
    for scan, end in good.items():
        read, save = f"read {scan}", f"save {scan}"
        starts = [start for saved, _, start, _ in seen["saves"] if saved == scan]
        if len(starts) != 1:
            why = f"{scan} is read by {clock(end)}, and {len(starts)} saves of it finish."
            yield Fault("A scan that was read is not saved exactly once.", why, marked=[read])
        elif (SAVES in case["criteria"] or end > failed_at) and starts[0] > end + GRACE:
            why = f"{scan} is read by {clock(end)}, and saving starts at {clock(starts[0])}."
            yield Fault("A text waits to be saved.", why, marked=[save])


def describe(case: Case) -> str:
    scans = [
        f"{scan} ({seconds} s{f', raises {text}' if text in ERRORS else '' if text else ', blank'})"
        for scan, (seconds, text) in case["scans"].items()
    ]
    slow = f", where the first save takes {case['first_save']} s" if case["first_save"] else ""
    return f"licences={case['licences']} and the scans {', '.join(scans) or '[]'}{slow}"


exercise = observed_exercise(
    "import_scans",
    lesson="06_limits_and_failure",
    criteria=[READS, SAVES, FAILS],
    cases=cases,
    inputs=["scans", "licences", "saving", "first_save"],
    observe=observe,
    judge=judge,
    describe=describe,
    shrink=dropping("scans"),
    same_mistake=True,
    hints=[
        "Begin without failures. Write what happens to one scan, and decide which of those lines "
        "need a licence.",
        "After a failure, neither `gather` nor `TaskGroup` does what is asked: one leaves at "
        "once, and the other cancels work that should finish. Keep the error away from them.",
        "Let each scan's coroutine catch the error and note it where the others can see it. Each "
        "looks at that note when it has got its licence. Raise the error once all have ended.",
    ],
)
