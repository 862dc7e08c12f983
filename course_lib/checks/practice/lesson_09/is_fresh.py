"""Is a delivery's timestamp within the replay window?"""

from course_lib.checks import Cases, compare_with, practice_exercise


def is_fresh(timestamp: str, now: int) -> bool:
    return timestamp.isascii() and timestamp.isdigit() and abs(now - int(timestamp)) <= 300


def cases(seed: int) -> Cases:
    for now in 1000, 1_772_443_800:
        timestamps: dict[str, list[object]] = {
            "A fresh timestamp is refused.": [now],
            "A stale timestamp is accepted.": [now - 900],
            "A timestamp far in the future would stay fresh for too long.": [now + 900],
            "The sender's clock may be a little ahead of ours.": [now + 20],
            "The window ends at exactly 300 s.": [now - 300, now + 300, now - 301, now + 301],
            "Only digits make a timestamp.": ["soon", "", "nan", f"{now}.5"],
            "`int` also accepts signs, spaces and underscores.": [f"+{now}", f" {now}"],
        }
        for mistake, each in timestamps.items():
            yield from ({"timestamp": str(t), "now": now, "mistake": mistake} for t in each)


exercise = practice_exercise(
    is_fresh,
    cases,
    compare_with(is_fresh),
    hints=[
        "A header is text, and may be any text. Test its form before you do sums with it.",
        '`float("nan")` is neither more nor less than 300. Use `str.isdigit`, `int` and `abs`.',
    ],
    lesson_learnt="Test for what is allowed, and refuse the rest. A list of bad inputs has gaps.",
)
