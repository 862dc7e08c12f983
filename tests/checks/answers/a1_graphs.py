"""Other answers to assignment 1."""

import inspect
from itertools import pairwise

import networkx as nx

from course_lib import GraphError, Registry, resolve_levels, topo_sort, validate_dag
from course_lib.checks.graphs import graph


def network(tasks):
    return nx.DiGraph({name: task["deps"] for name, task in tasks.items()}).reverse()


def story(**changes):
    deps = {
        "archive": "post fetch",
        "post": "convert approve",
        "approve": "screen match",
        "screen": "parse",
        "match": "orders convert",
        "convert": "rates parse",
        "parse": "fetch",
        "rates": "",
        "orders": "",
        "fetch": "",
    }
    return {job: {"deps": tuple(names.split())} for job, names in (deps | changes).items()}


def edges(tasks):
    return [(dep, name) for name in tasks for dep in tasks[name]["deps"]]


def broken_by_position(tasks, order):
    place = {name: number for number, name in enumerate(order)}
    return [[a, b] for a, b in edges(tasks) if b in place and place.get(a, len(order)) > place[b]]


def broken_among_listed(tasks, order):
    return {(a, b) for a, b in broken_by_position(tasks, order) if a in order}


def broken_with_absent_last(tasks, order):
    return broken_by_position(tasks, order + [n for n in topo_sort(tasks)[::-1] if n not in order])


def ancestry(tasks):
    return {name: {"deps": nx.ancestors(network(tasks), name)} for name in tasks}


def blocked_recursively(tasks, failed):
    for name in dependants(tasks, failed):
        yield name
        yield from blocked_recursively(tasks, name)


def dependants(tasks, failed):
    return {name for name in tasks if failed in tasks[name]["deps"]}


def blocked_in_passes(passes, agree=any, order=list):
    def blocked_by(tasks, failed):
        lost = {failed}
        for name in order(tasks) * passes:
            if tasks[name]["deps"] and agree(dep in lost for dep in tasks[name]["deps"]):
                lost.add(name)
        return lost - {failed}

    return blocked_by


def blocked_two_deep(tasks, failed):
    direct = dependants(tasks, failed)
    return direct.union(*(dependants(tasks, name) for name in direct))


def blocked_in_later_levels(tasks, failed):
    levels = resolve_levels(tasks)
    place = next(number for number, level in enumerate(levels) if failed in level)
    return {name for level in levels[place + 1 :] for name in level}


def blocked_by_part_of_a_name(tasks, failed):
    return below(tasks, [n for n in tasks if any(dep in failed for dep in tasks[n]["deps"])])


def required(fn):
    return fn.__code__.co_varnames[: fn.__code__.co_argcount - len(fn.__defaults__ or ())]


def wiring(deps_of=required, validate=validate_dag):
    def wire(functions):
        registry = Registry()
        for fn in functions:
            registry.task(deps=deps_of(fn))(fn)
        validate(registry)
        return registry

    return wire


def required_by_commas(fn):
    parts = [part.strip() for part in str(inspect.signature(fn)).split(")")[0][1:].split(",")]
    return [part.split(":")[0] for part in parts if "=" not in part and part not in ("", "*", "/")]


def wire_overwriting(functions):
    tasks = {fn.__name__: {"deps": required(fn), "fn": fn} for fn in functions}
    validate_dag(tasks)
    return tasks


def wire_by_known_names(functions):
    names = [fn.__name__ for fn in functions]
    return wiring(lambda fn: [p for p in inspect.signature(fn).parameters if p in names])(functions)


def wire_checking_early(functions):
    return [wiring()(functions[: count + 1]) for count in range(len(functions))][-1]


def wire_comparing_neighbours(functions):
    if any(a.__name__ == b.__name__ for a, b in pairwise(functions)):
        raise ValueError("twice")
    return wire_overwriting(functions)


def refusing_cycles_of(*lengths):
    def validate(tasks):
        net = network(tasks)
        if len(net) > len(tasks) or any(len(cycle) in lengths for cycle in nx.simple_cycles(net)):
            raise ValueError("cannot run")

    return validate


FOOLING = {
    "fewest_first": {"a": {"deps": []}, "b": {"deps": ["a", "a"]}, "c": {"deps": ["b"]}},
    "outwards": graph("d", "a -> b -> c -> d", "a -> d"),
    "squeeze_in": graph("d", "a", "a -> b -> c -> d"),
}


def below(tasks, names):
    return set(names).union(*(nx.descendants(network(tasks), name) for name in names))


def above(tasks, names):
    return set(names).union(*(nx.ancestors(network(tasks), name) for name in names))


def rerun_by_levels(tasks, changed, wanted):
    keep = below(tasks, changed) & above(tasks, wanted)
    return tuple(name for level in resolve_levels(tasks) for name in level[::-1] if name in keep)


def rerun_like_make(tasks, changed, wanted):
    def build(name):
        earlier = [step for dep in tasks[name]["deps"] for step in build(dep)]
        return [*earlier, name] if earlier or name in changed else []

    return [step for name in wanted for step in build(name)]


def rerun_in_one_pass(tasks, changed, wanted):
    stale = set(changed).union(*(blocked_in_passes(1)(tasks, name) for name in changed))
    return [name for name in rerun_by_levels(tasks, changed, wanted) if name in stale]


def triage_by_components(tasks, longest=None):
    net = network(tasks)
    unknown = {name for name in tasks if set(tasks[name]["deps"]) - set(tasks)}
    cyclic = {name for cycle in nx.simple_cycles(net, longest) for name in cycle}
    reasons = dict.fromkeys(below(tasks, unknown | cyclic), "behind")
    return reasons | dict.fromkeys(cyclic, "cycle") | dict.fromkeys(unknown, "unknown")


def triage_renaming(old, new):
    def triage(tasks):
        reasons = {n: new if r == old else r for n, r in triage_by_components(tasks).items()}
        return {name: reason for name, reason in reasons.items() if reason}

    return triage


def triage_by_validator(tasks):
    try:
        validate_dag(tasks)
    except GraphError as error:
        return dict.fromkeys(error.tasks, "unknown" if "not a task" in str(error) else "cycle")
    return {}


def triage_by_peeling_both_ends(tasks):
    reasons = triage_by_components(tasks)
    cyclic = [name for name in reasons if reasons[name] == "cycle"]
    between = below(tasks, cyclic) & above(tasks, cyclic)
    return {n: "cycle" if r == "behind" and n in between else r for n, r in reasons.items()}


def triage_by_back_edges(tasks):
    """One search, which misses a cycle that runs through a task that it has finished with."""
    seen, cyclic = set(), set()

    def visit(name, path):
        if name in path:
            cyclic.update(path[path.index(name) :])
        elif name in tasks and name not in seen:
            seen.add(name)
            for dep in tasks[name]["deps"]:
                visit(dep, [*path, name])

    for name in tasks:
        visit(name, [])
    reasons = triage_by_components(tasks).items()
    return {n: "behind" if r == "cycle" and n not in cyclic else r for n, r in reasons}


def triage_counting_repeats(tasks):
    repeating = [n for n in tasks if len(set(tasks[n]["deps"])) < len(tasks[n]["deps"])]
    return dict.fromkeys(repeating, "behind") | triage_by_components(tasks)


def triage_ignoring_case(tasks):
    return triage_by_components({n: {"deps": [d.lower() for d in tasks[n]["deps"]]} for n in tasks})


RIGHT = {
    "invoice_run": [story(), {job: task | {"fn": print} for job, task in story().items()}],
    "broken_edges": [broken_by_position],
    "blocked_by": [
        blocked_recursively,
        lambda tasks, failed: blocked_in_passes(len(tasks))(tasks, failed),
        lambda tasks, failed: nx.descendants(network(tasks), failed),
    ],
    "wire": [wiring()],
    "counterexamples": [FOOLING],
    "rerun_plan": [rerun_by_levels, lambda *given: list(dict.fromkeys(rerun_like_make(*given)))],
    "triage": [triage_by_components],
}

WRONG = {
    "invoice_run": [
        (story(parse="fetch rates"), "does not use"),
        (story(screen="parse match"), "does not use"),
        (story(fetch="parse", parse=""), "wrong way"),
        (story(parse="scans"), "not the name of a job"),
        (story(lunch=""), "not in the story"),
        (story() | {"post": ...}, "still to do"),
        (story() | {"parse": ["fetch"]}, "not declared as a task"),
        (story() | {"parse": {"deps": "fetch"}}, "should be a `list[str]`"),
        (story(post="approve"), "not handed everything"),
    ],
    "broken_edges": [
        (lambda *given: {(b, a) for a, b in broken_by_position(*given)}, "wrong way round"),
        (lambda *given: broken_by_position(*given)[:1], "A broken edge is missing"),
        (lambda tasks, order: edges(tasks), "that the order keeps"),
        (lambda t, o: {(b, a) for a, b in pairwise(o) if b in t[a]["deps"]}, "edge is missing"),
        (lambda t, o: broken_by_position(ancestry(t), o), "not an edge of the graph"),
        (lambda t, o: o[0] and broken_by_position(t, o), "IndexError"),
        (broken_among_listed, "goes unnoticed"),
        (broken_with_absent_last, "left out is taken to break"),
    ],
    "blocked_by": [
        (lambda tasks, failed: tasks[failed]["deps"], "before the failure"),
        (lambda tasks, failed: below(tasks, [failed]), "failed task is counted"),
        (blocked_in_passes(1), "indirect"),
        (blocked_in_passes(2), "An indirect dependant"),
        (blocked_in_passes(1, all, topo_sort), "direct dependant is missing"),
        (
            blocked_in_passes(2, order=lambda tasks: [*tasks, *reversed(tasks)]),
            "An indirect dependant",
        ),
        (blocked_by_part_of_a_name, "failed task is counted"),
        (lambda t, failed: nx.descendants(nx.DiGraph(edges(t)), failed), "NetworkXError"),
        (blocked_two_deep, "An indirect dependant"),
        (blocked_in_later_levels, "can still run"),
        (dependants, "Direct dependants are right; indirect ones are missing."),
    ],
    "wire": [
        (wiring(lambda fn: sorted(required(fn))), "parameters' order"),
        (wiring(lambda fn: fn.__code__.co_varnames, len), "not one of the parameters"),
        (wiring(lambda fn: list(inspect.signature(fn).parameters)), "taken for a dependency"),
        (wiring(required_by_commas), "sound graph are refused"),
        (wiring(validate=len), "cannot run is accepted"),
        (wiring(validate=refusing_cycles_of(1, 2)), "cannot run is accepted"),
        (wiring(validate=refusing_cycles_of(2, 3)), "needs itself"),
        (lambda fns: wiring()(fns) or None, "an empty list of functions"),
        (wiring(validate=refusing_cycles_of(*range(20))), "cannot run is accepted"),
        (wire_comparing_neighbours, "one name are accepted"),
        (wire_overwriting, "one name are accepted"),
        (wire_by_known_names, "setting is taken for a dependency"),
        (wire_checking_early, "sound graph are refused"),
        (lambda fns: {n: {"deps": t["deps"]} for n, t in wiring()(fns).items()}, "own function"),
    ],
    "counterexamples": [
        (FOOLING | {"outwards": graph("a -> b -> a")}, "one that could run"),
        (FOOLING | {"outwards": {"a": {"deps": ["b"]}}}, "not a task"),
        (FOOLING | {"squeeze_in": graph("a -> b -> c -> d -> e")}, "1 to 4 tasks"),
        (FOOLING | {"fewest_first": ...}, "still to do"),
        (FOOLING | {"outwards": graph("a -> b -> c", "a -> c")}, "sorts this graph correctly"),
    ],
    "rerun_plan": [
        (lambda tasks, changed, wanted: topo_sort(tasks), "up to date runs again"),
        (lambda t, c, w: [n for n in topo_sort(t) if n in below(t, c)], "nobody asked for"),
        (lambda t, c, w: [n for n in rerun_by_levels(t, c, w) if n not in c], "A changed task"),
        (lambda t, c, w: rerun_by_levels(t, c[:1], w), "missing from the plan"),
        (lambda t, c, w: rerun_by_levels(t, c, w[:1]), "missing from the plan"),
        (lambda t, c, w: set(rerun_by_levels(t, c, w)), "a set has no order"),
        (lambda t, c, w: rerun_by_levels(t, c or t, w), "up to date runs again"),
        (lambda t, c, w: rerun_by_levels(t, c, w or t), "nobody asked for"),
        (rerun_in_one_pass, "is declared before"),
        (rerun_like_make, "runs twice"),
        (lambda t, c, w: [n for n in t if n in rerun_by_levels(t, c, w)], "before its dependency"),
    ],
    "triage": [
        (triage_by_validator, 'not reported as "unknown"'),
        (triage_renaming("behind", None), "behind a problem is missing"),
        (triage_renaming("behind", "unknown"), "that it does not list"),
        (triage_renaming("cycle", "behind"), 'not reported as "cycle"'),
        (triage_renaming("cycle", "loop"), '"loop"'),
        (lambda tasks: triage_by_components(tasks, 4), 'not reported as "cycle"'),
        (triage_ignoring_case, 'not reported as "unknown"'),
        (triage_by_back_edges, 'not reported as "cycle"'),
        (triage_counting_repeats, "twice does no harm"),
        (triage_by_peeling_both_ends, "put on a cycle"),
        (triage_renaming("behind", "cycle"), "put on a cycle"),
    ],
}
