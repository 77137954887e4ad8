"""The edge probabilities as a network and a heat map, above the most probable graphs."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ggmcat.analyses.posterior.pipeline import Posterior
from ggmcat.graphs.graph import Graph
from ggmcat.io.files import PathLike
from ggmcat.report.plots.canvas import BLUE, figure, label
from ggmcat.report.plots.network.drawing import draw_network

_GRAPHS_SHOWN = 4


def plot_posterior(result: Posterior, path: PathLike) -> None:
    best = result.graphs[:_GRAPHS_SHOWN]
    with figure(path, 10, 7.4 if best else 4.6) as drawing:
        panels: Any = drawing.subfigures(2, 1, height_ratios=[4.6, 2.8]) if best else [drawing]
        network, heat_map = panels[0].subplots(1, 2)
        _draw_edges(network, result)
        _draw_heat_map(heat_map, result)
        for rank, top in enumerate(best, 1):
            axes = panels[1].add_subplot(1, len(best), rank)
            draw_network(axes, top.graph, colours=BLUE)
            axes.set_title(f"Graph {rank}: P = {top.probability:.3g}, MLT {top.mlt}", fontsize=9)


def _draw_edges(axes: Axes, result: Posterior) -> None:
    complete = Graph(len(result.variables), 0, result.variables).complement()
    probabilities = [edge.probability for edge in result.edges]
    colours = [(BLUE, probability) for probability in probabilities]
    draw_network(axes, complete, colours=colours, widths=[0.5 + 5 * p for p in probabilities])
    axes.set_title("Edges, thicker and darker where more probable")


def _draw_heat_map(axes: Axes, result: Posterior) -> None:
    names = [label(name) for name in result.variables]
    diagonal = np.eye(len(names), dtype=bool)
    axes.imshow(np.where(diagonal, np.nan, result.matrix), cmap="Blues", vmin=0, vmax=1)
    for i, j in np.argwhere(~diagonal):
        value = result.matrix[i, j]
        colour = "white" if value > 0.6 else "black"
        axes.text(j, i, f"{value:.2f}", ha="center", va="center", color=colour)
    axes.set_xticks(range(len(names)), names, rotation=35, ha="right")
    axes.set_yticks(range(len(names)), names)
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    axes.set_title("Posterior probability of each edge")
