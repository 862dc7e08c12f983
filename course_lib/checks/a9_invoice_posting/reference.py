"""reference: an upload's event key, in the 32 characters that the accounts system has room for."""

from math import log2
from os.path import commonprefix
from random import Random
from typing import Any

from course_lib.cases.invoices.services import LONGEST_REFERENCE
from course_lib.checks import (
    Case,
    Cases,
    Exercise,
    Fault,
    Faults,
    Mistake,
    example,
    expect,
    require,
    show,
)
from course_lib.checks.authoring.samples import token
from course_lib.checks.joined_keys import likeliest_collision
from course_lib.sim.restart import Program

SAME, APART = "one event has one reference", "two events have two"
ANY_TEXT = "whatever their texts hold, and however long they are"
FEWEST_BITS = 62  # a little short of 64, as a sample may not show every character of an alphabet
SHARED = "Two different events get one reference."
MISCONCEPTIONS = {
    "restart": "The same upload gets another reference after a restart.",
    "payload": "The reference depends on the file or the uploader, and not only on the event.",
    "part": "The reference leaves out the source or the id.",
    "swapped": "The reference does not tell the source from the id.",
    "cut": "The reference is cut short, and loses what tells two events apart.",
    "tidied": "The reference changes a text, as by stripping it, so two texts count as one.",
    "joined": "Texts that are joined into one string can collide.",
}
NEARLY_ALIKE = [
    *[("q", "Q"), ("q", "q "), ("q", " q"), ("q r", "q  r"), ("q", "q\n"), ("7", "07")],
    *[("é", "è"), ("é", "e\N{COMBINING ACUTE ACCENT}"), ("請", "求"), ("q/r", "s/r")],
    *[("q", "q/"), ("q", "/q"), ("q-r", "qr"), ("q-r", "q_r"), ("q r", "q%20r"), ("", "0")],
]


def cases(seed: int) -> Cases:
    chance = Random(seed)
    source, count = f"/portal/{token(chance)[:3]}", str(chance.randrange(1000, 9000))
    usual = {"source": source, "id": count, "uploader": "ada", "file": token(chance)}

    def case(kind: str, criteria: list[str], *changes: dict[str, str]) -> Case:
        uploads = [usual | change for change in changes]
        how = {"restart": kind in ("restart", "part"), "search": kind == "joined"}
        return example(*criteria, uploads=uploads, kind=kind, **how)

    yield case("restart", [SAME, APART], {}, {})
    yield case("payload", [SAME], {}, {"file": token(chance)})
    yield case("payload", [SAME], {}, {"uploader": "ben"})
    yield case("part", [APART], {}, {"id": count + "1"})
    yield case("part", [APART], {}, {"source": source + "a"})
    yield case("part", [SAME, APART], {}, {"source": "/x", "id": "1"})
    yield case("swapped", [APART], {}, {"source": count, "id": source})
    for field in ["source", "id"]:
        for long in [token(chance) * 6, token(chance) * 600]:
            for form in [long + "{}", "{}" + long, long + "{}" + long]:
                yield case("cut", [ANY_TEXT], *({field: form.format(sign)} for sign in "ab"))
        for texts in NEARLY_ALIKE:
            yield case("tidied", [ANY_TEXT], *({field: text} for text in texts))
    yield case("restart", [SAME], *[{"id": token(chance) * 6}] * 2)
    yield case("joined", [ANY_TEXT], {})
    for one, other in [("source", "id"), ("id", "source")]:  # a length, then its text, can run on
        yield case("pair", [ANY_TEXT], {one: "1", other: "a" * 12}, {one: "a" * 11, other: "a"})
    for field in ["source", "id"]:
        yield case("many", [ANY_TEXT], *({field: token(chance) * 6} for _ in range(60)))


def observe(program: Program, case: Case) -> list[tuple[dict[str, str], object]]:
    """Each upload, with the reference that it gets in a process of its own."""
    uploads = case["uploads"]
    if case["search"]:
        [usual], answer = uploads, program.start(0)
        texts = likeliest_collision(lambda s, i: answer(usual | {"source": s, "id": i}))
        uploads = [usual | {"source": source, "id": event} for source, event in texts]
    return [
        (upload, program.start(number if case["restart"] else 0)(dict(upload)))
        for number, upload in enumerate(uploads)
    ]


def judge(case: Case, observation: Any) -> Faults:
    kind, references = case["kind"], [expect(each, str) for _, each in observation]
    require(len(references) == max(2, len(case["uploads"])), "a reference for each upload")
    for each in references:
        if not 0 < len(each) <= LONGEST_REFERENCE:
            evidence = f"{show(each)} has {len(each)} characters, and there is room for 1 to 32."
            raise Mistake("The accounts system would not take this reference.", evidence)
    if len(set(references)) != (1 if kind in ("restart", "payload") else len(references)):
        shown = sorted(observation, key=lambda each: (-references.count(each[1]), each[1]))[:2]
        lines = [f"{show(upload)}\n  gets {show(each)}" for upload, each in shown]
        if kind == "restart":
            lines.append("Clocks, random numbers and `hash()` are different in the next process.")
        if kind == "part":
            lines.append("Each was worked out by a new process, with no memory of the other.")
        yield Fault(MISCONCEPTIONS.get(kind, SHARED), "\n".join(lines))
    elif kind == "many" and (bits := _most_bits(references)) < FEWEST_BITS:
        evidence = f"One like {show(references[0])} holds about {bits:.0f} bits, and it takes 64."
        yield Fault("The hash is so short that two events will share it one day.", evidence)


def _most_bits(references: list[str]) -> float:
    """What the part in which they differ could hold, in the characters that it uses."""
    texts = references
    for _ in "start", "end":
        shared = len(commonprefix(texts))
        texts = [each[shared:][::-1] for each in texts]
    signs = set("".join(texts))
    return max(map(len, texts)) * (log2(len(signs)) if "".join(signs).isascii() else 21)


exercise = Exercise(
    name="reference",
    lesson="08_events_and_the_dedup_ledger",
    criteria=[SAME, APART, ANY_TEXT],
    cases=cases,
    inputs=["uploads", "restart", "search"],
    prepare=Program,
    observe=observe,
    judge=judge,
    describe=lambda case: " and ".join(map(show, case["uploads"][:2])),
    hints=[
        "First write the two texts as one, so that they could be split again. Then shorten that.",
        "Any part of a digest from `hashlib` depends on all of its input. No part of a text does.",
    ],
)
