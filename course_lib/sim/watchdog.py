"""Call a function that may never return, and get control back."""

import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextvars import copy_context
from typing import TypeVar

T = TypeVar("T")


class Stuck(Exception):
    """The code was still running at its time limit. `stack` shows where, outermost call first."""

    def __init__(self, seconds: float, stack: traceback.StackSummary, *, blocked: bool) -> None:
        doing = "blocked on a real wait" if blocked else "in a loop that does not end"
        super().__init__(f"stopped after {seconds:g} s of real time: it seems to be {doing}.")
        self.seconds, self.stack, self.blocked = seconds, stack, blocked


class Stop(KeyboardInterrupt):
    """Raised inside a stuck thread. Neither `except Exception` nor asyncio swallows this kind."""


class Watched(threading.Thread):
    """A thread that we can abandon: it does not keep the process alive."""

    def __init__(self, target: Callable[[], object]) -> None:
        super().__init__(target=copy_context().run, args=[target], daemon=True)
        self.children: list[Watched] = []
        if isinstance(parent := threading.current_thread(), Watched):
            parent.children.append(self)

    def stop(self) -> None:
        """Raise Stop in the thread and its children: now, or in a blocked one when it wakes."""
        import ctypes

        for _ in range(3):  # a bare `except:` may swallow the first
            if self.ident is not None and self.is_alive():
                ident = ctypes.c_ulong(self.ident)
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ident, ctypes.py_object(Stop))
                self.join(0.1)
        for child in self.children:
            child.stop()


def within(seconds: float, fn: Callable[[], T]) -> T:
    """What `fn()` returns or raises, or Stuck after about that many real seconds."""
    returned: list[T] = []
    raised: list[BaseException] = []

    def work() -> None:
        try:
            returned.append(fn())
        except BaseException as error:
            raised.append(error)

    thread = Watched(work)
    try:
        thread.start()
        blocked = _wait(thread, seconds)
        frame = sys._current_frames().get(thread.ident or 0)
        if frame and not (returned or raised):
            raise Stuck(seconds, traceback.extract_stack(frame), blocked=blocked)
    finally:
        if not (returned or raised):
            thread.stop()
    if raised:
        raise raised.pop()
    return returned.pop()


def _wait(thread: Watched, seconds: float) -> bool:
    """Wait until the thread ends or has had its time. True if it spent that time idle.

    What counts is time on a processor, so that a crowded machine does not fail good code.
    """
    began, busy_before = time.monotonic(), time.process_time()
    while thread.is_alive():
        thread.join(0.05)  # in slices, so that this thread can be interrupted in its turn
        waited, busy = time.monotonic() - began, time.process_time() - busy_before
        if waited >= seconds and busy < waited / 30:
            return True
        if busy >= seconds or waited >= 4 * seconds:
            break
    return False
