"""Draw styled boxes and arrows, laid out from left to right."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil
from typing import NamedTuple

from course_lib.plots.canvas import PAGE, Canvas
from course_lib.plots.grid import Link, Size
from course_lib.plots.layout import Layout, lay_out
from course_lib.plots.lettering import text_width, wrap
from course_lib.plots.palette import INK, MARKED, MUTED, PANEL, PAPER, PLAIN, Style
from course_lib.plots.shapes import Rect, Shape


@dataclass(frozen=True)
class Node:
    """A box: its name, with short notes under it. A `marked` one says "look here"."""

    name: str
    notes: Sequence[str] = ()
    style: Style = PLAIN
    shape: Shape = "box"
    marked: bool = False


class Edge(NamedTuple):
    """An arrow between two nodes, by name."""

    source: str
    target: str
    style: Style = PLAIN
    label: str = ""


class Line(NamedTuple):
    """One line of text in a box."""

    text: str
    size: float
    is_note: bool


def draw_diagram(
    canvas: Canvas,
    nodes: Sequence[Node],
    edges: Sequence[Edge],
    *,
    number_levels: bool = False,
    name_width: float = 130,
    note_width: float = 0,
) -> Layout:
    """Draw below what the canvas holds. `note_width` keeps boxes still while their notes change."""
    compact = len(nodes) > 30
    lines = {node.name: _lines(node, name_width, compact) for node in nodes}
    sizes = {node.name: _size(node, lines[node.name], note_width, compact) for node in nodes}
    links = {Link(a, b, (style, text), _label_size(text)): style for a, b, style, text in edges}
    layout = lay_out(sizes, list(links), PAGE, canvas.bottom)
    for number, panel in enumerate(layout.levels if number_levels else []):
        canvas.box(panel, PANEL)
        canvas.text(
            panel.x, panel.top + 14, f"level {number}", size=11, colour=MUTED, align="center"
        )
    for style in sorted(dict.fromkeys(links.values()), key=lambda style: style.weight):
        canvas.arrows([layout.routes[link] for link in links if links[link] == style], style)
    for (link, rect), edge in zip(layout.labels.items(), _labelled(edges), strict=True):
        canvas.box(rect, Style(PAPER, weight=0))
        ink = INK if links[link] == PLAIN else links[link].line
        _write(canvas, rect, _label_lines(edge.label), ink, ink)
    for node in nodes:
        _draw_node(canvas, node, layout.boxes[node.name], lines[node.name])
    return layout


def _labelled(edges: Sequence[Edge]) -> list[Edge]:
    return [edge for edge in dict.fromkeys(edges) if edge.label]


def _lines(node: Node, width: float, compact: bool) -> list[Line]:
    size = 11 if compact else 13
    lines = [Line(text, size, False) for text in wrap(node.name, width, size)]
    for note in node.notes:
        lines += [Line(text, size - 1.5, True) for text in wrap(note, width + 20, size - 1.5)]
    return lines


def _size(node: Node, lines: Sequence[Line], note_width: float, compact: bool) -> Size:
    width, height = _extent(lines)
    padding = (14 if compact else 24) + {"box": 0, "barred": 6}.get(node.shape, 12)
    return max(48, ceil(max(width, note_width) + padding)), ceil(height + (8 if compact else 18))


def _extent(lines: Sequence[Line]) -> Size:
    width = max(text_width(line.text, line.size) for line in lines)
    return width, sum(line.size + 3 for line in lines)


def _label_lines(label: str) -> list[Line]:
    return [Line(text, 11, True) for text in wrap(label, 84, 11)]


def _label_size(label: str) -> Size | None:
    width, height = _extent(_label_lines(label))
    return (width + 6, height + 2) if label else None


def _draw_node(canvas: Canvas, node: Node, rect: Rect, lines: Sequence[Line]) -> None:
    style = node.style
    if node.marked:
        halo = Rect(rect.left - 3.5, rect.top - 3.5, rect.width + 7, rect.height + 7)
        canvas.box(halo, replace(MARKED, weight=1.8), shape=node.shape)
        if style == PLAIN:
            style = replace(MARKED, weight=1)
    canvas.box(rect, style, shape=node.shape)
    _write(canvas, rect, lines, style.ink, MUTED if style.ink == INK else style.ink)


def _write(canvas: Canvas, rect: Rect, lines: Sequence[Line], ink: str, note_ink: str) -> None:
    y = rect.y - _extent(lines)[1] / 2
    for text, size, is_note in lines:
        colour = note_ink if is_note else ink
        canvas.text(rect.x, y + (size + 3) / 2, text, size=size, colour=colour, align="center")
        y += size + 3
