"""The workflow that `disasters` sets out to break, and its bank and mail room."""

from typing import NamedTuple

from course_lib.checks import now
from course_lib.graph import Seconds
from course_lib.sim.crashes import Scenario, crash_point, note
from course_lib.workflow import Context, End, Step, Workflow

HOUR, DAY = 60 * 60, 24 * 60 * 60


class Charge(NamedTuple):
    """A line of the bank's statement. The event arrives at 9:00 on day 0."""

    day: int
    customer: str
    invoice: str
    cents: int


EARLIER = [
    Charge(-1, "C1", "INV-1", 4000),
    Charge(-1, "C2", "INV-2", 1250),
    Charge(0, "C2", "INV-3", 9900),
]


class Outside:
    """A bank that takes no keys, and a mail room that does."""

    def __init__(self) -> None:
        self._statement, self._keys = list(EARLIER), set[str]()

    async def charge(self, customer: str, invoice: str, cents: int) -> None:
        crash_point("before bank: charge")
        self._statement.append(Charge(_today(), customer, invoice, cents))
        note("engine", "bank", "charge", "effect")
        crash_point("after bank: charge")

    async def todays_charges(self) -> list[Charge]:
        note("engine", "bank", f"list the charges of day {_today()}", "question")
        return [line for line in self._statement if line.day == _today()]

    async def send_receipt(self, channel: str, key: str) -> None:
        crash_point("before mail: receipt")
        note("engine", "mail", "receipt", "repeat" if key in self._keys else "effect", key)
        self._keys.add(key)
        crash_point("after mail: receipt")


def _today() -> int:
    return int((9 * HOUR + now()) // DAY)


def direct_debit(outside: Outside) -> Workflow:
    async def charge(context: Context) -> None:
        await outside.charge(**context.input)

    async def find_charge(context: Context) -> bool:
        ours = context.input["customer"], context.input["cents"]
        return any((line.customer, line.cents) == ours for line in await outside.todays_charges())

    async def tell(context: Context) -> None:
        channel = "email" if context.attempt < 3 else "letter"  # the address may be out of date
        await outside.send_receipt(channel, key=f"{context.key} {channel}")

    nodes = [
        Step("charge", effect="bank", reconcile="find_charge"),
        Step("tell", after=["charge"], effect="mail", key=["input.invoice"], attempts=3),
        End("completed", after=["tell"]),
    ]
    return Workflow("direct_debit", nodes).bind(charge, find_charge, tell)


def scenario(customer: str = "C1", cents: int = 2500, downtime: Seconds = 30) -> Scenario:
    """The new invoice INV-4 is collected."""

    def build() -> tuple[Workflow, Outside]:
        return direct_debit(outside := Outside()), outside

    invoice = {"customer": customer, "invoice": "INV-4", "cents": cents}
    return Scenario(build, [("/billing", "event-1", invoice)], downtime=downtime)
