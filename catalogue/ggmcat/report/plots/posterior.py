"""The edge probabilities as a network and a heat map, above the most probable graphs."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ggmcat.analyses.posterior.result import Posterior
from ggmcat.data.given.groups import GroupsLike
from ggmcat.graphs.graph import Graph
from ggmcat.report.plots.canvas import BLUE, GREY, RED, PlotTarget, figure, labels
from ggmcat.report.plots.network.drawing import draw_network, font_for
from ggmcat.report.plots.network.keys import Pens, colours_by_group, vertex_key
from ggmcat.report.plots.network.placement import lay_out
from ggmcat.report.posterior import LEAST_LISTED, accuracy

_GRAPHS_SHOWN = 4
_MOST_IN_FULL = 7  # variables for which every pair is drawn, and the most probable graphs too
_MOST_WITH_NUMBERS = 10  # variables for which the heat map has room for numbers
_MOST_WITH_NAMES = 60  # and for names
_SIDES = 4.6, 14  # the least and the most inches for the network
_GRAPHS_HEIGHT = 2.8


def plot_posterior(
    result: Posterior,
    path: PlotTarget,
    *,
    network_only: bool = False,
    groups: GroupsLike | None = None,
) -> None:
    """Draw a posterior, on a page that grows with the network so that the names stay legible.

    Parameters
    ----------
    path : a .png, .svg or .pdf file.
    network_only : leave out the heat map and the most probable graphs.
    groups : colour the variables by group, as `groups_on` reads them. By default, the result's own.
    """
    order = len(result.variables)
    best = result.graphs[:_GRAPHS_SHOWN] if order <= _MOST_IN_FULL and not network_only else []
    with figure(path, 1, 1) as drawing:
        panels: Any = drawing.subfigures(2, 1, height_ratios=[4.6, 2.8]) if best else [drawing]
        side = _draw_edges(panels[0].add_subplot(1, 2 - network_only, 1), result, groups)
        if not network_only:
            _draw_heat_map(panels[0].add_subplot(1, 2, 2), result, side)
        for rank, top in enumerate(best, 1):
            axes = panels[1].add_subplot(1, len(best), rank)
            draw_network(axes, top.graph, colours=GREY)
            axes.set_title(f"Graph {rank}: P = {top.probability:.3g}, MLT {top.mlt}", fontsize=9)
        if not result.converged:
            drawing.suptitle(accuracy(result), color=RED, weight="bold", wrap=True)
        width = side if network_only else 2.2 * side
        drawing.set_size_inches(width, side + 0.5 + _GRAPHS_HEIGHT * bool(best))


def _draw_edges(axes: Axes, result: Posterior, groups: GroupsLike | None) -> float:
    """Returns the side, in inches, that the network needs."""
    order = len(result.variables)
    least = 0 if order <= _MOST_IN_FULL else LEAST_LISTED
    is_disputed = np.isnan(result.partial_correlations)
    graph = Graph.from_adjacency((result.matrix >= least) & ~is_disputed, result.variables)
    ends = tuple(np.array(graph.edges, int).reshape(-1, 2).T)
    probabilities, partials = result.matrix[ends], result.partial_correlations[ends]
    font = font_for(order)
    pens = Pens(partials.tolist(), thickest=0.5 * font)
    widths = [pens.width(value) for value in partials]
    fills, group_colours = colours_by_group(result.variables, groups, result.groups)
    layout = lay_out(graph, None if order <= _MOST_IN_FULL else np.abs(partials))
    colours = [(RED if r < 0 else BLUE, p) for r, p in zip(partials, probabilities, strict=True)]
    draw_network(
        axes, graph, layout, colours=colours, widths=widths, dashed=partials < 0, fills=fills
    )
    which = f"Edges with probability {least:g} or more" if least else "Edges"
    which += ", but for the disputed" * bool(is_disputed.any())
    axes.set_title(f"{which}:\nfainter if less probable, thicker if stronger")
    lines = pens.samples()
    for line in lines:
        line.set_alpha(1)  # here a faint line means a doubtful edge, and not a weak one
    if keys := lines + vertex_key(group_colours, has_responsible=False):
        below: Any = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "ncols": 4}
        title = "Mean partial correlation" if lines else None
        axes.legend(keys, [str(key.get_label()) for key in keys], title=title, **below)
    return float(np.clip(max(layout.size.real, layout.size.imag) * font / 72, *_SIDES))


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
