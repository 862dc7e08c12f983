"""Cross generated worlds with faults, so that every pair is tried, and shrink what fails.

A world is described by one value for each feature. A feature's first value is its plain one.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from random import Random
from typing import Any, TypeVar

T = TypeVar("T")
Features = Mapping[str, Sequence[Hashable]]
World = dict[str, Any]
Shrinker = Callable[[World, Callable[[World], bool]], World]


def plain(features: Features) -> World:
    """The world in which nothing is unusual."""
    return {name: values[0] for name, values in features.items()}


def crossed(
    features: Features,
    faults: Iterable[T],
    chance: Random,
    fits: Callable[[World, T], bool] = lambda world, fault: True,
) -> Iterator[tuple[World, T]]:
    """A few worlds for each fault, in which it meets every value of every feature.

    `fits` is false where one part of the story would hide another, as when the invoice is turned
    away before the call that is to fail. A value that does not fit even by itself is left out.
    """
    usual = plain(features)
    for fault in faults:
        unmet = [
            (name, value)
            for name, values in features.items()
            for value in values[1:]
            if fits(usual | {name: value}, fault)
        ]
        while unmet:
            chance.shuffle(unmet)
            chosen: World = {}
            for name, value in unmet:
                if name not in chosen and fits(usual | chosen | {name: value}, fault):
                    chosen[name] = value
            unmet = [pair for pair in unmet if pair not in chosen.items()]
            yield usual | chosen, fault


def sampled(features: Features, chance: Random) -> World:
    """Any world. Each feature is plain at least half of the time, or few stories would get far."""
    return {
        name: chance.choice(values) if chance.random() < 0.5 else values[0]
        for name, values in features.items()
    }


def plainer(world: World, features: Features) -> Iterator[World]:
    """The world with each of its unusual features made plain in turn."""
    return (
        world | {name: usual} for name, usual in plain(features).items() if world[name] != usual
    )


def shorter(items: Sequence[T]) -> Iterator[list[T]]:
    """The list without each of its items in turn."""
    return ([*items[:place], *items[place + 1 :]] for place in range(len(items)))


def shrunk(failing: T, simpler: Callable[[T], Iterable[T]], fails: Callable[[T], bool]) -> T:
    """Take the first simpler one that still fails, until there is none."""
    for candidate in simpler(failing):
        if fails(candidate):
            return shrunk(candidate, simpler, fails)
    return failing


def shrinking(simpler: Callable[[World], Iterable[World]]) -> Shrinker:
    """For `shrink=`: from a function that gives the cases one step simpler than a case."""
    return lambda case, fails: shrunk(case, simpler, fails)


def dropping(*entries: str, most: int = 1000) -> Shrinker:
    """For `shrink=`: drop items from these lists or dicts of a case, for as long as it fails.

    One with more than `most` items is left whole: it is about its size, and slow to try.
    """

    def simpler(case: World) -> Iterator[World]:
        for name in filter(case.__contains__, entries):
            whole = case[name] if len(case[name]) <= most else []
            for rest in shorter(list(whole.items()) if isinstance(whole, dict) else whole):
                yield case | {name: type(whole)(rest)}

    return shrinking(simpler)
