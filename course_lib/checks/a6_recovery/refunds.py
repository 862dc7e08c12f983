"""The services of refund_workflow: each is safe to call again in its own way, or in none."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from types import SimpleNamespace
from zlib import crc32

from course_lib.checks import Mistake, show
from course_lib.sim.crashes import Scenario, crash_point, note
from course_lib.sim.restart import Program
from course_lib.workflow import Workflow

DAY = 24 * 60 * 60
SLOW = 0.999  # the seconds that the slow service takes to act


@dataclass
class Office:
    """The books, the bank and the post, and what they know of one overpaid invoice."""

    invoice: str
    owed: int
    slow: str
    tickets: dict[str, int] = field(default_factory=dict)
    released: set[str] = field(default_factory=set)

    async def reach(self, service: str, invoice: object) -> None:
        """Get as far as the moment before the service acts."""
        if invoice != self.invoice:
            evidence = f"A service was given {show(invoice)}, and not {show(self.invoice)}."
            raise Mistake("A call does not name the event's invoice.", evidence)
        if self.slow in (service, "every service"):
            await asyncio.sleep(SLOW)

    async def balance(self, invoice: str) -> int:
        await self.reach("books", invoice)
        note("engine", "books", f"balance: {self.owed}", "question")
        return self.owed

    async def reduce(self, invoice: str, cents: int) -> None:
        await self.reach("books", invoice)
        crash_point("before books: reduce")
        self.owed -= cents
        note("engine", "books", f"reduce by {cents}", "effect" if cents else "message")
        crash_point("after books: reduce")

    async def prepare(self, invoice: str, cents: int) -> str:
        await self.reach("bank", invoice)
        ticket = f"T-{crc32(f'{invoice} {len(self.tickets)}'.encode()):08x}"
        self.tickets[ticket] = cents
        note("engine", "bank", f"prepare: {ticket}")
        return ticket

    async def release(self, ticket: str) -> None:
        if not isinstance(ticket, str) or ticket not in self.tickets:
            evidence = f"It did not prepare {show(ticket)} for this instance."
            raise Mistake("The bank is given a ticket that it does not know.", evidence)
        await self.reach("bank", self.invoice)
        crash_point("before bank: release")
        kind = "repeat" if ticket in self.released else "effect"
        self.released.add(ticket)
        note("engine", "bank", f"pay {self.tickets[ticket]}", kind, key=ticket)
        crash_point("after bank: release")

    async def send(self, invoice: str, cents: int) -> None:
        await self.reach("post", invoice)
        crash_point("before post: send")
        note("engine", "post", f"letter for {cents}", "effect")
        crash_point("after post: send")


def scenario(
    answer: Callable[..., Workflow],
    cents: int = 2500,
    invoice: str = "INV-7",
    slow: str = "",
    downtime: float = 30,
) -> Scenario:
    """One refund to explore. `slow` is "bank", "books", "post" or "every service"."""
    program = Program(answer)

    def start(office: Office) -> Workflow:
        books = SimpleNamespace(balance=office.balance, reduce=office.reduce)
        bank = SimpleNamespace(prepare=office.prepare, release=office.release)
        workflow: Workflow = program(books, bank, SimpleNamespace(send=office.send))
        return workflow

    def build() -> tuple[Workflow, Office]:
        return start(office := Office(invoice, cents, slow)), office

    event = "/billing", "event-1", {"invoice": invoice}
    return Scenario(build, [event], downtime=downtime, horizon=DAY, rebuild=start)
