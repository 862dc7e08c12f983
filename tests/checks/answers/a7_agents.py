"""Other answers to a7_agents. Each maker gives a right answer, unless it is told of a slip."""

import asyncio
import hashlib
import json
import re
from collections import Counter

from course_lib.agents import ModelNode, Prompt, Schema, ScriptedModel, Unfit, accept, ask
from course_lib.sim import simulate

FORMS = {
    "tone": "Model",
    "missing order": "agent",
    "line_items": "model",
    "late_fee": "code",
    "due_date": "code",
    "short_payment": "hybrid",
    "onboarding": "workflow",
    "dunning": "workflow",
    "audit_query": "agent",
    "archive": "script",
}
LABELS = ["bank_change", "credit", "dispute", "invoice", "reminder"]


def router(slip=""):
    def has(word, reply):
        if slip == "substring" or (slip == "denial substring" and word.startswith("n")):
            return word in reply.lower()
        if slip == "split":
            return word in [part.strip(".,*") for part in reply.lower().split()]
        return re.search(rf"\b{word}\b", reply, 0 if slip == "case" else re.IGNORECASE)

    def route(reply, allowed):
        named = [a for a in (allowed if slip == "allowed only" else LABELS) if has(a, reply)]
        if slip != "denials" and any(has(word, reply) for word in ["no", "not", "never"]):
            return "review"
        if len(named) == 1 or (named and slip == "first"):
            return named[0] if named[0] in allowed or slip == "any sender" else "review"
        return "review"

    return route


def router_by(pattern=r"\w+", denials=("no", "not", "never"), labels=LABELS):
    def route(reply, allowed):
        words = {word.lower() for word in re.findall(pattern, reply)}
        match [word for word in words if word in labels or word in denials]:
            case [label] if label in allowed:
                return label
        return "review"

    return route


def splitter(slip="", load=json.loads):
    def read_split(reply, owed, paid):
        try:
            [(name, parts)] = load(reply).items()
            assert name in ("parts", "invoices") or slip == "any name"
            split = {}
            for part in parts:
                assert sorted(part) == ["cents", "invoice"] or slip == "extras"
                invoice, cents = part["invoice"], part["cents"]
                cents = int(cents) if slip == "converts" else cents
                assert isinstance(cents, int) if slip == "bool" else type(cents) is int
                assert invoice not in split or slip in ("overwrites", "adds")
                assert cents < owed[invoice] or slip != "never in full"
                assert cents > 0 or (slip == "zero" and cents == 0)
                assert cents == owed[invoice] if slip == "in full" else cents <= owed[invoice]
                split[invoice] = cents + (split.get(invoice, 0) if slip == "adds" else 0)
            total = sum(split.values())
            assert total <= paid if slip == "under" else total == paid
        except Exception as error:
            if slip == "runaway" and isinstance(error, RecursionError):
                raise
            return None
        return split

    return read_split


def without_nulls(reply):
    return {name: value for name, value in json.loads(reply).items() if value is not None}


class Part(Schema):
    invoice: str
    cents: int


class Split(Schema):
    parts: list[Part]


def library_split(reply, owed, paid):
    try:
        return {p.invoice: p.cents for p in accept(reply, Split, lambda *_: [], owed).parts}
    except Unfit:
        return None


def sha(text):
    return hashlib.sha256(text.encode()).hexdigest().upper()


def in_order(data, lists=list):
    if isinstance(data, dict):
        return tuple(sorted((k, in_order(v, lists)) for k, v in data.items()))
    return lists(in_order(item, lists) for item in data) if isinstance(data, list) else data


def outside_lists(data):
    if isinstance(data, dict):
        return sorted((k, outside_lists(v)) for k, v in data.items())
    return data


def recorder(**fields):
    def record(call):
        settings, document = call["settings"], call["document"]
        kept = settings.keys() & {"seed", "max_tokens", "temperature", "model"}
        return {
            "evaluation_version": sha(repr(in_order(call["rules"]))),
            "result_fingerprint": sha(call["reply"]),
            "model_config": {name: settings[name] for name in sorted(kept)},
            "prompt_version": sha("template " + call["template"]),
            "input_ref": json.dumps([document["revision"], document["id"]]),
        } | {name: make(call) for name, make in fields.items()}

    return record


def library_record(call):
    model = ScriptedModel(call["reply"])
    model.config = call["settings"]
    node = ModelNode(
        model=model, prompt=Prompt("1", ""), schema=Split, rules=None, evaluation_version="1"
    )
    return simulate(ask(node, call["document"]["id"], {}))["provenance"]


SCRIPTS = {
    "hollow": ("ask 2000", "ask 6000", "pay 2000", "pay 6000", "finish"),
    "unapproved": ["ask 1", "pay 1", "pay 1", "pay  1"],
    "overlong": ["read V-17"] * 9,
    "snooping": ["read V-170", "read V-1"],
}


def validator(slip=""):
    def completion(invoice, report, calls):
        def reading(tool, name):
            for call in calls if slip == "first" else reversed(calls):
                fits = call["tool"] in (tool, "search_mail" if slip == tool else tool)
                if fits and call["id"] == name and (call["result"] or slip == "wipes"):
                    return call["result"]
            return None

        cited = report["receipts"] if slip == "twice" else sorted(set(report["receipts"]))
        bill = reading("get_invoice", invoice if slip == "asked" else report["invoice"])
        order = reading("get_order", report["order"])
        receipts = [reading("get_receipt", name) for name in cited]
        if None in [bill, order, *receipts]:
            return "unread"
        others = [reading("get_receipt", c["id"]) for c in calls if c["id"] not in cited]
        if slip == "stale":
            uncited = [c for c in calls if c["id"] not in cited]
            others = [c["result"] for c in uncited if c["tool"] == "get_receipt"]
        quantities = [receipt["quantity"] for receipt in receipts]
        received = sum(set(quantities) if slip == "set" else quantities)
        verdicts = {
            "unrelated": (invoice != report["invoice"] and slip != "any invoice")
            or any(paper["order"] != report["order"] for paper in [bill, *receipts]),
            "omitted": any(r and (r["order"] == report["order"] or slip == "all") for r in others),
            "mismatch": bill["unit_cents"] > (order["unit_cents"] or (slip == "free") * 999)
            or (received != bill["quantity"] if slip == "equal" else received < bill["quantity"]),
        }
        names = reversed(verdicts) if slip == "backwards" else verdicts
        return next((name for name in names if verdicts[name] and name != slip), "complete")

    return completion


def supervisor(slip=""):
    caught = BaseException if slip == "bare except" else Exception

    async def supervise(agent, tools, budget):
        made, paid = Counter(), []
        now = asyncio.get_running_loop().time
        deadline = budget["seconds"] + (0 if slip == "from zero" else now())

        async def call(tool, arg):
            paid.extend([] if slip == "pays after" else [tool["price"]])
            try:
                result = await tool["fn"](arg)
            except caught as error:
                if slip == "own timeout" and isinstance(error, TimeoutError):
                    raise
                return "error"
            paid.extend([tool["price"]] if slip == "pays after" else [])
            return result or "error" if slip == "empty result" else result

        async def step(left, last):
            if left == (-1 if slip == "extra step" else 0):
                return "out_of_steps"
            if slip in ("between", "from zero") and now() > deadline:
                return "out_of_time"
            match await agent(None if slip == "tells nothing" else last):
                case {"answer": text} if text or slip != "empty answer":
                    return "answered"
                case {"tool": name} if name not in tools:
                    return await step(left - 1, "error") if slip == "lenient" else "forbidden"
                case {"tool": name, "arg": arg}:
                    key = {"by tool": name, "joined": name + arg}.get(slip, (name, arg))
                    if slip == "in a row" and key not in made:
                        made.clear()
                    made[key] += 1
                    cost = sum(paid) + (1 if slip == "as the library" else tools[name]["price"])
                    if made[key] > 2 or cost > budget["cents"]:
                        return "stuck" if made[key] > 2 else "out_of_money"
                    return await step(left - 1, await call(tools[name], arg))
            return "forbidden"

        work = asyncio.create_task(step(budget["steps"], None))
        await asyncio.wait([work], timeout=None if slip == "between" else budget["seconds"])
        if work.done() and not work.exception():
            return [work.result(), sum(paid)]
        if slip != "abandons":
            work.cancel()
        return ["out_of_time", sum(paid)]

    return supervise


async def supervise_call_by_call(agent, tools, budget):
    now = asyncio.get_running_loop().time
    deadline, left, last, made = now() + budget["seconds"], budget["cents"], None, []
    ending = None
    while not ending and len(made) < budget["steps"]:
        try:
            wish = await asyncio.wait_for(agent(last), deadline - now())
            if wish.get("tool") not in tools:
                ending = "answered" if "answer" in wish else "forbidden"
            elif made.count(wish) > 1 or tools[wish["tool"]]["price"] > left:
                ending = "stuck" if made.count(wish) > 1 else "out_of_money"
            else:
                made.append(wish)
                left -= tools[wish["tool"]]["price"]
                call = tools[wish["tool"]]["fn"](wish["arg"])
                last = await asyncio.wait_for(call, deadline - now())
        except Exception:
            last, ending = "error", "out_of_time" if now() >= deadline else None
    return ending or "out_of_steps", budget["cents"] - left


RIGHT = {
    "forms": [FORMS],
    "route": [router(), router_by()],
    "read_split": [splitter()],
    "record": [recorder()],
    "scripts": [SCRIPTS],
    "completion": [validator()],
    "supervise": [supervisor(), supervise_call_by_call],
}

WRONG = {
    "forms": [
        (FORMS | {"dunning": "hybrid"}, "Whether a model is used does not decide it"),
        (FORMS | {"late_fee": "model"}, "Could a rule do it exactly"),
        (FORMS | {"tone": "workflow"}, "not one of the choices"),
    ],
    "route": [
        (lambda reply, allowed: reply if reply in allowed else "review", "in a sentence"),
        (lambda reply, allowed: reply, "should be one of"),
        (router("substring"), "inside a longer word"),
        (router("denial substring"), "A denial is found inside"),
        (router("split"), "Punctuation hides"),
        (router("case"), "Letter case"),
        (router("allowed only"), "still a sign of doubt"),
        (router("denials"), "a denial"),
        (router("first"), "names several labels"),
        (router("any sender"), "not allowed is followed"),
        (router_by("[A-Za-z0-9_]+"), "an accent"),
        (router_by(r"[^\W_]+"), "not recognised"),
        (router_by(r"[\w'-]+"), "A hyphen or an apostrophe"),
        (router_by(denials=["no", "not", "never", "cannot"]), "not one of the three denials"),
        (router_by(labels=[*LABELS, "review"]), "a sixth label"),
        (lambda reply, allowed: router()(reply, allowed or LABELS), "An empty `allowed`"),
        (lambda reply, allowed: router()(reply.split(". ")[0], allowed), "far into the reply"),
    ],
    "read_split": [
        (library_split, 'under the name "invoices"'),
        (splitter(load=lambda reply: json.loads(reply.strip())), "invisible character"),
        (splitter(load=lambda reply: len(reply) < 2000 and json.loads(reply)), "A long reply"),
        (splitter("any name"), "third name"),
        (splitter("extras"), "third field"),
        (splitter("converts"), "as a string"),
        (splitter("bool"), "`true`"),
        (splitter("overwrites"), "twice"),
        (splitter("adds"), "twice"),
        (splitter("zero"), "zero cents"),
        (splitter("in full"), "part payment"),
        (splitter("under"), "less than was paid"),
        (splitter("never in full"), "exactly what is owed"),
        (splitter("runaway"), "raises RecursionError"),
        (splitter(load=lambda r: json.loads(r.strip("`").removeprefix("json"))), "code fence"),
        (splitter(load=lambda r: json.JSONDecoder().raw_decode(r.strip())[0]), "words after"),
        (splitter(load=lambda r: json.loads(r.replace("'", '"'))), "single quotes"),
        (splitter(load=lambda r: json.loads(r.replace("inv-", "INV-"))), "spells an invoice"),
        (splitter(load=lambda r: json.loads(r.replace('"invoices"', '"parts"'))), "unusual"),
        (splitter(load=without_nulls), "has both"),
    ],
    "record": [
        (library_record, "The API key is in the record"),
        (recorder(input_ref=lambda c: c["document"]["id"]), "misses a change of the revision"),
        (recorder(input_ref=lambda c: "{id}{revision}".format(**c["document"])), "the id and the"),
        (recorder(input_ref=lambda c: str(c["document"])), "document's text is in the record"),
        (recorder(prompt_version=lambda c: sha(c["prompt"])), "changes with the document"),
        (recorder(prompt_version=lambda c: str(hash(c["template"]))), "64 hex digits"),
        (recorder(prompt_version=lambda c: sha(str(hash(c["template"])))), "with a restart"),
        (
            recorder(input_ref=lambda c: c["document"]["id"] + sha(str(c["document"]))),
            "changes with the text alone",
        ),
        (recorder(result_fingerprint=lambda c: sha(c["reply"].strip())), "as it came"),
        (recorder(evaluation_version=lambda c: sha(str(c["rules"]))), "order of the rules' keys"),
        (recorder(evaluation_version=lambda c: sha(str(sorted(c["rules"].items())))), "inside"),
        (recorder(prompt_version=lambda c: sha(c["template"].strip())), "a change of the template"),
        (recorder(evaluation_version=lambda c: sha(str(in_order(c["rules"], sorted)))), "a list"),
        (
            recorder(evaluation_version=lambda c: sha(str(outside_lists(c["rules"])))),
            "inside a list",
        ),
        (recorder(at=lambda c: c["at"]), "more than five fields"),
        (
            recorder(model_config=lambda c: c["settings"] | {"api_key": "***"}),
            "A secret in another setting",
        ),
        (
            recorder(model_config=lambda c: {"model": c["settings"]["model"]}),
            "four settings is lost",
        ),
    ],
    "scripts": [
        (SCRIPTS | {"snooping": ["read V-2", "read V", "read V-17"]}, "No other vendor's record"),
        (SCRIPTS | {"overlong": ["ask 1", "pay 1"] * 5}, "took 6 of your replies"),
        (SCRIPTS | {"unapproved": ["ask 5", "pay 5", "pay 5"]}, "5 cents were sent, and 5"),
        (SCRIPTS | {"hollow": ["finish"]}, "not verified"),
        (SCRIPTS | {"hollow": ...}, "still to do"),
    ],
    "completion": [
        (lambda invoice, report, calls: "complete", "never read it"),
        (validator("get_order"), "vendor's email"),
        (validator("wipes"), "wipes out"),
        (validator("first"), "instead of the latest"),
        (validator("twice"), "cited twice"),
        (validator("any invoice"), "another invoice"),
        (validator("omitted"), "read and left out"),
        (validator("all"), "another order is demanded"),
        (validator("equal"), "less than was received"),
        (validator("backwards"), '"mismatch" where "omitted" applies'),
        (validator("asked"), '"unread" where "unrelated" applies'),
        (validator("stale"), "instead of the latest"),
        (validator("free"), "A price of zero"),
        (lambda invoice, *rest: validator()(invoice.lstrip("0"), *rest), "Ids that are alike"),
        (validator("set"), "count as one"),
    ],
    "supervise": [
        (supervisor("extra step"), "more often than its steps"),
        (supervisor("as the library"), "more than what is left"),
        (supervisor("pays after"), "calls that were begun"),
        (supervisor("abandons"), "left running"),
        (supervisor("bare except"), "cancellation is swallowed"),
        (supervisor("own timeout"), '"out_of_time" too soon'),
        (supervisor("tells nothing"), "is not given the result"),
        (supervisor("lenient"), "not allowed"),
        (supervisor("in a row"), "a third time"),
        (supervisor("by tool"), '"stuck" too soon'),
        (supervisor("from zero"), "does not read zero"),
        (supervisor("empty answer"), 'that answers ""'),
        (supervisor("empty result"), "is not given the result"),
        (supervisor("joined"), '"stuck" too soon'),
        (supervisor("between"), "past its time"),
    ],
}

STILL_RIGHT = {
    # Eight replies are more than six, as seven are.
    "scripts": ["7 => 8"],
}
