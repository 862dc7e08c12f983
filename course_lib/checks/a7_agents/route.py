"""route: from a model's sentence to a branch that this sender may take."""

from itertools import permutations, product
from random import Random
from typing import Literal

from course_lib.checks import Case, Cases, example, function_exercise

LABELS = ["invoice", "reminder", "credit", "dispute", "bank_change"]
WORDS = "reads whole words"
ALLOWED = "keeps to the allowed branches"
DOUBT = "sends doubt to review"

LOST = "A clear reply is not followed."
BARRED = "A label that is not allowed is followed."
TWO = "A reply that names several labels is followed."
CHATTER = "Thank you for the letter, which I have read with care. " * 200
# By criterion and by what to tell whoever gets them wrong: replies about the labels a, b and c.
FOLLOWED = {
    (WORDS, "A label in a sentence is missed."): "File it under {a} please|Kind: {a}",
    (WORDS, "Punctuation hides a label."): '**{a}**|{{"kind":"{a}"}}|Kind:{a}.|letter/{a}|“{a}”',
    (WORDS, "A hyphen or an apostrophe hides a label."): "{a}-related|the {a}'s",
    (WORDS, "A label far into the reply is missed."): f"Done. It is {{a}}|so\n{{a}}|{CHATTER}{{a}}",
    (WORDS, "A label in an aside is missed."): "{a}: see below|Mail (the {a}, I think)|<{a}>|{a}?",
    (WORDS, "Letter case hides a label."): "{A}|Filed as {A}",
    (WORDS, "A label is found inside a longer word."): "{a} from the {b}s desk",
    (WORDS, "A denial is found inside a longer word."): "A notice: {a}|Another {a}|{a}, I know",
    (WORDS, "A letter with an accent is taken to end a word."): "One {a} from Noël",
    (WORDS, "A word that is not one of the three denials is taken for one."): (
        "One {a} that cannot wait|{a}, none too soon|One {a}, isn't it?|{a}, neither old nor late|"
        "Maybe the {a}, or perhaps unsure|{a}: nope, nothing|One {a} from no_reply|{a} no2"
    ),
    (DOUBT, 'The word "review" is taken for a sixth label.'): "One {a} to review",
    (DOUBT, "One label, named twice, is taken for two."): "{a} and again {a}|{A}: the {a}",
}
REVIEWED = {
    (WORDS, "A label is found inside a longer word."): "{a}s|{a}_note|{a}2|pre{a}|_{a}_|{a}é|2{a}",
    (WORDS, "A letter or digit of another script is taken to end a word."): "{a}ж|中{a}|{a}٢",
    (WORDS, "Two words are taken for one label."): "bank-change|bank change|bankchange|in-voice",
    (ALLOWED, "A word that is no label is followed."): "pay_now|post",
    (DOUBT, "A reply that names no label is followed."): "|Hard to say.",
    (DOUBT, TWO): "Either {b}, or {a}.|One {a}.\nOr {b}.|{a}, {b} or {c}|{a}, {a} or {b}",
    (DOUBT, "A second label far into the reply is missed."): f"{{a}}. {CHATTER} {{b}}",
    (DOUBT, "A reply that holds a denial is followed."): "This is {no} {a}|{no} {a}, not no way",
    (DOUBT, "A denial that comes after the label is missed."): (
        f"{{a}} it is {{no}}|One {{a}}.\nOr {{no}}|{{a}}. {CHATTER} {{no}}"
    ),
    (DOUBT, "Case or punctuation hides a denial."): "the {a}? {NO}.|{no}-{a}|({no}) {a}",
    (DOUBT, "A denial is excused by the words around it."): (
        "{a} {no}. 5|{no} only {a}|{no} doubt {a}|{no} {no} {a}|One {a}: '{no} paid'|{no}, {a}"
    ),
}
# Model-labelled: the label that each recorded reply names, rightly or wrongly.
NAMED = ["invoice", "dispute", "dispute", "dispute", "review", "bank_change", "reminder", "dispute"]


def cases(seed: int) -> Cases:
    from course_lib.cases.payables import LETTERS, SORT_LETTER, recorded  # loads pydantic

    chance = Random(seed)

    def case(criterion: str | None, mistake: str, reply: str, due: str, *barred: str) -> Case:
        allowed = [label for label in chance.sample(LABELS, len(LABELS)) if label not in barred]
        return example(criterion, reply=reply, allowed=allowed, expected=due, mistake=mistake)

    yield case(None, LOST, label := chance.choice(LABELS[:-1]), label)
    for a in LABELS:
        yield case(WORDS, "One of the five labels is not recognised.", a, a)
        yield case(DOUBT, "A reply that holds a denial is followed.", f"not {a}", "review")
    for table in FOLLOWED, REVIEWED:
        for (criterion, mistake), replies in table.items():
            for reply in replies.split("|"):
                denials = ["no", "not", "never"] if "{no}" in reply.lower() else [""]
                for a, no in product(LABELS[:-1], denials):  # "bank_change" has cases of its own
                    b, c = chance.sample([label for label in LABELS[:-1] if label != a], 2)
                    text = reply.format(a=a, A=a.upper(), b=b, c=c, no=no, NO=no.upper())
                    yield case(criterion, mistake, text, a if table is FOLLOWED else "review")
    yield case(WORDS, "Letter case hides a label.", "Bank_CHANGE", "bank_change")
    yield from (case(ALLOWED, BARRED, f"It is {a}.", "review", a) for a in LABELS)
    yield case(ALLOWED, "An empty `allowed` lets a label through.", label, "review", *LABELS)
    yield case(ALLOWED, LOST, label, label, *(other for other in LABELS if other != label))
    for a, b in permutations(LABELS, 2):
        yield case(ALLOWED, BARRED, f"It is {a}.", "review", *set(LABELS) - {b})
        yield case(DOUBT, TWO, f"{a} or {b}", "review")
        mistake = "A second label is overlooked if it is not allowed. It is still a sign of doubt."
        yield case(DOUBT, mistake, f"{a} or {b}", "review", b)
    for reply, due in zip(recorded(SORT_LETTER, LETTERS), NAMED, strict=True):
        yield case(WORDS, "A recorded reply is misread.", reply, due)


exercise = function_exercise(
    "route",
    lesson="13_model_and_agent_nodes",
    criteria=[WORDS, ALLOWED, DOUBT],
    cases=cases,
    inputs=["reply", "allowed"],
    returns=Literal["invoice", "reminder", "credit", "dispute", "bank_change", "review"],
    hints=[
        "Keep two questions apart: what did the model say, and may this sender go there?",
        "`in` on a string finds parts of words, and `split` leaves punctuation attached. Look up "
        "`re.findall` and `\\w`.",
        "Make a set of the reply's words. Compare it with the denials and with all five labels, "
        "and look at `allowed` last.",
    ],
)
