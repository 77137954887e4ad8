"""What all plots share. matplotlib is imported late, as light commands need `PLOT_SUFFIXES`."""

from __future__ import annotations

import unicodedata
import warnings
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from ggmcat.graphs.graph import Graph
from ggmcat.io.files import PathLike, atomic, check_output
from ggmcat.io.output import note
from ggmcat.runtime.wording import shortened

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

PLOT_SUFFIXES = (".png", ".svg", ".pdf")

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, RED, GREEN, GREY = "#0072b2", "#d55e00", "#009e73", "#8a8a8a"

_STYLE: Any = {
    "text.parse_math": False,  # a name such as $x_1$ stays text
    "text.usetex": False,
    "axes.formatter.use_mathtext": False,  # ticks would show their markup, as nothing parses it
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}
_NOT_TEXT = ("Cc", "Cs", "Cn")  # control characters, lone surrogates and unassigned codes
_MOST_LABELS = 60
_MOST_ON_A_CIRCLE = 30


@contextmanager
def figure(path: PathLike, width: float, height: float, dpi: int = 130) -> Iterator[Figure]:
    """A figure of this size in inches, saved to `path` if the block succeeds."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    check_output(path, suffixes=PLOT_SUFFIXES)
    with rc_context(_STYLE), atomic(path) as temporary:
        drawing = Figure(figsize=(width, height), layout="constrained")
        yield drawing
        with warnings.catch_warnings(record=True) as caught:
            warnings.filterwarnings("always", "Glyph .* missing")
            drawing.savefig(temporary, dpi=dpi)
    if any("Glyph" in str(warning.message) for warning in caught):
        note("Some letters are not in matplotlib's font; set font.family in your matplotlibrc.")


def label(name: object, longest: int = 24) -> str:
    """A user's text, shortened, with escapes for the characters that an SVG file cannot hold."""
    letters = (repr(c)[1:-1] if unicodedata.category(c) in _NOT_TEXT else c for c in str(name))
    return shortened("".join(letters), longest)


def plain_log_ticks(axis: Any) -> None:
    """Label a logarithmic axis with plain numbers. Every such axis needs it: mathtext is off."""
    axis.set_major_formatter("{x:g}")
    axis.set_minor_formatter("")


def draw_network(
    axes: Axes,
    graph: Graph,
    *,
    colours: Sequence[Any] | str = GREY,
    widths: Sequence[float] | float = 1.5,
    marked: Collection[int] = (),
    positions: Any = None,
    font_size: float = 9,
) -> None:
    """Draw a graph with its names. `colours` and `widths` are in the order of `graph.edges`."""
    import numpy as np
    from matplotlib.collections import LineCollection

    points = np.asarray(_layout(graph) if positions is None else positions, dtype=float)
    points = points - (points.min(axis=0) + points.max(axis=0)) / 2
    lines = [points[[i, j]] for i, j in graph.edges]
    axes.add_collection(LineCollection(lines, colors=colours, linewidths=widths, zorder=1))
    outlines = [RED if vertex in marked else "#444444" for vertex in range(graph.order)]
    if graph.order > _MOST_LABELS:
        axes.scatter(points[:, 0], points[:, 1], s=8, c=outlines, zorder=2)
    else:
        for (x, y), name, outline in zip(points, graph.names, outlines, strict=True):
            box = {"boxstyle": "round,pad=0.35", "facecolor": "white", "edgecolor": outline}
            axes.text(x, y, label(name), ha="center", va="center", bbox=box, fontsize=font_size)
    reach = 1.2 * (np.abs(points).max() or 1)  # names need room
    axes.set(xlim=(-1.1 * reach, 1.1 * reach), ylim=(-reach, reach), aspect="equal")
    axes.set_axis_off()


def _layout(graph: Graph) -> Any:
    """A small graph goes on a circle, where no edge passes behind a vertex."""
    import networkx as nx
    import numpy as np

    if graph.order <= _MOST_ON_A_CIRCLE:
        angles = np.linspace(0, 2 * np.pi, graph.order, endpoint=False)
        return np.column_stack([np.sin(angles), np.cos(angles)])
    unlabelled = Graph(graph.order, graph.code).to_networkx()
    if graph.order <= 300 and nx.is_connected(unlabelled):
        return list(nx.kamada_kawai_layout(unlabelled).values())
    return list(nx.spring_layout(unlabelled, seed=0).values())
