"""The rules of the last stage, judged on what the services saw."""

from collections.abc import Iterator
from typing import Any

from course_lib.checks import require, show
from course_lib.checks.a10_own_engine.admit import admitted_once
from course_lib.checks.a10_own_engine.keyed_service import judge_keys
from course_lib.checks.a10_own_engine.records import Call, Flaw, Record, Request, same
from course_lib.checks.a10_own_engine.samples import DAY, MINUTE

LIMIT, PATIENCE, LEASE = 100_000, 3 * DAY, 5 * MINUTE
AT_ONCE = "Two workers work on one invoice at once."
UNFENCED = "A worker goes on after it has lost its lease."
REPEATED = {
    "read": "A file is read again after its reading came back.",
    "ask": "A person is asked again.",
    "post": "A posting is sent again after its reply came back.",
    "tell": "An uploader is told again.",
}


def rules(record: Record) -> Iterator[Flaw]:
    yield from admitted_once(record, "accept")
    passes = record.named("post_invoices")
    for call in passes:
        if call.how == "raise":
            yield call.flaw("One job's ConnectionError ends the pass.", "Go on to the next job.")
    posts = [request for request in record.requests if request.name == "post"]
    yield from judge_keys(record, posts, lambda request: request.about["file"])
    yield from _judge_look_ups(record, posts)
    flaws = [flaw for file in record.case["files"] for flaw in Invoice(record, file).flaws(passes)]
    yield from sorted(flaws, key=lambda flaw: flaw.place)
    notices = [each for each in record.requests if each.name == "tell" and each.how == "reply"]
    told = {request.about[0] for request in notices}
    require(told == record.case["files"].keys(), "the passes that finish the invoices")
    if not record.troubles and passes[-1].start > notices[-1].start and passes[-1].committed:
        why = "Every uploader had been told, and this pass still committed something."
        yield passes[-1].flaw("A job stays in the queue when its invoice is finished.", why)


def _judge_look_ups(record: Record, posts: list[Request]) -> Iterator[Flaw]:
    for request in record.requests:
        sent = any(each.key == request.key and each.start < request.start for each in posts)
        if request.name == "look_up" and not sent and not record.troubles:
            evidence = f"No posting had been sent under the key {show(request.key, 80)}."
            yield request.flaw("An effect that was never begun is looked up.", evidence)


class Invoice:
    """All that was done about one file."""

    def __init__(self, record: Record, file: str) -> None:
        self.record, self.file = record, file
        keys = [r.key for r in record.requests if r.name == "post" and r.about["file"] == file]
        self.requests = [each for each in record.requests if self._is_mine(each, keys)]
        self.decisions = [call for call in record.named("decide") if call.args[0] == file]
        self.posting = next((each for each in record.effects if each.about == file), None)

    def _is_mine(self, request: Request, keys: list[Any]) -> bool:
        if request.name == "look_up":
            return request.key in keys
        if request.name in ("ask", "post"):
            return bool(request.about["file"] == self.file)
        return bool((request.about[0] if request.name == "tell" else request.about) == self.file)

    def named(self, *names: str) -> list[Request]:
        return [request for request in self.requests if request.name in names]

    def flaws(self, passes: list[Call]) -> Iterator[Flaw]:
        for place, request in enumerate(self.requests):
            yield from self._judge_turn(request, self.requests[:place])
            if request.name in ("ask", "post"):
                yield from self._judge_route(request)
            if request.name == "tell":
                yield from self._judge_notice(request)
        yield from self._judge_decisions()
        for place, call in enumerate(passes):
            alone = not (call.rival or any(call.at < each.until + LEASE for each in passes[:place]))
            if call.how == "return" and (alone or self._is_free(call)):
                yield from self._judge_progress(call)

    def verdict(self, before: int) -> str | None:
        """The first that `decide` said it took, counting from its first attempt."""
        taken = [call.move for call in self.decisions if call.result is True]
        calls = (call for call in self.decisions if call.start < before and call.move in taken)
        return next((str(call.args[1]) for call in calls), None)

    def _deadlines(self) -> tuple[float, float]:
        """The earliest and the latest that the wait can end."""
        read = next(each for each in self.requests if each.how == "reply")
        return read.at + self.record.case["latency"] + PATIENCE, self.named("ask")[0].at + PATIENCE

    def _is_free(self, call: Call) -> bool:
        """Whether one of two overlapping passes has stalled, yet no lease keeps this one away."""
        if self.record.case["trouble"] != "stall" or not (call.rival or call.is_rival):
            return False
        if call.rival:
            return all(each.start > call.rival.end for each in self.requests)
        *_, stalled = (each for each in self.record.requests if each.start < call.start)
        untouched = all(each.start > call.start for each in self.requests)
        return untouched or call.at >= stalled.at + LEASE

    def _judge_turn(self, request: Request, earlier: list[Request]) -> Iterator[Flaw]:
        this = f"`{request.name}` was called for {self.file}"
        for other in earlier:
            apart = other.call.process != request.call.process
            overtaken = request.call.rival is other.call and other.at >= request.call.at + LEASE
            if apart and other.end > request.start and request.at < other.at + LEASE:
                evidence = (
                    f"{this}, {request.at - other.at:g} s after another worker had called "
                    f"`{other.name}` for it. That call had no reply yet."
                )
                yield request.flaw(UNFENCED if overtaken else AT_ONCE, evidence)
            done = other.how == "reply" and other.end < request.start and not other.cut_off
            if done and other.name == request.name != "look_up":
                why = UNFENCED if overtaken else REPEATED[request.name]
                yield request.flaw(why, f"{this} a second time.")
            if other.how == "failure" and other.call is request.call:
                evidence = f"{this}, in the pass in which `{other.name}` had failed for it."
                yield request.flaw("An invoice goes on after a service has failed.", evidence)

    def _judge_route(self, request: Request) -> Iterator[Flaw]:
        invoice, first = request.about, self.named("ask", "post")[0]
        given = f"`{request.name}` was given {show(invoice)}."
        if not any(same(each.result, invoice) for each in self.named("read")):
            yield request.flaw("The invoice is not what `read` returned.", given)
            return
        if not same(invoice, first.about):
            why = f"Earlier, `{first.name}` was given {show(first.about)}."
            yield request.flaw("Two readings of one file are both acted on.", f"{given} {why}")
        if request.name == "ask" and invoice["total"] < LIMIT:
            yield request.flaw("A person is asked about an invoice below the limit.", given)
        approved = self.verdict(request.start) == "approved"
        if request.name == "post" and invoice["total"] >= LIMIT and not approved:
            yield request.flaw("A large invoice is posted without approval.", given)

    def _judge_notice(self, request: Request) -> Iterator[Flaw]:
        outcome, verdict = request.about[1], self.verdict(request.start)
        if self.posting:
            true = self.posting.place < request.start and same(outcome, self.posting.result)
            truth = f"Its posting is {show(self.posting.result)}."
        elif verdict or not self.named("ask"):
            true = outcome == verdict == "rejected"
            truth = f"It is not posted, and the verdict is {show(verdict)}."
        else:
            true = outcome == "expired" and request.at >= self._deadlines()[0]
            truth = f"It had waited {(request.at - self.named('ask')[0].at) / DAY:.2f} days."
        if not true:
            evidence = f"`tell` was given {show(outcome)} for {self.file}. {truth}"
            yield request.flaw("An uploader is told something that is not so.", evidence)

    def _judge_decisions(self) -> Iterator[Flaw]:
        for call in self.decisions:
            earliest, latest = self._deadlines()
            first = next(each for each in self.decisions if each.move is call.move)
            if call.how != "return" or self.verdict(first.start):
                continue
            if call.result is not True and call.at < earliest:
                why = "It came in time, for the job that `ask` was given."
                yield call.flaw("A verdict that came in time is refused.", why)
            if call.result is True and first.at >= latest:
                yield call.flaw("A verdict is taken when the time is up.", "Three days had passed.")

    def _judge_progress(self, call: Call) -> Iterator[Flaw]:
        """After a pass that nobody hindered, the invoice is finished or has a reason not to be."""
        so_far = [each for each in self.requests if each.start < call.end]
        answered = {each.name for each in so_far if each.how == "reply"}
        failed = [each for each in call.requests if each.how == "failure"]
        if "tell" in answered or any(each in so_far or each.name == "look_up" for each in failed):
            return
        undecided = "ask" in answered and not self.verdict(call.start)
        if undecided and call.at < self._deadlines()[1]:
            return
        last = f"The last call for it was `{so_far[-1].name}`." if so_far else "It was never read."
        last = "Its deadline had come, so its wait was over." if undecided else last
        why = f"No service failed for {self.file}, and no person or lease held it up. {last}"
        yield call.flaw("A pass leaves an invoice that could go on.", why)
