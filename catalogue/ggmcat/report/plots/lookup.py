"""Graphs, with the part that forces each one's MLT marked."""

from collections.abc import Sequence
from math import ceil
from textwrap import fill

from ggmcat.graphs.graph import Graph
from ggmcat.io.files import PathLike
from ggmcat.report.plots.canvas import GREY, RED, figure, label
from ggmcat.report.plots.network.drawing import draw_network
from ggmcat.runtime.wording import span
from ggmcat.thresholds.bounds import Bounds, Reason


def plot_explanations(
    path: PathLike, names: Sequence[str], graphs: Sequence[Graph], bounds: Sequence[Bounds]
) -> None:
    columns = min(len(graphs), 3)
    rows = ceil(len(graphs) / columns)
    with figure(path, 4.6 * columns, 4.8 * rows) as drawing:
        for place, (name, graph, found) in enumerate(zip(names, graphs, bounds, strict=True), 1):
            axes = drawing.add_subplot(rows, columns, place)
            reason = found.lower_reason or Reason("")
            forcing = set(map(frozenset, reason.edges))
            is_marked = [frozenset(edge) in forcing for edge in graph.edges]
            thickness = 1 if graph.size <= 100 else 0.4
            draw_network(
                axes,
                graph,
                colours=[RED if marked else GREY for marked in is_marked],
                widths=[thickness * (2.4 if marked else 1.1) for marked in is_marked],
                marked=set(reason.vertices),
            )
            threshold = span(found.lower, found.upper)
            axes.set_title(f"{label(name, 30)}: MLT {threshold}", size=10)
            caption = fill(label(reason.text, 230), 66)
            axes.text(0.5, 0, caption, ha="center", va="top", size=8, transform=axes.transAxes)
