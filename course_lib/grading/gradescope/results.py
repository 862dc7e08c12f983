"""Gradescope's results.json. All of it is plain text, which Gradescope shows as it is."""

from collections.abc import Iterator, Sequence
from typing import Any

from course_lib.checks.engine.report import as_text
from course_lib.grading.paper import Item, Paper
from course_lib.grading.records import Record, judged_again
from course_lib.grading.scheme import all_items

Results = dict[str, Any]

BROKEN = "The autograder failed, and your work is not the cause. Please tell your instructor."
INTRODUCTION = (
    "Your notebook was run on practice inputs, as `course validate` does. Your grade comes from "
    "other inputs, and is shown when grades are published."
)
UNFINISHED = "Grading was stopped before it had a score. Ask your instructor to run it again."
MOST_TEXT = 20_000  # characters in one field


def autograded_items(papers: list[Paper]) -> list[Item]:
    """Written answers are left to Gradescope's manual grading."""
    return [item for item in all_items(papers) if item.kind != "manual"]


def without_score(text: str) -> Results:
    return _results(text, []) | {"score": 0}


def refusal(notes: Sequence[str]) -> Results:
    advice = "Submit again, with the assignment's notebook as your one .ipynb file."
    return without_score("\n".join(["Nothing was graded.", *notes, advice]))


def unfinished(forecast: str, why: str = UNFINISHED) -> Results:
    """To a student it looks like `graded`, until grades are published."""
    return _results(f"{INTRODUCTION}\n\n{forecast}", [_test("Not graded", 0, why, status="failed")])


def graded(forecast: str, papers: list[Paper], record: Record) -> Results:
    if record.status != "graded":
        return unfinished(forecast, " ".join(record.notes))
    tests = [
        _test(
            item.name,
            record.scores[item.id] or 0,
            "\n\n".join(_feedback(item, record)),
            max_score=item.points,
            tags=["review"] if item.id in record.review else [],
        )
        for item in autograded_items(papers)
    ]
    if record.notes:
        tests.append(_test("Notes", 0, "\n".join(record.notes)))
    return _results(f"{INTRODUCTION}\n\n{forecast}", tests)


def _feedback(item: Item, record: Record) -> Iterator[str]:
    if why := record.review.get(item.id):
        yield f"Your instructor should check this score. {why}"
    if error := record.errors.get(item.id):
        yield f"The code stops at this error:\n{error}"
    if item.code:
        yield record.reasons.get(item.id, "The test passes.")
    if item.check:
        verdict = judged_again(item.check, record.observations[item.id])
        yield as_text(verdict)
        evidence: dict[str, str] = {}
        for fault in verdict.faults.values():
            evidence.setdefault(fault.misconception, fault.evidence)
        for misconception in list(evidence)[1:]:
            yield f"Also: {misconception}\n{evidence[misconception]}"
        if verdict.faults:
            yield f"The lesson for this is {verdict.exercise.lesson}."


def _test(name: str, score: float, output: str, **more: object) -> Results:
    return {"name": name, "score": score, "visibility": "after_published"} | _text(output) | more


def _results(output: str, tests: list[Results]) -> Results:
    return _text(output) | {"stdout_visibility": "hidden", "tests": tests}


def _text(output: str) -> Results:
    """Without what a database may refuse: lone surrogates and NUL."""
    text = output[:MOST_TEXT].encode(errors="replace").decode().replace("\0", "?")
    return {"output": text, "output_format": "text"}
