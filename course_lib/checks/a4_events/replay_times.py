"""When a replay window and a short memory leave a gap."""

from functools import partial
from random import Random

from course_lib.checks import Case, Cases, Fault, Faults, example, function_exercise
from course_lib.plots import Picture, plot_timelines

SHORT = "beats a memory no longer than the window"
LONG = "beats a memory longer than the window"
EDGE = "knows exactly when no replay is possible"


def cases(seed: int) -> Cases:
    chance = Random(seed)
    for window in [300, 5, 1, 900, *(chance.randrange(20, 900) for _ in range(3))]:
        at = {300: 1000, 5: 6}.get(window, chance.randrange(1000, 2000))
        longer, far = chance.randint(window, 2 * window - 1), chance.randint(3, 9) * window
        for keep in window // 5 + 1, 1, window, window + 1, longer, far, 2 * window, 2 * window + 1:
            criterion = SHORT if keep <= window else LONG if keep < 2 * window else EDGE
            yield example(criterion, signed_at=at, window=window, keep=keep)


def draw(case: Case, first: int, second: int) -> Picture:
    opens, closes = case["signed_at"] - case["window"], case["signed_at"] + case["window"]
    zero = min(opens, first, second)
    bars = [
        ("timestamp is fresh", opens - zero, closes - zero),
        ("id is remembered", first - zero, first + case["keep"] - zero),
        ("second arrival", second - zero, second - zero, "refused"),
    ]
    return plot_timelines({f"From {zero} on the ingress's clock": bars})


def judge(case: Case, times: tuple[int, int] | None) -> Faults:
    signed, window, keep = case["signed_at"], case["window"], case["keep"]
    if times is None:
        if len(range(signed - window, signed + window + 1)) > keep:
            why = "At which moments is this timestamp fresh?"
            yield Fault("A replay is possible, but none is given.", why)
        return
    first, second = times
    picture = partial(draw, case, first, second)
    if stale := [time for time in times if abs(time - signed) > window]:
        why = f"At {stale[0]} the timestamp is {abs(stale[0] - signed)} s away."
        yield Fault("An arrival is outside the replay window.", why, picture=picture)
    elif second < first:
        yield Fault("The second arrival comes before the first.")
    elif second - first < keep:
        why = f"The second comes only {second - first} s after the first."
        yield Fault("The ingress still remembers the first arrival.", why, picture=picture)


exercise = function_exercise(
    "replay_times",
    lesson="09_the_front_door",
    criteria=[SHORT, LONG, EDGE],
    cases=cases,
    inputs=["signed_at", "window", "keep"],
    returns=tuple[int, int] | None,
    judge=judge,
    hints=[
        "Draw a time line. Mark the moments at which the timestamp is fresh.",
        "The sender's clock may be ahead of ours, so a delivery can arrive before its timestamp.",
        "Put the arrivals as far apart as freshness allows. Is that far enough to be forgotten?",
    ],
)
