"""Order the slots of each column so that few links cross, then line up the linked ones."""

from bisect import bisect_right, insort
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from statistics import fmean, median


@dataclass(eq=False)
class Slot:
    """Room in a column: for a box, or for arrows that pass through."""

    width: float = 0
    height: float = 0
    below: float = 0  # extra room under a box, for arrows that run backwards
    is_box: bool = False
    before: list["Slot"] = field(default_factory=list, repr=False)
    after: list["Slot"] = field(default_factory=list, repr=False)
    drop: dict["Slot", float] = field(default_factory=dict, repr=False)  # to pass under these
    y: float = 0


Column = list[Slot]


def untangle(columns: list[Column]) -> list[Column]:
    """Sweep to and fro, sorting by the neighbours' mean place. A tie keeps the declared order."""
    best, fewest = list(columns), crossings(columns)
    for sweep in range(12):
        if fewest == 0:
            break
        forwards = sweep % 2 == 0
        steps = range(len(columns)) if forwards else range(len(columns) - 1, -1, -1)
        for fixed, free in pairwise(steps):
            columns[free] = _sorted_beside(columns[free], columns[fixed], forwards)
        if sweep >= 2:
            _swap_neighbours(columns, on_ties=sweep % 4 == 2)
        if (now := crossings(columns)) < fewest:
            best, fewest = list(columns), now
    return best


def _sorted_beside(column: Column, fixed: Column, forwards: bool) -> Column:
    place = {slot: index for index, slot in enumerate(fixed)}
    linked = {slot: links for slot in column if (links := slot.before if forwards else slot.after)}
    moved = iter(sorted(linked, key=lambda slot: fmean(place[other] for other in linked[slot])))
    return [next(moved) if slot in linked else slot for slot in column]


def _swap_neighbours(columns: list[Column], on_ties: bool) -> None:
    place = {slot: index for column in columns for index, slot in enumerate(column)}

    def tangles(upper: Slot, lower: Slot) -> int:
        sides = (upper.before, lower.before), (upper.after, lower.after)
        return sum(place[a] > place[b] for ours, theirs in sides for a in ours for b in theirs)

    for number, column in enumerate(columns):
        column = columns[number] = list(column)
        for index in range(len(column) - 1):
            upper, lower = column[index : index + 2]
            now = tangles(upper, lower)
            if now and tangles(lower, upper) < now + on_ties:
                column[index : index + 2] = lower, upper
                place[lower], place[upper] = index, index + 1


def crossings(columns: Sequence[Column]) -> int:
    """How many pairs of links cross."""
    total = 0
    for left, right in pairwise(columns):
        place = {slot: index for index, slot in enumerate(right)}
        seen: list[int] = []
        for slot in left:
            for end in sorted(place[other] for other in slot.after):
                total += len(seen) - bisect_right(seen, end)
                insort(seen, end)
    return total


def align(columns: Sequence[Column], gap: float) -> None:
    """Give each slot a y, as level with its neighbours as the order allows."""
    inside = {slot for column in columns for slot in column}
    for column in columns:
        _settle(column, [0] * len(column), gap)
    for sweep in range(9):
        forwards = sweep % 2 == 0
        for column in columns if forwards else reversed(columns):
            _settle(column, [_wish(slot, forwards, inside) for slot in column], gap)


def _wish(slot: Slot, forwards: bool, inside: set[Slot]) -> float:
    for side in (slot.before, slot.after) if forwards else (slot.after, slot.before):
        if others := [other for other in side if other in inside and slot not in other.drop]:
            return median(other.y + slot.drop.get(other, 0) for other in others)
    return slot.y


def _settle(column: Column, wishes: Sequence[float], gap: float) -> None:
    """Put slots where they wish. Those that would collide move as a block, to its mean wish."""
    spacing = [
        a.height / 2 + a.below + b.height / 2 + (7, max(8, gap * 2 / 3), gap)[a.is_box + b.is_box]
        for a, b in pairwise(column)
    ]
    offsets = list(accumulate(spacing, initial=0.0))
    blocks: list[list[float]] = []
    for wish, offset in zip(wishes, offsets, strict=False):
        blocks.append([wish - offset])
        while len(blocks) > 1 and fmean(blocks[-2]) > fmean(blocks[-1]):
            blocks[-2:] = [blocks[-2] + blocks[-1]]
    bases = [base for block in blocks for base in [fmean(block)] * len(block)]
    for slot, base, offset in zip(column, bases, offsets, strict=False):
        slot.y = base + offset
