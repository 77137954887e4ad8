"""The marks of a graph on a page."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.colors import to_rgba_array
from matplotlib.text import Text
from matplotlib.textpath import TextPath
from numpy.typing import ArrayLike

from ggmcat.graphs.graph import Graph
from ggmcat.report.plots.canvas import GREY, RED
from ggmcat.report.plots.network.placement import Placement, lay_out
from ggmcat.report.plots.network.plane import as_xy
from ggmcat.runtime.arrays import Floats

PLAIN_FILL = "#f0f0f0"
OUTLINE = "#333333"
QUESTION_MARK: Any = {
    "ls": "",
    "marker": TextPath((-0.27, -0.37), "?", size=1),
    "color": OUTLINE,
    "mew": 0,
}
_SMALLEST_FONT = 3  # in points; a smaller name is left out
_LARGEST_FONT = 11
_CENTRED: Any = {"horizontalalignment": "center", "verticalalignment": "center"}
_BACKING = {"boxstyle": "round,pad=0.1", "facecolor": "white", "linewidth": 0, "alpha": 0.7}


def draw_network(
    axes: Axes,
    graph: Graph,
    layout: Placement | None = None,
    *,
    colours: Sequence[Any] | str = GREY,
    widths: ArrayLike = 1.5,
    dashed: ArrayLike = False,
    fills: Sequence[Any] | str = PLAIN_FILL,
    marked: Collection[int] = (),
    doubtful: ArrayLike = False,
) -> None:
    """Draw a graph as large as the axes allow. Names that would be too small to read are left out.

    Parameters
    ----------
    layout : from `lay_out`, for this graph or for another on the same vertices.
    colours, widths, dashed : one value, or one for each of `graph.edges`. Widths are in points.
    fills : one colour, or one for each vertex.
    marked : the vertices to ring in red.
    doubtful : whether each edge gets a question mark.
    """
    layout = layout or lay_out(graph)
    edges = np.array(graph.edges, int).reshape(-1, 2)
    widths, dashed = np.broadcast_to(widths, len(edges)), np.broadcast_to(dashed, len(edges))
    thin_first = np.argsort(widths, kind="stable")
    lines = LineCollection(
        list(as_xy(layout.points[edges[thin_first]])),
        colors=np.broadcast_to(to_rgba_array(colours), (len(edges), 4))[thin_first],
        linewidths=widths[thin_first],
        linestyles=[dashes(widths[edge]) if dashed[edge] else "-" for edge in thin_first] or "-",
        zorder=1,
    )
    axes.add_collection(lines)
    if (is_doubtful := np.broadcast_to(doubtful, len(edges)).astype(bool)).any():
        middles = as_xy(layout.points[edges[is_doubtful]].mean(axis=1))
        size = 0.8 * font_for(graph.order)
        axes.plot(*middles.T, ls="", marker="o", ms=1.25 * size, color="white", mew=0, zorder=1.4)
        axes.plot(*middles.T, ms=0.85 * size, zorder=1.5, **QUESTION_MARK)

    faces = np.broadcast_to(to_rgba_array(fills), (graph.order, 4))
    is_marked = np.isin(np.arange(graph.order), list(marked))
    outlines = np.where(is_marked, RED, OUTLINE).tolist()
    x, y = as_xy(layout.points).T
    discs = axes.scatter(x, y, c=faces, edgecolors=outlines, zorder=2)
    is_on_dark = (layout.name_centres == layout.points) & (faces[:, :3] @ [0.3, 0.6, 0.1] < 0.38)
    # `axes.text` and `set` would be slow for hundreds of names.
    names = [
        Text(at.real, at.imag, name, color="white" if light else "black", **_CENTRED)
        for at, name, light in zip(layout.name_centres, layout.names, is_on_dark, strict=True)
    ]
    for name, is_crossed in zip(names, layout.is_crossed, strict=True):
        axes.add_artist(name).set_clip_on(False)
        name.set_in_layout(False)
        name.set_bbox(_BACKING if is_crossed else None)
    axes.add_artist(_Resizer(axes, layout, discs, np.where(is_marked, 0.22, 0.07), names))
    axes.set_axis_off()


def font_for(order: int) -> float:
    """The size of the names, in points, on a page that grows with the network."""
    return float(np.interp(order, [12, 30, 100, 450], [10, 9, 7, 5.5]))


def dashes(width: float) -> tuple[float, tuple[float, float]]:
    """A line style that shows on short thick lines and on thin ones. Its unit is the width."""
    return 0, (1 + 2.5 / width, 0.4 + 1.2 / width)


class _Resizer(Artist):
    """Scales a drawing to its axes just before it is drawn, which is when their size is known."""

    zorder = 0

    def __init__(
        self, axes: Axes, layout: Placement, discs: PathCollection, rims: Floats, names: list[Text]
    ) -> None:
        super().__init__()
        self._parts = axes, layout, discs, rims, names
        self.set_in_layout(False)

    def draw(self, renderer: RendererBase) -> None:
        axes, layout, discs, rims, names = self._parts
        width, height = np.array(axes.bbox.size) * 72 / axes.figure.dpi
        font = min(width / layout.size.real, height / layout.size.imag, _LARGEST_FONT)
        right, top = width / font / 2, height / font / 2
        axes.set(xlim=(-right, right), ylim=(-top, top))
        discs.set(sizes=[(2 * layout.radius * font) ** 2], linewidths=rims * font)
        for name in names:
            name.set_fontsize(max(font, _SMALLEST_FONT))
            name.set_visible(font >= _SMALLEST_FONT)
