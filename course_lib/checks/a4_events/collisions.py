"""Two different events that get one key. The judge makes both keys."""

from course_lib.checks import Fault, Faults, counterexample_exercise, show
from course_lib.checks.a4_events import joiners

NUDGES = {
    "stripped": "What does this function throw away?",
    "doubled": "In a run of bars, how would a reader know which one is the delimiter?",
    "escaped": "The bar is taken care of. Is every other special character?",
    "counted": "How would a reader know where the number ends?",
}


def judge(name: str, events: list[tuple[str, str]]) -> Faults:
    keys = {event: getattr(joiners, name)(*event) for event in events}
    if len(events) != 2:
        yield Fault("A collision takes exactly two events.", f"{name} has {show(events)}.")
    elif not all(events[0] + events[1]):
        yield Fault("An event has an empty source or id.", f"{name} has {show(events)}.")
    elif events[0] == events[1]:
        evidence = f"For {name} both are {show(events[0])}. That is a duplicate, and no collision."
        yield Fault("The two events are one and the same.", evidence)
    elif len(set(keys.values())) > 1:
        lines = [f"`{name}{show(event)}` is `{show(key)}`" for event, key in keys.items()]
        yield Fault("The two events get different keys.", "\n".join([*lines, NUDGES[name]]))


exercise = counterexample_exercise(
    "collisions",
    lesson="08_events_and_the_dedup_ledger",
    goals={name: f"breaks {name}" for name in NUDGES},
    shape=list[tuple[str, str]],
    judge=judge,
    hints=[
        "Work backwards. Write down a key, and look for two ways to read it as a source and an id.",
        "Try parts that begin or end with a character that means something to the function.",
        "You can also search: put every short source and id over a few characters into a dict by "
        "their key. For `counted`, short ones will not do. Why not?",
    ],
)
