"""A sequence diagram: a line down the page for each participant, a row for each event."""

from collections.abc import Collection, Iterable, Sequence
from itertools import accumulate, groupby
from typing import Any

from course_lib.plots.drawing.canvas import PAGE, Canvas, Key
from course_lib.plots.drawing.lettering import count, shorten, text_width
from course_lib.plots.drawing.palette import (
    BLUE,
    GREEN,
    GREY,
    HALO,
    INK,
    MISSING,
    MUTED,
    PAPER,
    PLAIN,
    READY,
    SPENT,
    Style,
)
from course_lib.plots.drawing.picture import Picture
from course_lib.plots.drawing.shapes import Rect
from course_lib.sim.crashes import Event

MOST_EVENTS = 48
ROW, HEAD, SIZE = 26, 28, 11.5
TEXT_WIDTH = 400
KEY_ROW, KEY_SIZE, KEY_LENGTH = 15, 10.5, 40  # a key is written under its arrow
KINDS = {
    "message": Key(PLAIN, "message", "arrow"),
    "write": Key(Style(GREY, ink=MUTED), "journal write", "arrow"),
    "effect": Key(Style(GREEN, weight=2.8, sign="●"), "● it really happened", "arrow"),
    "repeat": Key(Style(GREEN, dashed=True, sign="↺"), "↺ a repeat, ignored", "arrow"),
    "question": Key(Style(BLUE, weight=1.6, sign="○"), "○ changes nothing", "arrow"),
    "lost": Key(MISSING, "never arrives", "arrow"),
    "crash": Key(Style(INK, INK, ink=PAPER), "the process dies"),
    "restart": Key(READY, "a new process"),
}
ASIDES = {"effect": " (happens)", "repeat": " (a repeat, ignored)", "lost": " (lost)"}
Row = tuple[Event, bool] | int  # an event and whether it is marked, or how many are left out


def plot_story(
    events: Iterable[Sequence[Any]],
    *,
    hide: Collection[str] = (),
    marked: Collection[int] = (),
    legend: str = "",
    title: str | None = None,
) -> Picture:
    """Events, each a (sender, receiver, text), with optional time before, and kind and key after.

    `hide` holds kinds to leave out, such as "write". `marked` holds positions in `events`.
    """
    canvas = Canvas()
    alt, keys = draw_story(canvas, events, hide, marked, legend)
    return canvas.picture(alt, title=title, keys=keys)


def draw_story(
    canvas: Canvas,
    events: Iterable[Sequence[Any]],
    hide: Collection[str],
    marked: Collection[int],
    legend: str,
) -> tuple[str, list[Key]]:
    """Draw below what the canvas holds, and give the alt text and the legend."""
    keyed = _with_short_keys([_event(event) for event in events])
    told = [(event, place in marked) for place, event in enumerate(keyed)]
    rows = _abridge([(e, mark) for e, mark in told if mark or e.kind not in hide])
    shown = [row[0] for row in rows if isinstance(row, tuple)]
    left, top = canvas.left + 70, canvas.bottom
    if not shown:
        canvas.text(left, top + ROW, "Nothing happens.", colour=MUTED)
        return "Nothing happens.", []
    x = _lifelines(shown, left + 50)
    heights = [ROW + (KEY_ROW if isinstance(row, tuple) and row[0].key else 0) for row in rows]
    *ys, end = accumulate(heights, initial=top + HEAD + ROW)
    for y, height, row in zip(ys, heights, rows, strict=True):
        if isinstance(row, tuple) and row[1]:
            canvas.box(Rect(left, y - 19, max(x.values()) + 60 - left, height), HALO, shape="bar")
    canvas.lines([[(at, top + HEAD), (at, end - 14)] for at in x.values()], Style(SPENT.line))
    for name, at in x.items():
        width = min(text_width(name, 12) + 20, 110)
        canvas.box(Rect(at - width / 2, top, width, HEAD), label=name)
    before = shown[0].at
    for y, row in zip(ys, rows, strict=True):
        if isinstance(row, int):
            canvas.text(left, y - 6, f"⋮  {count(row, 'event')} left out", size=SIZE, colour=MUTED)
            continue
        if row[0].at != before:
            sign = "+" if row[0].at > before else "-"  # another machine's clock may be behind
            wait, before = _span(abs(row[0].at - before)), row[0].at
            canvas.text(left - 6, y - 6, f"{sign}{wait}", size=11, colour=MUTED, align="right")
        _draw_event(canvas, row[0], x, y, HALO.fill if row[1] else PAPER)
    kinds = {event.kind for event in shown}
    keys = [key for kind, key in KINDS.items() if kind in kinds and kind != "message"]
    return _describe(rows), keys + ([Key(HALO, legend)] if marked and legend else [])


def _event(parts: Sequence[Any]) -> Event:
    at, *words = (0, *parts) if parts and isinstance(parts[0], str) else tuple(parts) or (0,)
    if len(words) not in (3, 4, 5):
        form = "([time,] sender, receiver, text[, kind[, key]])"
        raise ValueError(f"An event is {form}, not {parts!r}.")
    sender, receiver, text, kind = [*map(str, words), "message"][:4]
    if kind not in KINDS:
        raise ValueError(f"An event's kind is one of {', '.join(KINDS)}; not {kind!r}.")
    key = words[4] if len(words) == 5 else getattr(parts, "key", None)
    return Event(at, sender, receiver, text, kind).with_key(key)


def _with_short_keys(events: Sequence[Event]) -> list[Event]:
    """A long key is cut short, but never so that two keys look the same."""
    keys = list(dict.fromkeys(event.key for event in events))
    half = KEY_LENGTH // 2
    short = {key: f"{key[:half]}…{key[-half:]}" if len(key) > KEY_LENGTH else key for key in keys}
    for cut in set(short.values()):
        alike = [key for key in keys if short[key] == cut]
        short |= {key: f"{cut} (no. {n})" for n, key in enumerate(alike, 1) if len(alike) > 1}
    return [event.with_key(short[event.key]) for event in events]


def _abridge(told: Sequence[tuple[Event, bool]]) -> list[Row]:
    """In a long story, keep what is nearest to a mark, a crash or either end."""
    marks = [n for n, (event, mark) in enumerate(told) if mark or event.kind == "crash"]
    anchors = [0, len(told) - 1, *marks[:MOST_EVENTS]]
    nearest = sorted(
        range(len(told)), key=lambda n: (not told[n][1], min(abs(n - a) for a in anchors))
    )
    kept = set(nearest[:MOST_EVENTS])
    rows: list[Row] = []
    for keep, places in groupby(range(len(told)), kept.__contains__):
        stretch = [told[n] for n in places]
        rows += stretch if keep else [len(stretch)]
    return rows


def _lifelines(events: Sequence[Event], left: float) -> dict[str, float]:
    """Each participant's x, in order of appearance, with room for the labels between them."""
    names = list(dict.fromkeys(name for e in events for name in (e.sender, e.receiver)))
    gaps = [116.0] * (len(names) - 1)
    for event in events:
        first, last = sorted(map(names.index, (event.sender, event.receiver)))
        if lacking := max(0, _width(event) + 28 - sum(gaps[first:last])) * (first < last):
            gaps[first] += lacking
    squeeze = min(1, (PAGE - 180) / (sum(gaps) or 1))
    gaps = [max(116, gap * squeeze) for gap in gaps]
    return {name: left + sum(gaps[:place]) for place, name in enumerate(names)}


def _label(event: Event) -> str:
    return shorten(KINDS[event.kind].style.signed(event.text), TEXT_WIDTH, SIZE)


def _width(event: Event) -> float:
    key = text_width(f"key {event.key}", KEY_SIZE) if event.key else 0
    return max(key, text_width(_label(event), SIZE, event.kind == "effect"))


def _draw_event(canvas: Canvas, event: Event, x: dict[str, float], y: float, paper: str) -> None:
    style, start, end = KINDS[event.kind].style, x[event.sender], x[event.receiver]
    if start == end:
        text = shorten(event.text, 1.3 * TEXT_WIDTH, SIZE)
        box = Rect(start - 32, y - 16, max(64, text_width(text, SIZE) + 18), 20)
        canvas.box(box, style)
        canvas.text(box.x, box.y, text, size=SIZE, colour=style.ink, align="center")
        return
    left, bold = min(start, end) + 10, event.kind == "effect"
    canvas.tag(left, y - 10, _label(event), size=SIZE, colour=style.ink, bold=bold, paper=paper)
    if event.key:
        canvas.tag(left, y + 11, f"key {event.key}", size=KEY_SIZE, colour=MUTED, paper=paper)
    if event.kind == "lost":
        end += 22 if end < start else -22
        tip = end + (-9 if end < start else 9)
        canvas.text(tip, y + 1, "✕", size=14, colour=style.line, bold=True, align="center")
    canvas.arrow([(start, y), (end, y)], style)


def _span(seconds: float) -> str:
    for unit, length in ("days", 86400), ("h", 3600), ("min", 60):
        if seconds >= 2 * length:
            return f"{seconds / length:.3g} {unit}"
    return f"{seconds:.3g} s"


def _describe(rows: Sequence[Row]) -> str:
    def words(row: Row) -> str:
        if isinstance(row, int):
            return f"{count(row, 'event')} left out"
        (_, sender, receiver, text, kind), mark = row
        who = sender if sender == receiver else f"{sender} to {receiver}"
        key = f" under the key {row[0].key}" if row[0].key else ""
        return f"{who}: {text}{ASIDES.get(kind, '')}{' (marked)' if mark else ''}{key}"

    return f"In order: {'; '.join(map(words, rows))}."
