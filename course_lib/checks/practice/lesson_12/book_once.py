"""book_once: after a silence, ask what happened before trying again."""

from typing import Any

from course_lib.checks.authoring.scripted_calls import scripted_exercise, story

BOOKS, ASKS = "returns the booking", "books again only after a clear no"
LOST, BOOKED, NONE = (1, "ConnectionError"), (1, 7), (1, None)


async def book_once(book: Any, find: Any) -> object:
    while True:
        try:
            return await book()
        except ConnectionError:
            booking = await find()
            if booking is not None:
                return booking


exercise = scripted_exercise(
    book_once,
    story(BOOKS, "A booking that works is not simply returned.", book=[BOOKED], find=[NONE]),
    story(ASKS, "The courier's own record is not used.", book=[LOST, BOOKED], find=[(1, 0)]),
    story(BOOKS, "It should book again after each `None`.", book=[LOST, LOST, BOOKED], find=[NONE]),
    story(ASKS, "An error from `find` should reach the caller.", book=[LOST, BOOKED], find=[LOST]),
    hints=[
        "Loop: book, and if that raises `ConnectionError`, look.",
        "Only `None` means no booking. A booking's number may be 0, so test with `is None`.",
    ],
    lesson_learnt="The engine does the same, and journals each step in case of a crash.",
)
