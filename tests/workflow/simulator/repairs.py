"""The person on call, who reports truly what the services have recorded so far."""

from functools import partial

from course_lib.operations import retry, settle
from course_lib.workflow import Again
from tests.workflow.simulator.plans import every_block


def moves_for(world, order, instance, repair):
    who = {"by": "on call", "why": f"looked at {repair.at}"}
    if repair.move == "retry":
        yield partial(retry, world.store, instance, **who)
        return
    works = {block.name: block for block in every_block(world.plan.blocks)}
    journal = world.store.journal(instance)
    for step in dict.fromkeys(e.step for e in journal if e.kind == "gave_up" or e.action == "undo"):
        own = [entry for entry in world.store.journal(instance) if entry.step == step]
        work = works.get(step.removesuffix("_renamed"))
        if (own[-1].kind != "gave_up" and own[-1].action != "undo") or not hasattr(work, "rounds"):
            continue
        finished = [entry.action for entry in own if entry.kind in ("done", "again")]
        round, record = len(finished), world.services.done
        result = Again(round + 1) if round + 1 < work.rounds else "receipt"
        if own[-1].action == "undo":
            round, record = round - 2 * finished.count("undo") - 1, world.services.undone
            result = None
        happened = (order, work.name, round) in [effect for _, effect in record]
        yield partial(settle, world.store, instance, step, happened=happened, result=result, **who)
