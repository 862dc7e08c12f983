"""post_invoices: the whole engine, with two workers, posts each invoice exactly once."""

from collections import Counter
from collections.abc import Iterator, Sequence
from copy import deepcopy
from functools import partial
from random import Random
from types import SimpleNamespace
from typing import Any, NoReturn

from course_lib.checks import Case, show
from course_lib.checks.a10_own_engine.invoice_rules import LEASE, LIMIT, PATIENCE, rules
from course_lib.checks.a10_own_engine.keyed_service import KeyedService
from course_lib.checks.a10_own_engine.running import Move, World, failure
from course_lib.checks.a10_own_engine.samples import DAY, HOUR, MINUTE
from course_lib.checks.a10_own_engine.stages import RESTART, RIVAL, move, scenes, stage

ROUTES = "posts, asks and tells as the rules say"
FAULTS = "survives services that fail"
CRASHES = "survives a crash at every point"
WORKERS = "shares the work with a second worker"
STALLS = "stops a worker that has stalled"

ERROR = "ConnectionError"
Files = dict[str, list[int]]  # the total of each reading of each file
SERVICE_FAULTS = [{name: ["down"]} for name in ("read", "ask", "tell")]
SERVICE_FAULTS += [{"post": each} for each in (["down"], ["lost"], ["late"], ["down", "lost"])]
SERVICE_FAULTS += [{"post": ["lost"], "look_up": ["down"]}]


def cases(seed: int) -> Iterator[Case]:
    """`faults` says what goes wrong with the first calls of each service."""
    chance = Random(seed)
    small, large = chance.randrange(1, LIMIT - 1), chance.randrange(LIMIT + 1, 9 * LIMIT)
    a, b, c = (f"{number}.pdf" for number in chance.sample(range(100, 1000), 3))
    work, story = move("post_invoices"), scenes(chance)

    def upload(file: str, source: str = "/portal", event: str = "") -> Move:
        return move("accept", source, event or f"upload-{file}", {"file": file})

    def verdict(file: str, word: str, wait: float = MINUTE) -> Move:
        return move("decide", file, word, wait=wait, optional=True, elsewhere=True)

    def scene(
        criterion: str, files: Files, *moves: Move, pause: float = LEASE, **details: object
    ) -> Case:
        """The uploads, the moves, and then passes until all is told and one more has been made."""
        approvals = [verdict(file, "approved") for file in files if "faults" in details]
        rounds = [work | {"wait": pause, "optional": True}, *approvals] * 15
        last = work | {"wait": PATIENCE, "optional": True}
        script = [*map(upload, files), *moves, *rounds, last, last]
        return story(criterion, *script, files=files, **{"latency": MINUTE} | details)

    yes, no, again = verdict(a, "approved"), verdict(a, "rejected"), work | {"wait": LEASE}
    yield scene(ROUTES, {a: [small]}, work, upload(a), again)
    for total in 0, -large, LIMIT - 1, LIMIT, large:
        yield scene(ROUTES, {a: [total]}, work, again, yes)
    yield scene(ROUTES, {a: [large, small]}, work, no, yes)
    yield scene(ROUTES, {a: [large]}, work)
    for wait in PATIENCE - MINUTE - 0.25, PATIENCE - MINUTE:  # `ask` itself took a minute
        yield scene(ROUTES, {a: [large]}, work, yes | {"wait": wait}, pause=DAY)
        yield scene(ROUTES, {a: [large]}, work, work | {"wait": wait}, yes | {"wait": 0})
    both, three = {a: [large], b: [small]}, {a: [large], b: [large], c: [small]}
    yield scene(ROUTES, three, work, verdict(b, "approved"), again | RESTART, no)
    twins = scene(ROUTES, {a: [small]}, upload(b, "/mail", upload(a)["args"][1]), work)
    yield twins | {"files": {a: [small], b: [small]}}
    yield scene(ROUTES, both, work, yes, latency=2 * HOUR)
    names = ["a.pdf", "A.pdf", "a.PDF", "x/a.pdf", "a b.pdf", "a_b.pdf", "é'.pdf", "è'.pdf"]
    many = {name: [small] for name in [*names, *(f"{'x' * 70}{n}.pdf" for n in range(4))]}
    yield scene(FAULTS, many, work, faults={"read": ["down"] * 11})
    yield scene(ROUTES, {f"{n}.pdf": [small] for n in range(101)}, work, latency=0)
    for name in "read", "ask", "post", "look_up", "tell":
        yield scene(FAULTS, {a: [large]}, work, faults={"post": ["lost"], name: ["down"] * 11})
    for name in "read", "ask":  # only the first attempt to ask starts the three days
        slowly = [each | {"wait": 2 * DAY} for each in (work, yes)]
        yield scene(FAULTS, {a: [large]}, work, *slowly, faults={name: ["down"]})
    yield scene(FAULTS, {a: [large]}, work, faults={"ask": ["down"] * 11}, pause=DAY)
    for faults in SERVICE_FAULTS:
        for pause in LEASE, 2 * DAY:
            yield scene(FAULTS, both, work, yes, faults=faults, pause=pause)
    yield scene(FAULTS, {a: [large]}, work, no, faults={"tell": ["down"]})
    yield scene(FAULTS, {a: [large]}, work, work | {"wait": 4 * DAY}, faults={"tell": ["down"]})

    crash = partial(scene, CRASHES, trouble="crash", downtime=2 * DAY)
    yield crash({a: [small, large]}, work)
    yield crash({a: [large, small]}, work, yes)
    yield crash({a: [large]}, work, no, downtime=30)
    yield crash({a: [large]}, work, work | {"wait": PATIENCE}, downtime=LEASE)
    yield crash({a: [small]}, work, faults={"post": [chance.choice(["lost", "late", "down"])]})

    rival = work | RIVAL
    yield scene(WORKERS, {a: [small, large]}, work, rival, trouble="race")
    yield scene(WORKERS, {a: [large]}, work, no, again, rival, trouble="race")
    nearly = rival | {"wait": LEASE - 0.25}
    yield scene(WORKERS, both, work, nearly, yes, again, nearly, trouble="stall")
    yield scene(WORKERS, {a: [small]}, work, nearly, trouble="stall", latency=0.5)
    yield scene(WORKERS, {a: [large]}, work, yes | RIVAL, trouble="stall")
    for dies_in in 0, 1, 2:
        takeover = rival | {"wait": HOUR if dies_in else LEASE, "dies_in": dies_in}
        stall = partial(scene, STALLS, trouble="stall")
        yield stall({a: [small, small + 1]}, work, takeover, work)
        yield stall({a: [large, small]}, work, takeover, yes, again, takeover)
        yield stall({a: [small]}, work, again, takeover, faults={"post": ["down"]})
        yield stall({a: [small], b: [small]}, work, takeover)


class Services(KeyedService):
    def __init__(self, world: World) -> None:
        super().__init__(world)
        self._faults = {name: iter(each) for name, each in world.case.get("faults", {}).items()}
        self._readings: Counter[str] = Counter()
        self._jobs: dict[str, object] = {}  # by file: what `ask` was told
        self._decided: set[tuple[str, ...]] = set()
        self._told: set[str] = set()
        self._passes_since = 0  # optional ones that have ended since the last uploader was told

    def arguments(self, move: Move) -> Sequence[object] | None:
        if move["name"] == "accept":
            return deepcopy(list(move["args"]))
        if move["name"] == "decide":
            file, word = move["args"]
            due = file in self._jobs and (file, word) not in self._decided
            return [self._jobs[file], word, self.world.now] if due else None
        if move.get("optional") and self._passes_since > 1:
            return None
        names = "read", "ask", "post", "look_up", "tell"
        services = SimpleNamespace(**{name: getattr(self, name) for name in names})
        return [services, lambda: self.world.now]

    def returned(self, move: Move, result: object) -> None:
        if move["name"] == "decide":
            self._decided.add(tuple(move["args"]))
        elif move.get("optional") and self._told >= self.world.case["files"].keys():
            self._passes_since += 1

    async def read(self, file: Any) -> Any:
        def act() -> object:
            totals, turn = self.world.case["files"][file], self._readings[file]
            self._readings[file] += 1
            return {"file": file, "total": totals[turn % len(totals)], "currency": "EUR"}

        return await self._call("read", self._known("read", file), act)

    async def ask(self, job: Any, invoice: Any) -> Any:
        file = self._file_of("ask", invoice)
        return await self._call("ask", invoice, lambda: self._jobs.update({file: job}))

    async def tell(self, file: Any, outcome: Any) -> Any:
        about = [self._known("tell", file), outcome]
        return await self._call("tell", about, lambda: self._told.add(file))

    async def post(self, key: Any, invoice: Any) -> Any:
        file = self._file_of("post", invoice)
        number = list(self.world.case["files"]).index(file)
        act = partial(self.perform, key, file, self._fault("post"), number, ERROR)
        return await self.world.request("post", deepcopy(invoice), act, key)

    async def look_up(self, key: Any) -> Any:
        act = partial(self.find, key, self._fault("look_up"), ERROR)
        return await self.world.request("look_up", "", act, key)

    async def _call(self, name: str, about: object, act: Any) -> Any:
        error = failure("ConnectionResetError") if self._fault(name) else None
        return await self.world.request(name, deepcopy(about), lambda: error or act())

    def _fault(self, name: str) -> str:
        return str(next(self._faults.get(name, iter(())), ""))

    def _file_of(self, service: str, invoice: object) -> str:
        if not isinstance(invoice, dict) or "file" not in invoice:
            self._refuse(service, invoice, "the invoice that `read` returned")
        return self._known(service, invoice["file"])

    def _known(self, service: str, file: object) -> str:
        if not isinstance(file, str) or file not in self.world.case["files"]:
            self._refuse(service, file, "the name of an uploaded file")
        return file

    def _refuse(self, service: str, given: object, wanted: str) -> NoReturn:
        evidence = f"`{service}` was given {show(given)} in place of {wanted}."
        self.world.refuse("A service is called with the wrong arguments.", evidence)


exercise = stage(
    "post_invoices",
    functions=["accept", "decide", "post_invoices"],
    awaited=["post_invoices"],
    outside=Services,
    criteria=[ROUTES, FAULTS, CRASHES, WORKERS, STALLS],
    cases=cases,
    rules=rules,
    long=True,
    hints=[
        "Write the invoice's steps as if nothing could fail, with `step`, `approval` and `effect` "
        'around the services. Return False while the approval is "waiting". `work` will call it '
        "again from the top, and what is recorded is replayed.",
        "Claim the job first, and return False if you cannot. Make every service call through one "
        "helper that renews the lease, with a fresh `clock()`.",
        "If that helper raises ConnectionError when `renew` says False, `work` leaves the job in "
        "the queue and goes on.",
    ],
)
