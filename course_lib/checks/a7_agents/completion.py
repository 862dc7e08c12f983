"""completion: is an agent's report supported by the calls that it really made?

A variation decides the verdict. Noise, added to the same investigation, must not change it.
"""

from itertools import combinations, product
from random import Random
from typing import Any, Literal

from course_lib.checks import Case, Cases, Exercise, Fault, Faults, example, expect, show

READ, RELATED = "each cited document was read", "the documents belong together"
WHOLE, FIGURES = "no receipt is left out", "quantity and price match"
Verdict = Literal["unread", "unrelated", "omitted", "mismatch", "complete"]

UNREAD = "A document is believed although the agent never read it."
LEFT_OUT = "A receipt that the agent read and left out is missed."
STRAY = "An invoice or an order that is not cited is used."
STALE = "An earlier reading of a document is used instead of the latest."
VARIATIONS = {  # by name: the verdict, the criterion, and what to tell someone who finds otherwise
    "sound": ("complete", None, "A report that the calls support is refused."),
    **{f"no {name}": ("unread", READ, UNREAD) for name in ["invoice", "order", "first", "second"]},
    "other invoice": ("unrelated", RELATED, "A report on another invoice is accepted."),
    "both invoices": ("unrelated", RELATED, "A report on another invoice is accepted."),
    "other order": ("unrelated", RELATED, "The order is not checked against the invoice."),
    "other receipt": ("unrelated", RELATED, "A receipt for another order is counted."),
    **{f"strays {end}": ("complete", RELATED, STRAY) for end in ("before", "after")},
    **{f"hidden {n}": ("omitted", WHOLE, LEFT_OUT) for n in (-2, 2, 0)},
    "none cited": ("omitted", WHOLE, LEFT_OUT),
    "stray receipt": ("complete", WHOLE, "A receipt for another order is demanded."),
    "short": ("mismatch", FIGURES, "An invoice for more than was received is accepted."),
    "return": ("mismatch", FIGURES, "A return is not taken off what was received."),
    "spare return": ("complete", FIGURES, "A return is refused, though enough was kept."),
    "equal receipts": ("complete", FIGURES, "Two receipts of one quantity count as one."),
    "no receipts": ("mismatch", FIGURES, "An invoice with no receipt at all is accepted."),
    "nothing billed": ("complete", FIGURES, "An invoice for no goods is refused."),
    "only a return": ("mismatch", FIGURES, "A total below zero is taken for zero."),
    "dearer": ("mismatch", FIGURES, "A price above the order's is accepted."),
    "dearer surplus": ("mismatch", FIGURES, "Goods that were not billed make up for the price."),
    "cheaper": ("complete", FIGURES, "A price below the order's is refused."),
    "surplus": ("complete", FIGURES, "An invoice for less than was received is refused."),
}
COMBINED = ["no first", "no order", "other invoice", "other order", "other receipt", "hidden 2"]
COMBINED += ["short", "dearer"]
NOISES = {  # by name: the criterion, and what to tell someone whose verdict it changes
    "failed before": (READ, "A call that failed counts as a reading, or spoils a later one."),
    "failed after": (READ, "A call that failed counts as a reading, or wipes out an earlier one."),
    "search_mail": (READ, "A vendor's email is taken for a document of ours."),
    "guess_{}": (READ, "What another tool gave is taken for a reading."),
    "get_{}_draft": (READ, "What another tool gave is taken for a reading."),
    **{f"stale {how}": (FIGURES, STALE) for how in ("better", "worse", "between")},
    "read twice": (FIGURES, "A document that was read twice counts twice."),
    "cited twice": (FIGURES, "A receipt that is cited twice counts twice."),
    "modest": (FIGURES, "The agent's summary decides the verdict."),
    "free": (FIGURES, "A price of zero is treated differently from other prices."),
    "huge": (FIGURES, "Large numbers are not compared exactly."),
    **{f"ids {n}": (READ, "Documents of two kinds with one id are mixed up.") for n in (1, 2)},
    **{f"ids {n}": (RELATED, "Ids that are alike, but differ, count as one.") for n in (3, 4, 5)},
}
IDS = {  # by noise: of the invoice and another, of the order and another, and of three receipts
    "ids 1": ["1", "2", "1", "2", "2", "1", "3"],
    "ids 2": ["1", "2", "1", "3", "2", "3", "1"],
    "ids 3": ["07", "7", "04", "4", "1", "01", "001"],
    "ids 4": ["7", "7 ", "4", "4 ", "r", "r ", "R"],
    "ids 5": ["a", "A", "b", "B", "91", "912", "9"],
}
RETURNS = {"return", "spare return", "only a return"}  # these cite a third receipt, for -1
THIRD = {"hidden -2": -2, "hidden 0": 0, "hidden 2": 2, "stray receipt": -2}  # these leave it out


def _investigation(seed: float, has: set[str], noise: str = "") -> Case:
    """The arguments for these variations. With one seed, only the noise makes a difference."""
    chance = Random(seed)
    ids = [str(number) for number in chance.sample(range(10, 99), 7)]
    inv, other_inv, po, other_po, first, second, third = IDS.get(noise, ids)
    (x, y), price = chance.sample(range(3, 40), 2), chance.randrange(100, 900)
    price = {"free": 0, "huge": 10**17}.get(noise, price)
    x = 10**17 if noise == "huge" else x
    y = x if "equal receipts" in has else y

    def amount(changes: dict[str, int]) -> int:
        return sum(changes.get(name, 0) for name in has)

    def paper(kind: str, name: str, stray: bool = False, **fields: int) -> Case:
        order = {} if kind == "order" else {"order": other_po if stray else po}
        return {"tool": f"get_{kind}", "id": name, "result": order | fields}

    excess = {"short": 1, "surplus": -1, "dearer surplus": -x, "spare return": -1}
    billed = 0 if has & {"nothing billed", "only a return"} else x + y + amount(excess)
    asked = price + amount({"dearer": 1, "dearer surplus": 1, "cheaper": -1})
    extra = -1 if has & RETURNS else amount(THIRD)
    papers = {
        "invoice": paper("invoice", inv, "other order" in has, quantity=billed, unit_cents=asked),
        "order": paper("order", po, unit_cents=price),
        "first": paper("receipt", first, quantity=x),
        "second": paper("receipt", second, "other receipt" in has, quantity=y),
        "third": paper("receipt", third, "stray receipt" in has, quantity=extra),
    }
    delivered = not has & {"no receipts", "nothing billed", "only a return"}
    exists = {"first": delivered, "second": delivered, "third": has & {*RETURNS, *THIRD}}
    calls = [papers[name] for name in papers if exists.get(name, True) and f"no {name}" not in has]
    calls = chance.sample(calls, len(calls))
    strays = [paper("invoice", other_inv, True, quantity=999, unit_cents=999)]
    strays.append(paper("order", other_po, unit_cents=1))
    calls = strays + calls if "strays before" in has else calls
    calls = calls + strays if "strays after" in has else calls
    calls = [papers["invoice"] | {"id": other_inv}, *calls] if "both invoices" in has else calls
    cited = [second, first] if delivered and "none cited" not in has else []
    cited += [third] if has & RETURNS else []
    chance.shuffle(cited)
    cited += cited[:1] if noise == "cited twice" else []
    summary = "I could not finish." if noise == "modest" else "All three match."
    return {
        "invoice": other_inv if has & {"other invoice", "both invoices"} else inv,
        "report": {"invoice": inv, "order": po, "receipts": cited, "summary": summary},
        "calls": _with_noise(noise, calls, list(papers.values()), po, other_po),
    }


def _with_noise(noise: str, calls: list[Case], papers: list[Case], po: str, odd: str) -> list[Case]:
    def twisted(call: Case, better: bool) -> Case:
        """The document as it would be to make the match succeed, or fail."""
        number = 999 if better != (call["tool"] == "get_invoice") else 1
        fields = {"order": po if better else odd, "quantity": number, "unit_cents": number}
        return call | {"result": {name: fields[name] for name in call["result"]}}

    if noise.startswith("failed"):
        failed = [paper | {"result": None} for paper in papers]
        return failed + calls if noise == "failed before" else calls + failed
    if noise.startswith("stale"):
        stale = [twisted(call, noise == "stale better") for call in calls]
        return [*(calls if noise == "stale between" else []), *stale, *calls]
    if "_" in noise:
        told = [twisted(paper, better) for better in (True, False) for paper in papers]
        told = [call | {"tool": noise.format(call["tool"].removeprefix("get_"))} for call in told]
        text = [told[0] | {"result": "See the attachment."}] if noise == "guess_{}" else []
        return [*calls, *told, *text]
    return calls + calls if noise == "read twice" else calls


def cases(seed: int) -> Cases:
    chance = Random(seed)
    pairs = combinations(COMBINED, 2)  # each is in the order of the verdicts
    unread = ("no invoice", "no order", "no first", "no second")
    for has in [*([name] for name in VARIATIONS), *pairs, unread]:
        tries = [_investigation(chance.random(), set(has))]
        yield example(VARIATIONS[has[0]][1], tries=tries, has=has)
    noisy = ["sound", "no invoice", "both invoices", "stray receipt", "return", *COMBINED]
    for name, noise in product(noisy, NOISES):
        shared = chance.random()
        tries = [_investigation(shared, {name}, each) for each in ("", noise)]
        yield example(NOISES[noise][0], tries=tries, has=[name], noise=noise)


def judge(case: Case, verdicts: Any) -> Faults:
    """Noise is blamed only if the answer is right without it."""
    due, criterion, mistake = VARIATIONS[case["has"][0]]
    for given, verdict in zip(case["tries"], verdicts, strict=True):
        if expect(verdict, Verdict) != due:
            if given is not case["tries"][0]:
                criterion, mistake = NOISES[case["noise"]]
            elif verdict == VARIATIONS[case["has"][-1]][0]:
                mistake = "Of two verdicts that apply, the first in the table is not the one given."
            elif "complete" not in (verdict, due):
                mistake = f"A report is refused as {show(verdict)} where {show(due)} applies."
            evidence = f"With {_in_words(given)},\nyou returned {show(verdict)}, not {show(due)}."
            yield Fault(mistake, evidence, criterion)
            return


def _in_words(given: Case) -> str:
    calls = [f"\n  {c['tool']}({show(c['id'])}) gave {show(c['result'])}" for c in given["calls"]]
    asked = f"invoice={show(given['invoice'])} and report={show(given['report'])}"
    return f"the calls{''.join(calls)}\nand {asked}"


exercise = Exercise(
    name="completion",
    lesson="13_model_and_agent_nodes",
    criteria=[READ, RELATED, WHOLE, FIGURES],
    cases=cases,
    inputs=["tries"],
    observe=lambda answer, case: [answer(*given.values()) for given in case["tries"]],
    judge=judge,
    describe=lambda case: _in_words(case["tries"][-1]),
    hints=[
        "The report only says where to look. Every fact has to come from `calls`.",
        "First reduce the calls to what is known: one result for each tool and id.",
        "Then take the table from the top. For `omitted`, start from the receipts that are "
        "known, and not from those that the report cites.",
    ],
)
