"""The fitted network, beside the path of penalties that led to it."""

from typing import Any

import numpy as np
from matplotlib.lines import Line2D

from ggmcat.analyses.fit.result import FitResult
from ggmcat.data.given.groups import GroupsLike
from ggmcat.report.plots.canvas import PlotTarget, figure
from ggmcat.report.plots.network.drawing import (
    QUESTION_MARK,
    draw_network,
    font_for,
)
from ggmcat.report.plots.network.keys import Pens, colours_by_group, draw_key, vertex_key
from ggmcat.report.plots.network.placement import lay_out
from ggmcat.report.plots.penalties import draw_path
from ggmcat.runtime.wording import counted, span

_VERDICTS = {True: "the MLE exists", False: "no MLE", None: "too close to call"}
_PATH_WIDTH = 4.0  # these four are in inches
_PATH_HEIGHT = 5.0
_LEAST_SIDE = 3.0  # of the network
_MARGIN = 0.2
_RARE = 0.7  # of the resamples


def plot_fit(
    result: FitResult,
    path: PlotTarget,
    *,
    network_only: bool = False,
    groups: GroupsLike | None = None,
) -> None:
    """Draw a result, on a page that grows with the network so that the names stay legible.

    Parameters
    ----------
    path : a .png, .svg or .pdf file.
    network_only : leave out the title and the path of penalties. A given graph has no path.
    groups : colour the variables by group, as `groups_on` reads them. By default, those of the fit.
    """
    fills, group_colours = colours_by_group(
        result.variables, groups, result.settings.get("groups", {})
    )
    strengths = [edge.partial_correlation or 0.0 for edge in result.edges]
    # A question mark is for an edge that may be false, or that many resamples do without.
    doubtful = [
        bool(edge["doubtful"]) or (edge.get("frequency") is not None and edge["frequency"] < _RARE)
        for edge in result.edge_rows().dicts()
    ]
    doubt = f"doubtful, or in under\n{_RARE:.0%} of resamples" if result.bootstrap else "doubtful"
    responsible = result.certificate.variables if result.certificate else ()
    font = font_for(len(result.variables))
    pens = Pens(strengths, thickest=0.65 * font)
    has_path = bool(result.path) and not network_only

    with figure(path, _LEAST_SIDE, _LEAST_SIDE, dpi=200) as drawing:
        layout = lay_out(result.graph, strengths if any(strengths) else np.ones(len(strengths)))
        grid = drawing.add_gridspec(1, 3 if has_path else 2)
        axes = drawing.add_subplot(grid[0])
        draw_network(
            axes,
            result.graph,
            layout,
            **pens.styles(strengths),
            fills=fills,
            marked=[result.variables.index(name) for name in responsible],
            doubtful=doubtful,
        )
        if not network_only:
            edges, mlt = counted(len(strengths), "edge"), span(result.mlt_lower, result.mlt_upper)
            caution = "\nToo few rows to rely on these edges" if result.too_few_rows else ""
            axes.set_title(f"{edges}, MLT {mlt}: {_VERDICTS[result.mle_exists]}{caution}")
        dots = vertex_key(group_colours, bool(responsible))
        lines = pens.samples() + [Line2D([], [], ms=8, label=doubt, **QUESTION_MARK)] * any(
            doubtful
        )
        key_width, key_height = draw_key(drawing.add_subplot(grid[1]), lines, dots)
        widths = [max(layout.size.real * font / 72, _LEAST_SIDE), key_width + _MARGIN]
        height = max(layout.size.imag * font / 72, key_height, 1)
        if has_path:
            panels: Any = grid[2].subgridspec(3, 1).subplots(sharex=True)
            draw_path(result, *panels)
            widths = [max(widths[0], _PATH_WIDTH), widths[1], _PATH_WIDTH]
            height = max(height, _PATH_HEIGHT)
        grid.set_width_ratios(widths)
        drawing.set_size_inches(
            sum(widths) + _MARGIN * (1 + 3 * has_path), height + _MARGIN * (2 - network_only)
        )
