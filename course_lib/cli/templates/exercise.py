"""my_exercise: which ids arrive more than once?"""

from random import Random

from course_lib.checks import Case, Cases, Fault, Faults, example, function_exercise, show

NEIGHBOURS = "finds an id that is repeated at once"
APART = "finds repeats that are far apart"


def cases(seed: int) -> Cases:
    """Smallest first. Each is built around its answer, which only the judge sees."""
    yield example(NEIGHBOURS, ids=["a", "a", "b"], repeated={"a"})
    yield example(APART, ids=["a", "b", "a"], repeated={"a"})
    chance = Random(seed)
    for size in range(3, 10):
        ids = [f"INV-{number}" for number in chance.sample(range(1000), size)]
        repeated = chance.sample(ids, chance.randrange(size))
        doubled = [each for each in ids for _ in range(2 if each in repeated else 1)]
        yield example(NEIGHBOURS, ids=doubled, repeated=set(repeated))
        yield example(APART, ids=ids + repeated, repeated=set(repeated))


def judge(case: Case, found: set[str]) -> Faults:
    for missed in sorted(case["repeated"] - found):
        yield Fault("A repeated id is missing.", f"{show(missed)} arrives more than once.")
    for extra in sorted(found - case["repeated"]):
        yield Fault("An id that is not repeated is reported.", f"{show(extra)} is not repeated.")


exercise = function_exercise(
    "my_exercise",
    lesson="08_events_and_the_dedup_ledger",
    criteria=[NEIGHBOURS, APART],
    cases=cases,
    inputs=["ids"],
    returns=set[str],
    judge=judge,
    hints=["What do you need to remember about earlier ids?", "Keep a set of those you have seen."],
)
