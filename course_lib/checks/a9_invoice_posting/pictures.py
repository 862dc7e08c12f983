"""A failure as one picture: the crash grid above the story that it marks."""

from collections.abc import Sequence
from io import BytesIO

from PIL import Image

from course_lib.cases.invoices import FAULTS
from course_lib.checks.a9_invoice_posting.records import Outcome, Telling
from course_lib.checks.a9_invoice_posting.rules import breaches, facts
from course_lib.checks.a9_invoice_posting.settings import Setting
from course_lib.plots import Picture, plot_crash_grid, plot_story

MOST_ROWS = 12
COLUMNS = {"request": "requests", "posting": "new postings", "notice": "notices"}
BROKEN = "breaks a rule"
SHORTER = {  # so that two mishaps fit beside a row
    FAULTS["lose_reply"]: "loses its reply",
    FAULTS["time_out"]: "is lost",
    FAULTS["go_down"]: "is down",
    FAULTS["commit_and_go_down"]: "acts and goes down",
    "journal: ": "",
    "; then": ";",
}
Run = tuple[str, Outcome]  # under its label


class Stack(Picture):
    """Two pictures, one above the other."""

    def __init__(self, top: Picture, bottom: Picture) -> None:
        super().__init__(top.figure, f"{top.alt} {bottom.alt}")
        self.parts = top, bottom
        self.width, self.height = max(top.width, bottom.width), top.height + bottom.height

    def png(self) -> bytes:
        top, bottom = (Image.open(BytesIO(part.png())) for part in self.parts)
        sheet = Image.new(
            "RGB", (max(top.width, bottom.width), top.height + bottom.height), "white"
        )
        sheet.paste(top)
        sheet.paste(bottom, (0, top.height))
        sheet.save(file := BytesIO(), "png", compress_level=3)
        return file.getvalue()


def plot_failure(setting: Setting, runs: Sequence[Run], outcome: Outcome, told: Telling) -> Picture:
    """The runs that are nearest to the failing one, and its story."""
    expected = _expected(setting, outcome)
    # A lasting fault changes how much may happen, so such runs share a grid only with their like.
    alike = [
        (label, each)
        for label, each in runs
        if each.obstacles == outcome.obstacles and _expected(setting, each) == expected
    ]
    start = max(0, min(alike.index((told.label, outcome)) - MOST_ROWS // 2, len(alike) - MOST_ROWS))
    shown = dict([alike[0], *alike[start : start + MOST_ROWS]]) | {told.label: outcome}
    title = f"The crash grid, showing {len(shown)} of {len(runs)} runs" if len(runs) > 1 else None
    grid = plot_crash_grid(
        {_brief(label): _counts(setting, each) for label, each in shown.items()},
        expected=expected,
        endings={_brief(label): ", ".join(s for _, s in o.endings) for label, o in shown.items()},
        marked=[_brief(told.label)],
        title=title,
    )
    last = told.events[-1][0]
    ends = [(last, "engine", "engine", f"{name}: {state}") for name, state in outcome.endings]
    story = plot_story([*told.events, *ends], hide=["write"], title="The shortest failing story")
    return Stack(grid, story)


def _brief(label: str) -> str:
    for long, short in SHORTER.items():
        label = label.replace(long, short)
    return label


def _counts(setting: Setting, outcome: Outcome) -> dict[str, int]:
    counts = {COLUMNS[kind]: n for kind in COLUMNS if (n := len(facts(outcome, kind)))}
    return counts | {BROKEN: int(any(breaches(setting, outcome)))}


def _expected(setting: Setting, outcome: Outcome) -> dict[str, int]:
    large = sum(sent.large and not sent.trouble for sent in setting.sent)
    most = {"request": large} if large else {}
    most |= {"posting": setting.posts, "notice": setting.posts}
    if outcome.obstacles:  # then less may happen, and only too much is marked
        most = {kind: min(most[kind], len(facts(outcome, kind))) for kind in most}
    return {COLUMNS[kind]: times for kind, times in most.items()} | {BROKEN: 0}
