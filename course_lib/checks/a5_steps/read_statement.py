"""read_statement: a bounded loop over pages, judged from the requests that the bank received."""

import asyncio
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from itertools import cycle, product
from random import Random
from typing import Any, Literal

from course_lib.checks import Case, Cases, Fault, Faults, Mistake, awaitable, diagnose, expect, show
from course_lib.checks.authoring.forms import example, observed_exercise

WHOLE = "reads a whole statement"
BOUND = "keeps to the bound, and says when it was not enough"
CIRCLE = "notices a cursor that comes round again"
ONCE = "gives each line once"

MOST_PAGES = 200  # by the brief
Ending = Literal["complete", "exhausted", "circular"]
Page = tuple[Sequence[object], object]  # its lines' ids, and the cursor of the next


def _case(criterion: str, most: int, *pages: Page) -> Case:
    """Two lines may have one amount, and two copies of a line different ones."""
    cursors = [None, *(following for _, following in pages)]
    book, amounts = {}, cycle([500, 500, 120, 0, 900, -40, 120])
    for cursor, (names, following) in zip(cursors, pages, strict=False):
        lines = [{"id": str(name), "cents": next(amounts)} for name in names]
        book[cursor] = {"lines": lines, "next": following}
    return example(criterion, pages=book, most_pages=most)


def cases(seed: int) -> Cases:
    yield _case(WHOLE, 3, ([2, 1], "b"), ([3], None))
    yield _case(WHOLE, 2, ([], None))
    yield _case(WHOLE, 6, ([], "b"), ([1], "c"), ([], "d"), ([], "e"), ([2], None))
    odd = ["", 0, -1, 2, "2", "02", "None", "null", "L1", "l1", "L1 ", 2**53, 2**53 + 1]
    yield _case(WHOLE, 20, *(([n], cursor) for n, cursor in enumerate([*odd, None], 1)))
    yield _case(WHOLE, 3, (["L1", "l1", "L01", "L1 ", "", "1", "01"], "L1"), (["b"], None))
    for most, lines in product([1, 2, 3], [[1], []]):
        yield _case(BOUND, most, (lines, "b"), ([], "c"), ([2], None))
    for cursor, most, lines in product(["b", 0, ""], [5, 2], [[2], []]):
        yield _case(CIRCLE, most, ([1], cursor), (lines, cursor))
    yield _case(CIRCLE, 6, ([1], "b"), ([2], "c"), ([3], "b"))
    yield _case(BOUND, 2, ([1], "b"), ([2], "c"), ([3], "b"))
    yield _case(ONCE, 3, ([3, 2], "b"), ([2, 1], None))
    yield _case(ONCE, 5, ([1, 2], "b"), ([1, 2], "c"), ([1, 3, 3, 3], "d"), ([2], None))
    yield _case(ONCE, 3, (["", 1, 2, 3, *range(3, 300)], "b"), (["", *range(1, 9)], None))
    chance = Random(seed)
    sizes = [*product([WHOLE, BOUND, CIRCLE, ONCE], [4, 6, 9]), (CIRCLE, MOST_PAGES)]
    for criterion, size in sizes:
        cursors: list[Any] = [chance.choice([n, f"c{n}"]) for n in chance.sample(range(999), size)]
        cursors[-1] = cursors[chance.randrange(2)] if criterion == CIRCLE else None
        numbers = chance.sample(range(1, 999), 3 * size)
        step = 3 if criterion == WHOLE else 1  # otherwise each page repeats a line
        pages = [(numbers[n * step :][: chance.randint(2, 3)], c) for n, c in enumerate(cursors)]
        most = chance.randint(2, size - 1) if criterion == BOUND else MOST_PAGES
        yield _case(criterion, most, *pages)


async def observe(answer: Any, case: Case) -> dict[str, Any]:
    asked: list[object] = []

    async def fetch(cursor: Any) -> object:
        asked.append(cursor)
        if len(asked) > case["most_pages"] + 50:
            evidence = f"It was stopped after {len(asked)} requests: {show(asked[:6])} and so on."
            raise Mistake("The loop has no bound.", evidence)
        if not isinstance(cursor, str | int | None) or cursor not in case["pages"]:
            evidence = f'You asked for {show(cursor)}. Start with None, then use a page\'s "next".'
            raise Mistake("A request has a cursor that the bank never gave.", evidence)
        return await asyncio.sleep(1, deepcopy(case["pages"][cursor]))

    return {"result": await awaitable(answer(fetch, case["most_pages"])), "asked": asked}


def judge(case: Case, seen: Any) -> Faults:
    lines, ending = expect(seen["result"], tuple[list[dict[str, Any]], Ending])
    if not (asked := seen["asked"]):
        raise Mistake("No page is fetched.", "Start with `await fetch(None)`.")
    pages = [case["pages"][cursor] for cursor in asked]
    cursors, cursor = [None, *(page["next"] for page in pages[:-1])], pages[-1]["next"]
    early = cursor not in asked and len(asked) < case["most_pages"]
    of_requests = {
        "The requests do not follow the cursors.": asked != cursors,
        "The loop goes on after the last page.": None in asked[1:],
        "A page is fetched for a second time.": len(set(asked)) < len(asked),
        "More pages are fetched than the bound allows.": len(asked) > case["most_pages"],
        'The loop stops at a cursor such as 0 or "".': early and not cursor,
        "The loop stops at an empty page.": early and not pages[-1]["lines"],
        "The loop stops early.": early,
    }
    due = "complete" if cursor is None else "circular" if cursor in asked else "exhausted"
    sent = [line for page in pages for line in page["lines"]]
    story = f"You asked for {show(asked)}"
    if mistake := diagnose(of_requests):
        yield Fault(mistake, f"{story}. The last of these leads to {show(cursor)}.")
    elif ending != due:
        yield Fault(f'The ending is "{ending}" where it should be "{due}".', f"{story}.")
    elif fault := _wrong_lines(lines, sent):
        yield replace(fault, evidence=f"{story}, and returned {show(lines)}.\n{fault.evidence}")


def _wrong_lines(lines: list[dict[str, Any]], sent: list[dict[str, Any]]) -> Fault | None:
    if any(line not in sent for line in lines):
        return Fault("The result holds something that is not a line of the statement.")
    ids, sent_ids = [line["id"] for line in lines], [line["id"] for line in sent]
    if twice := [name for name in ids if ids.count(name) > 1]:
        return Fault("A line that the bank repeats is counted twice.", f"See {show(twice)}.", ONCE)
    if lost := set(sent_ids) - set(ids):
        return Fault("A line that was fetched is lost.", f"See {show(lost)}.")
    places = list(map(sent_ids.index, ids))
    if places != sorted(places):
        return Fault("The lines are not in the order in which they first came.")
    if lines != [sent[place] for place in places]:
        return Fault("A later copy of a line has replaced the first.", "", ONCE)
    return None


def describe(case: Case) -> str:
    rows = [
        f"\n  {show(cursor)} gives {show([line['id'] for line in page['lines']])}, "
        f"next {show(page['next'])}"
        for cursor, page in case["pages"].items()
    ]
    more = f"\n  and so on, for {len(rows)} pages" if len(rows) > 10 else ""
    return f"most_pages={case['most_pages']}, and a statement in which" + "".join(rows[:10]) + more


exercise = observed_exercise(
    "read_statement",
    lesson="11_branches_and_endings",
    criteria=[WHOLE, BOUND, CIRCLE, ONCE],
    cases=cases,
    inputs=["pages", "most_pages"],
    observe=observe,
    judge=judge,
    describe=describe,
    hints=[
        "A loop over `range(most_pages)` always stops. Which ending fits if it runs to its end?",
        "Remember two things as you go: the cursors that you have used, and the ids that you have.",
        "After each page, keep its new lines first. Then look at its cursor, and compare with "
        "`is None`.",
    ],
)
