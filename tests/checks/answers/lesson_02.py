from collections import defaultdict


def by_searching(tasks):
    return {name: {other for other in tasks if name in tasks[other]["deps"]} for name in tasks}


def no_entry_for_leaves(tasks):
    needed_by = defaultdict(list)
    for name, task in tasks.items():
        for dep in task["deps"]:
            needed_by[dep].append(name)
    return needed_by


def keeps_the_last(tasks):
    last = {dep: [name] for name, task in tasks.items() for dep in task["deps"]}
    return {name: last.get(name, []) for name in tasks}


def one_shared_list(tasks):
    shared = [name for name, task in tasks.items() for _ in task["deps"]]
    return dict.fromkeys(tasks, shared)


def ends_as_lists(tasks):
    roots = [name for name in tasks if tasks[name]["deps"] == []]
    return [roots, [name for name, users in by_searching(tasks).items() if not users]]


def never_both(tasks):
    roots, leaves = map(set, ends_as_lists(tasks))
    return roots, leaves - roots


def everything_else_is_a_leaf(tasks):
    roots = set(ends_as_lists(tasks)[0])
    return roots, set(tasks) - roots


def registering(deps, fn, name="exposure"):
    return lambda agents: agents.task(deps=deps, name=name)(fn)


async def at_stake(holdings, concentration):
    return sum(holdings.values()) * concentration


def as_a_plain_entry(agents):
    agents["exposure"] = {
        "deps": ("risk", "collect"),
        "fn": lambda share, holdings: round(share * sum(holdings.values())),
    }


async def registers_when_awaited(agents):
    as_a_plain_entry(agents)


RIGHT = {
    "dependants": [by_searching],
    "roots_and_leaves": [ends_as_lists],
    "add_exposure": [as_a_plain_entry, registering(["collect", "risk"], at_stake)],
}

WRONG = {
    "dependants": [
        (lambda tasks: {name: tasks[name]["deps"] for name in tasks}, "not the dependants"),
        (no_entry_for_leaves, "has no entry"),
        (one_shared_list, "same list"),
        (
            lambda tasks: {name: [*users] * 2 for name, users in by_searching(tasks).items()},
            "twice",
        ),
        (keeps_the_last, "A dependant is missing"),
    ],
    "roots_and_leaves": [
        (lambda tasks: ends_as_lists(tasks)[::-1], "swapped"),
        (lambda tasks: ([*tasks][:1], [*tasks][-1:]), "A leaf is missing"),
        (everything_else_is_a_leaf, "is called a leaf"),
        (never_both, "both root and leaf"),
    ],
    "add_exposure": [
        (registering(["collect", "risk"], at_stake, None), 'added "at_stake"'),
        (registering(["risk", "collect"], at_stake), "in that order"),
        (registers_when_awaited, "a plain `def`"),
        (registering(["risk"], at_stake), "one argument for each"),
        (registering(["holdings", "concentration"], at_stake), "not a task"),
        (registering(["collect"], lambda held: max(held.values())), "not among its `deps`"),
        (
            registering(["collect", "risk", "news"], lambda held, share, _: at_stake(held, share)),
            "does not use",
        ),
        (registering(["collect", "risk"], lambda held, share: share), "not the total value"),
    ],
}
