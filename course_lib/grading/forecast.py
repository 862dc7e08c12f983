"""A validation in words: what is judged here, apart from what is marked after handing in."""

from dataclasses import dataclass
from textwrap import dedent

from course_lib.checks.engine.report import headline
from course_lib.grading.marking import Marked
from course_lib.grading.paper import Item
from course_lib.grading.validation import Validation

INDENT = " " * 15
BY_YOURSELF = "by you, with the rubrics that check.progress() shows"
MOST_LINES = 8  # of evidence


@dataclass(frozen=True)
class Forecast:
    text: str
    is_ready: bool  # nothing that can be seen here would lose points
    is_certain: bool  # nothing is left to the instructor, or warned of


def forecast(validation: Validation) -> Forecast:
    marked, items = validation.marked, list(validation.paper.items.values())
    judged = [item for item in items if _is_judged_here(item)]
    later = [item for item in items if item.kind != "manual" and not _is_judged_here(item)]
    written = [item for item in items if item.kind == "manual"]
    blank = [item for item in written if item.id in marked.blank]
    answered = [item for item in written if item not in blank]
    warnings = [*marked.notes, *validation.warnings]
    when = BY_YOURSELF if validation.is_self_study else "after you hand in"
    sections = {
        "": [_judged(item, marked) for item in judged],
        f"Marked {when}:": [_awaiting(item, marked) for item in later + answered],
        "Written answers left blank:": [_blank(item, marked) for item in blank],
        "Take note:": [f"  {warning}" for warning in warnings],
    }
    parts = ["\n".join([title, *lines]).strip("\n") for title, lines in sections.items() if lines]
    if not _points(items):  # a lesson has no column of points
        parts = [dedent(part) for part in parts]
    total = _total(judged, later + answered, blank, marked, when)
    is_certain = not (later or written or warnings or marked.review)
    return Forecast("\n\n".join([*parts, total]), not (marked.lost or blank), is_certain)


def _is_judged_here(item: Item) -> bool:
    """Not a quiz without its key, nor a plain test, which may have a hidden part."""
    check = item.check
    return bool(check and not item.code and not (check.exercise.keyed and check.key is None))


def _judged(item: Item, marked: Marked) -> str:
    return _line(f"{marked.scores[item.id]:.4g}", item, _result(item, marked))


def _awaiting(item: Item, marked: Marked) -> str:
    score = "0" if marked.scores[item.id] == 0 else "?"
    return _line(score, item, _result(item, marked))


def _blank(item: Item, marked: Marked) -> str:
    """Grading leaves it to be marked if the answer could be in a cell that the student added."""
    if marked.scores[item.id] == 0:
        return _line("0", item, item.name)
    return _line("?", item, f"{item.name}: if you answered elsewhere, move that into its cell.")


def _line(score: str, item: Item, text: str) -> str:
    marks = f"{score} / {item.points:g}" if item.points else ""
    return f"{marks:>11}  {text}"


def _result(item: Item, marked: Marked) -> str:
    """A headline, and below it the evidence for a loss."""
    verdict, details = marked.verdicts.get(item.id), []
    if item.kind == "manual":
        result = "answered."
    elif item.id in marked.reasons:
        result, details = "not yet.", [marked.reasons[item.id]]
    elif not verdict or (item.code and verdict.state == "passed"):
        result = "passes the tests that you can see. There may be more."
    elif verdict.state in ("not attempted", "well formed"):
        result = f"{verdict.state}."
    else:
        result = headline(verdict)
        details = [fault.evidence for fault in verdict.faults.values()][:1]
    error = marked.errors.get(item.id, "")
    if error and not any(error in detail for detail in details):
        details.insert(0, error)
    lines = "\n".join(details).splitlines()
    lines[MOST_LINES:] = ["..."] if lines[MOST_LINES:] else []
    lines += [marked.review[item.id]] if item.id in marked.review else []
    return "\n".join([f"{item.name}: {result}", *(INDENT + line for line in lines)])


def _total(
    judged: list[Item], later: list[Item], blank: list[Item], marked: Marked, when: str
) -> str:
    passed = [item for item in judged if item.id not in marked.lost]
    total = f"{len(passed)} of {len(judged)} checks pass"
    if possible := _points(judged):
        earned = sum(marked.scores[item.id] or 0 for item in judged)
        total += f": {earned:.4g} of the {possible:g} points that can be checked here"
    sentences = [f"{total}."]
    if _points(later):
        sentences.append(f"Another {_points(later):g} are marked {when}.")
    if _points(blank):
        sentences.append(f"Blank answers lose {_points(blank):g}.")
    return "\n".join(sentences)


def _points(items: list[Item]) -> float:
    return sum(item.points for item in items)
