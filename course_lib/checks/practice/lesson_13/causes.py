"""causes: which field of the provenance explains a change."""

from course_lib.checks import quiz

exercise = quiz(
    "causes",
    answers={
        "tightened": ("evaluation_version", "The reply is the same. Which field names the rules?"),
        "upgraded": ("model_config", "The prompt is the same. Which field names the model?"),
        "reworded": ("prompt_version", "The example is part of the template."),
        "resent": ("input_ref", "It is another email, though with the same words."),
        "moody": ("result_fingerprint", "Nothing that went in has changed. What came out?"),
    },
    hints=[
        "Three fields say what went in, one what came out, and one what judged it.",
        "A new fingerprint is only the cause when nothing that went in has changed.",
    ],
    lesson_learnt="Leave out any one field, and one of these five could not be explained.",
)
