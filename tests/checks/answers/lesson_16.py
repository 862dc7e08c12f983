"""Other answers to the practice in lesson 16."""

from course_lib.checks.practice.lesson_16 import check

HOMES = check.exercises["homes"].worked


class Diverged(RuntimeError):
    pass


def by_appending(code, history, perform):
    position = -1

    def call(name):
        nonlocal position
        position += 1
        if position == len(history):
            history.append((name, perform(name)))
        if history[position][0] != name:
            raise Diverged(name)
        return history[position][1]

    return code(call)


def by_name(code, history, perform):
    known = dict(history)
    return code(lambda name: known[name] if name in known else perform(name))


def unchecked(code, history, perform):
    return code(lambda name: history.pop(0)[1] if history else perform(name))


def by_truth(code, history, perform):
    return by_appending(code, [record for record in history if record[1]], perform)


def forgetful(code, history, perform):
    by_appending(code, history, perform)


def whole_records(code, history, perform):
    return code(lambda name: history.pop(0) if history else perform(name))


FORECASTS = {
    "killed before": 1,
    "no key": "needs human",
    "other source": "new",
    "long after": "new",
}

RIGHT = {
    "resume": [by_appending],
    "homes": [{job: home.title() for job, home in HOMES.items()}],
    "forecasts": [FORECASTS],
}

WRONG = {
    "resume": [
        (lambda code, history, perform: code(perform), "performed again"),
        (by_name, "new call is not performed"),
        (unchecked, "allowed to go on"),
        (by_truth, "performed again"),
        (forgetful, "result is not returned"),
        (whole_records, "its own result"),
    ],
    "homes": [
        (HOMES | {"read today's exchange rate": "workflow"}, "Would a replay get the same"),
        (HOMES | {"wait two days": "activity"}, "dies with its worker"),
        (HOMES | {"read a limit from a file": "workflow"}, "edit the file"),
    ],
    "forecasts": [
        (FORECASTS | {"killed before": 0}, "finds no charge"),
        (FORECASTS | {"no key": "completed"}, "repeat be safe"),
        (FORECASTS | {"long after": "duplicate"}, "still remembers"),
    ],
}
