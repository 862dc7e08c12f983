"""Wait for a step's limit before its intent is journalled: a queued step has not begun."""

import asyncio
from collections.abc import Callable, Container, Mapping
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

    def admit(self, entries: list[Entry], running: Container[str]) -> list[Entry]:
        """The entries that may be journalled now. The steps of the others join their queues."""
        wanted = [e.step for e in entries if e.kind == "started" and e.step in self.limits]
        for step, place in list(self.places.items()):
            if step not in wanted and step not in running:
                self.leave(step)
            elif place.done():
                place.result()  # the limit itself has raised
        for step in wanted:
            if step not in self.places:
                self.places[step] = asyncio.create_task(self._hold(step))
                self.places[step].add_done_callback(lambda _: self.on_news())
        held = set(wanted) - self._admitted
        return [e for e in entries if not (e.kind == "started" and e.step in held)]

    def leave(self, step: str) -> None:
        self._admitted.discard(step)
        if place := self.places.pop(step, None):
            place.cancel()

    async def _hold(self, step: str) -> None:
        async with self.limits[step]:
            self._admitted.add(step)
            self.on_news()
            await asyncio.Future()  # until `leave`
