"""Other answers to assignment 6. A wrong one is mostly a right one with a single slip."""

import asyncio
import json
import os
from contextlib import suppress
from dataclasses import replace
from functools import partial
from uuid import uuid4

import networkx as nx

from course_lib.store import Entry, Instance
from course_lib.workflow import Choice, End, Step, StepError, Workflow
from course_lib.workflow.attempts import step_move
from course_lib.workflow.context import context_for
from course_lib.workflow.history import History


def bounds(journal, keyed, slip=None):
    found = {}
    for step in {entry.step for entry in journal}:
        own = [entry for entry in journal if entry.step == step]
        if slip == "prefix":
            own = [entry for entry in journal if entry.step.startswith(step)]
        if slip == "no two alike":
            own = [entry for place, entry in enumerate(own) if entry not in own[:place]]
        kinds = [entry.kind for entry in own]
        if "absent" in kinds and slip != "deaf":
            cut = len(kinds) - kinds[::-1].index("absent")
            own = own[: max(0, cut - 10) if slip == "clears four" else 0] + own[cut:]
        runs = [e.kind for e in own if e.action == "run" or slip == "questions count"]
        most = runs.count("started") - runs.count("refused") * (slip != "refusals count")
        least = int("done" in kinds)
        if slip == "silence is no":
            most = least
        if slip == "silence is yes":
            least = most
        if slip == "last word" and kinds[-1] == "refused":
            most = 0
        cap = 1 if step in keyed and slip != "no keys" else 99
        found[step] = [min(least, cap), min(most, cap)]
    return found


def plan(*crashes, customer="C1", cents=100, downtime=30):
    return {"customer": customer, "cents": cents, "crashes": crashes, "downtime": downtime}


DISASTERS = {
    "charged_twice": plan(6, downtime=3 * 24 * 3600),
    "never_charged": plan(3, customer="C2", cents=9900, downtime=0),
    "told_twice": plan(10, 15),
}


def risks(old, new, journal, slip=None):
    """Asks the engine itself whether it would call a step again, and with what key."""

    def key(workflow, name):
        invoice = {"vendor": "V", "number": "N", "order": {"number": "O"}}
        instance = Instance("wf-1", "", 1, invoice, None, None, None)
        intent = Entry(0, name, "started")
        if slip == "any case":
            workflow = replace(workflow, name=workflow.name.lower())
        return context_for(workflow, instance, History([intent]), intent).key

    graph = nx.DiGraph((edge.source, edge.target) for edge in new.edges)
    done = {entry.step for entry in journal if entry.kind == "done"}
    found = []
    for name in {entry.step for entry in journal}:
        if not old[name].effect and slip != "pure too":
            continue
        if name not in new:
            found += [name] * (name in done or slip != "done only")
            continue
        past = [entry for entry in journal if entry.step == name]
        past += [Entry(9, name, "interrupted")] * (past[-1].kind == "started")
        entry = step_move(new[name], History(past).runs[name], 10, False).entry
        again = entry and entry.kind == "started"
        changed = key(old, name) != key(new, name)
        changed = {
            "paths only": old[name].key != new[name].key,
            "had a key": changed and old[name].key,
            "any edit": changed or old[name].attempts != new[name].attempts,
        }.get(slip, changed)
        before = new[name].after if slip == "direct" else nx.ancestors(graph, name)
        if slip == "three deep":
            before = set(nx.ego_graph(graph.reverse(), name, radius=3)) - {name}
        if slip == "new or effects":
            before = [dep for dep in before if dep not in old or new[dep].effect]
        if slip == "last line":
            again = again and journal[-1].step == name
        if (changed and (again or slip == "done too")) or set(before) - done:
            found.append(name)
    return found


async def enquire(bank, reference, age, slip=None, pause=60):
    clock = asyncio.get_running_loop().time
    left = clock() - (0 if slip == "no age" else age)
    with suppress(() if slip == "raises" else TimeoutError):
        async with asyncio.timeout({"for ever": None, "hasty": 900}.get(slip, 1900)):
            while True:
                old, states = clock() - left, ["down"]
                with suppress(ConnectionError):
                    lines = (await bank.search(reference))[: 10 if slip == "first page" else None]
                    same = {"contains": str.__contains__, "ends": str.endswith}.get(
                        slip, str.__eq__
                    )
                    ours = [line for line in lines if same(line["reference"], reference)]
                    states = [line["state"] for line in ours]
                old = {"clock after": clock() - left, "at once": 600}.get(slip, old)
                if states == ["down"] and slip == "down is no":
                    states = []
                if "paid" in states or ("pending" in states and slip == "pending is yes"):
                    return "paid"
                if "declined" in states or (not states and old >= 600):
                    return "not paid"
                lazy = slip == "lazy in transit" and not states
                await asyncio.sleep(max(30, min(105, left + 600 - clock())) if lazy else pause)
    return "unknown"


async def on_a_timetable(bank, reference, age, times):
    """Starts its searches at these times, however long the replies take."""
    clock = asyncio.get_running_loop().time
    start = clock()
    for at in times:
        await asyncio.sleep(start + at - clock())
        with suppress(ConnectionError):
            states = {line["reference"]: line["state"] for line in await bank.search(reference)}
            state = states.get(reference, "lost" if age + at >= 600 else "pending")
            if state != "pending":
                return "paid" if state == "paid" else "not paid"
    await asyncio.sleep(start + 1800 - clock())
    return "unknown"


async def until(bank, reference, age, last):
    """Pauses for 30 s after each reply, and gives up after a search begun at `last` or later."""
    clock = asyncio.get_running_loop().time
    start = clock()
    while True:
        at = clock() - start
        with suppress(ConnectionError):
            states = {line["reference"]: line["state"] for line in await bank.search(reference)}
            state = states.get(reference, "lost" if age + at >= 600 else "pending")
            if state != "pending":
                return "paid" if state == "paid" else "not paid"
        if at >= last:
            return "unknown"
        await asyncio.sleep(30)


def json_lines(invoices, disk, bank, slip=None):
    notes, unknown = [], []
    for line in filter(None, disk.read().splitlines()):
        with suppress(() if slip == "strict" else ValueError):
            notes.append(json.loads(line))

    def write(*words):
        disk.append(json.dumps(words) + "\n" if slip == "glued" else "\n" + json.dumps(words))

    for invoice in invoices:
        if ["paid", invoice] in notes:
            continue
        if ["paying", invoice] in notes and slip != "pays again":
            unknown += [invoice] * (slip != "silent")
            if slip == "forgets":
                write("paid", invoice)
            continue
        write("paying", invoice)
        try:
            bank.pay(invoice)
        finally:
            if slip != "no result":
                write("paid", invoice)
    return unknown


def words_on_lines(invoices, disk, bank):
    notes, unknown = disk.read().splitlines(), set()
    for invoice in invoices:
        if f"paid {invoice}" in notes:
            continue
        if f"paying {invoice}" in notes:
            unknown.add(invoice)
        else:
            disk.append(f"paying {invoice}\n")
            bank.pay(invoice)
            disk.append(f"paid {invoice}\n")
    return unknown


def tallies(invoices, disk, bank):
    """One character a note, which cannot be torn."""
    for invoice in invoices[disk.read().count("?") :]:
        disk.append("?")
        bank.pay(invoice)
        disk.append("!")
    results = disk.read().split("?")[1:]
    return {invoice for invoice, result in zip(invoices, results, strict=True) if not result}


def no_notes(invoices, disk, bank):
    for invoice in invoices:
        bank.pay(invoice)
    return set()


def in_memory(invoices, disk, bank, paid={}):  # noqa: B006
    for invoice in invoices:
        if invoice not in paid:
            paid[invoice] = False
            bank.pay(invoice)
            paid[invoice] = True
    unknown = {invoice for invoice in paid if not paid[invoice]}
    paid.clear()
    return unknown


def renaming(invoices, disk, bank, name_of):
    """Keeps sound notes, but under another name for each invoice."""
    notes, unknown = disk.read(), set()
    for invoice in invoices:
        name = name_of(invoice, invoices)
        if f"[paying {name}" not in notes:
            disk.append(f"[paying {name}")
            bank.pay(invoice)
            disk.append(f"[paid {name}")
        elif f"[paid {name}" not in notes:
            unknown.add(invoice)
    return unknown


RUN = uuid4().hex


def marked(invoices, disk, bank, form):
    notes = disk.read()
    begun = {invoice for invoice in invoices if form.format("?", invoice) in notes}
    for invoice in invoices:
        if invoice not in begun:
            disk.append(form.format("?", invoice))
            bank.pay(invoice)
            disk.append(form.format("!", invoice))
    return {invoice for invoice in begun if form.format("!", invoice) not in notes}


GLOBAL = {}


def refund(books, bank, post, slip=None):
    memory = GLOBAL if slip in ("global", "first ticket") else {}

    async def look(context):
        invoice = context.input["invoice"]
        cents = await books.balance(invoice)
        cents = int(cents / 100 * 100) if slip == "euros" else cents
        memory[invoice] = {"cents": cents, "ticket": await bank.prepare(invoice, cents)}
        if slip == "environment":
            os.environ["REFUND"] = json.dumps(memory[invoice])
        return memory[invoice]

    def known(context):
        if slip == "environment":
            return json.loads(os.environ["REFUND"])
        in_memory = slip in ("closure", "global")
        return memory[context.input["invoice"]] if in_memory else context.results["look"]

    def worth(context):
        return "yes" if known(context)["cents"] or slip == "refunds nothing" else "no"

    async def pay(context):
        ticket = known(context)["ticket"]
        if slip == "new ticket" or (slip == "third time" and context.attempt > 2):
            ticket = await bank.prepare(context.input["invoice"], known(context)["cents"])
        if slip == "first ticket":
            fresh = await bank.prepare(context.input["invoice"], known(context)["cents"])
            ticket = memory.setdefault(known(context)["cents"], fresh)
        await bank.release(ticket)
        return context.attempt

    async def clear(context):
        left = await books.balance(invoice := context.input["invoice"])
        await books.reduce(invoice, known(context)["cents"] if slip == "blind" else left)

    async def write(context):
        if slip == "counts calls" and context.attempt > 1:
            raise StepError("doubt")
        if slip == "nervous" and context.results["pay"] > 1:
            raise StepError("doubt")
        left = await books.balance(invoice := context.input["invoice"])
        await post.send(invoice, left if slip == "reads again" else known(context)["cents"])

    keyed = {"key": ["input.invoice"]}
    terms = {
        "pay": {"effect": "bank"} | ({} if slip == "timid" else keyed),
        "clear": {"effect": "books"} | keyed,
        "write": {"effect": "post"}
        | {"false promise": keyed, "hopes": {"reconcile": "hope"}}.get(slip, {}),
    }
    terms["pay"] |= {"deadline": {"deadline": 3600}, "hasty": {"timeout": 0.8}}.get(slip, {})
    terms["clear"] |= {"deadline": 7 * 3600} if slip == "deadline for one crash" else {}
    if doubts := slip in ("counts calls", "nervous"):
        terms["write"] = {"errors": ["doubt"]} | ({} if slip == "counts calls" else terms["write"])
    orders = {"letter early": ["pay", "write", "clear"], "books first": ["clear", "pay", "write"]}
    nodes = [Step("look"), Choice("worth", after=["look"], branches=["yes"], default="no")]
    nodes[0] = replace(nodes[0], timeout=1.5 if slip == "hasty look" else None)
    last = "worth.yes"
    for name in orders.get(slip, terms):
        nodes.append(Step(name, after=[last], **terms[name]))
        last = name
    if slip == "side by side":
        nodes[3:] = [
            replace(nodes[3], after=["worth.yes"]),
            replace(nodes[4], after=["pay", "clear"]),
        ]
    nodes += [End("completed", after=[last]), End("rejected", after=["worth.no"])]
    nodes += [End("needs_human", after=["write.doubt"])] * doubts
    workflow = Workflow("refund", nodes[:-1] if slip == "no end" else nodes)
    if slip == "hopes":
        workflow = workflow.bind(hope=lambda context: True)
    return workflow if slip == "unbound" else workflow.bind(look, worth, pay, clear, write)


def slips(answer, messages):
    return [(partial(answer, slip=slip), words) for slip, words in messages.items()]


RIGHT = {
    "how_often": [bounds],
    "disasters": [DISASTERS],
    "at_risk": [risks],
    "what_became_of": [
        enquire,
        partial(enquire, pause=30),
        partial(enquire, pause=80),
        partial(until, last=1830),
        partial(on_a_timetable, times=range(0, 1801, 100)),
    ],
    "pay_run": [json_lines, tallies, partial(marked, form="{}{};")],
    "refund_workflow": [refund, partial(refund, slip="counts calls")],
}

WRONG = {
    "how_often": slips(
        bounds,
        {
            "deaf": "never took it",
            "clears four": "higher than the journal allows",
            "prefix": "payout",
            "questions count": "counted as a call",
            "refusals count": "the service refused it",
            "no keys": "only once for a key",
            "silence is yes": "nothing confirms it",
            "no two alike": "all written at time 0",
            "last word": "more often than you allow",
            "silence is no": "more often than you allow",
        },
    ),
    "disasters": [
        (DISASTERS | {"charged_twice": plan(5, downtime=14 * 3600)}, "does no harm"),
        (DISASTERS | {"charged_twice": plan(5, downtime=float("inf"))}, "outside the limits"),
        (DISASTERS | {"never_charged": plan(4, cents=4000)}, "does no harm"),
        (DISASTERS | {"never_charged": DISASTERS["told_twice"]}, "a different disaster"),
        (DISASTERS | {"told_twice": {"crashes": [9]}}, "A field is missing"),
        (DISASTERS | {"told_twice": plan(9, 99)}, "never reaches"),
        (DISASTERS | {"told_twice": plan(9)}, "does no harm"),
    ],
    "at_risk": slips(
        risks,
        {
            "pure too": "cannot have changed anything",
            "done only": "would be forgotten",
            "paths only": "under another key",
            "had a key": "under another key",
            "any case": "under another key",
            "any edit": "harmless change",
            "done too": "harmless change",
            "last line": "under another key",
            "new or effects": "started too early",
            "three deep": "started too early",
            "direct": "started too early",
        },
    ),
    "what_became_of": [
        (partial(enquire, pause=5), "too often"),
        (partial(on_a_timetable, times=range(0, 1900, 110)), "too seldom"),
        (partial(on_a_timetable, times=[*range(0, 1751, 50), 1799]), "could have said"),
        (partial(until, last=1799.5), "no search at 30 minutes"),
        (partial(until, last=1860), "(20 s from 1500 s on)"),
        (partial(enquire, pause=300), "too late"),
        *slips(
            enquire,
            {
                "contains": "another payment",
                "ends": "another payment",
                "first page": "No reply that you had",
                "lazy in transit": "too seldom",
                "at once": "still be on its way",
                "no age": "too late",
                "pending is yes": "treated as settled",
                "down is no": "failed search",
                "hasty": "could have said",
                "raises": "raises TimeoutError",
                "for ever": "never gives up",
                "clock after": "still be on its way",
            },
        ),
    ],
    "pay_run": [
        (no_notes, "paid twice"),
        (lambda invoices, *rest: invoices[0] and json_lines(invoices, *rest), "IndexError"),
        (in_memory, "paid twice"),
        (partial(marked, form="{1}{0}"), '"AINV-'),
        (partial(marked, form="{}{}END"), '-50END"'),
        (partial(renaming, name_of=lambda x, _: f"{x[:32]}]"), "left to a person"),
        (partial(marked, form="{}{}-"), "-50-"),
        (partial(renaming, name_of=lambda x, _: f"{x} {RUN}]"), "paid twice"),
        (partial(renaming, name_of=lambda x, _: f"{x.replace('-', '')}]"), "left to a person"),
        (partial(renaming, name_of=lambda x, invoices: invoices.index(x)), "neither paid nor"),
        (words_on_lines, "neither paid nor reported"),
        *slips(
            json_lines,
            {
                "pays again": "paid twice",
                "silent": "neither paid nor reported",
                "no result": "than there were crashes",
                "forgets": "neither paid nor reported",
                "strict": "cannot start again",
                "glued": "paid twice",
            },
        ),
    ],
    "refund_workflow": slips(
        refund,
        {
            "unbound": "no handler",
            "no end": "leads to no End",
            "refunds nothing": "nothing to refund",
            "side by side": "before the payment",
            "books first": "before the payment",
            "reads again": "not the balance",
            "closure": "fails after a restart",
            "global": "fails after a restart",
            "first ticket": "paid twice",
            "environment": "fails after a restart",
            "nervous": "no crash has left the letter in doubt",
            "third time": "paid twice",
            "timid": "never paid",
            "deadline": "21600 s of downtime",
            "deadline for one crash": "; then ",
            "hasty look": "every service slow",
            "hasty": "A call times out",
            "euros": "not the balance",
            "blind": "reduced twice",
            "false promise": "sent again",
            "hopes": "no letter has gone",
            "letter early": "never reduced",
            "new ticket": "paid twice",
        },
    ),
}

STILL_RIGHT = {
    "disasters": {
        # Any amount will do, and any downtime that ends on the same day as before.
        *("2500 => 2501", "2500 => 2501 #2", "30 => 31", "30 => 31 #2", "15 => 16", "3600 => 3601"),
        # Nothing is written or done between these crash points and the next.
        *("5 => 6", "9 => 10", "14 => 15"),
    },
    "what_became_of": {  # at worst one more search, which is inside the 2 minutes
        "30 => 31",
        "600 => 601",
        "1800 => 1801",
        "age + asked >= 600 => age + asked > 600",
        "asked >= 1800 => asked > 1800",
    },
}
