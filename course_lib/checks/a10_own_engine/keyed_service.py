"""A service that honours an idempotency key for a day, and the rules for calling it."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import Any

from course_lib.checks import show
from course_lib.checks.a10_own_engine.records import Effect, Flaw, Record, Request
from course_lib.checks.a10_own_engine.running import Outside, World, failure
from course_lib.checks.a10_own_engine.samples import DAY


class KeyedService(Outside):
    """A request can be "down" (it never arrives), "lost" (its reply is), or "late"."""

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self._done: dict[str, tuple[float, object]] = {}  # by key: when, and the result
        self._late: list[Callable[[], object]] = []
        self._numbers = count(1)

    def perform(self, key: object, about: object, fault: str, result: object, error: str) -> Any:
        def arrive() -> object:
            known = self._done.get(repr(key))
            if known and self.world.now - known[0] < DAY:
                self.world.note("repeat", about)
                return known[1]
            receipt = f"P-{next(self._numbers)}" if result is None else result
            self._done[repr(key)] = self.world.now, receipt
            self.world.note("effect", about, receipt)
            return receipt

        self._let_late_ones_arrive()
        if fault == "late":
            self._late.append(arrive)
        reply = arrive() if fault in ("", "lost") else None
        return failure(error) if fault else reply

    def find(self, key: object, fault: str, error: str) -> object:
        _, result = self._done.get(repr(key), (0, None))
        self._let_late_ones_arrive()
        return failure(error) if fault else result

    def _let_late_ones_arrive(self) -> None:
        while self._late:
            self._late.pop()()


def judge_keys(
    record: Record, requests: Sequence[Request], subject: Callable[[Request], Any]
) -> Iterator[Flaw]:
    """Each effect has one key of its own, and happens at most once."""
    keys: dict[str, str] = {}
    owners: dict[str, object] = {}
    for request in requests:
        key, about = request.key, subject(request)
        if not isinstance(key, str) or not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", key):
            mistake, why = "A key is not 1 to 64 letters, digits, `-` and `_`.", ""
        elif (owner := owners.setdefault(key, about)) != about:
            mistake = "Two effects share a key."
            why = f" That is the key of {show(owner, 120)}, so the service takes this for a repeat."
        elif (earlier := keys.setdefault(repr(about), key)) != key:
            mistake = "One effect is sent under two keys."
            why = f" Earlier its key was {show(earlier)}. The service cannot connect the two."
        else:
            continue
        given = f"`{request.name}` was given the key {show(key, 80)} for {show(about, 120)}."
        yield request.flaw(mistake, given + why)
    done = set()
    for effect in record.effects:
        if repr(effect.about) in done:
            yield Flaw(*_done_twice(record, effect, keys[repr(effect.about)]), effect.place)
        done.add(repr(effect.about))


def _done_twice(record: Record, effect: Effect, key: str) -> tuple[str, str]:
    *earlier, _ = (r for r in record.requests if r.key == key and r.start < effect.place)
    evidence = f"The service did {show(effect.about, 120)} twice: it remembers a key for one day."
    last = earlier[-1]
    if last.name == "look_up" and last.how == "failure":
        return "A look-up that fails is taken for a no.", evidence
    if last.name == "look_up" and last.result is not None:
        found = f"`look_up` had found {show(last.result)}, and only None means no."
        return "An effect is sent again though the look-up found it.", f"{evidence} {found}"
    if any(each.how == "failure" for each in earlier) and not record.troubles:
        return "A request without a reply is sent again with no look-up.", evidence
    why = "Only an intent, committed before the request, tells the next process to ask."
    if any(each.name == "look_up" for each in earlier):
        why = "A look-up says nothing about a request that is sent after it."
    return "After a crash, an effect is sent again with no look-up.", f"{evidence} {why}"
