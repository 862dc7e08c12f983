"""Other answers to the practice of lesson 08."""

from course_lib import DedupLedger

REQUIRED = {"id", "source", "specversion", "type"}
PREDICTIONS = {
    "schedule": "Duplicate",
    "forged": "conflict",
    "late_retry": "new",
    "double_click": "new",
    "restart": "duplicate",
}


def looking_back(key=lambda e: (e["source"], e["id"]), data=lambda e: e["data"], which=0):
    def verdict(event, earlier):
        same = [data(other) for other in earlier if key(other) == key(event)]
        return "new" if not same else "duplicate" if same[which] == data(event) else "conflict"

    return lambda events: [verdict(event, events[:place]) for place, event in enumerate(events)]


def by_the_ledger(events):
    with DedupLedger(":memory:") as ledger:
        return [ledger.admit(e["source"], e["id"], e["data"]).outcome for e in events]


RIGHT = {
    "missing_fields": [
        lambda event: list(REQUIRED - {k for k, v in event.items() if type(v) is str and v})
    ],
    "verdicts": [looking_back(), by_the_ledger],
    "predictions": [PREDICTIONS],
}

WRONG = {
    "missing_fields": [
        (lambda event: REQUIRED - set(event), "empty or not a string"),
        (lambda event: {name for name in REQUIRED if not event.get(name)}, '"id" is 7'),
        (lambda event: {*REQUIRED, "time"} - set(event), '"time" is not required'),
        (lambda event: {"id", "source"} - set(event), "is not looked for"),
    ],
    "verdicts": [
        (looking_back(key=lambda e: e["id"]), "only unique within its source"),
        (looking_back(key=lambda e: e["data"]), "equal data are taken for one"),
        (looking_back(key=lambda e: f"{e['source']}/{e['id']}"), "Joined keys collide"),
        (looking_back(data=lambda e: None), "is a conflict"),
        (looking_back(data=lambda e: str(e["data"])), "keys in another order"),
        (looking_back(which=-1), "must not replace"),
    ],
    "predictions": [
        (PREDICTIONS | {"double_click": "duplicate"}, "what an order is"),
        (PREDICTIONS | {"late_retry": "duplicate"}, "after `forget`"),
        (PREDICTIONS | {"forged": "new"}, "used this source and id first"),
    ],
}
