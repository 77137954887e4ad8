"""The edge probabilities as a network and a heat map, with the most probable graphs."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ggmcat.analyses.posterior.result import Posterior
from ggmcat.data.given.groups import GroupsLike
from ggmcat.graphs.graph import Graph
from ggmcat.report.plots.canvas import RED, PlotTarget, figure, labels
from ggmcat.report.plots.network.drawing import draw_network, make_page
from ggmcat.report.plots.network.keys import Pens, colours_by_group
from ggmcat.report.plots.network.placement import lay_out
from ggmcat.report.posterior import LEAST_LISTED, accuracy

_GRAPHS_SHOWN = 4
_MOST_IN_FULL = 7  # variables for which every pair is drawn, and the most probable graphs too
_MOST_WITH_NUMBERS = 10  # variables for which the heat map has room for numbers
_MOST_WITH_NAMES = 60  # and for names
_SIDES = 4.8, 14  # the least and the most inches for the heat map


def plot(
    result: Posterior, to: PlotTarget, network_only: bool = False, groups: GroupsLike | None = None
) -> None:
    """Draw the network and, unless it is `network_only`, the heat map and the best graphs."""
    is_small = len(result.variables) <= _MOST_IN_FULL
    best = result.graphs[:_GRAPHS_SHOWN] if is_small and not network_only else []
    is_disputed = np.isnan(result.partial_correlations)
    is_drawn = (result.matrix >= (0 if is_small else LEAST_LISTED)) & ~is_disputed
    graph, upper = Graph.from_adjacency(is_drawn, result.variables), np.triu(is_drawn, 1)
    partials = result.partial_correlations[upper].tolist()
    fills, key = colours_by_group(result.variables, groups, result.groups)

    with figure(to, dpi=200) as drawing:
        layout = lay_out(graph, None if is_small else partials)
        pens = Pens(partials, layout.font)
        key = pens.key(opacity=1) + key  # here a faint line is a doubtful edge, and not a weak one
        # The heat map is as large as the network, and among the best graphs it takes a panel.
        side = 0 if network_only or best else float(np.clip(layout.inches.imag, *_SIDES))
        layouts = [layout] * (2 + len(best) if best else 1)
        (axes, *panels), beside = make_page(drawing, layouts, key, 0.8, side * (1.1 + 1j))
        if not network_only:
            _draw_heat_map(panels.pop(0) if best else beside.add_subplot(), result, side or 3)
        strokes = list(map(pens.stroke, partials, result.matrix[upper]))
        draw_network(axes, graph, layout, strokes, fills=fills)
        which = "Edges" if is_small else f"Edges with probability {LEAST_LISTED:g} or more"
        which += ",\nbut for the disputed" * bool(is_disputed.any())
        axes.set_title(f"{which}:\nfainter if less probable, thicker if stronger", size=10)
        for rank, (axes, top) in enumerate(zip(panels, best, strict=True), 1):
            draw_network(axes, top.graph, layout)
            axes.set_title(f"Graph {rank}: P = {top.probability:.3g}, MLT {top.mlt}", size=10)
        if not result.converged:
            drawing.suptitle(accuracy(result), color=RED, weight="bold", wrap=True)


def _draw_heat_map(axes: Axes, result: Posterior, side: float) -> None:
    order = len(result.variables)
    is_disputed = np.isnan(result.partial_correlations)
    is_blank = is_disputed | np.eye(order, dtype=bool)
    shown = np.where(is_blank, np.nan, result.matrix)
    extent = 0.5, order + 0.5, order + 0.5, 0.5
    image = axes.imshow(shown, "Blues", vmin=0, vmax=1, extent=extent, interpolation="nearest")
    axes.plot(*np.argwhere(is_disputed).T + 1, "x", color=RED, markersize=min(8, 30 * side / order))
    if order <= _MOST_WITH_NUMBERS:
        for i, j in np.argwhere(~is_blank):
            colour = "white" if shown[i, j] > 0.6 else "black"
            axes.text(j + 1, i + 1, f"{shown[i, j]:.2f}", ha="center", va="center", color=colour)
    else:
        axes.figure.colorbar(image, cax=axes.inset_axes((1.02, 0.25, 0.025, 0.5)))
    if order <= _MOST_WITH_NAMES:
        names, size = labels(result.variables), min(9, 45 * side / order)
        slant: Any = {"rotation": 35, "ha": "right"} if order <= _MOST_IN_FULL else {"rotation": 90}
        axes.set_xticks(range(1, order + 1), names, size=size, **slant)
        axes.set_yticks(range(1, order + 1), names, size=size)
    else:
        axes.set(xlabel="Variable, in the order of the columns")
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    axes.set_title("Posterior probability of each edge" + " (× disputed)" * bool(is_disputed.any()))
