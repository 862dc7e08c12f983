"""A racy pipeline to repair, judged on every interleaving of its reads and writes."""

from collections import Counter
from copy import deepcopy
from functools import partial
from random import Random
from typing import Any, SupportsFloat

from course_lib.checks import Case, Cases, Fault, Faults, Mistake, example, observed_exercise, show
from course_lib.checks.a3_shared_resources.moments import GRACE, SHORTEST_POLL, slow_down_polling
from course_lib.checks.a3_shared_resources.postings import Books
from course_lib.checks.authoring.call_log import now
from course_lib.checks.authoring.crossing import dropping
from course_lib.checks.authoring.shapes import awaitable
from course_lib.checks.engine.errors import explain
from course_lib.checks.engine.exercise import require
from course_lib.plots import plot_interleaving, plot_timelines
from course_lib.plots.drawing.lettering import listing
from course_lib.runner import clock
from course_lib.sim import Deadlock, Interleaving, TooManyInterleavings, explore, simulate

SAFE = "loses no posting, in any interleaving"
CONVERTS, ACCOUNTS = "converts side by side", "keeps accounts from waiting for each other"
NAMES = ["rent", "travel", "power", "freight", "legal", "paper", "meals", "tools"]


def _case(chance: Random, criterion: str, accounts: list[str], times: Any, *euros: float) -> Case:
    """The "bank" has each invoice's euros, and which of the `times` it takes to convert it."""
    invoices, bank = [], {}
    for place, account in enumerate(accounts):
        amount = euros[place] if euros else chance.randrange(100, 9000, 4)
        invoices.append({"id": f"INV-{place + 1}", "account": account, "dollars": amount * 5 // 4})
        bank[f"INV-{place + 1}"] = amount, chance.choice(times)
    balances = {account: 1000 * chance.randint(1, 5) for account in [*accounts, "reserves"]}
    explored = len(invoices) <= 3 and criterion == SAFE
    return example(criterion, invoices=invoices, balances=balances, bank=bank, explore=explored)


def cases(seed: int) -> Cases:
    chance = Random(seed)
    case, (a, b) = partial(_case, chance), chance.sample(NAMES, 2)
    for accounts in [a], [a, a], [a, b], [a, a, a], [a, b, a], [b, a, a], []:
        yield case(SAFE, accounts, [30])
    for euros in (500, 500), (0, 300), (-9000, 300), (19.99, -250), (-250, 250):
        yield from (case(SAFE, [a, a], [30], *euros) | {"balances": {a: n}} for n in (0, -50))
    yield case(SAFE, [a], [30], -250) | {"balances": {a: 250}}
    yield case(SAFE, [a, a.title(), f"{a} ", f"{a}/2026"], [30])
    yield case(CONVERTS, [a] * 4, [30])
    yield case(ACCOUNTS, chance.sample(NAMES, 4) * 2, [0])
    yield case(ACCOUNTS, [a, b], [0])
    yield case(CONVERTS, [b] * 7, [20, 21, 40])
    for size in range(4, 24):
        yield case(SAFE, chance.choices(NAMES[: chance.randint(1, 3)], k=size), range(size))
    yield case(ACCOUNTS, [f"project-{number}" for number in range(80)], [0])
    yield case(CONVERTS, [f"project-{number % 8}" for number in range(80)], [40])


def observe(answer: Any, case: Case) -> object:
    async def scenario() -> dict[str, Any]:
        slow_down_polling()
        books = Books(case["balances"], case["bank"], delay=0 if case["explore"] else 1)
        await awaitable(answer(deepcopy(case["invoices"]), books))
        return {"balances": dict(books._balances), "spans": list(books._spans), "ended": now()}

    if not case["explore"]:
        return simulate(scenario())
    try:
        runs = explore(scenario)
    except TooManyInterleavings as limit:
        if not limit.found:
            raise Mistake("The answer never stops reading and writing.", f"{limit}") from None
        runs = limit.found
    runs.sort(key=lambda run: (len(run.turns), run.switches))
    if runs[0].error and not runs[0].turns:
        raise runs[0].error
    outcomes: dict[str, dict[str, Any]] = {}  # each with the shortest run that leads to it
    for run in runs:
        outcome = _outcome(run)
        outcomes.setdefault(show(outcome), outcome | {"turns": run.turns, "runs": 0})["runs"] += 1
    return list(outcomes.values())


def _outcome(run: Interleaving) -> dict[str, Any]:
    if isinstance(run.error, Deadlock):  # its own message has a time, which means nothing here
        places = dict.fromkeys(f"A task waits {where}" for _, where in run.error.waiting)
        return {"error": ("The answer deadlocks.", "\n".join(places))}
    if run.error:
        return {"error": explain(run.error)}
    calls = sorted(span.task for span in run.result["spans"])
    return {"balances": run.result["balances"], "calls": calls}


def judge(case: Case, seen: Any) -> Faults:
    require(seen, "a run")
    return (_judge_interleavings if case["explore"] else _judge_timed_run)(case, seen)


def _judge_interleavings(case: Case, outcomes: Any) -> Faults:
    bad = [(outcome, fault) for outcome in outcomes if (fault := _wrong_with(case, outcome))]
    for outcome, (mistake, evidence) in bad[:1]:
        turns, stale = outcome["turns"], _stale_write(outcome["turns"])
        if stale and "error" not in outcome:
            mistake = "A posting is lost: a write replaces a balance that changed after the read."
        elif mistake == "A balance is wrong." and len(case["invoices"]) > 1:
            evidence += " No write overtakes another here, so look at how you add up the amounts."
            evidence += " If you use `total += await ...`: that reads `total` before it waits."
        failing, total = sum(o["runs"] for o, _ in bad), sum(o["runs"] for o in outcomes)
        lines = [f"{failing} of {total} interleavings go wrong. The shortest:"] if total > 1 else []
        lines += [f"  {at}. {task} {action}" for at, (task, action) in enumerate(turns[:20], 1)]
        picture = partial(plot_interleaving, turns, wrong=stale, legend="overwrites a posting")
        yield Fault(mistake, "\n".join([*lines, evidence]), picture=picture if turns else None)


def _stale_write(turns: list[tuple[str, str]]) -> list[int]:
    """The first write, if any, whose account another task wrote after the writer had read it."""
    overtaken: set[tuple[str, str]] = set()  # a task, and an account that has changed behind it
    for at, (task, action) in enumerate(turns):
        verb, account = action.split()[:2]
        if verb == "reads":
            overtaken.discard((task, account))
            continue
        if (task, account) in overtaken:
            return [at]
        overtaken |= {(other, account) for other, _ in turns if other != task}
    return []


def _wrong_with(case: Case, outcome: dict[str, Any]) -> tuple[str, str] | None:
    if "error" in outcome:
        return outcome["error"][0], outcome["error"][1]
    for account, opening in case["balances"].items():
        euros = [case["bank"][i["id"]][0] for i in case["invoices"] if i["account"] == account]
        balance, total = outcome["balances"].get(account), round(opening + sum(euros), 2)
        if not isinstance(balance, SupportsFloat) or round(float(balance), 6) != total:
            due = f"{' + '.join(map(str, [opening, *euros]))} = {total}"
            why = f"{account} ends at {show(balance)}, not at {due}."
            if account not in outcome["calls"]:
                return "Nothing has been posted to an account.", f"{why} Is every task awaited?"
            return "A balance is wrong.", why
        if sum(euros) and outcome["calls"].count(account) < 2:
            return "The books are used in some way other than the three calls.", f"See {account}."
    converted = sorted(call.split()[1] for call in outcome["calls"] if call.startswith("convert "))
    if converted != sorted(invoice["id"] for invoice in case["invoices"]):
        return "Not every invoice is converted exactly once.", f"You converted {show(converted)}."
    return None


def _judge_timed_run(case: Case, seen: Any) -> Faults:
    spans, invoices = seen["spans"], case["invoices"]
    picture = partial(plot_timelines, spans) if spans else None
    busiest = max(Counter(invoice["account"] for invoice in invoices).values(), default=0)
    allowed = max((case["bank"][i["id"]][1] for i in invoices), default=0) + 2 * busiest
    if wrong := _wrong_with(case, seen | {"calls": [span[0] for span in spans]}):
        yield Fault(*wrong, picture=picture)
    elif seen["ended"] > allowed + GRACE + SHORTEST_POLL * busiest:
        why = f"The balances are right, but it takes {clock(seen['ended'])}, not {clock(allowed)}."
        visits = [span for span in spans if span[0] in case["balances"]]
        if any(n.startswith("convert ") and 1 + GRACE < start < end for n, start, end, _ in spans):
            mistake = "Conversions wait their turn, though they touch nothing shared."
            yield Fault(mistake, why, CONVERTS, picture)
        elif len(visits) > 2 * len(invoices):
            yield Fault("Extra reads and writes use up the time.", why, ACCOUNTS, picture)
        elif len({span[0] for span in visits}) > 1:
            mistake = "One account waits for another, though they have nothing in common."
            yield Fault(mistake, why, ACCOUNTS, partial(plot_timelines, visits))
        else:
            yield Fault("The batch takes longer than it may.", why, CONVERTS, picture)


def describe(case: Case) -> str:
    counts = Counter(invoice["account"] for invoice in case["invoices"])
    batch = listing([f"{count} for {account}" for account, count in counts.items()])
    return f"a batch of invoices ({batch if counts else 'none'})"


exercise = observed_exercise(
    "post_batch",
    lesson="05_races",
    criteria=[SAFE, CONVERTS, ACCOUNTS],
    cases=cases,
    inputs=["invoices", "balances", "bank", "explore"],
    observe=observe,
    judge=judge,
    describe=describe,
    seconds=6,
    shrink=dropping("invoices", most=25),
    same_mistake=True,
    hints=[
        "Which of the three calls touches something shared? And what exactly is shared: the "
        "books, or one account?",
        "Moving the conversion above the read is not enough, and neither is a sleep. The read "
        "and the write are both awaited, so another task can still get in between them.",
        "Convert everything side by side. Then either give each account a single writer, which "
        "adds up that account's invoices, or a lock of its own around the read and the write.",
    ],
)
