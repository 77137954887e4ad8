"""The groups' networks in one layout and on one scale, and where they differ."""

from itertools import compress

import numpy as np

from ggmcat.analyses.compare.result import LEVEL, Comparison
from ggmcat.graphs.graph import Graph
from ggmcat.report.plots.canvas import PlotTarget, figure, label
from ggmcat.report.plots.network.drawing import draw_network, make_page
from ggmcat.report.plots.network.keys import Pens
from ggmcat.report.plots.network.placement import lay_out
from ggmcat.runtime.wording import counted


def plot(result: Comparison, path: PlotTarget, network_only: bool = False) -> None:
    """Draw a panel for each group, and one for the edges that differ. `network_only` is ignored."""
    graph, groups = result.graph, result.groups
    values = np.array([[edge.refitted or 0.0 for edge in group.edges] for group in groups])
    shown = {(each.a, each.b) for each in result.differences if each.p_adjusted <= LEVEL}
    differs = np.array([(edge.a, edge.b) in shown for edge in groups[0].edges], bool)
    changes, change = np.ptp(values, axis=0), "largest minus smallest"
    if len(groups) == 2:
        changes = values[1] - values[0]
        change = f"{label(groups[1].name)} minus {label(groups[0].name)}"

    with figure(path, dpi=200) as drawing:
        layout = lay_out(graph, np.abs(values).mean(axis=0) + 0.01)
        pens = Pens([*values.ravel(), *changes[differs]], layout.font)
        (*panels, last), _ = make_page(drawing, [layout] * (len(groups) + 1), pens.key())
        for axes, group, own in zip(panels, groups, values, strict=True):
            draw_network(axes, graph, layout, list(map(pens.stroke, own)))
            rows = counted(group.rows, "row")
            axes.set_title(f"{label(result.by)} = {label(group.name)}\n{rows}")
        changed = Graph.from_edges(graph.order, compress(graph.edges, differs))
        draw_network(last, changed, layout, list(map(pens.stroke, changes[differs])))
        last.set_title(f"Clear differences\n{change}" if shown else "No edge clearly differs\n")
