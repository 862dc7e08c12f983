"""What an exercise is made of: cases, a way to observe an answer, and a judge."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from course_lib.checks.engine.plain import show

# Plain data. Its optional entry "criteria" lists the criteria that the case puts to the test;
# without it, the case tests them all.
Case = dict[str, Any]
Cases = Iterator[Case]

UNJUDGED = "The check could not make sense of what the answer did."


class Drawing(Protocol):
    """What a report needs of a picture. Every figure of `course_lib.plots` has it."""

    @property
    def alt(self) -> str: ...

    @property
    def width(self) -> float: ...

    def png(self) -> bytes: ...


@dataclass(frozen=True)
class Fault:
    """One way in which an answer went wrong on one case."""

    misconception: str  # the same sentence for everyone who makes this mistake, so it is countable
    evidence: str = ""  # this case: what was asked, what the answer did, why that cannot be right
    criterion: str | None = None  # None: every criterion that the case tests
    picture: Callable[[], Drawing] | None = None  # drawn only if it is shown
    marked: Sequence[str] = ()  # passed to the exercise's `picture`, to highlight


Faults = Iterator[Fault]


class Mistake(Exception):
    """Raised by `observe` or `judge` when there is nothing further to judge in a case."""

    def __init__(self, misconception: str, evidence: str) -> None:
        super().__init__(misconception, evidence)
        self.misconception, self.evidence = misconception, evidence


def require(present: object, what: str) -> None:
    """For a judge: fail the case unless the observation holds what `observe` always records."""
    if not present:
        raise Mistake(UNJUDGED, f"The record of what it did lacks {what}.")


def list_inputs(case: Case) -> str:
    """The case's entries, as in `tasks={...}, failed="fetch"`."""
    inputs = {name: value for name, value in case.items() if name not in ("criteria", "key")}
    return ", ".join(f"{name}={show(value)}" for name, value in inputs.items())


@dataclass(frozen=True, kw_only=True)
class Exercise:
    """Only `observe` runs beside the student's code. At grading, `judge` is in another process."""

    name: str
    lesson: str = ""  # graded only: the notebook to revisit, such as "03_topological_sort"
    criteria: Sequence[str]  # each is worth an equal share of the points
    cases: Callable[[int], Iterable[Case]]  # from a seed, smallest first
    inputs: Sequence[str] | None = None  # the entries of a case that `observe` gets; None: all
    prepare: Callable[[Any], Any] | None = None  # once a check: the answer as `observe` gets it
    observe: Callable[[Any, Case], object]  # the answer and a case's inputs, to plain data
    judge: Callable[[Case, Any], Iterable[Fault]]  # a case and its observation, to what is wrong
    hints: Sequence[str]
    describe: Callable[[Case], str] | None = None  # completes "With ..."; None: list the inputs
    picture: Callable[..., Drawing] | None = None  # of a case, for a fault that has none of its own
    seconds: float = 2  # the real time that an answer gets for one case
    seconds_in_all: float = 20  # and for all of them
    long: bool = False  # in a notebook, show progress and stop at the first case that fails
    # From a case that fails and a test of whether another does, to the simplest one that fails.
    shrink: Callable[[Case, Callable[[Case], bool]], Case] | None = None
    same_mistake: bool = False  # while shrinking, a case fails only if its diagnosis is the same
    keyed: bool = False  # without the instructor's key, only the answer's form can be checked
    worked: object = None  # practice only: a right answer, which the student may reveal
    lesson_learnt: str = ""  # practice only: shown with the worked answer, and on passing

    def tested_by(self, case: Case) -> Sequence[str]:
        """The criteria that are at stake in this case."""
        criteria: Sequence[str] = case.get("criteria", self.criteria)
        return criteria

    def inputs_of(self, case: Case) -> Case:
        """The part of a case that may reach the student's code."""
        if self.inputs is None:
            return case
        return {name: case[name] for name in self.inputs if name in case}

    def in_words(self, case: Case) -> str:
        """The case as a student reads it, after "With"."""
        return self.describe(case) if self.describe else list_inputs(self.inputs_of(case))
