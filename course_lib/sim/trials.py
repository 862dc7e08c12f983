"""One instance on the real engine, in memory and in virtual time, as a plain call."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass

from course_lib.graph import Seconds
from course_lib.runner import clock
from course_lib.sim.calendar import Calendar
from course_lib.sim.simulation import simulate
from course_lib.store import Store
from course_lib.workflow import Engine, Status, Workflow

MONTH = 30 * 24 * 3600
MESSAGES = ("approve", "reject", "cancel")


@dataclass(frozen=True, repr=False)
class Trial(Status):
    """The instance's status when it ended, or when we stopped watching."""

    elapsed: Seconds
    heard: list[bool]  # for each message, in order of time: whether the engine accepted it
    errors: list[tuple[str, BaseException]]  # raised by handlers

    def __repr__(self) -> str:
        state = f"still {self.state}" if self.state in ("running", "waiting") else self.state
        reason = f" ({self.reason})" if self.reason else ""
        return f"<{state} after {clock(self.elapsed)}{reason}>"


def trial(
    workflow: Workflow,
    input: object = None,
    *,
    meanwhile: Mapping[Seconds, str] | None = None,
    watch: Seconds = MONTH,
    instance: int = 1,
) -> Trial:
    """Run an instance for at most `watch` seconds. `instance` is the number in its id.

    `meanwhile` says what people do and when, as in {60: "approve", 90: "cancel"}.
    """
    messages = sorted((meanwhile or {}).items())
    for _, message in messages:
        if message not in MESSAGES:
            raise ValueError(f"a message is one of {', '.join(MESSAGES)}, not {message!r}.")
    errors: list[tuple[str, BaseException]] = []

    async def follow(engine: Engine, instance_id: str) -> Trial:
        now, heard = engine.store.clock, []
        running = asyncio.create_task(engine.run(instance_id, to_end=True))
        for at, message in messages:
            if at <= watch:
                await asyncio.sleep(at - now())
                heard.append(getattr(engine, message)(instance_id))
        await asyncio.wait([running], timeout=watch - now())
        status = running.result() if running.done() else engine.status(instance_id)
        elapsed = status.journal[-1].at if running.done() else watch
        running.cancel()
        await asyncio.wait([running], timeout=0)
        return Trial(**vars(status), elapsed=elapsed, heard=heard, errors=errors.copy())

    with (
        Store(":memory:", clock=Calendar()) as store,
        Engine(store, workflow, on_error=lambda *error: errors.append(error)) as engine,
    ):
        for earlier in range(1, instance):
            store.admit("/trial", str(earlier), None)
        return simulate(follow(engine, engine.start("/trial", str(instance), input).instance_id))
