"""blame: who made a value of the model's reading wrong?"""

from course_lib.checks import quiz

exercise = quiz(
    "blame",
    answers={
        "us_date_order total": ("model", "This is no scan. Which line did the figure come from?"),
        "wrong_total total": ("vendor", "Compare reading and page. Then do the page's own sum."),
        "ch_scan net": ("OCR", "Compare page, OCR text and reading. Which differs first?"),
        "de_scan total": ("nobody", "The text has many mistakes. Is one of them in this field?"),
        "uk_scan date": ("both", "Is it the right one of the page's two dates? Is it as printed?"),
    },
    hints=[
        "Follow the value from the page to the text, and from the text to the reading.",
        "A model that copies the right cell of a wrong text has made no mistake of its own.",
    ],
    lesson_learnt="The vendor, the OCR and the model can each make a value wrong.",
)
