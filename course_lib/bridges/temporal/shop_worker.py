"""The program that `two_workers` starts twice. It ends when its standard input is closed."""

import asyncio
import sys

from temporalio.client import Client

from course_lib.bridges.temporal.engine import TemporalEngine
from course_lib.cases.order_services import OrderServices, order_workflow
from course_lib.workflow import Context


async def work(address: str, path: str, stall: str, patience: str, name: str) -> None:
    order = order_workflow(OrderServices(path))

    async def charge(context: Context) -> object:
        if context.attempt > 1:
            return await order.handlers["charge"](context)
        if stall == "after":
            await order.handlers["charge"](context)
        return await asyncio.Event().wait()

    client = await Client.connect(address)
    async with TemporalEngine(client, order.bind(charge), patience=float(patience)).worker(name):
        print("ready", flush=True)
        await asyncio.to_thread(sys.stdin.read)


if __name__ == "__main__":
    asyncio.run(work(*sys.argv[1:]))
