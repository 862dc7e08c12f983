"""For `observe`: services that take virtual time, and a log of the calls that they get."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

from course_lib.checks.engine.plain import from_json, to_json

Call = dict[str, Any]  # "task", "inputs", "start" and "state"; once it is over, also "end"
ROUNDING = 1e-6  # times that differ by less than this are the same
TINY = 2**-17  # just enough to tell two times apart, and exact as a float


def now() -> float:
    """The virtual time, in seconds."""
    return asyncio.get_running_loop().time()


def service(
    log: list[Call], name: str, seconds: float, result: object = None, *, tidying: float = 0
) -> Callable[..., Coroutine[Any, Any, Any]]:
    """An `async def` that takes `seconds`, then returns `result`, or raises it if it is an error.

    Each call is in `log` from its start. A cancelled call needs `tidying` seconds to stop.
    """

    async def serve(*inputs: object) -> object:
        given = from_json(to_json(inputs))  # as they are now, whatever the caller does later
        call: Call = {"task": name, "inputs": given, "start": now(), "state": "running"}
        log.append(call)
        try:
            await asyncio.sleep(seconds)
            call["state"] = "failed" if isinstance(result, Exception) else "done"
        except asyncio.CancelledError:
            call["state"] = "cancelled"
            if tidying:
                await asyncio.sleep(tidying)
            raise
        finally:
            call["end"] = now()
        if isinstance(result, Exception):
            raise result
        return result

    return serve


def bars(log: list[Call]) -> list[tuple[str, float, float, str]]:
    """The calls that are over, as `plot_timelines` takes them."""
    return [(c["task"], c["start"], c["end"], c["state"]) for c in log if "end" in c]
