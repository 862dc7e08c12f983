"""Which task is worth speeding up? The judge looks for an offer that beats the chosen one."""

from functools import partial
from random import Random
from typing import Any

from course_lib.checks import Case, Cases, Fault, Faults, Mistake, example, show
from course_lib.checks.authoring.call_log import ROUNDING, TINY
from course_lib.checks.authoring.graph_exercises import graph_exercise
from course_lib.checks.authoring.timed_graphs import WEEKS, random_timed, rehearse, timed
from course_lib.graph import critical_path
from course_lib.plots import Picture, plot_timelines

CRITICAL = "prefers a small saving on the critical path to a large one beside it"
TAKEOVER = "allows for another path becoming critical"
USELESS = "returns None when no offer helps, and only then"


def cases(seed: int) -> Cases:
    beside = timed("fetch -> parse", fetch=40, parse=40, audit=60)
    yield beside | example(CRITICAL, offers={"audit": 10, "parse": 30})
    # The same names with other arrows, in case an answer remembers an earlier graph.
    rewired = timed("fetch -> audit", fetch=40, parse=40, audit=60)
    yield rewired | example(CRITICAL, offers={"audit": 10, "parse": 30})
    chain = timed("scan -> parse", scan=30, parse=90)
    for scan, parse in (10, 85), (25, 50), (20, 80 - TINY), (20 - TINY, 80):
        yield chain | example(CRITICAL, offers={"scan": scan, "parse": parse})
    for offers in {"audit": 10}, {}, {"fetch": 39}, {"fetch": 40 - TINY}:
        yield beside | example(USELESS, offers=offers)
    for seconds in 0.5, 90_000:
        yield timed(scan=seconds) | example(USELESS, offers={"scan": seconds - TINY})
    for scan, parse in (0.1, 0.2), (0.1, 0.2 + 0.9 * ROUNDING):  # as floats, 0.1 + 0.2 > 0.3
        tie = timed("scan -> parse", scan=scan, parse=parse, audit=0.3)
        yield tie | example(USELESS, offers={"scan": 0.05})
    fork = "fetch -> tax", "fetch -> match"
    yield timed(*fork, fetch=10, tax=50, match=50) | example(USELESS, offers={"tax": 5, "match": 5})
    close = timed(*fork, fetch=30, tax=90, match=85)
    for offers in {"tax": 10, "fetch": 15}, {"fetch": 27, "tax": 10}, {"tax": 88, "fetch": 29}:
        yield close | example(TAKEOVER, offers=offers)
    chance = Random(seed)
    for case in random_timed(chance, 90, range(10, 65, 5), range(2, 9), WEEKS):
        durations = case["durations"]
        names = chance.sample(list(durations), max(len(durations) - chance.randrange(4), 1))
        yield case | example(TAKEOVER, offers={n: chance.randrange(1, durations[n]) for n in names})
    many = {f"job{number}": 90 for number in range(12)}
    offers = dict.fromkeys(many, 10) | {"post": 4}
    yield timed(*(f"{n} -> post" for n in many), **many, post=5) | example(TAKEOVER, offers=offers)


def call(answer: Any, case: Case) -> object:
    durations = dict(case["durations"])
    chosen = answer(case["tasks"], durations, case["offers"])
    if durations != case["durations"]:
        why = f"They are now {show(durations)}. Did one offer stay in place for the next?"
        raise Mistake("The caller's `durations` are changed.", why)
    return chosen


def judge(case: Case, chosen: str | None) -> Faults:
    tasks, durations, offers = case["tasks"], case["durations"], case["offers"]
    if chosen is not None and chosen not in offers:
        raise Mistake("The result is not one of the offers.", f"You returned {show(chosen)}.")
    taking = {None: durations} | {name: durations | {name: offers[name]} for name in offers}

    def compare(*choices: str | None) -> Picture:
        titles = {n: f"With a faster {n}" if n else "As it is" for n in choices}
        runs = {titles[name]: rehearse(tasks, taking[name]) for name in choices}
        return plot_timelines(runs, marked=filter(None, choices))

    before = critical_path(tasks, durations).seconds
    path, after = critical_path(tasks, taking[chosen])
    ends = {name: critical_path(tasks, taking[name]).seconds for name in offers}
    if chosen and before - after < ROUNDING:
        why = f"The run still takes {after} s, because of {' -> '.join(path)}."
        if after != before:
            why += f" It took {before} s, and times less than a microsecond apart count as equal."
        cost = USELESS if before - min(ends.values()) < ROUNDING else None
        picture = partial(compare, None, chosen)
        yield Fault("The chosen offer does not shorten the run.", why, cost, picture)
    for rival, sooner in ends.items():
        if after - sooner >= ROUNDING:
            why = f"The run then takes {after} s; with the offer for {show(rival)}, {sooner} s."
            mistake = "Another offer shortens the run more."
            if chosen is None:
                mistake = "An offer that helps is turned down."
            elif before - after < durations[chosen] - offers[chosen]:
                mistake = "Part of the saving is lost, because another path becomes critical."
                why += f" With yours, the slowest chain is {' -> '.join(path)}."
            yield Fault(mistake, why, picture=partial(compare, chosen, rival))


exercise = graph_exercise(
    "best_offer",
    lesson="04_parallel_levels",
    criteria=[CRITICAL, TAKEOVER, USELESS],
    cases=cases,
    inputs=["tasks", "durations", "offers"],
    returns=str | None,
    call=call,
    judge=judge,
    hints=[
        "The seconds that a task saves are not always seconds that the run saves.",
        "You need not reason about which path takes over. You can ask what would happen.",
        "For each offer, make a copy of the durations with that one change, and measure the "
        "critical path again. Keep the best, if it beats the run as it is.",
    ],
)
