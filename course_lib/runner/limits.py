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
        self._starts: deque[Seconds] = deque(maxlen=calls)
        self._queue = asyncio.Lock()

    async def wait(self) -> None:
        """Return as soon as one more call fits into the window."""
        now = asyncio.get_running_loop().time
        async with self._queue:
            if len(self._starts) == self.calls:
                # The cap is for a limiter that outlives its event loop, and so its clock.
                await asyncio.sleep(min(self._starts[0] + self.per - now(), self.per))
            self._starts.append(now())

    async def __aenter__(self) -> None:
        await self.wait()

    async def __aexit__(self, *error: object) -> None:
        """Nothing to give back: a call counts from its start, however soon it ends."""
