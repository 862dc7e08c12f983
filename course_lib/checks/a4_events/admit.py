"""A ledger whose retention runs from the latest duplicate."""

from copy import deepcopy
from random import Random
from typing import Any, Literal, NamedTuple

from course_lib.checks import Case, Cases, Exercise, Fault, Faults, diagnose, example, expect, show
from course_lib.checks.a4_events.near_twins import ALL_DIFFERENT, NEAR_TWINS
from course_lib.checks.authoring.call_log import TINY
from course_lib.checks.authoring.crossing import dropping
from course_lib.checks.joined_keys import likeliest_collision

VERDICTS = "tells new, duplicate and conflict apart"
FORGETS = "forgets an event on time"
RENEWS = "renews on a duplicate, and never on a conflict"
FREES = "keeps one entry for each remembered event, and no more"


class Delivery(NamedTuple):
    now: float
    source: str
    id: str
    data: Any


BILL, OTHER_BILL = {"cents": 500, "currency": "EUR"}, {"cents": 900, "currency": "EUR"}
A, B, CHANGED = ("/portal", "7", BILL), ("/portal", "8", BILL), ("/portal", "7", OTHER_BILL)
EMPTY: list[object] = [{}, None, "", [], 0, False, "null", "0"]
UNEQUAL: list[tuple[object, object]] = [
    *((one, other) for one in [*EMPTY, BILL] for other in [*EMPTY, BILL] if one != other),
    *NEAR_TWINS,
    *(({one: 1}, {other: 1}) for one, other in NEAR_TWINS),
    (BILL, BILL | {"currency": "USD"}),
    (BILL, BILL | {"note": None}),
    *(([1, 2], other) for other in [[2, 1], [1, 2, 2], [[1], [2]], [1]]),
    *(({name: 1}, {name: 2}) for name in ("id", "time", "timestamp", "_n")),
    ({"a": 1}, [["a", 1]]),
    (0.3, 0.1 + 0.2),
    (10**17, 10**17 + 1),
    (-1, -2),  # their `hash` is the same
]


def _case(criterion: str, *rows: tuple[float, str, str, object], keep: float = 10) -> Case:
    return example(criterion, keep=keep, rows=list(rows))


def cases(seed: int) -> Cases:
    yield _case(VERDICTS, (0, *A), (1, *A), (2, *B), (3, "/mail", "7", BILL))
    yield _case(VERDICTS, (0, *A), (1, *CHANGED), (2, *A), (3, *CHANGED))
    yield _case(VERDICTS, (0, "a", "b", 5), (0, "b", "a", 5))
    for one, other in (BILL, dict(reversed(BILL.items()))), *UNEQUAL:
        forms = {"a": (one, other), "b": (other, one), "c": ({"x": [one]}, {"x": [other]})}
        yield _case(VERDICTS, *((0, "/", id_, data) for id_ in forms for data in forms[id_] * 2))
    for twins in NEAR_TWINS:
        yield _case(VERDICTS, *((0, source, id_, 5) for source in twins for id_ in twins))
    yield _case(VERDICTS) | {"search": True}  # `observe` finds its rows
    for start, keep in (0, 10), (0.75, 2.5), (1_800_000_000, 86_400 * 90), (5, 0.5):
        for age in 2.5 * keep, keep, keep - TINY:
            yield _case(FORGETS, (start, *A), *[(start + age, *A)] * 2, keep=keep)
            yield _case(FORGETS, (start, *A), (start + age, *CHANGED), (start + age, *A), keep=keep)
    yield _case(RENEWS, (0, *A), (TINY, *A), (10, *A))
    yield _case(RENEWS, (0, *A), (8, *A), (16, *A), (25, *A), (34, *A), (44, *A))
    yield _case(RENEWS, (0, *A), (8, *CHANGED), (12, *A))
    for last in A, CHANGED, ("/mail", "1", BILL):
        yield _case(FREES, (0, *B), (5, *A), (10, *last))
    yield _case(FREES, (0, *A), (1, *B), (8, *A), (13, "/mail", "1", 5))
    chance = Random(seed)
    for criterion in [VERDICTS, FORGETS, RENEWS, FREES] * 6:
        keep, time, rows = chance.randrange(20, 90), chance.randrange(2 * 10**9), []
        ids = [str(number) for number in chance.sample(range(100, 999), 3)]
        pauses = {VERDICTS: [0, 1], FORGETS: [0, 0, keep, keep + 7]}  # these need no renewal
        bills = [BILL] if criterion == FREES else [BILL, BILL, OTHER_BILL]
        for _ in range(16):
            time += chance.choice(pauses.get(criterion, [1, keep // 3, keep // 2]))
            rows.append((time, "/mail", chance.choice(ids), chance.choice(bills)))
        yield _case(criterion, *rows, keep=keep)
    for texts in [(text, "b") for text in ALL_DIFFERENT], [("a", text) for text in ALL_DIFFERENT]:
        yield _case(VERDICTS, *((0, *event, 5) for event in texts + texts[:2]))
    yield _case(FREES, *((0, "a", str(number), 5) for number in range(150)), (10, *A))


def observe(answer: Any, case: Case) -> dict[str, Any]:
    def deliver(memory: dict[object, object], row: Delivery) -> object:
        event = {"source": row.source, "id": row.id, "data": deepcopy(row.data)}
        return answer(memory, event, row.now, case["keep"])

    def key_of(source: str, event_id: str) -> object:
        memory: dict[object, object] = {}
        deliver(memory, Delivery(0, source, event_id, BILL))
        return next(iter(memory), None)

    found = [(0, *texts, BILL) for texts in likeliest_collision(key_of)] if "search" in case else []
    memories: list[dict[object, object]] = [{}]
    seen, rows = [], found or case["rows"]
    for row in map(Delivery._make, rows):
        seen.append((deliver(memories[-1], row), len(memories[-1])))
        # State kept anywhere else is spoilt by another ledger, or lost when this one is copied.
        deliver({}, row._replace(data="for another ledger"))
        if len(rows) < 20:
            memories.append(deepcopy(memories[-1]))
    return {"found": found, "seen": seen}


def judge(case: Case, observation: Any) -> Faults:
    """Each verdict has to agree with the answer's own earlier ones."""
    rows = [observation["found"][n] for n in (0, 1)] if "search" in case else case["rows"]
    keep, lines = case["keep"], []
    history: dict[tuple[str, str], list[tuple[Delivery, str]]] = {}
    renewed: dict[tuple[str, str], float] = {}
    for row, (result, size) in zip(map(Delivery._make, rows), observation["seen"], strict=True):
        verdict, event = expect(result, Literal["new", "duplicate", "conflict"]), row[1:3]
        lines.append(f"at {row.now} s, {show(event, 80)} with {show(row.data, 80)}: {verdict}")
        problem = _problem(row, verdict, history.setdefault(event, []), keep)
        history[event].append((row, verdict))
        renewed |= {} if verdict == "conflict" else {event: row.now}
        if FREES in case["criteria"] and not problem:
            live = sum(row.now - time < keep for time in renewed.values())
            what = "holds more than the remembered events" if size > live else "lacks an event"
            if size != live:
                problem = f"`memory` {what}.", f"`len(memory)` is now {size}, and should be {live}."
        if problem:
            yield Fault(problem[0], "\n".join([f"With keep={keep}:", *lines[-12:], problem[1]]))
            return


def _problem(row: Delivery, verdict: str, own: Any, keep: float) -> tuple[str, str] | None:
    """What is wrong with a verdict, given this event's earlier deliveries and their verdicts."""
    if not own:
        why = "This source and id have not come together before. A key has to keep both, exactly."
        return None if verdict == "new" else ("A new event is taken for a known one.", why)
    record = next(earlier for earlier, said in reversed(own) if said != "conflict")
    (last, last_said), age = own[-1], row.now - record.now
    if_known = "duplicate" if row.data == record.data else "conflict"
    if verdict == (if_known if age < keep else "new"):
        return None
    began = next(earlier.now for earlier, said in reversed(own) if said == "new")
    signs = {
        "A conflict renews the record.": row.now - last.now < keep <= age,
        "An event is still known after exactly `keep` seconds.": age == keep,
        "An event is remembered for too long.": age > keep,
        "A duplicate does not renew the record.": verdict == "new" and row.now - began >= keep,
        "An event is forgotten too soon.": verdict == "new",
        "A conflict replaces the record.": last_said == "conflict",
        "Data that differ are taken for the same.": verdict == "duplicate",
        "The order of the data's keys makes a conflict.": repr(row.data) != repr(record.data),
    }
    why = f"It was last new or a duplicate {age} s ago, with {show(record.data, 80)}."
    return diagnose(signs, "Equal data is taken for a conflict."), why


def describe(case: Case) -> str:
    if "search" in case:
        return "sources and ids that hold punctuation and control characters"
    return f"keep={case['keep']} and (now, source, id, data) = {show(case['rows'])}"


exercise = Exercise(
    name="admit",
    lesson="08_events_and_the_dedup_ledger",
    criteria=[VERDICTS, FORGETS, RENEWS, FREES],
    cases=cases,
    inputs=["keep", "rows", "search"],
    observe=observe,
    judge=judge,
    describe=describe,
    shrink=dropping("rows", most=160),
    same_mistake=True,
    hints=[
        "For each event you need its first data, and one time. Which time?",
        "Forget first, then decide. A forgotten event then needs no case of its own.",
        "`memory = {...}` makes a new dict that the caller never sees. Delete from the one you "
        "were given, after listing the keys that have to go.",
    ],
)
