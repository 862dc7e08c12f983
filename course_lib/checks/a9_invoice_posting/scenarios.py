"""Cases for the checks that inject faults: a world, its mishaps, and how to cross the two."""

from collections.abc import Callable, Sequence
from functools import partial
from random import Random
from typing import Any

from course_lib.checks import Case, Cases, example
from course_lib.checks.a9_invoice_posting import worlds
from course_lib.checks.a9_invoice_posting.mishaps import (
    CRASH,
    EFFECTS,
    TRANSIENT,
    Mishap,
    faults_of,
)
from course_lib.checks.a9_invoice_posting.worlds import AT_ONCE, LARGE, PLAIN, SIBLING, SOON
from course_lib.checks.authoring import crossing
from course_lib.checks.authoring.crossing import World

READ, EXTRACT, SEARCH = "files.read", "extraction.extract", "accounts.search"
ASK, POST, SEND = EFFECTS
ROUTE = [READ, EXTRACT, SEARCH, ASK, POST, SEND]  # the calls that a right workflow makes, in order
INPUTS = ["uploads", "books", "booked", "managers", "collide", "mishaps", "sweeps", "service"]
IN_PAIRS = ["setbacks", "in_recovery"]  # the sweeps that give pairs of mishaps
NO_YES = [["rejects", "rejects, then approves"], ["approves too late", "stays silent"]]


def scenario(
    criterion: str,
    chance: Random,
    *mishaps: Mishap,
    sweeps: Sequence[str] = (),
    service: str = "",
    **world: Any,
) -> Case:
    """A world with those features and mishaps. Sweeps add only mishaps of `service`, if named."""
    case = example(criterion, seed=chance.getrandbits(32), sweeps=list(sweeps), service=service)
    return _in_world(case | {"mishaps": list(map(tuple, mishaps))}, PLAIN | world)


def _in_world(case: Case, world: World) -> Case:
    return case | worlds.generate(world, case["seed"]) | {"world": world}


def crossed_with_faults(
    criterion: str, chance: Random, calls: Sequence[str], features: Sequence[str]
) -> Cases:
    """Each fault of these calls, in worlds that between them have each kind of each feature.

    A transient fault changes nothing, so it shares its stories with a fault of a later call.
    """
    faults = [Mishap(call, fault) for call in calls for fault in faults_of(call)]
    transient = [fault for fault in faults if fault.what in TRANSIENT]
    kinds = _kinds(chance, features)
    met: set[tuple[Mishap, tuple[str, Any]]] = set()

    def unmet(fault: Mishap, world: World) -> set[tuple[Mishap, tuple[str, Any]]]:
        unusual = world.items() - crossing.plain(kinds).items()
        return {(fault, feature) for feature in unusual} - met if _fits(world, fault) else set()

    for fault in reversed(faults):
        earlier = [each for each in transient if each.where in ROUTE[: ROUTE.index(fault.where)]]
        left = {
            name: [usual, *(v for v in values if (fault, (name, v)) not in met)]
            for name, (usual, *values) in kinds.items()
        }
        for world, _ in crossing.crossed(left, [fault], chance, _fits):
            best = max(earlier, key=lambda each: len(unmet(each, world)), default=None)
            plan = [best, fault] if best and unmet(best, world) else [fault]
            met.update(*(unmet(each, world) for each in plan))
            large = any(each.where == ASK for each in plan)
            yield scenario(criterion, chance, *plan, **_world_of(world, large))


def crossed_with_crashes(criterion: str, chance: Random, features: Sequence[str]) -> Cases:
    """Crashes, in the same kinds of world."""
    kinds = _kinds(chance, features)
    # Only here can a restart come between two uploads that both found the books empty.
    kinds["rival"][-1] = chance.choice([worlds.SAME_FILE, worlds.COPY, worlds.REDATED]), SOON
    for world, _ in crossing.crossed(kinds, [Mishap(READ, CRASH)], chance, _fits):
        yield scenario(criterion, chance, sweeps=["late_crashes"], **_world_of(world))


def lost_then_refused(criterion: str, chance: Random) -> Cases:
    """The invoice is posted, and only asking will tell: the reply is lost, and repeats refused."""
    case = partial(scenario, criterion, chance, Mishap(POST, "lose_reply"))
    yield case(Mishap(POST, "refuse", 1), sweeps=["every_fault"], service="accounts")
    yield case(Mishap(POST, "refuse", 2), others=worlds.SOME_OTHERS, second=SIBLING, when=AT_ONCE)


def at_random(criterion: str, chance: Random) -> Case:
    """Any world, with two faults or with a fault and a crash."""
    world = crossing.sampled(worlds.FEATURES, chance) | {"vendor": ""}
    for name in ["document", "clerk"]:  # which mostly end a story before it has begun
        world[name] = world[name] if chance.random() < 0.3 else PLAIN[name]
    calls = chance.sample([*ROUTE, POST, "accounts.find"], 2)
    mishaps = [
        Mishap(call, chance.choice([f for f in faults_of(call) if f != "keep_throttling"]), place)
        for call, place in zip(calls, [0, chance.randrange(2)], strict=True)
    ]
    if chance.random() < 0.5:
        mishaps[1] = Mishap("", CRASH, chance.randrange(8, 40))
    return scenario(criterion, chance, *mishaps, **world)


def _kinds(chance: Random, names: Sequence[str]) -> dict[str, list[Any]]:
    """The features, with one value by chance for each kind that a right workflow treats alike."""
    pick = chance.choice
    kinds: dict[str, list[Any]] = {
        "document": [pick(worlds.UNREADABLE), pick(list(worlds.INVALID))],
        "clerk": [pick([worlds.CLERK, worlds.CLERK_REDATED]), worlds.CLERK_OTHER_TOTAL],
        "others": [worlds.SOME_OTHERS],
        "amount": [pick([worlds.AT, worlds.ZERO]), worlds.BELOW],
        "manager": [*map(pick, NO_YES), "approves at the last hour"],
        "rival": [
            (worlds.REPRICED, AT_ONCE),
            (SIBLING, AT_ONCE),
            (pick([worlds.SAME_FILE, worlds.COPY]), worlds.LATER),
        ],
        "second": [SIBLING],
        "when": [AT_ONCE],
        "uploader": ["Ada"],
        "events": [worlds.SAME_ID],
    }
    return {name: [PLAIN.get(name), *kinds[name]] for name in names}


def _world_of(kinds: World, large: bool = False) -> World:
    world = PLAIN | kinds
    if rival := world.pop("rival", None):
        world["second"], world["when"] = rival
    if world["amount"] == worlds.SMALL and (large or world["when"] == SOON):
        world["amount"] = LARGE  # so that the first upload is still waiting
    return world


def _fits(kinds: World, mishap: Mishap) -> bool:
    """Whether a right workflow gets far enough to meet the mishap, and every feature."""
    world, far = _world_of(kinds), ROUTE.index
    needs, stops = [mishap.where], [SEND if mishap.what in (*TRANSIENT, CRASH) else mishap.where]
    if world["document"]:
        needs += [READ]
        stops += [READ if world["document"] in worlds.UNREADABLE else EXTRACT]
    if world["clerk"] or world["others"]:
        needs += [SEARCH]
        stops += [SEARCH] if world["clerk"] else []
    if worlds.completed(world)["second"]:
        needs += [POST if mishap.what == CRASH else SEARCH]
    if any(kinds.get(name, PLAIN[name]) != PLAIN[name] for name in ["amount", "manager"]):
        needs += [ASK]
        stops += [ASK] if any(world["manager"] in each for each in NO_YES) else []
    waits = mishap.where == ASK or world["manager"] != PLAIN["manager"] or world["when"] == SOON
    if waits and world["amount"] == worlds.BELOW:
        return False
    return max(map(far, needs)) <= min(map(far, stops))


def shrink(case: Case, fails: Callable[[Case], bool]) -> Case:
    """The case without each mishap and each unusual feature that its failure does not need."""
    return crossing.shrunk(case, _simpler, fails)


def _simpler(case: Case) -> Cases:
    world, mishaps = case["world"], case["mishaps"]
    faults = [mishap for mishap in mishaps if Mishap(*mishap).what != CRASH]
    if case["sweeps"]:
        yield case | {"sweeps": case["sweeps"][:-1]}
    yield from (case | {"mishaps": fewer} for fewer in crossing.shorter(mishaps))
    if faults != mishaps:  # a crash point's number means nothing in another world
        yield case | {"mishaps": faults, "sweeps": ["every_crash"]}
    alone = world | {name: PLAIN[name] for name in ["second", "when", "uploader", "events"]}
    for plainer_world in [alone, *crossing.plainer(world, worlds.FEATURES)]:
        if worlds.completed(plainer_world) != worlds.completed(world):
            yield _in_world(case, plainer_world)
