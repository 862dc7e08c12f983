"""A quiz: a semaphore, a rate limiter or a thread?"""

from course_lib.checks import quiz

exercise = quiz(
    "remedies",
    answers={
        "a": ("rate limiter", "Only one call is ever under way. What is the service counting?"),
        "b": ("semaphore", "A query may take a second or an hour. What does the database count?"),
        "c": ("thread", "Nothing is refused here. Why can no other task move during the download?"),
        "d": ("semaphore", "Calls already start 10 s apart. What grows when each takes longer?"),
    },
    hints=[
        "Are too many calls under way, do too many start, or is the event loop blocked?",
        '"100 a minute" is a limit on rate. "10 at once" is a limit on concurrency.',
    ],
    lesson_learnt="A semaphore counts calls under way, a rate limiter counts starts, and a thread "
    "keeps a blocking call off the event loop. None does another's job.",
)
