"""For a judge: a run's log as calls, service requests and effects, and as a story to draw."""

import json
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from typing import Any, NamedTuple

from course_lib.checks import Case, require, show
from course_lib.checks.a10_own_engine.running import Move
from course_lib.checks.authoring.crash_runs import Run

Row = tuple[float, str, str, str, str, str]  # as `plot_story` takes it


class Flaw(NamedTuple):
    """A rule that a run breaks."""

    misconception: str
    evidence: str
    place: int  # in the log


@dataclass(eq=False)
class Call:
    """One call of a student's function. `start` and `end` are places in the log."""

    move: Move
    process: int
    at: float
    start: int
    end: int = -1
    how: str = "crash"  # or "return", or "raise" if it let a service's exception out
    result: Any = None
    until: float = math.inf  # the time of its end
    committed: bool = False
    requests: list["Request"] = field(default_factory=list)
    rival: "Call | None" = None  # the call that another process made in the middle of this one
    is_rival: bool = False

    @property
    def name(self) -> str:
        return str(self.move["name"])

    @property
    def args(self) -> list[Any]:
        return list(self.move["args"])

    @property
    def failure(self) -> "Request | None":
        return next((each for each in self.requests if each.how == "failure"), None)

    @property
    def signature(self) -> str:
        """Without `db`, the services and the time."""
        text = f"{self.name}({', '.join(show(each, 60) for each in self.args)})"
        return f"{self.move['worker']}: {text}" if "worker" in self.move else text

    def flaw(self, misconception: str, why: str) -> Flaw:
        did = {"return": f"returned {show(self.result, 80)}", "raise": f"raised {self.result}"}
        evidence = f"`{self.signature}` {did.get(self.how, 'was called')}. {why}"
        return Flaw(misconception, evidence, self.end)


@dataclass(eq=False)
class Request:
    """One call of a service."""

    name: str
    about: Any
    key: Any
    call: Call
    at: float
    start: int
    end: float = math.inf
    how: str = "silence"  # or "reply", or "failure"
    result: Any = None
    cut_off: bool = False  # a crash or a pause came before the next request or the call's end

    def flaw(self, misconception: str, evidence: str) -> Flaw:
        return Flaw(misconception, evidence, self.start)


class Effect(NamedTuple):
    about: Any
    result: Any
    place: int


class Record:
    """What one run's log says."""

    def __init__(self, case: Case, run: Run) -> None:
        self.case, self.log, self.places = case, run["log"], run["crashes"]
        self.calls: list[Call] = []
        self.effects: list[Effect] = []
        self.troubles: list[tuple[Call, str, str]] = []  # "crash" or "pause", and at which point
        self.error: Flaw | None = None
        self._requests: dict[int, Request] = {}
        latest: dict[int, Call] = {}
        for place, (at, process, kind, name, value) in enumerate(self.log):
            if kind == "call":
                call = latest[process] = Call(case["moves"][name], process, at, place)
                if self.calls and self.log[place - 1][2] == "pause":
                    self.calls[-1].rival, call.is_rival = call, True
                self.calls.append(call)
            else:
                self._read(latest[process], place, at, kind, name, value)
        self.requests = list(self._requests.values())
        if not self.error:
            made = {id(call.move) for call in self.calls if call.how != "crash" or call.is_rival}
            due = [move for move in case["moves"] if not move.get("optional")]
            require(all(id(move) in made for move in due), "a call that was planned")
            require(len(self.troubles) >= len(self.places), "a crash or a pause that was planned")

    def _read(self, call: Call, place: int, at: float, kind: str, name: Any, value: Any) -> None:
        call.end, call.until = place, at
        if kind in ("return", "raise"):
            call.how, call.result = kind, value
        elif kind == "commit":
            call.committed = True
        elif kind == "request":
            self._requests[place] = Request(name, value[0], value[1], call, at, place)
            call.requests.append(self._requests[place])
        elif kind in ("reply", "failure"):
            request = self._requests[name]
            request.how, request.result, request.end = kind, value, place
        elif kind == "effect":
            self.effects.append(Effect(name, value, place))
        elif kind in ("crash", "pause"):
            self.troubles.append((call, kind, name))
            for request in call.requests[-1:]:
                request.cut_off = True
        elif kind == "error":
            self.error = Flaw(name, f"In `{call.signature}`: {value}", place)

    def named(self, name: str) -> list[Call]:
        return [call for call in self.calls if call.name == name]

    def row(self, at: float, process: int, kind: str, name: Any, value: Any) -> Row:
        """An entry of the log, as a row of the story."""
        me, start = f"process {process}", self.case["start"]
        sender, receiver, text, key = me, me, f"{kind} {name}", ""
        if kind == "call":
            text, kind = Call(self.case["moves"][name], process, at, 0).signature, "message"
        elif kind in ("return", "raise"):
            text, kind = f"{kind}s {show(value, 60) if kind == 'return' else value}", "message"
        elif kind == "commit":
            receiver, text, kind = "database", f"commit: {name}", "write"
        elif kind == "request":
            about, key = value
            receiver, text, kind = "service", f"{name} {in_brief(about)}", "message"
        elif kind == "reply":
            sender, text, kind = "service", show(value, 60), "message"
        elif kind == "failure":
            sender, text, kind = "service", value, "lost"
        elif kind in ("effect", "repeat"):
            sender = receiver = "service"
            text = f"{'done' if kind == 'effect' else 'ignored'}: {in_brief(name)}"
        elif kind in ("pause", "error"):
            text, kind = (f"paused {name}", "message") if kind == "pause" else (name, "crash")
        return at - start, sender, receiver, text, kind, str(key)


def in_brief(about: object) -> str:
    """What a request or an effect is about, as it fits on an arrow."""
    parts = about if isinstance(about, list) and about else [about]
    return ", ".join(show(part, 50) for part in parts if part != "")


def same(one: object, other: object) -> bool:
    """Equal as JSON, where 1, 1.0 and True all differ."""
    text = partial(json.dumps, sort_keys=True, default=repr)
    return one == other and text(one) == text(other)


def grouped(calls: Iterable[Call], by: int) -> Iterable[list[Call]]:
    """The calls that agree in their first `by` arguments."""
    groups: dict[tuple[Any, ...], list[Call]] = {}
    for call in calls:
        groups.setdefault(tuple(call.args[:by]), []).append(call)
    return groups.values()


def gets_out(call: Call, failed: Request | None) -> Iterator[Flaw]:
    """If a request has failed, the call must raise the same exception."""
    if failed and call.how != "crash" and (call.how, call.result) != ("raise", failed.result):
        why = f"But `{failed.name}` had raised {failed.result}. Let the caller have that."
        what = "swallowed" if call.how == "return" else "turned into another"
        yield call.flaw(f"A service's exception is {what}.", why)


def in_no_order(
    calls: Sequence[Call], rules: Callable[[list[Call]], Iterator[Flaw]], *, split: bool = False
) -> Iterator[Flaw]:
    """A flaw, unless the calls obey the rules in some order that they could have taken effect in.

    Overlapping calls can go either way, and one that crashed may or may not count. With `split`,
    a paused call may also take effect in part before its rival.
    """

    def ways(call: Call) -> list[list[Call]]:
        if (rival := call.rival) and rival in calls:
            begun = any(request.start < rival.start for request in call.requests)
            orders = [[call, rival]] if begun else [[rival, call], [call, rival]]
            return [*orders, [replace(call, how="crash"), rival, call]] if split else orders
        if call.how != "crash" or call.requests:
            return [[call]]
        return [[call], []] if call.committed else [[]]

    rivals = [call.rival for call in calls]
    flaws = []
    for choice in product(*(ways(call) for call in calls if call not in rivals)):
        flaw = next(rules([call for part in choice for call in part]), None)
        if flaw is None:
            return
        flaws.append(flaw)
    yield max(flaws, key=lambda flaw: flaw.place)
