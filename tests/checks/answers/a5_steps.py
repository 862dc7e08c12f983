"""Other answers to assignment 5. A wrong one is mostly a right one with a single slip."""

import asyncio
import base64
import hashlib
import json
import re
import time
import uuid
from contextlib import suppress
from copy import deepcopy
from functools import partial
from itertools import count

import networkx as nx

from course_lib import topo_sort
from course_lib.checks.a5_steps.retries import Busy
from course_lib.checks.a5_steps.splitting import Refused
from course_lib.store import Store
from course_lib.workflow import End, Engine, Step, StepError, Workflow, rehearse
from course_lib.workflow.context import idempotency_key

ACTION = ("step", "vendor", "number", "instalment", "intent")


def digest(text):
    return hashlib.md5(text.encode()).hexdigest()


def key(request, fields=ACTION, tidy=lambda n: n.strip().lower(), write=repr, shorten=digest):
    request["number"] = tidy(request["number"])
    return shorten(write([request[field] for field in fields]))


def joined(glue, cure=str):
    return lambda parts: glue.join(cure(str(part)) for part in parts)


SEPARATOR = chr(0x2603) * 3


def with_a_named_separator(parts):
    step, vendor, number, instalment, intent = parts
    return f"{step}{SEPARATOR}{vendor}{SEPARATOR}{number}{SEPARATOR}{instalment}/{intent}"


def part_by_part(parts):
    running = hashlib.md5()
    for part in parts:
        running.update(str(part).encode())
        running.update(b"<->")
    return running.hexdigest()


GIVEN_OUT = {}


def numbered(request):
    return GIVEN_OUT.setdefault(key(request), f"{len(GIVEN_OUT):016}")


def labelled(r):
    number = r["number"].strip().upper()
    return digest(f"{r['step']} V={r['vendor']} N={number} I={r['instalment']}/{r['intent']}")


def base32(text):
    return "pay-" + base64.b32encode(hashlib.sha1(text.encode()).digest()).decode()[:28]


def invoice(cents, currency="EUR", number="N-1", replaces=None):
    return {"number": number, "cents": cents, "currency": currency, "replaces": replaces}


STUCK = {
    "runs_dry": invoice(100_000, "USD"),
    "waits": invoice(80_000, "GBP", replaces="A-3"),
    "spins": invoice(1, number="A-2", replaces="A-3"),
}


def credit(accounts, mail, slip=None, write_key=None, only=None, **changes):
    def key_of(context):
        if write_key and only in (None, context.step):
            return write_key([context.input["vendor"], context.input["number"]])
        joined_key = "{vendor}-{number}".format(**context.input)
        keys = {"no key": None, "instance key": context.instance_id, "joined key": joined_key}
        return keys.get(slip, context.key)

    remembered = ["E-0"]

    async def answered(call):
        try:
            return await call
        except Refused:
            raise Refused() if slip == "retries refusals" else StepError("no") from None

    async def enter(context):
        entry = await answered(accounts.book(**context.input, key=key_of(context)))
        remembered.append(entry)
        if slip == "both":
            await mail.send(context.input["vendor"], entry, key=context.key)
        return {"entry": entry}

    async def write(context):
        entry = "E-1" if slip in ("made up", "beside") else context.results["enter"]["entry"]
        entry = remembered[-1] if slip == "in memory" else entry
        with suppress(ConnectionError if slip == "swallows" else ()):
            await answered(mail.send(context.input["vendor"], entry, key=key_of(context)))

    terms = {"key": ["input.number", "input.vendor"], "attempts": 5, "timeout": 21} | changes
    letter = "notifier" if slip == "misdeclared" else "mail"
    after = [] if slip == "beside" else ["enter"]
    nodes = [
        Step("enter", effect="accounts", errors=["no"], **terms),
        Step("write", after=after, effect=letter, errors=["no"], **terms),
        End("completed", after=["enter", "write"]),
        End("rejected", after=["enter.no"]),
        End("tray", state="rejected" if slip == "rejects" else "needs_human", after=["write.no"]),
    ]
    workflow = Workflow("credit", nodes)
    return workflow if slip == "unbound" else workflow.bind(enter, write)


async def read(fetch, most_pages, slip=None):
    lines, used, cursor = [], [], None
    while True:
        page = await fetch(cursor)
        used.append(cursor)
        cursor = page["next"]
        known = [line["id"] for line in lines]
        for line in page["lines"]:
            if slip != "only between pages":
                known = [line["id"] for line in lines]
            if line["id"] not in known or slip == "repeats":
                lines.append(line)
            elif slip == "overwrites":
                lines[known.index(line["id"])] = line
        if slip == "bound first" and len(used) == most_pages:
            return lines, "exhausted"
        if cursor is None or (slip == "falsy" and not cursor):
            return sorted(
                lines, key=lambda line: line["id"]
            ) if slip == "sorts" else lines, "complete"
        if slip == "empty" and not page["lines"]:
            return lines, "complete"
        if cursor in (used[-1:] if slip == "last cursor" else used):
            return lines, "circular"
        if len(used) == most_pages + (slip == "one more"):
            return lines, "complete" if slip == "silent" else "exhausted"


async def read_for_ever(fetch, most_pages):
    while True:
        await fetch(None)


SAFE = {"step", "kind", "attempt", "number", "currency", "code"}


def hide(event, slip=None):
    copy = event if slip == "in place" else dict(event) if slip == "shallow" else deepcopy(event)
    secrets, messages, waiting = [], [], [copy]
    for holder in waiting:
        for place in list(holder) if isinstance(holder, dict) else range(len(holder)):
            value = holder[place]
            if isinstance(value, dict | list):
                if slip == "collapses":
                    holder[place] = "***"
                elif not (slip == "trusts safe" and place in SAFE):
                    waiting += [] if slip == "no lists" and isinstance(value, list) else [value]
            elif place == "message" and isinstance(value, str):
                messages.append(holder)
            elif place in ("iban", "email", "token") if slip == "denies" else place not in SAFE:
                if isinstance(value, str) or slip != "strings only":
                    holder[place] = "***"
                secrets += [value] if isinstance(value, str) and (value or slip == "empty") else []
    secrets.sort(key=len, reverse=slip != "short first")
    if slip == "short secrets":
        secrets = [secret for secret in secrets if len(secret) > 2]
    pattern = "|".join(secrets if slip == "unescaped" else map(re.escape, secrets))
    pattern = rf"\b(?:{pattern})\b" if slip == "whole words" else pattern
    idle = slip == "trusts messages" or (not secrets and slip != "empty pattern")
    for holder in [] if idle else messages:
        clean = re.sub(pattern, "***", holder["message"], count=slip == "once")
        holder["message"] = "***" if slip == "drops messages" else clean
    return copy


def plan(steps, outcomes, slip=None):
    graph = nx.DiGraph({name: step["deps"] for name, step in steps.items()})
    happened = [name for name, outcome in outcomes.items() if outcome != "failed"]
    done = [name for name in happened if outcomes[name] == "done"]
    stays = set()
    for name in {"sure pins": done, "all pin": steps, "no pins": []}.get(slip, happened):
        if steps[name]["kind"] == "final":
            stays |= set(graph[name]) if slip == "direct pins" else nx.descendants(graph, name)
    orders = {"declared": list(steps)[::-1], "forwards": topo_sort(steps)}
    return [
        name
        for name in orders.get(slip, nx.topological_sort(graph))
        if name in {"done only": done, "failed too": outcomes}.get(slip, happened)
        and (steps[name]["kind"] == "reversible" or slip == "any kind")
        and name not in stays
    ]


def plan_by_near_steps(steps, outcomes):
    graph = nx.DiGraph({name: step["deps"] for name, step in steps.items()})
    chosen = plan(steps, outcomes)
    near = {name: set(nx.ego_graph(graph, name, 3, center=False)) for name in steps}
    return topo_sort({n: {"deps": sorted(near[n] & {*chosen})} for n in sorted(chosen)})[::-1]


async def retry(call, timeout, pause, longest, deadline, slip=None):
    now = time.monotonic if slip == "real clock" else asyncio.get_running_loop().time
    end = deadline if slip == "absolute" else now() + deadline
    retried = {"all": Exception, "os": OSError, "own timeout": (ConnectionError, TimeoutError)}
    retried["swallows cancel"] = ConnectionError, asyncio.CancelledError
    most = {"10 tries": 10, "100 tries": 100, "1000 tries": 1000}.get(slip)
    for failures in range(most) if most else count():
        wait = pause * (failures + 1 if slip == "linear" else 2**failures)
        wait = wait if slip == "no cap" else min(wait, longest)
        limit = {"full timeout": timeout, "no timeout": None}.get(slip, min(timeout, end - now()))
        try:
            async with asyncio.timeout(limit) as attempt:
                reply = await call()
            if reply or slip != "truthy":
                return reply
        except Busy as busy:
            asked = busy.retry_after
            waits = {"deaf": wait, "obedient": asked, "capped": min(max(wait, asked), longest)}
            wait = waits.get(slip, max(wait, asked))
        except retried.get(slip, ConnectionError):
            pass
        except TimeoutError:
            if not attempt.expired():
                raise
        start = now() + (0 if slip == "sleeps first" else wait)
        if start > end or (start == end and slip != "at the deadline"):
            if slip == "returns":
                return None
            raise TimeoutError
        await asyncio.sleep(wait)
    raise TimeoutError


async def retry_under_one_timeout(call, *, timeout, pause, longest, deadline):
    async with asyncio.timeout(deadline) as whole:
        for n in count():
            try:
                async with asyncio.timeout(timeout) as attempt:
                    return await call()
            except (Busy, ConnectionError, TimeoutError) as error:
                if isinstance(error, TimeoutError) and not attempt.expired():
                    raise
                wait = max(min(pause * 2**n, longest), getattr(error, "retry_after", 0))
            if asyncio.get_running_loop().time() + wait >= whole.when():
                raise TimeoutError("out of time")
            await asyncio.sleep(wait)
    return None


async def retry_with_tasks(call, timeout, pause, longest, deadline):
    class OutOfTime(TimeoutError):
        pass

    left = deadline
    now = asyncio.get_running_loop().time
    while True:
        start, attempt = now(), asyncio.create_task(call())
        await asyncio.wait([attempt], timeout=min(timeout, left))
        error = OutOfTime() if attempt.cancel() else attempt.exception()
        if not isinstance(error, Busy | ConnectionError | OutOfTime):
            return attempt.result()
        wait = max(pause, getattr(error, "retry_after", 0))
        left, pause = left - (now() - start) - wait, min(pause * 2, longest)
        if left <= 0:
            raise OutOfTime
        await asyncio.sleep(wait)


def key_of_the_engine(request):
    step = Step(request["step"], key=["vendor", "number", "instalment"], intent=request["intent"])
    return digest(idempotency_key(Workflow("pay", [step]), step, request))


def plan_of_the_engine(steps, outcomes):
    nodes = [
        Step(name, after=steps[name]["deps"], effect="books", undo=undo)
        for name in outcomes
        for undo in ["undo" if steps[name]["kind"] == "reversible" else None]
    ]
    done = [name for name in outcomes if outcomes[name] != "failed"]
    kept = [node for node in nodes if node.name in done]
    return rehearse(Workflow("invoice", [*kept, End("cancelled", after=done)])).undone


async def retry_on_the_engine(call, timeout, pause, longest, deadline):
    step = Step("pay", attempts=999, backoff=pause, timeout=timeout, deadline=deadline)
    workflow = Workflow("pay", [step, End("completed", after="pay")])
    with Store(":memory:", clock=asyncio.get_running_loop().time) as store:
        engine = Engine(store, workflow.bind(pay=partial(_ignoring_the_context, call)))
        status = await engine.run(engine.start("/office", "1", None).instance_id)
    if status.state != "completed":
        raise TimeoutError
    return status.results["pay"]


async def _ignoring_the_context(call, context):
    return await call()


def slips(answer, messages):
    return [(partial(answer, slip=slip), words) for slip, words in messages.items()]


RIGHT = {
    "payment_key": [
        key,
        partial(key, write=json.dumps, shorten=base32),
        partial(key, write=lambda parts: "".join(f"{len(str(p))}:{p}" for p in parts)),
        partial(key, write=joined("|", lambda part: part.replace("~", "~~").replace("|", "~|"))),
        partial(key, write=joined("|", lambda part: part.encode().hex())),
    ],
    "stuck": [STUCK],
    "credit_workflow": [
        credit,
        partial(credit, timeout=20),
        partial(credit, write_key=lambda parts: digest(json.dumps(parts))),
        partial(credit, write_key=joined("|", lambda part: part.encode().hex())),
        partial(credit, timeout=300, backoff=60, deadline=1500),
    ],
    "read_statement": [read],
    "redact": [hide],
    "undo_plan": [plan, lambda steps, outcomes: iter(plan(steps, outcomes))],
    "keep_trying": [retry, retry_under_one_timeout, retry_with_tasks],
}

WRONG = {
    "payment_key": [
        (partial(key, fields=["instance", *ACTION]), "starts a new instance"),
        (partial(key, fields=["cents", *ACTION]), "exchange rate"),
        (partial(key, fields=ACTION[:-1]), "means to pay anew"),
        (partial(key, fields=ACTION[1:]), "Another step"),
        (partial(key, tidy=str), "Two spellings"),
        (partial(key, tidy=lambda n: re.sub(r"\W", "", n).upper()), "however alike"),
        (partial(key, write=joined("|")), "joined into one string"),
        (partial(key, write=joined("")), "joined into one string"),
        *(
            (partial(key, write=write), "joined into one string")
            for write in [
                joined("<§>"),
                with_a_named_separator,
                part_by_part,
                joined("|", lambda part: part.replace("|", "||")),
                joined("|", lambda part: part.replace("|", "~|")),
            ]
        ),
        (partial(key, write=joined("|", lambda part: part.replace("|", ""))), "however alike"),
        (partial(key, write=joined("|", lambda part: part.replace("|", "_"))), "however alike"),
        (partial(key, fields=sorted(ACTION), write=joined("|")), "joined into one string"),
        (partial(key, tidy=lambda n: n.strip(" ").lower()), "Two spellings"),
        (partial(key, write=lambda parts: re.sub("[^ -~]", "", repr(parts))), "however alike"),
        (partial(key, write=lambda parts: repr(sorted(map(str, parts)))), "joined into one string"),
        (partial(key, shorten=str), "would refuse"),
        (partial(key, shorten=lambda text: hashlib.sha256(text.encode()).hexdigest()), "of 64"),
        (partial(key, shorten=lambda text: str(abs(hash(text)))), "after a restart"),
        (labelled, "joined into one string"),
        (partial(key, shorten=lambda text: digest(text)[:6]), "of 6 characters"),
        (key_of_the_engine, "Two spellings"),
        (numbered, "after a restart"),
        (lambda request: uuid.uuid4().hex, "after a restart"),
    ],
    "stuck": [
        (STUCK | {"waits": invoice(100_000)}, 'ends as "timed_out"'),
        (STUCK | {"spins": invoice(1, number="A-1", replaces="A-1")}, 'ends as "rejected"'),
        (STUCK | {"runs_dry": STUCK["waits"]}, "in another way"),
        (STUCK | {"waits": {"cents": 80_000}}, "A field is missing"),
        (STUCK | {"waits": invoice("80000", "GBP")}, "whole number"),
    ],
    "credit_workflow": [
        *slips(
            credit,
            {
                "no key": "twice",
                "instance key": "booked twice",
                "joined key": "Two credit notes get one key",
                "retries refusals": "A refusal is retried",
                "both": "two effects",
                "made up": "the entry that the booking returned",
                "beside": "the entry that the booking returned",
                "in memory": "restarts after each step",
                "swallows": "A letter is not sent",
                "misdeclared": "does not declare",
                "rejects": "The ending hides",
                "unbound": "has no handler",
            },
        ),
        *(
            (partial(credit, write_key=write), "Two credit notes get one key")
            for write in [
                joined("#"),
                joined("\x1f"),
                part_by_part,
                lambda parts: digest(SEPARATOR.join(parts[::-1])),
                joined("|", lambda part: part.replace("|", "||")),
            ]
        ),
        (partial(credit, write_key=joined("::"), only="write"), "A letter is not sent"),
        (partial(credit, key=["input.number"]), "Two credit notes get one key"),
        (partial(credit, key=["input.vendor", "input.number", "input.cents"]), "booked twice"),
        (partial(credit, attempts=2), "would have recovered"),
        (partial(credit, timeout=10), "was slow"),
        (partial(credit, attempts=3, timeout=1000), "has not ended"),
        (partial(credit, timeout=None), "has not ended"),
    ],
    "read_statement": [
        (read_for_ever, "has no bound"),
        *slips(
            read,
            {
                "repeats": "counted twice",
                "only between pages": "counted twice",
                "overwrites": "replaced the first",
                "bound first": 'where it should be "complete"',
                "falsy": "stops at a cursor such as 0",
                "empty": "at an empty page",
                "sorts": "not in the order",
                "last cursor": "for a second time",
                "one more": "than the bound allows",
                "silent": 'is "complete" where',
            },
        ),
    ],
    "redact": slips(
        hide,
        {
            "in place": "original event is changed",
            "shallow": "original event is changed",
            "collapses": "another shape",
            "trusts safe": "leaks",
            "no lists": "leaks",
            "denies": "leaks",
            "strings only": "leaks",
            "empty": "in other ways",
            "empty pattern": "in other ways",
            "short first": "Part of a hidden value",
            "unescaped": "still quotes",
            "once": "still quotes",
            "short secrets": "still quotes",
            "whole words": "still quotes",
            "trusts messages": "still quotes",
            "drops messages": "in other ways",
        },
    ),
    "undo_plan": slips(
        plan,
        {
            "done only": "may have happened is not undone",
            "failed too": "never happened",
            "any kind": "has no undo",
            "declared": "before one that was built on it",
            "forwards": "before one that was built on it",
            "no pins": "a final one was built on it",
            "direct pins": "a final one was built on it",
            "sure pins": "final and unknown",
            "all pin": "left in place",
        },
    ),
    "keep_trying": slips(
        retry,
        {
            "real clock": "runs on past the deadline",
            "absolute": "cut off too soon",
            "all": "A permanent error is retried",
            "own timeout": "the call itself raised TimeoutError",
            "at the deadline": "when no time is left",
            "swallows cancel": "cancellation from outside",
            "os": "PermissionError",
            "10 tries": "gives up while there is time",
            "100 tries": "gives up while there is time",
            "1000 tries": "gives up while there is time",
            "linear": "and double",
            "no cap": "longer than the longest",
            "full timeout": "past the deadline",
            "no timeout": "not cut off",
            "truthy": "succeeded is repeated",
            "deaf": "sooner than it asked",
            "obedient": "after the service has been busy",
            "capped": "sooner than it asked",
            "returns": "does not raise TimeoutError",
            "sleeps first": "when no time is left",
        },
    ),
}
WRONG["undo_plan"].append((plan_of_the_engine, "a final one was built on it"))
WRONG["undo_plan"].append((plan_by_near_steps, "before one that was built on it"))
WRONG["keep_trying"].append((retry_on_the_engine, "longer than the longest"))

STILL_RIGHT = {
    "stuck": ["110000 => 110001", "5000 => 5001"],  # one more cent takes the same path
    "credit_workflow": ["3 => 4", "30 => 31"],  # more attempts, or longer ones, fit in the hour
}
