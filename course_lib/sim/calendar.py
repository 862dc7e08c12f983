"""A calendar clock for a Store, which keeps pace with virtual time."""

import asyncio

from course_lib.sim.loop import VirtualLoop


class Calendar:
    """Call it for the time. It goes on from one `simulate` to the next, as real days do."""

    def __init__(self, start: float = 0) -> None:
        self._start = start
        self._loop: asyncio.AbstractEventLoop | None = None

    def __call__(self) -> float:
        loop = asyncio._get_running_loop()  # None between simulations, when no time passes
        if loop is not self._loop and isinstance(loop, VirtualLoop):
            self._start, self._loop = self._now(), loop
        return self._now()

    def _now(self) -> float:
        return self._start + (self._loop.time() if self._loop else 0)

    def skip(self, seconds: float) -> None:
        """Let time pass while no simulation runs."""
        self._start += seconds
