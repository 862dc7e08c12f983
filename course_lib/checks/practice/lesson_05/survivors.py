"""Whose findings are left in a file after a race?"""

from functools import partial
from itertools import permutations

from course_lib.checks import Case, Cases, Fault, Faults, Mistake, practice_exercise, show
from course_lib.plots import plot_interleaving


def survivors(turns: list[tuple[str, str]]) -> set[str]:
    in_file: set[str] = set()
    copies = {}
    for agent, action in turns:
        if action == "reads":
            copies[agent] = in_file
        else:
            in_file = copies[agent] | {agent}  # a new set, so the copies stay as they were
    return in_file


def cases(seed: int) -> Cases:
    """Every order of one, two and three agents. Each reads first, and then writes."""
    for agents in ["risk"], ["risk", "news"], ["risk", "news", "trend"]:
        for order in dict.fromkeys(permutations(agents * 2)):
            acts = ["writes" if agent in order[:at] else "reads" for at, agent in enumerate(order)]
            yield {"turns": list(zip(order, acts, strict=True))}


def judge(case: Case, given: set[str]) -> Faults:
    turns, right = case["turns"], survivors(case["turns"])
    for agent in sorted(given - right):
        if (agent, "writes") not in turns:
            raise Mistake("The result holds a name that is no agent's.", f"It is {show(agent)}.")
        later = range(turns.index((agent, "writes")), len(turns))
        at = next(at for at in later if agent not in survivors(turns[: at + 1]))
        why = f"In turn {at + 1}, {turns[at][0]} replaces the whole file with its own copy, "
        why += f"and that copy has nothing from {agent}."
        picture = partial(plot_interleaving, turns, wrong=[at], legend=f"erases {agent}")
        yield Fault("A finding that was overwritten is counted.", why, picture=picture)
    for agent in sorted(right - given):
        last = turns[-1][0]
        why = "it writes last" if agent == last else f"it was in the copy that {last} read"
        there = f"The finding of {agent} is there at the end: {why}."
        yield Fault("A finding that is still in the file is missing.", there)


exercise = practice_exercise(
    survivors,
    cases,
    judge,
    picture=lambda case: plot_interleaving(case["turns"]),
    hints=[
        "Act it out on paper. What does each agent hold between its read and its write?",
        "Keep the names in the file, and for each agent the names that it saw. A write replaces "
        "the first with the second, plus the agent's own name.",
    ],
    lesson_learnt="A write does not add to the file. It puts back the file as the writer last saw "
    "it, so whatever was written since that read is gone.",
)
