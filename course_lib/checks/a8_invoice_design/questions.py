"""step_kinds and endings: questions whose keys stay with the instructor."""

from course_lib.checks import quiz
from course_lib.workflow import TERMINAL_STATES

STEPS = "read_scan add_up find_vendor check_number convert check_limit set_status write_email"
SITUATIONS = "anvil bolts cable drill easel files glue hinge"

step_kinds = quiz(
    "step_kinds",
    lesson="07_from_narrative_to_graph",
    choices=dict.fromkeys(STEPS.split(), ["pure", "read", "effect"]),
    nudges=dict.fromkeys(
        STEPS.split(),
        "Go by what the step does, not by its name. Is anything outside it different once it "
        "has run? If not, could the same input give another result tomorrow?",
    ),
    hints=[
        "First ask whether anything outside the step is different once it has run.",
        "If nothing is, ask whether the step's result depends on its input alone.",
    ],
)

endings = quiz(
    "endings",
    lesson="07_from_narrative_to_graph",
    choices=dict.fromkeys(SITUATIONS.split(), TERMINAL_STATES),
    nudges=dict.fromkeys(
        SITUATIONS.split(),
        "Go by how things stand at the end, not by the first thing that went wrong. Is all "
        "known and tidy? Was the work done? If not, who or what stopped it?",
    ),
    hints=[
        "A terminal state tells its reader how things stand at the end, and what is left to do.",
        "Read the table of the six states in lesson 07 again. A state may fit several situations.",
    ],
)
