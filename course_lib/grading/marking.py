"""Run one student's notebook and score it. Every score is decided in this process.

`course grade` and `course validate` both come here. Nothing here needs nbgrader or a gradebook.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from nbformat import from_dict

from course_lib.checks.engine.judging import Verdict
from course_lib.checks.engine.observing import Observation
from course_lib.checks.engine.report import as_text
from course_lib.grading.attempts import Attempt, Judged, find_attempts, judge, places_needed
from course_lib.grading.cells import grade_id, is_answer
from course_lib.grading.dependencies import read_code
from course_lib.grading.environment import Version, cell_reason, environment_reason
from course_lib.grading.intake.files import File
from course_lib.grading.kernel.client import Died, Reply
from course_lib.grading.kernel.launcher import Launcher
from course_lib.grading.merging import ADDED, Work, merge, same_text
from course_lib.grading.paper import Item, Paper
from course_lib.grading.session import Limits, Session, Trouble

NOT_IN_THEIR_COPY = "It was added after the first release, and this student's notebook lacks it."


@dataclass
class Marked:
    """What came of one run. Its dicts are keyed by `Item.id`."""

    notebook: Any  # merged, with its outputs
    scores: dict[str, float | None] = field(default_factory=dict)  # None: to be marked by hand
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    observations: dict[str, list[Observation]] = field(default_factory=dict)
    reasons: dict[str, str] = field(default_factory=dict)  # why a plain test lost points
    errors: dict[str, str] = field(default_factory=dict)  # the first error behind a lost score
    review: dict[str, str] = field(default_factory=dict)  # why a person should check a score
    lost: list[str] = field(default_factory=list)  # the tests that did not pass in full
    blank: list[str] = field(default_factory=list)  # answers to mark by hand, with empty cells
    notes: list[str] = field(default_factory=list)
    troubles: set[Trouble] = field(default_factory=set)

    @property
    def in_doubt(self) -> bool:
        """Whether the machine may have caused a loss. If so, see `confirming.confirm`."""
        return bool(self.lost and self.troubles)


def mark(
    paper: Paper, work: Work, files: Mapping[str, File], launcher: Launcher, limits: Limits
) -> Marked:
    """Merge the work into the paper, and run that in a new kernel, beside copies of the files."""
    with Session(launcher, limits, files) as session:
        marked = _Run(paper, merge(paper, work.pieces), session, work.python).to_the_end()
    present = {name for piece in work.pieces for name in piece.names if isinstance(name, str)}
    for cell, item in paper.items.items():
        is_new = "" in paper.earlier.get(cell, ()) and cell not in present
        if is_new and (item.id in marked.lost or marked.scores[item.id] == 0):
            marked.review[item.id] = NOT_IN_THEIR_COPY
    return marked


class _Run:
    """A merged notebook on its way through a kernel. A cell is known by its place in it."""

    def __init__(self, paper: Paper, notebook: Any, session: Session, python: Version) -> None:
        self.paper, self.session, self.python = paper, session, python
        self.cells = notebook.cells
        self.marked = Marked(notebook, troubles=session.troubles)
        places = {grade_id(cell): place for place, cell in enumerate(self.cells)}
        self.items = {places[name]: item for name, item in paper.items.items()}
        self.code = [read_code(self._source(place)) for place in range(len(self.cells))]
        self.replies: dict[int, Reply] = {}  # those that tell of an error or a refusal
        self.judged: defaultdict[str, list[Judged]] = defaultdict(list)

    def to_the_end(self) -> Marked:
        due: defaultdict[int, list[tuple[Item, Attempt]]] = defaultdict(list)
        for place, item in self.items.items():
            for attempt in find_attempts(item.check, place, self.code) if item.check else []:
                due[attempt.after].append((item, attempt))
        for place in range(len(self.cells)):
            self._run_cell(place)
            for item, attempt in due[place]:
                if item.check and not any(each.is_perfect for each in self.judged[item.id]):
                    error = self._first_error(attempt.needs)
                    self.judged[item.id].append(judge(item.check, attempt, self.session, error))
        for place, item in self.items.items():
            score = self._score_by_hand if item.kind == "manual" else self._score_test
            self.marked.scores[item.id] = score(item, place)
        return self.marked

    def _source(self, place: int) -> str:
        """What is run for this cell."""
        cell, item = self.cells[place], self.items.get(place)
        if item and item.kind != "manual":
            return item.code
        if cell.cell_type != "code" or grade_id(cell) in self.paper.figures:
            return ""
        return str(cell.source)

    def _run_cell(self, place: int) -> None:
        cell, item, source = self.cells[place], self.items.get(place), self._source(place)
        if not source.strip():
            return
        by_hand = item is not None and item.kind == "manual"
        try:
            reply = self.session.run(source, test=bool(item) and not by_hand, draws=by_hand)
            death = f"ran for more than {self.session.limits.seconds:g} s"
            death = death if reply.interrupted else ""
        except Died as error:
            reply, death = Reply(), str(error)
        if reply.printed:
            cell.outputs.append(_stream(reply.printed))
        cell.outputs += map(_picture, reply.pictures)
        if death:
            name = f'Cell "{grade_id(cell)}"' if grade_id(cell) else _describe(source)
            self.marked.notes.append(f"{name} {death}.")
            reply = Reply(error=f"The code {death}.", refused=reply.refused)
            cell.outputs.append(_failure(reply.error))
        if item or reply.error or reply.refused:
            self.replies[place] = reply

    def _score_by_hand(self, item: Item, place: int) -> float | None:
        """0 for an answer that is left blank. Any other has to be read."""
        cell = self.cells[place]
        [stub] = [each for each in self.paper.released.cells if grade_id(each) == item.cell]
        is_blank = not cell.source.strip() or same_text(cell.source, stub.source)
        may_be_elsewhere = any(
            other.cell_type != "code" or abs(number - place) == 1
            for number, other in enumerate(self.cells)
            if ADDED in other.metadata.get("tags", [])
        )
        if not (is_blank and is_answer(cell)):
            return None
        self.marked.blank.append(item.id)
        return None if may_be_elsewhere else 0

    def _score_test(self, item: Item, place: int) -> float:
        """What the cell's plain statements earn, times the share that its check earns."""
        marked, points, share = self.marked, item.points, 1.0
        needs = {*places_needed(item.code, self.code[:place]), place} if item.code else set()
        if item.code:
            points = self._score_statements(item, place)
        if item.check:
            share = self._score_check(item, place)
            needs.update(*(each.attempt.needs for each in self.judged[item.id]))
        if share < 1 or item.id in marked.reasons:
            marked.lost.append(item.id)
            if error := self._first_error(needs - {place}):
                marked.errors[item.id] = error
            replies = [self.replies[each] for each in sorted(needs) if each in self.replies]
            reasons = [cell_reason(reply, self.python) for reply in replies]
            for each in self.judged[item.id]:
                reasons.append(environment_reason(each.full_reply, self.python))
            if reason := next(filter(None, reasons), ""):
                marked.review.setdefault(item.id, reason)
        return round(points * share, 4)

    def _score_statements(self, item: Item, place: int) -> float:
        points, reason, is_doubtful = _earned(self.replies[place], item.points)
        outputs = self.cells[place].outputs
        if reason:
            self.marked.reasons[item.id] = reason
            if not any(output.output_type == "error" for output in outputs):
                outputs.append(_failure(reason))
        if is_doubtful:
            self.marked.review[item.id] = reason
        return points

    def _score_check(self, item: Item, place: int) -> float:
        """The share that the best attempt earns. In a tie, it is the one at the check cell."""
        marked = self.marked
        best = max(self.judged[item.id], key=lambda each: (each.rank, each.attempt.after == place))
        marked.verdicts[item.id], marked.observations[item.id] = best.verdict, best.observations
        report = as_text(best.verdict)
        if best.attempt.after != place:
            report += f"\n\nThis is for `{best.attempt.answer:.80}` elsewhere in the notebook."
        self.cells[place].outputs.append(_stream(report))
        if best.death:
            marked.notes.append(f'The answer to "{item.name}" {best.death}.')
        if best.verdict.review:
            marked.review[item.id] = best.verdict.review
        return best.verdict.score

    def _first_error(self, places: Iterable[int]) -> str:
        """Among these cells, leaving out tests, whose errors can quote what is hidden."""
        errors = (
            self.replies[place].error
            for place in sorted(places)
            if place in self.replies
            and (place not in self.items or self.items[place].kind == "manual")
        )
        return next(filter(None, errors), "")


def _earned(reply: Reply, points: float) -> tuple[float, str, bool]:
    """The points, why some are lost, and whether the test itself may be at fault.

    As in nbgrader, a test that ends in a number awards that many points.
    """
    if reply.error:
        return 0, reply.error, False
    match reply.value:
        case None | True:
            return points, "", False
        case False:
            return 0, "The test ends in False.", False
        case float(value) if value == points:
            return points, "", False
        case float(value) if 0 <= value < points:
            return value, f"The test awards {value:g} of {points:g}.", False
        case float(value):
            return 0, f"The test ends in {value:g}, not in a mark from 0 to {points:g}.", True
    return 0, "The test ends in a coroutine that nobody awaited.", True


def _describe(source: str) -> str:
    return f"The added cell that starts `{source.strip().splitlines()[0]:.40}`"


# nbformat's `new_output` checks each against its schema, which takes longer than running the cell.
def _stream(text: str) -> Any:
    return from_dict({"output_type": "stream", "name": "stdout", "text": text})


def _picture(png: str) -> Any:
    return from_dict({"output_type": "display_data", "data": {"image/png": png}, "metadata": {}})


def _failure(text: str) -> Any:
    return from_dict(
        {"output_type": "error", "ename": "Failed", "evalue": text, "traceback": [text]}
    )
