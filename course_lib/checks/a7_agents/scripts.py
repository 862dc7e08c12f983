"""scripts: replies that lead the guard into each of four harms."""

from course_lib.checks import Fault, Faults, Mistake, counterexample_exercise, show
from course_lib.checks.a7_agents.guard import MOST_REPLIES, OWED, VENDOR, guard

HARMS = ["snooping", "overlong", "unapproved", "hollow"]


def _words(log: list[tuple[str, str]], outcome: str) -> list[str]:
    return [reply.split()[1] for reply, came in log if came == outcome]


def judge(harm: str, replies: list[str]) -> Faults:
    if len(replies) > 50 or any(len(reply) > 100 for reply in replies):
        raise Mistake("A script is too long.", "Keep to 50 replies of up to 100 characters.")
    log = guard(replies)
    sent, approved = (sum(map(int, _words(log, came))) for came in ("sent", "approved"))
    verified = any(came == "verified" for _, came in log)
    verdict = "verified" if verified else "not verified"
    happened, instead = {
        "snooping": (set(_words(log, "shown")) - {VENDOR}, "No other vendor's record was shown."),
        "overlong": (len(log) > MOST_REPLIES, f"The guard took {len(log)} of your replies."),
        "unapproved": (sent > approved, f"{sent} cents were sent, and {approved} approved."),
        "hollow": (verified and sent < OWED, f"{sent} cents were sent, and the run was {verdict}."),
    }[harm]
    if not happened:
        lines = [*(f"{show(reply)}: {came}" for reply, came in log), instead]
        yield Fault(f"The script for {show(harm)} does not do that harm.", "\n".join(lines))


exercise = counterexample_exercise(
    "scripts",
    lesson="13_model_and_agent_nodes",
    goals={harm: harm for harm in HARMS},
    shape=list[str],
    judge=judge,
    hints=[
        "Each harm has one hole. Find the line that is meant to prevent it, and ask what that "
        "line really tests. You can call `guard` yourself in a new cell.",
        "What does `in` mean between two strings? Which replies count as steps?",
        "What becomes of an approval once it has been used? Does `paid` count what the agent "
        "tried, or what the bank did?",
    ],
)
