"""The groups' networks in one layout and on one scale, and where they differ."""

import math

import numpy as np

from ggmcat.analyses.compare.result import LEVEL, Comparison
from ggmcat.graphs.graph import Graph
from ggmcat.report.plots.canvas import PlotTarget, figure, label
from ggmcat.report.plots.network.drawing import draw_network, font_for
from ggmcat.report.plots.network.keys import Pens, draw_key
from ggmcat.report.plots.network.placement import lay_out
from ggmcat.runtime.wording import counted

_MOST_COLUMNS = 3
_LEAST_SIDE = 2.6  # of a panel, in inches
_TITLE = 0.5  # the height of a panel's title, in inches


def plot_compare(result: Comparison, path: PlotTarget, *, network_only: bool = False) -> None:
    """Draw a panel for each group, and one for the edges that differ. `network_only` is ignored."""
    graph, groups = result.graph, result.groups
    values = np.array([[edge.refitted or 0.0 for edge in group.edges] for group in groups])
    shown = {(each.a, each.b) for each in result.differences if each.p_adjusted <= LEVEL}
    differs = np.array([(edge.a, edge.b) in shown for edge in groups[0].edges], bool)
    changes = values[1] - values[0] if len(groups) == 2 else np.ptp(values, axis=0)
    first, second = (label(group.name) for group in groups[:2])
    change = f"{second} minus {first}" if len(groups) == 2 else "largest minus smallest"

    panels = [
        (f"{label(result.by)} = {label(group.name)}\n{counted(group.rows, 'row')}", graph, own)
        for group, own in zip(groups, values, strict=True)
    ]
    pairs = [pair for pair, is_shown in zip(graph.edges, differs, strict=True) if is_shown]
    title = f"Clear differences\n{change}" if pairs else "No edge clearly differs\n"
    panels.append((title, Graph.from_edges(graph.order, pairs, result.variables), changes[differs]))

    font = font_for(graph.order)
    pens = Pens([*values.ravel().tolist(), *changes[differs].tolist()], thickest=0.65 * font)
    columns = 2 if len(panels) == 4 else min(len(panels), _MOST_COLUMNS)
    rows = math.ceil(len(panels) / columns)
    with figure(path, _LEAST_SIDE, _LEAST_SIDE, dpi=200) as drawing:
        layout = lay_out(graph, np.abs(values).mean(axis=0) + 0.01)
        grid = drawing.add_gridspec(rows, columns + 1)
        for place, (title, drawn, strengths) in enumerate(panels):
            axes = drawing.add_subplot(grid[divmod(place, columns)])
            draw_network(axes, drawn, layout, **pens.styles(strengths.tolist()))
            axes.set_title(title)
        key_width, key_height = draw_key(drawing.add_subplot(grid[:, -1]), pens.samples(), [])
        width, height = (
            max(side * font / 72, _LEAST_SIDE) for side in (layout.size.real, layout.size.imag)
        )
        grid.set_width_ratios([*[width] * columns, key_width + 0.2])
        drawing.set_size_inches(
            columns * (width + 0.1) + key_width + 0.3, max(rows * (height + _TITLE), key_height)
        )
