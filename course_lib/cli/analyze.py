"""`course analyze`"""

import json
import sys
from collections.abc import Sequence
from pathlib import Path

from course_lib.bridges.analysis import Analysis, analyze
from course_lib.bridges.durations import typed_durations
from course_lib.bridges.formats import read_workflow
from course_lib.bridges.report import as_data, report


def run(file: Path, as_json: bool, durations: Sequence[str], plot: Path | None) -> None:
    workflow = read_workflow(file)
    analysis = analyze(workflow, typed_durations(durations, workflow.tasks))
    if plot:
        _save_plot(analysis, plot, file)
    print(json.dumps(as_data(analysis), indent=2) if as_json else report(analysis))
    if not as_json and not analysis.times:
        print("\nFor times and the critical path, add --duration NAME=TIME for each task.")
    if plot:
        print(f"Saved the plot as {plot}", file=sys.stderr)


def _save_plot(analysis: Analysis, plot: Path, file: Path) -> None:
    if plot.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise ValueError(f"The plot's name must end in .png, .svg or .pdf, and {plot} does not.")
    if plot.exists() and plot.samefile(file):
        raise ValueError(f"The plot would overwrite {file}, so give it another name.")
    from course_lib.plots.analyses import plot_analysis  # matplotlib is slow to import

    plot_analysis(analysis).save(plot)
