"""Wait until a store changes, so that an engine need not keep asking."""

import asyncio
import time
from collections.abc import Collection
from typing import Any

from course_lib.store.ledger import DedupLedger

POLL = 0.2  # seconds


class Changes:
    """A topic is an instance's id, or None for "some instance may need an engine"."""

    def __init__(self, store: DedupLedger) -> None:
        self._store = store
        self._waiting: dict[asyncio.Future[None], str | None] = {}

    def announce(self, topic: str | None) -> None:
        """Wake whoever waits for that topic. Any thread may call this."""
        for waiter, wanted in list(self._waiting.items()):
            if wanted == topic:
                waiter.get_loop().call_soon_threadsafe(waiter.cancel)

    async def wait(
        self, topic: str | None, until: float | None, tasks: Collection[asyncio.Task[Any]] = ()
    ) -> None:
        """Return at the first of: news on the topic, that time, and the end of one of `tasks`."""
        seconds = None if until is None else max(0, until - self._store.clock())
        if self._store.db.file and self._store.clock is time.time:
            seconds = POLL if seconds is None else min(seconds, POLL)  # for other processes' news
        waiter = asyncio.get_running_loop().create_future()
        self._waiting[waiter] = topic
        try:
            if tasks:
                await asyncio.sleep(0)  # a task that never waits is over by then
            if not any(task.done() for task in tasks):
                await asyncio.wait([waiter, *tasks], timeout=seconds, return_when="FIRST_COMPLETED")
        finally:
            del self._waiting[waiter]
