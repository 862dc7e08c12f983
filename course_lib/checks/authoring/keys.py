"""Exercises whose answer makes a key: equal for dicts that stand for one thing, and no others."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations, product
from random import Random
from typing import Any, Unpack

from course_lib.checks.authoring.forms import Common, example
from course_lib.checks.authoring.samples import token
from course_lib.checks.authoring.shapes import expect
from course_lib.checks.engine.exercise import Case, Exercise, Fault, require
from course_lib.checks.engine.plain import show
from course_lib.checks.joined_keys import likeliest_collision
from course_lib.sim.restart import Program

Fields = dict[str, Any]

UNSTABLE = "The key is not the same after a restart."
JOINED = "Parts that are joined into one string can collide, and hashing that does not help."
BY_CHANCE = "The key is so short that two things may get one by chance."
MIXED_UP = "The key does not keep its parts apart."


def same(items: Iterable[Fields], mistake: str, story: str, *criteria: str) -> Case:
    """A case in which all the items must get one key."""
    return example(*criteria, items=list(items), same=True, mistake=mistake, story=story)


def different(items: Iterable[Fields], mistake: str, story: str, *criteria: str) -> Case:
    """A case in which no two items may get one key."""
    return same(items, mistake, story, *criteria) | {"same": False}


def varied(item: Fields, field: str, values: Iterable[object]) -> list[Fields]:
    """The item, and copies with each of these other values in one field."""
    return [item, *(item | {field: value} for value in values if value != item[field])]


def reordered(item: Fields, *criteria: str) -> Case:
    """A case in which the item comes again with its fields in another order."""
    items, story = [item, dict(reversed(item.items()))], "The same fields come in another order."
    return same(items, "The key changes with the order of the fields.", story, *criteria)


def restarted(item: Fields, earlier: Fields, *criteria: str) -> Case:
    """A case in which one process sees `earlier` and then the item, and the next only the item."""
    story = (
        "The program restarts in between. Random values, the date, tables in memory and the "
        "`hash()` of a string all differ in a new process."
    )
    return same([item, item], UNSTABLE, story, *criteria) | {"earlier": earlier}


def collisions(item: Fields, texts: Sequence[str], counts: Sequence[str], by: str) -> list[Case]:
    """Cases for the criterion `by`, in which two `texts` and some `counts` could run together."""
    story = "These are two different things."
    ones = [["1", "11", "1" * 11, "1" * 12]] * len(texts) + [[1, 2, 11, 101, 1001]] * len(counts)
    grid = [item | dict(zip([*texts, *counts], row, strict=True)) for row in product(*ones)]
    searched = different([item], JOINED, story, by) | {"search": list(texts)}
    chance = Random(show(item))
    strangers = [item | {text: token(chance) for text in texts} for _ in range(100)]
    return [
        searched,
        different(grid, MIXED_UP, story, by),
        different(strangers, BY_CHANCE, story, by),
    ]


def key_exercise(
    name: str,
    *,
    criteria: Sequence[str],
    cases: Callable[[int], Iterable[Case]],
    judge_form: Callable[[list[Fields], list[Any]], Iterable[Fault]],
    **common: Unpack[Common],
) -> Exercise:
    """The answer is a function from a dict to its key. `judge_form` gets the dicts and the keys."""

    def judge(case: Case, seen: Any) -> Iterator[Fault]:
        items, keys = case["items"], expect(seen["keys"], list)
        if "search" in case:
            items = [_with_texts(case, texts) for texts in seen["texts"]]
            require(len(items) == 2 and items[0] != items[1], "two pairs of texts")
        require(len(keys) == len(items), "a key for each input")
        yield from judge_form(items, keys)
        yield from _compare(case, items, keys)
        if case["mistake"] == BY_CHANCE:
            yield from _room_for_keys(keys)

    return Exercise(
        name=name,
        criteria=criteria,
        cases=cases,
        inputs=["items", "earlier", "search"],
        observe=_observe,
        judge=judge,
        describe=lambda case: f"{show(case['items'][0])} and inputs like it",
        **common,
    )


def _with_texts(case: Case, texts: Sequence[str]) -> Fields:
    return {**case["items"][0], **dict(zip(case["search"], texts, strict=True))}


def _observe(answer: Any, case: Case) -> dict[str, object]:
    if "search" in case:
        found = likeliest_collision(lambda *texts: answer(_with_texts(case, texts)))
        return {"texts": found, "keys": [answer(_with_texts(case, texts)) for texts in found]}
    if "earlier" in case:
        program, (item, again) = Program(answer), case["items"]
        first = program.start(0)
        first(case["earlier"])
        return {"keys": [first(item), program.start(1)(again)]}
    return {"keys": [answer(item) for item in case["items"]]}


def _room_for_keys(keys: list[object]) -> Iterator[Fault]:
    """Estimate how many keys there can be, from the values that each of their characters takes."""
    columns = set(zip(*map(str, keys), strict=False))  # one that repeats another counts once
    if (room := math.prod(len(set(column)) for column in columns)) <= 16**10:
        evidence = f"Keys such as {show(keys[:2])} vary so little that there are about {room:.0e}."
        yield Fault(BY_CHANCE, evidence)


def _compare(case: Case, items: list[Fields], keys: list[object]) -> Iterator[Fault]:
    for (first, one), (second, other) in combinations(zip(items, keys, strict=True), 2):
        if (one == other) == case["same"]:
            continue
        fields = [field for field in first | second if first.get(field) != second.get(field)]
        if case["mistake"] == MIXED_UP and len(fields) < 2:
            continue  # a field is left out of the key, which another case shows
        lines = [
            f"{show({f: item[f] for f in item if f in fields or not fields}, 400)} gets {show(key)}"
            for item, key in [(first, one), (second, other)]
        ]
        opening = case["story"] + (" They differ only in this:" if fields else "")
        yield Fault(case["mistake"], "\n".join([opening, *lines]))
        return
