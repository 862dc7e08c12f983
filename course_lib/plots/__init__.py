"""The course's figures, the widgets around them, and the pieces to build new ones from."""

from course_lib.plots import palette
from course_lib.plots.axis import TimeAxis
from course_lib.plots.canvas import Canvas, Key
from course_lib.plots.diagram import Edge, Node, draw_diagram
from course_lib.plots.graphs import plot_graph
from course_lib.plots.palette import Style
from course_lib.plots.picture import Picture
from course_lib.plots.shapes import Rect
from course_lib.plots.timelines import plot_timelines

__all__ = [
    "Canvas",
    "Edge",
    "Key",
    "Node",
    "Picture",
    "Rect",
    "Style",
    "TimeAxis",
    "draw_diagram",
    "palette",
    "plot_graph",
    "plot_timelines",
]
