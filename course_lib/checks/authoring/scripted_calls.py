"""Practice whose answer is a coroutine that calls services, each of which follows a script."""

import asyncio
import builtins
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Unpack

from course_lib.checks.authoring.call_log import now
from course_lib.checks.authoring.forms import Common, example
from course_lib.checks.authoring.shapes import awaitable
from course_lib.checks.authoring.worked import practice_exercise
from course_lib.checks.engine.exercise import Case, Exercise, Fault, Faults
from course_lib.checks.engine.plain import show
from course_lib.sim import simulate

ERRORS = ("ConnectionError", "LookupError", "TimeoutError")
Script = Sequence[tuple[float, Any]]  # seconds and a result for each call; the last one repeats


def story(criterion: str, mistake: str, **scripts: Script) -> Case:
    """A script for each service, in the order of the arguments. A result in ERRORS is raised."""
    return example(criterion, mistake=mistake, scripts=scripts)


def scripted_exercise(
    worked: Callable[..., Any], /, *stories: Case, limit: float = 0, **common: Unpack[Common]
) -> Exercise:
    """The answer gets the services, then any `limit`. It must call and end as `worked` does."""

    async def play(answer: Any, case: Case) -> str:
        calls: list[str] = []

        async def service(called: str, script: Script) -> object:
            earlier = sum(call.startswith(called) for call in calls)
            seconds, result = script[min(earlier, len(script) - 1)]
            calls.append(f"{called} at {now():g} s")
            await asyncio.sleep(seconds)
            if result in ERRORS:
                raise getattr(builtins, result)
            return result

        services = [partial(service, *each) for each in case["scripts"].items()]
        try:
            work = answer(*services, limit) if limit else answer(*services)
            ending = f"return {show(await awaitable(work, f'`{worked.__name__}`'))}"
        except (ConnectionError, LookupError, TimeoutError) as error:
            if type(error).__name__ not in ERRORS:
                raise
            ending = f"raise {type(error).__name__}"
        ended = now()
        await asyncio.sleep(10_000)  # for any task that was left behind to show itself
        return f"call {', '.join(calls) or 'nothing'}, and {ending} at {ended:g} s"

    def judge(case: Case, did: Any) -> Faults:
        if did != (due := simulate(play(worked, case))):
            yield Fault(case["mistake"], f"You {did}.\nYou should {due}.")

    def describe(case: Case) -> str:
        services = [
            f"`{name}`, which {', then '.join(_in_words(*call) for call in script)}"
            for name, script in case["scripts"].items()
        ]
        return "; ".join([*services, f"a limit of {limit} s"] if limit else services)

    return practice_exercise(
        worked, lambda seed: stories, judge, observe=play, describe=describe, **common
    )


def _in_words(seconds: float, result: Any) -> str:
    does = f"raises {result}" if result in ERRORS else f"gives {show(result)}"
    return f"{does} in {seconds} s"
