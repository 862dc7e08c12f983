"""Temporal's development server, on loopback, for as long as one block of code runs."""

import shutil
import socket
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from importlib.util import find_spec
from typing import TYPE_CHECKING, TypeVar

from course_lib.bridges.temporal.processes import running
from course_lib.graph import Seconds
from course_lib.workflow import Workflow

if TYPE_CHECKING:
    from temporalio.client import Client

    from course_lib.bridges.temporal.engine import TemporalEngine

T = TypeVar("T")
QUIET = [
    *("--headless", "--log-level", "never"),
    *("--dynamic-config-value", "frontend.enableServerVersionCheck=false"),  # no call home
    *("--dynamic-config-value", 'history.timerProcessorMaxTimeShift="50ms"'),  # punctual timers
]
NO_SDK = "Temporal's SDK is not installed. In a cell, run: %pip install temporalio"
NO_PROGRAM = (
    "The program `temporal` is not on PATH. In the environment that you start JupyterLab from, "
    "run: conda install -c conda-forge temporalio-cli\n"
    "Without conda, get it from https://docs.temporal.io/cli and start JupyterLab again."
)


def missing() -> str:
    """What this machine lacks and how to get it, or "" if it has everything."""
    needs = {NO_SDK: find_spec("temporalio"), NO_PROGRAM: shutil.which("temporal")}
    return "\n".join(advice for advice, found in needs.items() if not found)


@asynccontextmanager
async def dev_server() -> AsyncIterator["Client"]:
    """A client of a new server, which keeps its data in memory and stops when the block ends."""
    if advice := missing():
        raise RuntimeError(advice)
    from temporalio.client import Client

    # The SDK's own launcher lets the server print into the notebook, and can download programs.
    command = ["temporal", "server", "start-dev", "--ip", "127.0.0.1", *QUIET, "--port"]
    async with AsyncExitStack() as stack:
        for tries_left in (2, 1, 0):  # a port that is free now may be taken before it is bound
            port = free_port()
            try:
                await stack.enter_async_context(running("Temporal's server", [*command, str(port)]))
                break
            except RuntimeError:
                if not tries_left:
                    raise
        yield await Client.connect(f"127.0.0.1:{port}")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as spare:
        return int(spare.getsockname()[1])


async def on_dev_server(
    experiment: Callable[["TemporalEngine"], Awaitable[T]],
    workflow: Workflow,
    patience: Seconds = 10,
) -> T | None:
    """Give `experiment` an engine on a server of its own, or print how to get what is missing."""
    if advice := missing():
        print(advice)
        return None
    from course_lib.bridges.temporal.engine import TemporalEngine

    async with dev_server() as client:
        return await experiment(TemporalEngine(client, workflow, patience=patience))
