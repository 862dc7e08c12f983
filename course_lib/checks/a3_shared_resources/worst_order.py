"""The student supplies the interleaving that makes every worker pay."""

from functools import partial
from random import Random

from course_lib.checks import Case, Cases, Fault, Faults, example, function_exercise, show
from course_lib.checks.a3_shared_resources.claims import turns_taken
from course_lib.plots import plot_interleaving
from course_lib.sim.interleavings import Turn

TWO, MANY = "makes two workers pay", "makes any number of workers pay"
WORKERS = "north south east west night weekend backup remote North late late2 relief"
GIVES_UP = {
    "looks": "A worker looks when the invoice is already claimed.",
    "checks": "A worker's claim is overwritten before it checks.",
}


def cases(seed: int) -> Cases:
    yield example(TWO, workers=["north", "south"])
    chance = Random(seed)
    for size in 2, 2, 2, 3, 3, 4, 5, 7, 12:
        yield example(TWO if size == 2 else MANY, workers=chance.sample(WORKERS.split(), size))


def judge(case: Case, order: list[str]) -> Faults:
    if strangers := [name for name in order if name not in case["workers"]]:
        yield Fault("The order holds a name that is no worker's.", f"It has {show(strangers[0])}.")
    turns = turns_taken(case["workers"], order)
    for worker in case["workers"]:
        if Turn(worker, "pays") not in turns:
            yield _why_not(worker, turns)


def _why_not(worker: str, turns: list[Turn]) -> Fault:
    own = [at for at, taken in enumerate(turns) if taken.task == worker]
    last = max(own, default=0)
    claimers = [task for task, action in turns[:last] if action == "claims"]
    picture = partial(plot_interleaving, turns, legend=f"{worker} gives up")
    if claimers and claimers[-1] != worker and (mistake := GIVES_UP.get(turns[last].action)):
        why = f"In turn {last + 1}, {worker} finds the claim of {claimers[-1]}, and gives up."
        return Fault(mistake, why, picture=partial(picture, wrong=[last]))
    why = f"{worker} gets {len(own)} of the 4 turns that it needs in order to pay."
    return Fault("The order ends before every worker has paid.", why, picture=picture)


exercise = function_exercise(
    "worst_order",
    lesson="05_races",
    criteria=[TWO, MANY],
    cases=cases,
    inputs=["workers"],
    returns=list[str],
    judge=judge,
    hints=[
        "A worker can give up in two places. What must it see at each of them to carry on?",
        "What is the last moment at which a worker can look and still find no claim?",
        "Between one worker's claim and its own check, which turns may the others take?",
    ],
)
