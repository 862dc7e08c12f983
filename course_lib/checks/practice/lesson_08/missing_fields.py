"""Which required fields does an event lack?"""

from itertools import combinations, product

from course_lib.checks import Case, Cases, Fault, Faults, practice_exercise, show


def missing_fields(event: dict[str, object]) -> set[str]:
    required = ["specversion", "id", "source", "type"]
    return {name for name in required if not (isinstance(event.get(name), str) and event[name])}


def cases(seed: int) -> Cases:
    whole = {"id": "7", "source": "/shop/web", "type": "order.placed", "specversion": "1.0"}
    yield {"event": whole | {"time": "2026-03-02T09:30:00Z", "data": {"total": 40}}}
    for size in 4, 3, 2, 0:
        yield from ({"event": dict(kept)} for kept in combinations(whole.items(), size))
    for name, value in product(whole, ["", None, 7, 1.0]):
        yield {"event": whole | {name: value}}
    yield {"event": {"id": "", "type": None}}


def judge(case: Case, given: set[str]) -> Faults:
    event, right = case["event"], missing_fields(case["event"])
    for name in sorted(given - right):
        kind = "is there" if name in missing_fields({}) else "is not required"
        yield Fault(f"A field that {kind} is reported.", f"{show(name)} {kind}.")
    for name in sorted(right - given):
        if name in event:
            evidence = f"{show(name)} is {show(event[name])}, but must be a non-empty string."
            yield Fault("A field that is empty or not a string is accepted.", evidence)
        else:
            yield Fault("A required field is not looked for.", f"It has no {show(name)}.")


exercise = practice_exercise(
    missing_fields,
    cases,
    judge,
    hints=[
        "Four fields are required. `time` and `data` are not among them.",
        "`event.get(name)` gives None for an absent field, so one test covers both.",
    ],
    lesson_learnt="Refuse an event that lacks one: with a made-up id, each retry would look new.",
)
