"""false_notices: audit the notifier's record against the books."""

from itertools import permutations
from typing import Any

from course_lib.cases.invoices.services import Message, Posting
from course_lib.checks import Case, Cases, Fault, Faults, diagnose, practice_exercise, show


def false_notices(notices: list[Message], postings: list[Posting]) -> list[Message]:
    def bears_out(posting: Posting, notice: Message) -> bool:
        said = notice.vendor, notice.number, notice.total
        return (posting.vendor, posting.number, posting.total) == said and posting.at <= notice.at

    return [n for n in notices if not any(bears_out(posting, n) for posting in postings)]


def cases(seed: int) -> Cases:
    """Each notice and posting is [at, vendor, number, total]."""
    notice = [5, "Elm", "7", "10.00"]
    changes = [(0, 2), (0, 5), (0, 9), (1, "Fir"), (2, "8"), (3, "99.00")]
    near = [[*notice[:place], value, *notice[place + 1 :]] for place, value in changes]
    for size in 0, 1, 2:
        yield from ({"notices": [notice], "postings": [*some]} for some in permutations(near, size))
    for posting in near:
        yield {"notices": sorted(near), "postings": [posting]}


def _records(case: Case) -> tuple[list[Message], list[Posting]]:
    notices = [Message(at, "ada", v, n, total, None) for at, v, n, total in case["notices"]]
    postings = [
        Posting(at, f"P-{place}", v, n, "2026-03-04", "EUR", total, "clerk", None)
        for place, (at, v, n, total) in enumerate(case["postings"], 1)
    ]
    return notices, postings


def describe(case: Case) -> str:
    def listed(kind: str) -> str:
        rows = [f"`{vendor} {n} for {total} at {at} s`" for at, vendor, n, total in case[kind]]
        return f"the {kind} {', '.join(rows)}" if rows else f"no {kind}"

    return f"{listed('notices')} and {listed('postings')}"


def judge(case: Case, listed: list[Any]) -> Faults:
    notices, postings = _records(case)
    for stray in (item for item in listed if item not in notices):
        yield Fault("The result holds something that is no notice.", f"It holds {show(stray)}.")
    for notice, (at, vendor, number, total) in zip(notices, case["notices"], strict=True):
        totals = [p.total for p in postings if (p.vendor, p.number) == (vendor, number)]
        signs = {
            "A true notice is listed.": notice in listed,
            "A notice that came before its posting is let through.": total in totals,
            "A notice with another total than the books have is let through.": totals,
            "A notice of an invoice that is not in the books is let through.": not totals,
        }
        if (notice in listed) != bool(false_notices([notice], postings)):
            yield Fault(diagnose(signs), f"Look at `{vendor} {number} for {total} at {at} s`.")


exercise = practice_exercise(
    false_notices,
    cases,
    judge,
    call=lambda answer, case: answer(*_records(case)),
    returns=list[Any] | set[Any],
    describe=describe,
    hints=[
        "For each notice, look for one posting that makes it true.",
        "That posting has the notice's vendor, number and total, and is not later than it.",
    ],
    lesson_learnt="Judge a workflow by the services' records, not by the state that it reports.",
)
