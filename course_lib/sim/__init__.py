"""Virtual time: really run asyncio code, without waiting for it."""

from course_lib.sim.calendar import Calendar
from course_lib.sim.interleavings import Interleaving, TooManyInterleavings, explore, play, turn
from course_lib.sim.loop import block
from course_lib.sim.simulation import Deadlock, simulate
from course_lib.sim.trials import Trial, trial
from course_lib.sim.watchdog import Stuck

__all__ = [
    "Calendar",
    "Deadlock",
    "Interleaving",
    "Stuck",
    "TooManyInterleavings",
    "Trial",
    "block",
    "explore",
    "play",
    "simulate",
    "trial",
    "turn",
]
