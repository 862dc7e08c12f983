"""Find a student's attempts at an exercise, and judge one of them.

The first attempt is what the instructor's check cell sees. But students also mend an answer in a
cell further down, or rename it and call `check` themselves. The notebook told them that this
passed, so those are attempts too, and the best one counts.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from course_lib.checks.engine.judging import UNJUDGED, Verdict, judge_all
from course_lib.checks.engine.observing import Observation
from course_lib.grading.dependencies import Code, needed_by, read_code
from course_lib.grading.kernel.client import Died, Reply
from course_lib.grading.paper import Check
from course_lib.grading.rounds import SECONDS_TO_JUDGE, observe_in_rounds
from course_lib.grading.session import Session, Trouble
from course_lib.sim import Stuck
from course_lib.sim.watchdog import within

MOST_OTHER_ATTEMPTS = 3  # the last ones in the notebook
UNDEFINED = "The answer is not defined."


@dataclass(frozen=True)
class Attempt:
    """An expression to judge, once the notebook has run as far as a certain cell."""

    answer: str
    after: int  # that cell's place
    needs: tuple[int, ...]  # the places of the cells that the answer depends on


@dataclass(frozen=True)
class Judged:
    attempt: Attempt
    verdict: Verdict
    observations: list[Observation]
    rank: tuple[bool, float]  # the higher attempt counts
    reply: Reply
    death: str = ""  # completes "The answer ..."

    @property
    def is_perfect(self) -> bool:
        return self.rank == (True, 1)

    @property
    def full_reply(self) -> Reply:
        """With the errors that an engine or a story caught, which only the faults quote."""
        evidence = [fault.evidence for fault in self.verdict.faults.values()]
        return replace(self.reply, error="\n".join([self.reply.error, *evidence]))


def find_attempts(check: Check, place: int, cells: Sequence[Code]) -> list[Attempt]:
    """The one at the check cell, which is at `place`, then those that differ from it."""

    def attempt(answer: str, after: int) -> Attempt:
        return Attempt(answer, after, places_needed(answer, cells[: after + 1]))

    first = attempt(check.answer, place)
    others = [
        attempt(answer, after)
        for after, cell in enumerate(cells)
        for name, answer in cell.checks
        if name == check.exercise.name
    ]
    distinct = {(first.answer, first.needs): first}
    for other in [*others[-10 * MOST_OTHER_ATTEMPTS :], attempt(check.answer, len(cells) - 1)]:
        distinct.setdefault((other.answer, other.needs), other)
    return [first, *list(distinct.values())[1:][-MOST_OTHER_ATTEMPTS:]]


def places_needed(source: str, cells: Sequence[Code]) -> tuple[int, ...]:
    """The places of the cells that some code depends on."""
    needed = set(needed_by(read_code(source), cells))
    return tuple(place for place, cell in enumerate(cells) if cell in needed)


def judge(check: Check, attempt: Attempt, session: Session, first_error: str) -> Judged:
    """Observe the attempt in the kernel, and judge it in this process."""

    def judged(observations: list[Observation], reply: Reply, death: str = "") -> Judged:
        verdict = judge_all(check.exercise, check.cases, observations, check.key, check.known_right)
        # Ranked without the key, or a student could hand in several guesses at a quiz.
        public = judge_all(check.exercise, check.cases, observations) if check.key else verdict
        return Judged(attempt, verdict, observations, (not reply.error, public.score), reply, death)

    def on_every_case(misconception: str, evidence: str) -> list[Observation]:
        return [{"failure": [misconception, evidence]} for _ in check.cases]

    try:
        reply = observe_in_rounds(check, attempt.answer, session)
        if not reply.error:
            return within(SECONDS_TO_JUDGE, lambda: judged(reply.observations, reply))
    except Died as death:
        lost = on_every_case(f"The answer {death}.", "So none of its cases could be judged.")
        return judged(lost, Reply(), str(death))
    except Stuck:
        session.troubles.add(Trouble.LIMIT)
        return judged(on_every_case(UNJUDGED, "Judging its result took too long."), Reply())
    missing = f"{reply.error}\nIts cell is missing, or gives it another name."
    evidence = f"Its code stops at this error:\n{first_error}" if first_error else missing
    return judged(on_every_case(UNDEFINED, evidence), reply)
