"""The marks of a graph, and the page that holds them."""

from collections.abc import Iterable, Sequence
from math import ceil
from typing import Any, NamedTuple, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D, ScaledTranslation

from ggmcat.graphs.graph import Graph
from ggmcat.report.plots.canvas import GREY, RED
from ggmcat.report.plots.network.placement import Placement
from ggmcat.report.plots.network.plane import as_xy

PLAIN_FILL = "#f0f0f0"
OUTLINE = "#333333"
QUESTION_MARK: Any = {"ls": "", "marker": TextPath((-0.27, -0.37), "?", size=1), "mew": 0}
_BACKING = {"boxstyle": "round,pad=0.1", "facecolor": "white", "linewidth": 0, "alpha": 0.7}
_LEAST_WIDTH = 3.2  # of a panel, in inches, so that its title fits
_MARGIN = 0.2


class Stroke(NamedTuple):
    """How an edge is drawn, under matplotlib's names."""

    color: Any = GREY
    linewidth: float = 1.5
    linestyle: Any = "-"


def make_page(
    drawing: Figure,
    layouts: Sequence[Placement],
    key: Sequence[Line2D] = (),
    headroom: float = 0.5,
    beside: complex = 0,
) -> tuple[list[Axes], SubFigure]:
    """Size a page for some networks and their key. It grows with them, so names stay legible.

    Each network gets axes, with `headroom` inches for its words. To the right of the key is a
    part of `beside` inches (width + i height) for another plot, which is returned too.
    """
    columns = 2 if len(layouts) == 4 else min(len(layouts), 3)
    rows = ceil(len(layouts) / columns)
    width = columns * (max(_LEAST_WIDTH, *(each.inches.real for each in layouts)) + _MARGIN)
    height = rows * (max(each.inches.imag for each in layouts) + headroom + _MARGIN)
    grid = drawing.add_gridspec(1, 2 if beside else 1)
    parts = [drawing.add_subfigure(grid[place]) for place in range(grid.ncols)]
    if key:
        texts = [str(line.get_label()) for line in key]
        title = "Partial correlation" if key[0].get_linestyle() != "None" else None
        legend = parts[0].legend(key, texts, title=title, loc="outside right center")
        legend.set_alignment("left")
        key_width, key_height = np.array(legend.get_window_extent().size) / drawing.dpi
        width, height = width + key_width + _MARGIN, max(height, key_height + _MARGIN)
    grid.set_width_ratios([width, beside.real][: len(parts)])
    drawing.set_size_inches(width + beside.real, max(height, beside.imag))
    return [parts[0].add_subplot(rows, columns, k + 1) for k in range(len(layouts))], parts[-1]


def draw_network(
    axes: Axes,
    graph: Graph,
    layout: Placement,
    strokes: Sequence[Stroke] | None = None,
    *,
    fills: Sequence[str] | str = PLAIN_FILL,
    marked: Iterable[int] = (),
    doubtful: Sequence[bool] = (),
) -> None:
    """Draw a graph at the size of its layout, in the middle of the axes.

    Parameters
    ----------
    layout : from `lay_out`, for this graph or for another on the same vertices.
    strokes : one for each of `graph.edges`. By default they are grey.
    fills : one colour, or one for each vertex.
    marked : the vertices to ring in red.
    doubtful : whether each edge gets a question mark.
    """
    font, middle = layout.font, ScaledTranslation(0.5, 0.5, cast(Any, axes.transAxes))
    to_page = Affine2D().scale(font / 72) + axes.figure.dpi_scale_trans + middle
    placed: Any = {"transform": to_page, "clip_on": False, "in_layout": False}
    points, edges = as_xy(layout.points), np.array(graph.edges, int).reshape(-1, 2)
    strokes = strokes or [Stroke()] * len(edges)
    thin_first = sorted(range(len(edges)), key=lambda edge: strokes[edge].linewidth)
    colours, widths, styles = ([strokes[edge][part] for edge in thin_first] for part in range(3))
    lines = LineCollection(list(points[edges[thin_first]]), zorder=1, **placed)
    lines.set(color=colours, linewidth=widths, linestyle=styles or "-")
    axes.add_collection(lines, autolim=False)
    if any(doubtful):
        x, y = points[edges[doubtful]].mean(axis=1).T
        axes.plot(x, y, "o", ms=font, color="white", mew=0, zorder=1.4, **placed)
        axes.plot(x, y, ms=0.7 * font, color=OUTLINE, zorder=1.5, **QUESTION_MARK, **placed)

    faces = np.broadcast_to(to_rgba_array(fills), (graph.order, 4))
    is_marked = np.isin(np.arange(graph.order), list(marked))
    (x, y), area = points.T, (2 * layout.radius * font) ** 2
    discs = axes.scatter(x, y, area, faces, zorder=2, **placed)
    discs.set(ec=np.where(is_marked, RED, OUTLINE), lw=np.where(is_marked, 0.22, 0.07) * font)
    is_on_dark = (layout.name_centres == layout.points) & (faces[:, :3] @ [0.3, 0.6, 0.1] < 0.38)
    placed |= {"size": font, "ha": "center", "va": "center"}
    for vertex, (x, y) in enumerate(as_xy(layout.name_centres)):
        colour = "white" if is_on_dark[vertex] else "black"
        name = Text(x, y, layout.names[vertex], color=colour, **placed)
        axes.add_artist(name)  # `axes.text` would be slow for hundreds of names
        name.set_bbox(_BACKING if layout.is_crossed[vertex] else None)
    axes.set_axis_off()
