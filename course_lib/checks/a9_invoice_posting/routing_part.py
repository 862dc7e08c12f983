"""routing_part: the choice between a small invoice and a large one."""

from decimal import Decimal
from random import Random
from typing import Any

from course_lib.cases import invoices
from course_lib.cases.invoices import PLACES, THRESHOLDS, VENDORS, Services
from course_lib.checks import Case, Cases, Exercise, Fault, Faults, example, show
from course_lib.checks.a9_invoice_posting.stand_ins import among, built, naming_flaws
from course_lib.checks.a9_invoice_posting.worlds import fields_of
from course_lib.checks.authoring.handlers import without_bugs
from course_lib.sim import trial
from course_lib.workflow import End, Step

USUAL, EDGE = "small and large, in each currency", "at the threshold, and a cent below"
DOUBT = "when in doubt, it is large"
AROUND = [
    Step("validate"),
    Step("dedupe", after=["validate"]),
    End("(completed)", state="completed", after_any=["size.small", "size.large"]),
]
KINDS = {  # the branch that is right, what it tests, and what it means to take the other
    "small": ("small", USUAL, "A small invoice is sent to a manager."),
    "large": ("large", USUAL, "A large invoice skips the manager."),
    "abroad": ("large", USUAL, "A large invoice in another currency than its vendor's is missed."),
    "at": ("large", EDGE, "An invoice exactly at its currency's threshold counts as small."),
    "below": ("small", EDGE, "An invoice just below its currency's threshold counts as large."),
    "odd": ("large", DOUBT, "An amount that is not above zero counts as small."),
    "foreign": ("large", DOUBT, "A currency with no threshold counts as small."),
    "nonsense": ("large", DOUBT, "The default is the branch that skips the manager."),
}


def cases(seed: int) -> Cases:
    chance = Random(seed)
    usual = fields_of(invoices.invent(chance)) | {"reference": "1"}
    vendor_in = {entry.currency: name for name, entry in VENDORS.items()}

    def case(kind: str, total: object, currency: str = "EUR") -> Case:
        vendor = vendor_in.get("JPY" if kind == "abroad" else currency, usual["vendor"])
        invoice = usual | {"total": str(total), "currency": currency, "vendor": vendor}
        return example(KINDS[kind][1], invoice=invoice, nonsense=kind == "nonsense", kind=kind)

    for currency, limit in THRESHOLDS.items():
        cent = Decimal(1).scaleb(-PLACES[currency])
        yield case("small", chance.randrange(800, 1000) * cent * 100, currency)  # as text, larger
        yield case("large", limit * 3 + chance.randrange(1000) * cent, currency)  # as text, smaller
        yield case("large", limit + cent, currency)
        yield case("at", limit, currency)
        yield case("below", limit - cent, currency)
    yield case("abroad", THRESHOLDS["EUR"] * 2)
    yield case("small", "0.001")
    yield case("at", "4500")
    yield case("below", "4499." + "9" * 20)
    for total in ["0.00", "0", "-0.01", -chance.randrange(10, 1000)]:
        yield case("odd", total)
    for currency in [chance.choice(["SEK", "NOK", "CAD", "INR"]), "eur"]:
        yield case("foreign", "0.50", currency)
    yield case("nonsense", "12.00")


@naming_flaws()
def observe(answer: Any, case: Case) -> str | None:
    handlers = {"validate": lambda context: case["invoice"], "dedupe": lambda context: None}
    workflow = among(built(answer, Services()), AROUND, handlers)
    if case["nonsense"] and "size" in workflow.handlers:
        workflow = workflow.bind(size=lambda context: "medium")
    upload = {"source": "/portal/leeds", "id": "1", "uploader": "ada", "file": "9f2c"}
    return without_bugs(trial(workflow, upload)).outcomes["size"]


def judge(case: Case, observation: Any) -> Faults:
    right, _, misconception = KINDS[case["kind"]]
    if observation != right:
        yield Fault(misconception, f"With {describe(case)}, `size` takes {show(observation)}.")


def describe(case: Case) -> str:
    if case["nonsense"]:
        return 'a handler that returns "medium"'
    total, currency, vendor = (case["invoice"][name] for name in ["total", "currency", "vendor"])
    return f"a total of {show(total)} {currency} from {vendor}"


exercise = Exercise(
    name="routing_part",
    lesson="11_branches_and_endings",
    criteria=[USUAL, EDGE, DOUBT],
    cases=cases,
    inputs=["invoice", "nonsense"],
    observe=observe,
    judge=judge,
    describe=describe,
    hints=[
        'Define the handler inside the function, and end with `return Workflow("routing", '
        "[Choice(...)]).bind(size)`. This part needs no End.",
        'The total in `context.results["validate"]` is a string. Say when an invoice is small, '
        "and let everything else be large.",
    ],
)
