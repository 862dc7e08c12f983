"""A failure as one picture: its story, below a grid of the runs that were tried beside it."""

from collections import Counter
from collections.abc import Collection

from course_lib import plots
from course_lib.checks.a9_invoice_posting.mishaps import WORDS, Plan, in_words
from course_lib.checks.a9_invoice_posting.records import Run
from course_lib.checks.engine.exercise import Drawing
from course_lib.plots import Picture
from course_lib.plots.drawing.stack import Stack

MOST_ROWS = 8
COLUMNS = {"ask": "requests", "post": "new postings", "send": "notices"}
SHORTER = {  # so that two mishaps fit beside a row
    WORDS["refuse"]: "is refused",
    WORDS["refuse_all"]: "and all else is refused",
    WORDS["lose_reply"]: "loses its reply",
    WORDS["time_out"]: "is lost",
    WORDS["go_down"]: "is down",
    WORDS["commit_and_go_down"]: "acts and goes down",
    "journal: ": "",
    "; then": ";",
}


def plot_failure(by_plan: dict[Plan, Run], failing: Collection[Plan], plan: Plan) -> Drawing:
    """The story of that plan. Where an effect is repeated, a grid shows which mishaps repeat it."""
    runs = list(by_plan.items())
    run, calm = by_plan[plan], _counts(runs[0][1])
    story = plot_run(run)
    repeated = any(times > max(1, calm[name]) for name, times in _counts(run).items())
    if not plan or runs[0][0] or not repeated:
        return story
    alike = [each for each, other in runs[1:] if each in failing or _counts(other) == calm]
    start = max(0, min(alike.index(plan) - MOST_ROWS // 2, len(alike) - MOST_ROWS))
    shown = {_brief(each): by_plan[each] for each in [(), *alike[start : start + MOST_ROWS]]}
    shown[_brief(plan)] = run
    grid = plots.plot_crash_grid(
        {label: _counts(each) for label, each in shown.items()},
        endings={label: ", ".join(e.state for e in each.endings) for label, each in shown.items()},
        marked=[_brief(plan)],
        title=f"The crash grid, showing {len(shown)} of {len(runs)} runs",
    )
    return Stack(grid, story)


def plot_run(run: Run) -> Picture:
    """Where there are several instances, each arrow says whose it is."""
    events = []
    for at, sender, receiver, text, *rest, whose in run.events:
        named = len(run.endings) > 1 and whose and sender != receiver
        events.append((at, sender, receiver, f"{whose}: {text}" if named else text, *rest))
    events += [(events[-1][0], "engine", "engine", f"{e.instance}: {e.state}") for e in run.endings]
    return plots.plot_story(events, hide=["write"], title="The story that fails")


def _brief(plan: Plan) -> str:
    label = in_words(plan)
    for long, short in SHORTER.items():
        label = label.replace(long, short)
    return label


def _counts(run: Run) -> Counter[str]:
    return Counter(COLUMNS[effect.call] for effect in run.effects)
