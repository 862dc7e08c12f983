"""cut_off: which steps were in the middle of a call when the journal ended?"""

from itertools import product

from course_lib.checks import Case, Cases, Fault, Faults, practice_exercise, show
from course_lib.store import Entry

RESULTS = ["done", "refused", "error", "timed_out", "interrupted"]


def cut_off(journal: list[Entry]) -> set[str]:
    last_kind = {entry.step: entry.kind for entry in journal}
    return {step for step, kind in last_kind.items() if kind == "started"}


def cases(seed: int) -> Cases:
    """Each history of one step, alone and then with each history of another in its midst."""
    histories = [["started"], *(["started", result] for result in RESULTS)]
    histories += [["started", "timed_out", *retry] for retry in histories] + [["asked"]]
    for others, kinds in product([[], *histories], histories):
        charge, risk = [("charge", kind) for kind in kinds], [("risk", kind) for kind in others]
        yield {"journal": charge[:1] + risk + charge[1:]}


def _entries(case: Case) -> list[Entry]:
    return [Entry(at, step, kind) for at, (step, kind) in enumerate(case["journal"])]


def judge(case: Case, given: set[str]) -> Faults:
    right = cut_off(_entries(case))
    for step in sorted(given - right):
        evidence = f"No call of {show(step)} is waiting for its result."
        yield Fault("A step with no open call is listed.", evidence)
    for step in sorted(right - given):
        evidence = f"The latest call of {show(step)} has no result."
        yield Fault("A call that was cut off is missing.", evidence)


exercise = practice_exercise(
    cut_off,
    cases,
    judge,
    call=lambda answer, case: answer(_entries(case)),
    describe=lambda case: f"the journal `{', '.join(map(' '.join, case['journal']))}`",
    hints=[
        "Steps run side by side, so the journal's last line is not the only one that counts.",
        "A step can start several times. Only its own latest entry matters.",
    ],
    lesson_learnt="An intent with no result is all that a crash leaves behind.",
)
