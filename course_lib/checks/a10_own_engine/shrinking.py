"""Shrink a failing case to the moves and the trouble that its failure needs."""

from collections.abc import Callable, Iterator

from course_lib.checks import Case
from course_lib.checks.a10_own_engine.running import Move
from course_lib.checks.authoring.crossing import shrunk

MOST_RETRIED = 1500  # moves
RUNS_WITH_TROUBLE = 25  # about as many as a short case makes
MOST_FILES = 20  # a case with more is about its size


def shrink(case: Case, fails: Callable[[Case], bool]) -> Case:
    case = shrunk(case, _plainer, fails)
    if "files" in case:
        return shrunk(case, _simpler_invoices, fails)
    if any(move.get("filler") for move in case["moves"]):
        return case  # it fails by its size
    return _fewer_moves(case, fails)


def _plainer(case: Case) -> Iterator[Case]:
    """With no trouble, with one crash in place of two, or with no filler or forced rival."""
    for times in range(case["times"]):
        yield case | {"times": times, "trouble": case["trouble"] if times else ""}
    for mark in "filler", "always":
        if (moves := [move for move in case["moves"] if not move.get(mark)]) != case["moves"]:
            yield case | {"moves": moves}


def _fewer_moves(case: Case, fails: Callable[[Case], bool]) -> Case:
    """Drop moves by ever smaller handfuls, until `MOST_RETRIED` have been made again."""
    moves, size, retried = case["moves"], len(case["moves"]), 0
    while size > 1:
        size = (min(size, len(moves)) + 1) // 2
        for end in range(len(moves), 0, -size):
            fewer = _without(moves, max(0, end - size), end)
            retried += len(fewer) * (1 + RUNS_WITH_TROUBLE * case["times"])
            if fewer and retried < MOST_RETRIED and fails(case | {"moves": fewer}):
                moves = fewer
    return case | {"moves": moves}


def _simpler_invoices(case: Case) -> Iterator[Case]:
    """Without one file, one service's faults or one rival. The other moves finish an invoice."""
    files, faults, moves = case["files"], case.get("faults", {}), case["moves"]
    if len(files) > MOST_FILES:
        return
    for file in files if len(files) > 1 else []:
        kept = [m for m in moves if file not in m["args"] and {"file": file} not in m["args"]]
        yield case | {"files": {f: files[f] for f in files if f != file}, "moves": kept}
    for service in faults:
        yield case | {"faults": {each: faults[each] for each in faults if each != service}}
    for place, move in enumerate(moves):
        if move.get("rival"):
            yield case | {"moves": _without(moves, place, place + 1)}


def _without(moves: list[Move], start: int, end: int) -> list[Move]:
    """A rival that loses the move it was to overlap overlaps no other."""
    return (
        moves[:start]
        + [move | {"rival": False} for move in moves[end : end + 1]]
        + moves[end + 1 :]
    )
