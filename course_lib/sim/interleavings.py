"""Run asyncio code once for every order in which its tasks can pass their marked points."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextvars import ContextVar
from itertools import count, pairwise
from typing import Any, NamedTuple

from course_lib.sim.loop import block
from course_lib.sim.simulation import simulate
from course_lib.sim.watchdog import Stuck

MOST_INTERLEAVINGS = 2000
MOST_TURNS = 200  # in one run
MOMENT, YEAR = 0.001, 365 * 24 * 3600

Scenario = Callable[[], Awaitable[Any]]
Chooser = Callable[[Sequence[str]], int | None]  # which of these tasks goes next; None ends the run


class Turn(NamedTuple):
    """A task passed a marked point."""

    task: str
    action: str


class Interleaving(NamedTuple):
    """One run: the turns in the order taken, and what the scenario returned or raised."""

    turns: list[Turn]
    result: Any = None
    error: BaseException | None = None

    @property
    def switches(self) -> int:
        """How often one task's turn is followed by another's."""
        return sum(before.task != after.task for before, after in pairwise(self.turns))

    def __str__(self) -> str:
        return ", ".join(f"{task} {action}" for task, action in self.turns)


class TooManyInterleavings(Exception):
    """The scenario is past a limit of `explore`. `found` holds the runs made until then."""

    def __init__(self, message: str, found: list[Interleaving]) -> None:
        super().__init__(message)
        self.found = found


async def turn(action: str | Callable[[], str]) -> None:
    """Mark a point at which another task may get in first.

    `action` says what the task does next. A function is called once the turn has come, so it can
    quote a shared value. Outside `explore` and `play`, this only lets the other tasks run.
    """
    gate = _gate.get()
    await (gate.wait(action) if gate else asyncio.sleep(0))


def explore(scenario: Scenario, *, most: int = MOST_INTERLEAVINGS) -> list[Interleaving]:
    """Every interleaving of `scenario()`, which must set up its shared state afresh each time.

    Raises TooManyInterleavings past `most` of them, or past MOST_TURNS turns in one.
    """
    found: list[Interleaving] = []
    plan: list[int] = []
    choices: list[tuple[int, int]] = []  # in this run: what was chosen, and out of how many

    def follow_plan(tasks: Sequence[str]) -> int | None:
        wanted = plan[len(choices)] if len(choices) < len(plan) else 0
        # Tasks started from a set, as by `as_completed`, may not line up as they did last time.
        choices.append((min(wanted, len(tasks) - 1), len(tasks)))
        return choices[-1][0] if len(choices) <= MOST_TURNS else None

    while len(found) < most:
        run = play(scenario, follow_plan)
        if len(choices) > MOST_TURNS:
            raise TooManyInterleavings(f"one run takes more than {MOST_TURNS} turns.", found)
        found.append(run)
        while choices and choices[-1][0] + 1 == choices[-1][1]:
            choices.pop()
        if not choices:
            return found
        plan = [chosen for chosen, _ in choices]
        plan[-1] += 1
        choices.clear()
    raise TooManyInterleavings(f"there are more than {most:,} interleavings.", found)


def play(scenario: Scenario, choose: Chooser) -> Interleaving:
    """One run, in which `choose` is asked whenever every task is waiting."""
    if not callable(scenario):
        if asyncio.iscoroutine(scenario):
            scenario.close()
        raise TypeError("A scenario is an async function. Write its name, without calling it.")
    turns: list[Turn] = []

    async def main() -> Any:
        _gate.set(_Gate(choose, turns))
        return await scenario()

    try:
        return Interleaving(turns, simulate(main()))
    except Stuck:
        raise  # every other run would use up its time as well
    except (Exception, asyncio.CancelledError) as error:
        return Interleaving(turns, error=error)


class _Gate:
    """Holds tasks at their marked points, and lets them through one at a time."""

    def __init__(self, choose: Chooser, turns: list[Turn]) -> None:
        self.choose, self.turns = choose, turns
        self.loop, self.main = asyncio.get_running_loop(), asyncio.current_task()
        self.waiting: list[tuple[str, asyncio.Future[None]]] = []
        self.names: dict[object, str] = {}
        self.numbers = count(1)

    async def wait(self, action: str | Callable[[], str]) -> None:
        name, go = self.name(), self.loop.create_future()
        if not self.waiting:
            self.open_later()
        self.waiting.append((name, go))
        await go
        self.turns.append(Turn(name, action() if callable(action) else action))

    def open_later(self) -> None:
        """A virtual timer fires only when all else waits. The leap in between ends every sleep,
        because a turn may take any time at all, and so a sleep keeps no task out of its way.
        """
        self.loop.call_later(MOMENT, block, YEAR)
        self.loop.call_later(MOMENT, self.loop.call_later, MOMENT, self.open)

    def open(self) -> None:
        self.waiting = [(name, go) for name, go in self.waiting if not go.cancelled()]
        if not self.waiting or not self.main or self.main.done():
            return
        chosen = self.choose([name for name, _ in self.waiting])
        if chosen is None:
            self.main.cancel()
            return
        self.waiting.pop(chosen)[1].set_result(None)
        if self.waiting:
            self.open_later()

    def name(self) -> str:
        """The current task's name. asyncio's own numbering would differ from run to run."""
        task = asyncio.current_task()
        if task and task not in self.names:
            given = task.get_name()
            self.names[task] = f"task {next(self.numbers)}" if given.startswith("Task-") else given
        return self.names[task]


_gate: ContextVar[_Gate | None] = ContextVar("gate", default=None)
