"""Questions with a fixed answer, which the student gives as a dict of choices."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from course_lib.checks.authoring.shapes import expect
from course_lib.checks.engine.exercise import Case, Exercise, Fault, Mistake
from course_lib.checks.engine.plain import Other, show
from course_lib.graph import did_you_mean


def quiz(
    name: str,
    *,
    lesson: str = "",
    choices: Mapping[str, Sequence[object]] | Sequence[object] = (),
    hints: Sequence[str],
    answers: Mapping[str, tuple[object, str]] | None = None,
    nudges: Mapping[str, str] | str = "",
    key: Mapping[str, object] | None = None,
    lesson_learnt: str = "",
) -> Exercise:
    """An exercise with one criterion for each question.

    `choices` and `nudges` are by question, or one for all. A nudge follows a wrong choice: it says
    what to think about, and does not give the answer. Practice gives its `key` here, or both at
    once as `answers={question: (right, nudge)}`, whose right answers are then the default choices.
    A graded quiz gets its key from the hidden part of its test cell, and its self-check tests only
    the form. In a key, a set accepts any member.
    """
    if answers:
        key = {question: right for question, (right, _) in answers.items()}
        nudges = {question: nudge for question, (_, nudge) in answers.items()}
        choices = choices or sorted(set(key.values()), key=str)
    questions = next((list(by) for by in (choices, nudges, key) if isinstance(by, Mapping)), [])
    if not questions:
        raise ValueError(f"The quiz {name} has no questions: give its choices or nudges in a dict.")
    options = choices if isinstance(choices, Mapping) else dict.fromkeys(questions, choices)
    nudge_for = dict.fromkeys(questions, nudges) if isinstance(nudges, str) else nudges

    def judge(case: Case, answer: Any) -> Iterator[Fault]:
        question = case["question"]
        given = expect(answer, dict[str, Any], f"`{name}`")
        choice = _choice(question, given, options[question])
        if (marking := case.get("key", key)) is not None:
            right = marking[question]
            if choice not in (right if isinstance(right, set) else [right]):
                wrong = f"{show(choice)} is not right for {show(question)}."
                yield Fault(wrong, nudge_for[question], criterion=question)

    return Exercise(
        name=name,
        lesson=lesson,
        criteria=questions,
        cases=lambda seed: [
            {"question": question, "criteria": [question]} for question in questions
        ],
        inputs=[],
        observe=lambda answer, case: answer,
        judge=judge,
        hints=hints,
        keyed=key is None,
        worked=key and {q: min(a) if isinstance(a, set) else a for q, a in key.items()},
        lesson_learnt=lesson_learnt,
    )


def _choice(question: str, given: Mapping[str, object], options: Sequence[object]) -> object:
    """The option that the student chose, however they spelt it."""
    answer = {_spelling(asked): value for asked, value in given.items()}.get(_spelling(question))
    listed = ", ".join(map(show, options))
    if answer is None or answer == Other("still `...`"):
        raise Mistake(
            "A question has no answer yet.", f"For {show(question)}, choose from {listed}."
        )
    for option in options:
        if _spelling(option) == _spelling(answer):
            return option
    guess = did_you_mean(answer, [option for option in options if isinstance(option, str)])
    raise Mistake(
        "An answer is not one of the choices.",
        f"For {show(question)} you wrote {show(answer, 60)}. Choose from {listed}.{guess}",
    )


def _spelling(value: object) -> str:
    """The same for "Timed out", "timed_out" and "timed-out", and for 2, 2.0 and "2"."""
    text = f"{value:g}" if isinstance(value, float) else str(value)
    return re.sub(r"(?<=\w)[\s_-]+", " ", text.strip()).casefold()
