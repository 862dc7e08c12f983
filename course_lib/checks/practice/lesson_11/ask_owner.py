"""ask_owner: wait for a person, remind them half-way, and stop at the expiry."""

import asyncio
from typing import Any

from course_lib.checks import Case
from course_lib.checks.authoring.scripted_calls import scripted_exercise, story

ANSWERS, REMINDS = "returns the answer, or that it expired", "reminds once, and only if needed"


async def ask_owner(answer: Any, remind: Any, expires: float) -> object:
    answering = asyncio.create_task(answer())
    try:
        async with asyncio.timeout(expires):
            await asyncio.wait([answering], timeout=expires / 2)
            if not answering.done():
                await remind()
            return await answering
    except TimeoutError:
        return "expired"


def replies(seconds: int, answer: str, criterion: str, mistake: str) -> Case:
    return story(criterion, mistake, answer=[(seconds, answer)], remind=[(5, None)])


exercise = scripted_exercise(
    ask_owner,
    replies(20, "rejected", REMINDS, "An early answer needs no reminder: return it at once."),
    replies(80, "approved", REMINDS, "`answer()` should be called once, and outlast the reminder."),
    replies(103, "approved", ANSWERS, "The wait does not end at the expiry."),
    limit=100,
    hints=[
        "Make `answer()` a task, so that it goes on while you do something else.",
        "`await asyncio.wait([task], timeout=seconds)` stops waiting without cancelling the task. "
        "Then ask `task.done()`.",
        "Put it all inside one `asyncio.timeout(expires)`.",
    ],
    lesson_learnt="A crash would lose this wait. An `Approval` is stored, so it survives one.",
)
