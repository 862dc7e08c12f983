"""Call a handler once, and turn whatever it does into the kind and data of a journal entry."""

import asyncio
import json
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from inspect import isawaitable, iscoroutinefunction
from typing import Any

from course_lib.runner.execution import being_cancelled, outcome_of
from course_lib.store import Entry
from course_lib.store.json_data import load_strictly
from course_lib.workflow.context import Again, Context, StepError
from course_lib.workflow.definition import Handler, Workflow
from course_lib.workflow.history import SILENCES, STILL_RUNNING
from course_lib.workflow.leftovers import Work, watch_leftovers
from course_lib.workflow.nodes import Step

Answer = tuple[str, Any]
OnError = Callable[[str, BaseException], object]
INTERRUPTED: Answer = "interrupted", None
DEEPEST = 100  # lists and dicts inside each other; Python cannot read back much more
GRACE = 3  # how many more timeouts an attempt that cannot be stopped gets, before a look-up

_FINITE = json.JSONEncoder(allow_nan=False)
log = logging.getLogger("course_lib.workflow")


async def attempt(
    workflow: Workflow, intent: Entry, context: Context, on_error: OnError, leftovers: Work
) -> Answer:
    """The answer to `intent`. Nothing that the handler raises gets out, except Ctrl+C."""
    step = workflow[intent.step]
    if isinstance(step, Step) and step.effect and intent.action != "reconcile":
        watch_leftovers(leftovers)
    try:
        return await _call(workflow, intent, context, leftovers)
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        stopped = isinstance(error, asyncio.CancelledError) and being_cancelled()
        kind, data = INTERRUPTED if stopped else report_failure(intent.step, error, on_error)
    if kind in SILENCES and not all(work.done() for work in leftovers):
        data = (data or {}) | STILL_RUNNING
    return kind, data


async def _call(workflow: Workflow, intent: Entry, context: Context, leftovers: Work) -> Answer:
    step: Any = workflow[intent.step]
    name = step.name if intent.action == "run" else getattr(step, intent.action)
    handler, seconds = workflow.handlers[name], intent.data["timeout"]
    try:
        async with asyncio.timeout(seconds) as limit:
            if seconds is None or iscoroutinefunction(handler):
                output = handler(context)
            else:  # a time limit on a plain function can only be kept from outside its thread
                output = await in_thread(handler, context)
            output = await output if isawaitable(output) else output
            if intent.action == "reconcile" and (output is None or output is False):
                if limit.expired():  # the handler hid that it was cut off, so its "no" is a guess
                    raise TimeoutError
                return "absent", None
    except (TimeoutError, StepError):
        if not limit.expired():
            raise
        if leftovers and step.reconcile and not step.key and intent.action == "run":
            await asyncio.wait(leftovers, timeout=GRACE * seconds)
        raise TimeoutError from None
    return result_of(output)


def result_of(output: object) -> Answer:
    """The output as it will come back from the journal."""
    kind, output = ("again", output.state) if isinstance(output, Again) else ("done", output)
    try:
        return kind, load_strictly(_FINITE.encode(output), DEEPEST)
    except (TypeError, ValueError, RecursionError) as why:
        raise TypeError(f"a step's output is journalled, so it must be JSON data: {why}") from None


async def in_thread(handler: Handler, context: Context) -> Any:
    """Use a thread of its own, as handlers that hang would fill a pool and shut others out."""
    loop, thread = asyncio.get_running_loop(), ThreadPoolExecutor(1)
    job = loop.run_in_executor(thread, copy_context().run, outcome_of, handler, [context])
    output, error = await job
    if error is not None:
        raise error
    return output


def report_failure(step: str, error: BaseException, on_error: OnError) -> Answer:
    """Give `on_error` the exception, and the journal all but its message, which may be secret."""
    try:
        on_error(step, error)
    except Exception:
        log.exception("on_error failed")
    if isinstance(error, StepError):
        pause = 0.0
        with suppress(Exception):  # it may be a header's text, or nothing; then the backoff decides
            pause = max(pause, float(error.retry_after))  # type: ignore[arg-type]
        with suppress(Exception):  # without a readable code it is an error like any other
            return "refused", {"code": str(error.code), "retry_after": pause}
    if isinstance(error, TimeoutError):
        return "timed_out", None
    return "error", {"type": type(error).__name__}
