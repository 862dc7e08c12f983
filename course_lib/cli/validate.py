"""`course validate`: run a notebook from the top in a new kernel, and report its checks."""

import re
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellTimeoutError, DeadKernelError

SECONDS_A_CELL = 30
CHECK_IMPORT = re.compile(r"^from (course_lib\.checks\.[\w.]+) import .*\bcheck\b", re.MULTILINE)


class Result(NamedTuple):
    name: str
    headline: str
    passed: bool = False
    score: float = 0
    points: float = 0


def run(notebook: Path) -> int:
    document = _read(notebook)
    sources = "\n".join(cell.source for cell in document.cells if cell.cell_type == "code")
    imported = CHECK_IMPORT.search(sources)
    if not imported:
        raise ValueError(f"{notebook} imports no `check`. Was its first code cell deleted?")
    exercises = import_module(imported[1]).check.exercises
    _execute(document, notebook.parent)
    found = {result.name: result for cell in document.cells for result in _results(cell)}
    results = [found.get(name) or _missing(name) for name in exercises]
    for result in results:
        marks = f"{result.score * result.points:.3g} / {result.points:g}" if result.points else ""
        print(f"{marks:>9}  {result.headline}")
    summary = f"{sum(result.passed for result in results)} of {len(results)} checks pass"
    if possible := sum(result.points for result in results):
        earned = sum(result.score * result.points for result in results)
        summary += f": {earned:.4g} of the {possible:g} points that can be checked here"
    print(f"\n{summary}.")
    return int(not all(result.passed for result in results))


def _missing(name: str) -> Result:
    return Result(name, f'{name}: not run. Its cell, `check("{name}", ...)`, is missing.')


def _read(path: Path) -> Any:
    try:
        return nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise ValueError(f"{path} cannot be read as a notebook: {error!s:.200}") from None


def _execute(document: Any, folder: Path) -> None:
    """Run every cell, leaving out each one that hangs or kills the kernel."""
    running: list[Any] = []
    while True:
        for cell in document.cells:
            if cell.cell_type == "code":
                cell.outputs = []
        client = NotebookClient(
            document,
            kernel_name="python3",
            timeout_func=_seconds_for,
            allow_errors=True,
            skip_cells_with_tag="",
            shutdown_kernel="immediate",
            extra_arguments=["--IPKernelApp.log_level=ERROR"],  # or it warns about its own sockets
            on_cell_execute=lambda cell, cell_index: running.append(cell),
            resources={"metadata": {"path": str(folder)}},
        )
        try:
            client.execute()
            return
        except (CellTimeoutError, DeadKernelError) as error:
            hung = isinstance(error, CellTimeoutError)
            culprit = running[-1]
            what = f"ran for more than {_seconds_for(culprit)} s" if hung else "killed the kernel"
            print(f"Left out a cell that {what}: {culprit.source.strip().splitlines()[0]}")
            document.cells = [cell for cell in document.cells if cell is not culprit]


def _seconds_for(cell: Any) -> int:
    """A check stops a hanging answer itself, and a long one must not fail on a slow machine."""
    return SECONDS_A_CELL * (4 if cell.source.startswith("check(") else 1)


def _results(cell: Any) -> Iterator[Result]:
    """What became of each check in a cell that has run."""
    points = cell.metadata.get("nbgrader", {}).get("points", 0)
    called = re.match(r"""check\(["'](\w+)""", cell.source)
    for output in cell.get("outputs", []):
        if check := output.get("metadata", {}).get("course_check"):
            headline = output.data["text/plain"].splitlines()[0]
            passed = check["state"] in ("passed", "well formed")
            known = 0 if check["keyed"] else points  # only the instructor's key can award these
            yield Result(check["name"], headline, passed, check["score"], known)
        elif called and output.get("ename", "CheckFailed") != "CheckFailed":
            headline = f"{called[1]}: not run. {output.ename}: {output.evalue:.200}"
            yield Result(called[1], headline, points=points)
