"""Wait for a step's limit before its intent is journalled: a queued step has not begun."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import AbstractAsyncContextManager
from typing import Any

from course_lib.store import Entry

Limits = Mapping[str, AbstractAsyncContextManager[Any]]  # a RateLimiter or a Semaphore, by step


class Queues:
    """One instance's place in each limit that it is waiting for, or is inside."""

    def __init__(self, limits: Limits, on_news: Callable[[], object]) -> None:
        self.limits, self.on_news = limits, on_news
        self.places: dict[str, asyncio.Task[None]] = {}
        self._admitted: set[str] = set()

    def allow(self, entry: Entry) -> bool:
        """Whether the entry may be journalled now."""
        if entry.kind != "started" or entry.step not in self.limits:
            return True
        if (place := self.places.get(entry.step)) and place.done():
            place.result()  # the limit itself has raised
        return entry.step in self._admitted

    def keep_only(self, steps: set[str]) -> None:
        """Join the queues of these steps, and leave the others."""
        for step in [step for step in self.places if step not in steps]:
            self.leave(step)
        for step in self.limits:
            if step in steps and step not in self.places:
                self.places[step] = asyncio.create_task(self._hold(step))
                self.places[step].add_done_callback(lambda _: self.on_news())

    def leave(self, step: str) -> None:
        self._admitted.discard(step)
        if place := self.places.pop(step, None):
            place.cancel()

    async def _hold(self, step: str) -> None:
        async with self.limits[step]:
            self._admitted.add(step)
            self.on_news()
            await asyncio.Future()  # until `leave`
