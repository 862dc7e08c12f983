"""Why points were lost. Answers that behaved alike are judged once, and drawn once."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from markupsafe import Markup
from nbgrader.coursedir import CourseDirectory

from course_lib.checks import Fault, Verdict
from course_lib.checks.engine.observing import Observation
from course_lib.checks.engine.report import fault_html
from course_lib.grading.records import read_record, record_path
from course_lib.grading.results import Mark, Result
from course_lib.grading.rounds import not_needed

Outcome = Literal["full", "part", "none", "blank", "unmarked", "review"]


@dataclass(frozen=True)
class Finding:
    """A fault, and the criteria that it cost."""

    fault: Fault
    criteria: list[str]

    @cached_property
    def html(self) -> Markup:
        """The evidence and its picture."""
        return Markup(fault_html(self.fault))


@dataclass(frozen=True)
class Diagnosis:
    """A verdict, with the criteria that fell to the same fault brought together."""

    verdict: Verdict
    findings: list[Finding]


class Diagnoses:
    """The diagnoses of one class on one assignment."""

    def __init__(self, coursedir: CourseDirectory, assignment: str) -> None:
        self._coursedir, self._assignment = coursedir, assignment
        self._by_behaviour: dict[tuple[str, str], Diagnosis] = {}
        self._by_student: dict[str, dict[str, Diagnosis]] = {}

    def of(self, result: Result) -> dict[str, Diagnosis]:
        """By `Item.id`, for each check in which the student lost points."""
        if result.student not in self._by_student:
            self._by_student[result.student] = self._diagnose(result)
        return self._by_student[result.student]

    def outcome(self, result: Result, mark: Mark) -> Outcome:
        """How much of the points a mark earned; "blank" is an exercise that was not attempted."""
        if mark.score is None:
            return "unmarked"
        if mark.review:
            return "review"
        if mark.score >= mark.points:
            return "full"
        if mark.score:
            return "part"
        if mark.item.kind == "manual":  # grading gives 0 only to an answer that is left empty
            return "blank" if mark.auto == 0 else "none"
        diagnosis = self.of(result).get(mark.item.id)
        return "blank" if diagnosis and diagnosis.verdict.state == "not attempted" else "none"

    def _diagnose(self, result: Result) -> dict[str, Diagnosis]:
        lost = [
            each for each in result.marks if each.record and each.item.check and each.losses_count
        ]
        path = record_path(self._coursedir, self._assignment, result.student)
        if not (lost and (record := read_record(path))):
            return {}
        found = {}
        for mark in lost:
            observations = record.observations.get(mark.item.id, [])
            # Equal words are not enough: a picture can show more of an answer than its evidence.
            behaviour = mark.item.id, json.dumps(observations)
            if behaviour not in self._by_behaviour:
                if not (mark.verdict and _explains(mark.verdict, mark)):
                    continue
                findings = _findings(mark.verdict, observations)
                self._by_behaviour[behaviour] = Diagnosis(mark.verdict, findings)
            found[mark.item.id] = self._by_behaviour[behaviour]
        return found


def _explains(verdict: Verdict, mark: Mark) -> bool:
    """Whether today's verdict is the one behind the score. It is not once the check has changed."""
    return bool(mark.item.code) or abs(mark.points * verdict.score - (mark.auto or 0)) < 0.001


def _findings(verdict: Verdict, observations: list[Observation]) -> list[Finding]:
    failures = [each.get("failure") for each in observations if each != not_needed()]
    if verdict.faults and failures[0] and failures.count(failures[0]) == len(failures):
        # As when the answer is not defined. The inputs play no part, so none is shown.
        misconception, evidence = failures[0]
        return [Finding(Fault(misconception, evidence), list(verdict.faults))]
    findings: dict[tuple[str, str], Finding] = {}
    for criterion, fault in verdict.faults.items():
        words = fault.misconception, fault.evidence
        findings.setdefault(words, Finding(fault, [])).criteria.append(criterion)
    return list(findings.values())
