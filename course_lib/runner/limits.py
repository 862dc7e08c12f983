"""A limit on how often calls start. A semaphore limits something else: how many overlap."""

import asyncio
from collections import deque

from course_lib.graph import Seconds


class RateLimiter:
    """Lets at most `calls` callers through in any `per` seconds, first come first served."""

    def __init__(self, calls: int, per: Seconds) -> None:
        if not (isinstance(calls, int) and calls >= 1 and per > 0):
            raise ValueError(f"a rate is 1 or more calls per more than 0 s, not {calls} per {per}.")
        self.calls, self.per = calls, per
        self._loop: asyncio.AbstractEventLoop | None = None

    async def wait(self) -> None:
        """Return as soon as one more call fits into the window."""
        loop = asyncio.get_running_loop()
        if loop is not self._loop:  # each simulation has its own loop, and its own clock
            self._loop, self._queue = loop, asyncio.Lock()
            self._starts: deque[Seconds] = deque(maxlen=self.calls)
        async with self._queue:
            if len(self._starts) == self.calls:
                await asyncio.sleep(self._starts[0] + self.per - loop.time())
            self._starts.append(loop.time())

    async def __aenter__(self) -> None:
        await self.wait()

    async def __aexit__(self, *error: object) -> None:
        """Nothing to give back: a call counts from its start, however soon it ends."""
