"""New, duplicate or conflict, for each event of a stream."""

from itertools import product

from course_lib.checks import Case, Cases, Fault, Faults, compare_with, practice_exercise


def verdicts(events: list[dict[str, object]]) -> list[str]:
    first_data, results = {}, []
    for event in events:
        key = event["source"], event["id"]
        if key not in first_data:
            first_data[key] = event["data"]
            results.append("new")
        else:
            results.append("duplicate" if first_data[key] == event["data"] else "conflict")
    return results


def _event(source: str, event_id: str, total: int) -> dict[str, object]:
    return {"source": source, "id": event_id, "data": {"item": "lamp", "total": total}}


def cases(seed: int) -> Cases:
    first, changed = _event("/web", "1", 40), _event("/web", "1", 90)
    reordered = first | {"data": {"total": 40, "item": "lamp"}}
    for events, mistake in [
        ([first, first], "A repeated event is not called a duplicate."),
        ([first, _event("/web", "2", 40)], "Two events with equal data are taken for one."),
        ([first, _event("/app", "1", 40)], "An id is only unique within its source."),
        ([first, changed], "The same event with other data is a conflict."),
        ([first, changed, first, changed], "A conflict must not replace what was recorded."),
        ([first, reordered], "The same data with its keys in another order is a duplicate."),
    ]:
        yield {"events": events, "mistake": mistake}
    for glue in "::", "", *":/|-_,.# ":
        events = [_event(f"a{glue}b", "c", 40), _event("a", f"b{glue}c", 40)]
        yield {"events": events, "mistake": "Joined keys collide."}
    every = [_event(*parts) for parts in product(["/web", "/app"], "12", [40, 90])]
    yield {"events": every + every[::-1], "mistake": "A verdict is wrong in a longer stream."}


def judge(case: Case, given: list[str]) -> Faults:
    if len(given) != len(case["events"]):
        yield Fault("There is not one verdict for each event.")
    yield from compare_with(verdicts)(case, given)


exercise = practice_exercise(
    verdicts,
    cases,
    judge,
    hints=[
        "A set remembers that a key was seen. You also need to know what came with it.",
        "Keep a dict from the pair to the first data, and write to it only for a new event.",
    ],
    lesson_learnt="The first delivery is the record, and later ones are only compared with it.",
)
