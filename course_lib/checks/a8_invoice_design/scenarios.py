"""scenarios: the outcomes under which the payment workflow does harm."""

from course_lib.checks import Fault, Faults, Mistake, counterexample_exercise, diagnose, show
from course_lib.checks.a8_invoice_design.design.stories import in_words
from course_lib.checks.a8_invoice_design.harms import PAYMENT
from course_lib.graph import did_you_mean
from course_lib.plots import plot_path
from course_lib.workflow import Rehearsal, rehearse

HARMS = {
    "unconfirmed": "pays into an account that nobody confirmed",
    "twice": "may pay twice",
    "stalled": "reaches no End",
}


def judge(harm: str, given: dict[str, str]) -> Faults:
    names = [node.name for node in PAYMENT.nodes if node.outcomes]
    for name, outcome in given.items():
        if name not in names:
            evidence = f"{show(name)} is none of {show(names)}.{did_you_mean(name, names)}"
            raise Mistake("A scenario names something that has no outcomes.", evidence)
        if outcome not in (ways := [*PAYMENT[name].outcomes, *PAYMENT[name].mishaps]):
            evidence = f"{show(name)} cannot end as {show(outcome)}, only as one of {show(ways)}."
            raise Mistake("A scenario gives a node an outcome that it does not have.", evidence)
    path = rehearse(PAYMENT, given)
    if reason := diagnose(_harmless(path)[harm]):
        idle = ", ".join(show(name) for name in given if name not in path.ran)
        note = f"\nYou gave an outcome to {idle}, which did not run." if idle else ""
        evidence = f"For {show(harm)} you gave {show(given)}.\n{in_words(path)}{note}"
        yield Fault(reason, evidence, picture=lambda: plot_path(PAYMENT, path))


def _harmless(path: Rehearsal) -> dict[str, dict[str, bool]]:
    """For each harm, the reasons why a path may not do it, and whether they hold for this one."""
    payments = {"transfer", "wire", "cheque"} & path.ran.keys()
    paid = {name for name in payments if path.ran[name] in ("done", "unknown")}
    confirmed = path.ran["details"] == "same" or path.ran.get("call_back") == "approved"
    return {
        "unconfirmed": {
            "No money goes to a bank account in this scenario.": paid <= {"cheque"},
            "The account that is paid is the known one, or was confirmed.": confirmed,
        },
        "twice": {
            "At most one payment is tried in this scenario.": len(payments) < 2,
            "A payment that is known to have failed moved no money.": len(paid) < 2,
        },
        "stalled": {"The workflow comes to a proper ending in this scenario.": not path.stalled},
    }


exercise = counterexample_exercise(
    "scenarios",
    lesson="07_from_narrative_to_graph",
    goals=HARMS,
    shape=dict[str, str],
    judge=judge,
    hints=[
        "Work backwards. Which node does the harm, and which arrows lead into it?",
        "There are two ways to pay through the bank, and they were not written alike. Compare "
        "what leads into them, and what leads out.",
        "For the stall, look for an outcome whose only follower also needs something else.",
    ],
)
