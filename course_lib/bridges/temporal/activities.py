"""A workflow's handlers as Temporal activities."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from inspect import isawaitable, iscoroutinefunction

from temporalio import activity

from course_lib.bridges.temporal.wire import activity_name, pack
from course_lib.runner.execution import being_cancelled
from course_lib.store import Entry
from course_lib.workflow import Choice, Context, Step, Workflow
from course_lib.workflow.definition import Handler
from course_lib.workflow.handlers import call_handler, describe_failure

Activity = Callable[[str], Awaitable[str]]
OnError = Callable[[str, BaseException], object]


def activities_of(workflow: Workflow, on_error: OnError) -> list[Activity]:
    """An activity for each step and choice, and for each way to reconcile or undo a step."""
    threaded = workflow.bind(**{name: _off_the_loop(fn) for name, fn in workflow.handlers.items()})
    return [
        _activity(activity_name(node.name, action), threaded, on_error)
        for node in workflow.nodes
        for action in ("run", "reconcile", "undo")
        if isinstance(node, Step | Choice) and (action == "run" or getattr(node, action, None))
    ]


def _activity(name: str, workflow: Workflow, on_error: OnError) -> Activity:
    @activity.defn(name=name)
    async def attempt(call: str) -> str:
        fields, context = json.loads(call)
        intent, pulse = Entry(*fields), asyncio.create_task(_keep_beating())
        try:
            return pack(await call_handler(workflow, intent, Context(**context)))
        except (Exception, SystemExit, asyncio.CancelledError) as error:
            if isinstance(error, asyncio.CancelledError) and being_cancelled():
                raise
            on_error(intent.step, error)
            return pack(describe_failure(error))
        finally:
            pulse.cancel()

    return attempt


async def _keep_beating() -> None:
    while patience := activity.info().heartbeat_timeout:
        activity.heartbeat()
        await asyncio.sleep(patience.total_seconds() / 8)


def _off_the_loop(handler: Handler) -> Handler:
    """A plain function on the event loop would stop the heartbeats, and pass for a dead worker."""

    async def in_a_thread(context: Context) -> object:
        output = await asyncio.to_thread(handler, context)
        return await output if isawaitable(output) else output

    return handler if iscoroutinefunction(handler) else in_a_thread
