"""What an answer is given: the services' calls and, for a part, stand-ins for the other parts."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any, cast

from course_lib.cases.invoices import Services, joined
from course_lib.cases.invoices.services import CALLS, Message
from course_lib.checks import Case, Mistake, show
from course_lib.checks.a9_invoice_posting.rules import amount
from course_lib.checks.authoring.shapes import WRONG_SHAPE
from course_lib.checks.authoring.workflows import MISCONCEPTIONS
from course_lib.graph import GraphError
from course_lib.sim.crashes import note
from course_lib.workflow import Approval, Choice, Context, End, Step, Workflow
from course_lib.workflow.nodes import Node
from course_lib.workflow.validation import WorkflowError

REFERENCES = [f"upload-{number:025}" for number in (1, 2)]  # as long as there is room for
PARTS: dict[str, list[Node]] = {
    "": [
        Step("validate"),
        Step("dedupe"),
        Choice("size", after=["validate", "dedupe"], branches=["small"], default="large"),
        Choice("confirm", after=["post"], branches=["ours", "duplicate"], default="reissued"),
        End("(duplicate)", state="rejected", after=["confirm.duplicate"]),
        End("(reissued)", state="needs_human", after=["confirm.reissued"]),
    ],
    "approval_part": [
        Step("(ask)", after=["size.large"]),
        Approval("approval", after=["(ask)"]),
        End("(declined)", state="rejected", after=["approval.rejected"]),
    ],
    "posting_part": [Step("post", after_any=["size.small", "approval.approved"])],
    "notice_part": [End("(completed)", state="completed", after=["confirm.ours"])],
}


class _Client:
    def __init__(self, path: str) -> None:
        self._path = path

    def __getattr__(self, name: str) -> Any:
        path = vars(self).get("_path")
        raise AttributeError(
            f"A workflow cannot use `{path}.{name}`. It sees no records, and has only these "
            f"calls: {', '.join(CALLS)}."
        )


def clients_of(services: Services) -> Services:
    """The calls without the records. New for each process, so what is stored on them is lost."""
    clients = vars(whole := _Client("services"))
    for service, _, action in (call.partition(".") for call in CALLS):
        client = clients.setdefault(service, _Client(f"services.{service}"))
        setattr(client, action, getattr(getattr(services, service), action))
    return cast(Services, whole)


def built(answer: Any, services: Services) -> Workflow:
    """What the student's function makes of the services, or a Mistake if that is no workflow."""
    if not callable(answer):
        raise Mistake(WRONG_SHAPE, "It should be a function that takes the services.")
    if isinstance(workflow := answer(clients_of(services)), Workflow):
        return workflow
    getattr(workflow, "close", lambda: None)()  # a coroutine, of which Python would warn later
    found = f"but its result is of type {type(workflow).__name__}. It needs a plain `def`"
    raise Mistake(WRONG_SHAPE, f"Your function should return a bound `Workflow`, {found}.")


@contextmanager
def naming_flaws() -> Iterator[None]:
    """Say what is wrong with a definition, where the engine would only raise."""
    try:
        yield
    except WorkflowError as error:
        usual = "The definition does not pass static validation."
        raise Mistake(MISCONCEPTIONS.get(error.problems[0].kind, usual), str(error)) from None
    except GraphError as error:
        raise Mistake("A node or a handler is not declared rightly.", str(error)) from None


def among(part: Workflow, neighbours: Collection[Node], handlers: dict[str, Any]) -> Workflow:
    """The part, joined to those nodes."""
    if taken := [node.name for node in neighbours if node.name in part]:
        evidence = f"It has a node named {show(taken[0])}, which we supply."
        raise Mistake("The part holds a node that belongs to another part.", evidence)
    return joined(part, Workflow("stand-ins", list(neighbours), handlers=handlers))


class StandIns:
    """Handlers that are right for one case only. They write straight into the services' records."""

    def __init__(self, case: Case, services: Services, name: str) -> None:
        events = [(upload["source"], upload["id"]) for upload in case["uploads"]]
        self.given, self.services = dict(zip(events, case["invoices"], strict=False)), services
        self.name = name  # of the part that the student writes

    def around(self, part: Workflow) -> Workflow:
        """The part, among all the others."""
        nodes = [node for other in PARTS if other != self.name for node in PARTS[other]]
        names = [node.name for node in nodes if isinstance(node, Step | Choice)]
        return among(part, nodes, {each: getattr(self, each.strip("()")) for each in names})

    def validate(self, context: Context) -> dict[str, str]:
        event = context.input["source"], context.input["id"]
        fields: dict[str, str] = self.given[event][0]
        return fields | {"reference": REFERENCES[list(self.given).index(event)]}

    def dedupe(self, context: Context) -> None:
        """Let everything through, as when two uploads race."""

    def size(self, context: Context) -> str:
        return "large" if self.given[context.input["source"], context.input["id"]][1] else "small"

    async def ask(self, context: Context) -> None:
        instance = context.instance_id
        await self.services.approvers.ask(instance, context.results["validate"], key=instance)

    def post(self, context: Context) -> dict[str, str]:
        invoice, accounts = context.results["validate"], self.services.accounts
        for posting in accounts.postings:
            if (posting.vendor, posting.number) == (invoice["vendor"], invoice["number"]):
                return posting.shown()
        note("engine", "accounts", "our stand-in posts", "effect")
        return accounts.enter(invoice, invoice["reference"]).shown()

    def confirm(self, context: Context) -> str:
        output, invoice = context.results["post"], context.results["validate"]
        if output not in [posting.shown() for posting in self.services.accounts.postings]:
            evidence = f"`confirm` was given {show(output)}. Return what the accounts system gave."
            raise Mistake("The output of `post` is not a posting from the books.", evidence)
        if output["reference"] == invoice["reference"]:
            if self.name != "notice_part":  # a step of its own would make each story longer
                self._notify(context)
            return "ours"
        if output["reference"] not in REFERENCES and output["number"] == invoice["number"]:
            evidence = f"It has {show(output['reference'])}, and not {show(invoice['reference'])}."
            raise Mistake("The posting does not carry the invoice's reference.", evidence)
        return "duplicate" if amount(output["total"]) == amount(invoice["total"]) else "reissued"

    def _notify(self, context: Context) -> None:
        notices, invoice = self.services.notifier.notices, context.results["validate"]
        if all(notice.key != context.instance_id for notice in notices):
            at, to = self.services.notifier.clock(), context.input["uploader"]
            vendor, number, total = invoice["vendor"], invoice["number"], invoice["total"]
            notices.append(Message(at, to, vendor, number, total, context.instance_id))
            note("engine", "notifier", "our stand-in notifies", "effect")
