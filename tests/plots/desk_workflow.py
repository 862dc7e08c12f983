"""A small invoice workflow for the desk. It believes the model, and asks about everything."""

from course_lib.workflow import Approval, End, Step, Workflow


def build(services, key=("input.file",)):
    async def read(context):
        return await services.extraction.extract(context.input["file"])

    async def ask(context):
        await services.approvers.ask(context.instance_id, context.results["read"], key=context.key)

    async def post(context):
        await services.accounts.post(context.results["read"], reference="desk", key=context.key)

    async def notify(context):
        await services.notifier.send("ada", context.results["read"], key=context.key)

    limits = {"attempts": 2, "timeout": 30}
    nodes = [
        Step("read"),
        Step("ask", after=["read"], effect="approvers", key=["input.id"], **limits),
        Approval("approval", after=["ask"], expires=2 * 24 * 3600),
        Step("post", after=["approval"], effect="accounts" if key else None, key=key, **limits),
        Step("notify", after=["post"], effect="notifier", key=["input.file"], **limits),
        End("completed", after=["notify"]),
        End("rejected", after=["approval.rejected"]),
        End("timed_out", after=["approval.expired"]),
    ]
    return Workflow("invoice", nodes).bind(read, ask, post, notify)
