"""Graphs, with the part that forces each one's MLT marked."""

from collections.abc import Sequence
from textwrap import fill

from ggmcat.graphs.graph import Graph
from ggmcat.io.files import PathLike
from ggmcat.report.plots.canvas import GREY, RED, figure, label
from ggmcat.report.plots.network.drawing import Stroke, draw_network, make_page
from ggmcat.report.plots.network.placement import lay_out
from ggmcat.runtime.wording import span
from ggmcat.thresholds.bounds import Bounds, Reason


def plot_explanations(
    path: PathLike, names: Sequence[str], graphs: Sequence[Graph], bounds: Sequence[Bounds]
) -> None:
    with figure(path, dpi=200) as drawing:
        layouts = list(map(lay_out, graphs))
        panels, _ = make_page(drawing, layouts, headroom=1)
        for place, (name, graph, found) in enumerate(zip(names, graphs, bounds, strict=True)):
            axes, reason = panels[place], found.lower_reason or Reason("")
            forcing = set(map(frozenset, reason.edges))
            thickness = 1 if graph.size <= 100 else 0.4
            thick, thin = Stroke(RED, 2.4 * thickness), Stroke(GREY, 1.1 * thickness)
            strokes = [thick if frozenset(edge) in forcing else thin for edge in graph.edges]
            draw_network(axes, graph, layouts[place], strokes, marked=reason.vertices)
            axes.set_title(f"{label(name, 28)}: MLT {span(found.lower, found.upper)}", size=10)
            caption = fill(label(reason.text, 230), 52)
            axes.text(0.5, 0, caption, ha="center", va="top", size=8, transform=axes.transAxes)
