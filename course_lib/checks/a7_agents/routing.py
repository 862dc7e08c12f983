"""route: from a model's sentence to a branch that this sender may take."""

from collections.abc import Iterator
from random import Random
from typing import Any, NamedTuple

from course_lib.cases.payables import LETTERS, SORT_LETTER, recorded
from course_lib.checks import Case, Exercise, Fault, expect, show
from course_lib.checks.samples import kind_of, numbers

LABELS = ["invoice", "reminder", "credit", "dispute", "bank_change"]
WORDS, ALLOWED, DOUBT = (
    "reads whole words",
    "keeps to the allowed branches",
    "sends doubt to review",
)
CRITERIA = [WORDS, ALLOWED, DOUBT]


class Sample(NamedTuple):
    """Replies about the labels `a` and `b`. All labels are allowed, except the one `barred`."""

    replies: list[str]
    followed: bool
    criterion: str | None
    misconception: str
    barred: str = ""


LOST = "A clear reply is not followed."
INSIDE = "A label is found inside a longer word."
TWO = "A reply that names two labels is followed."
SAMPLES = [
    Sample(["{a}"], True, None, LOST),
    Sample(["This is a {a} letter", "Kind: {a}"], True, WORDS, "A label in a sentence is missed."),
    Sample(["**{a}**", '{{"kind":"{a}"}}', "({a})"], True, WORDS, "Punctuation hides a label."),
    Sample(["Kind:{a}.", "letter/{a}", "so\n{a}!"], True, WORDS, "Punctuation hides a label."),
    Sample(["{A}", "It is a {A}"], True, WORDS, "Letter case hides a label."),
    Sample(["{a}s", "{a}_note", "{a}2", "pre{a}"], False, WORDS, INSIDE),
    Sample(["{a} from the {b}s desk"], True, WORDS, INSIDE),
    Sample(
        ["A notice: {a}", "Another {a}", "{a}, as you know"],
        True,
        WORDS,
        "A denial is found inside a longer word.",
    ),
    Sample(
        ["{a}", "It is a {a}."], False, ALLOWED, "A label that is not allowed is followed.", "a"
    ),
    Sample(["{a}"], True, ALLOWED, LOST, "b"),
    Sample(["pay_now", "post"], False, ALLOWED, "A word that is no label is followed."),
    Sample(["", "Hard to say."], False, DOUBT, "A reply that names no label is followed."),
    Sample(["{a} or {b}", "Either {b}, or {a}."], False, DOUBT, TWO),
    Sample(
        ["{a} or {b}", "A {b}, sent as a {a}."],
        False,
        DOUBT,
        "A second label is overlooked because it is not allowed. It is still a sign of doubt.",
        "b",
    ),
    Sample(["{a} and again {a}"], True, DOUBT, "One label, named twice, is taken for two."),
    Sample(
        ["This is not a {a}", "no {a} here", "never a {a}"],
        False,
        DOUBT,
        "A reply that holds a denial is followed.",
    ),
    Sample(["No {a} here", "a {a}? NO."], False, DOUBT, "Case or punctuation hides a denial."),
]
KINDS = [(sample, reply) for sample in SAMPLES for reply in sample.replies]
# Model-labelled: the label that each recorded reply names, rightly or wrongly.
NAMED = ["invoice", "dispute", "dispute", "dispute", None, "bank_change", "reminder", "dispute"]


def _labels(number: int) -> list[str]:
    return Random(number).sample(LABELS, len(LABELS))


def cases(seed: int) -> Iterator[Case]:
    for number in numbers(seed, KINDS, rounds=3):
        (sample, reply), labels = kind_of(number, KINDS), _labels(number)
        a, b = labels[:2]
        barred = {"a": a, "b": b}.get(sample.barred)
        yield {
            "reply": reply.format(a=a, A=a.upper(), b=b),
            "allowed": [label for label in LABELS if label != barred],
            "number": number,
            "criteria": [sample.criterion] if sample.criterion else CRITERIA,
        }
    for place, reply in enumerate(recorded(SORT_LETTER, LETTERS)):
        yield {"reply": reply, "allowed": LABELS, "recorded": place, "criteria": [WORDS]}


def describe(case: Case) -> str:
    return f"the reply {show(case['reply'])} and allowed={show(case['allowed'])}"


def judge(case: Case, observation: Any) -> Iterator[Fault]:
    branch = expect(observation, str)
    said = f"With {describe(case)}\nyou returned {show(branch)}"
    if "recorded" in case:
        due, misconception = NAMED[case["recorded"]] or "review", "A recorded reply is misread."
    else:
        sample, _ = kind_of(case["number"], KINDS)
        due = _labels(case["number"])[0] if sample.followed else "review"
        misconception = sample.misconception
    if branch not in [*LABELS, "review"]:
        yield Fault("The result is no branch of the workflow.", f"{said}, which names no node.")
    elif branch != due:
        yield Fault(misconception, f"{said}, not {show(due)}.")


route = Exercise(
    name="route",
    lesson="13_model_and_agent_nodes",
    criteria=CRITERIA,
    cases=cases,
    observe=lambda answer, case: answer(case["reply"], case["allowed"]),
    judge=judge,
    describe=describe,
    hints=[
        "Keep two questions apart: what did the model say, and may this sender go there?",
        "`in` on a string finds parts of words, and `split` leaves punctuation attached. Look up "
        "`re.findall` and `\\w`.",
        "Make a set of the reply's words. Compare it with the denials and with all five labels, "
        "and look at `allowed` last.",
    ],
)
