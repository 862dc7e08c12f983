"""Observe a long check in rounds, and leave out the cases whose criteria are lost already.

Such a case could change neither the score nor the report, which shows each criterion's first fault.
"""

import time
from collections import Counter, defaultdict
from dataclasses import replace
from functools import partial
from itertools import chain

from course_lib.checks.engine.judging import judge_all
from course_lib.checks.engine.observing import SKIPPED, Observation
from course_lib.grading.kernel.client import Died, Reply
from course_lib.grading.paper import Check
from course_lib.grading.session import Session
from course_lib.sim.watchdog import within

SECONDS_TO_JUDGE = 60
# Each round gets the check's whole time limit. So once this share of it is used, all the cases
# that are left make one round.
SHARE_IN_ROUNDS = 0.05


def observe_in_rounds(check: Check, answer: str, session: Session) -> Reply:
    """A reply with an error, or with an observation for each case. Raises Died or Stuck."""
    exercise, rounds = check.exercise, _rounds(check)
    observations: list[Observation] = [not_needed() for _ in check.cases]
    lost: set[str] = set()
    whole, hurry_at = Reply(), time.monotonic() + SHARE_IN_ROUNDS * exercise.seconds_in_all
    while rounds:
        count = 1 if time.monotonic() < hurry_at else len(rounds)
        due, rounds = sorted(chain(*rounds[:count])), rounds[count:]
        places = [p for p in due if not lost.issuperset(exercise.tested_by(check.cases[p]))]
        if not places:
            continue
        reply = session.observe(check, answer, places)
        if reply.interrupted:
            raise Died("did not finish")
        if reply.error:
            return reply
        if len(reply.observations) != len(places):
            raise Died("gave a result that is garbled")
        for place, observation in zip(places, reply.observations, strict=True):
            observations[place] = observation
        whole = replace(reply, observations=observations, refused=whole.refused or reply.refused)
        if rounds:
            seen = [check.cases[place] for place in places], reply.observations
            judge = partial(judge_all, exercise, *seen, check.key, check.known_right)
            lost.update(within(SECONDS_TO_JUDGE, judge).faults)
    return whole


def not_needed() -> Observation:
    """What is stored for a case that was left out."""
    return {"failure": list(SKIPPED)}


def _rounds(check: Check) -> list[list[int]]:
    """The cases' places. Of each criterion, the rounds take the first case, the next 2, then 4."""
    if not check.exercise.long:
        return [list(range(len(check.cases)))]
    rounds: defaultdict[int, list[int]] = defaultdict(list)
    counts: Counter[tuple[str, ...]] = Counter()
    for place, case in enumerate(check.cases):
        counts[criteria := tuple(check.exercise.tested_by(case))] += 1
        rounds[counts[criteria].bit_length()].append(place)
    return list(rounds.values())
