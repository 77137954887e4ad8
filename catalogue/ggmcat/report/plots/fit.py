"""The fitted network, beside the path of penalties that led to it."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex
from matplotlib.lines import Line2D

from ggmcat.analyses.fit.result import FitResult
from ggmcat.data.given.groups import GroupsLike, groups_on
from ggmcat.io.output import note
from ggmcat.report.plots.canvas import RED, PlotTarget, figure, label
from ggmcat.report.plots.network.drawing import (
    OUTLINE,
    PLAIN_FILL,
    QUESTION_MARK,
    draw_network,
    font_for,
)
from ggmcat.report.plots.network.keys import Pens, draw_key
from ggmcat.report.plots.network.placement import lay_out
from ggmcat.report.plots.penalties import draw_path
from ggmcat.runtime.wording import counted, span

_VERDICTS = {True: "the MLE exists", False: "no MLE", None: "too close to call"}
_PATH_WIDTH = 4.0  # these four are in inches
_PATH_HEIGHT = 5.0
_LEAST_SIDE = 3.0  # of the network
_MARGIN = 0.2
_RARE = 0.7  # of the resamples
# Okabe and Ito's palette, which colour-blind readers can tell apart, and then five more.
_COLOURS = ["#e69f00", "#56b4e9", "#009e73", "#f0e442", "#cc79a7", "#0072b2", "#d55e00"]
_COLOURS += ["#332288", "#999933", "#882255", "#aaddcc", "#444444"]
_MANY_COLOURS = [to_hex(colormaps[name](k)) for name in ("tab20", "tab20b") for k in range(20)]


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
    fills, group_colours = _colours(result, groups)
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
        dots = _dots(group_colours, bool(responsible))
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


def _colours(result: FitResult, groups: GroupsLike | None) -> tuple[list[str], dict[str, str]]:
    """The colour of each variable, and that of each group. A variable in no group stays plain."""
    group_of, notes = result.settings.get("groups", {}), list[str]()
    if groups is not None:
        group_of = groups_on(result.variables, groups, notes)
    for remark in notes:
        note(remark)
    names = dict.fromkeys(group_of.values())
    palette = _COLOURS if len(names) <= len(_COLOURS) else _MANY_COLOURS
    colours = dict(zip(names, palette, strict=False))
    return [colours.get(group_of.get(name), PLAIN_FILL) for name in result.variables], colours


def _dots(group_colours: dict[str, str], has_responsible: bool) -> list[Line2D]:
    """The key to the vertices."""
    entries = [(label(group, 32), colour, OUTLINE, 0.6) for group, colour in group_colours.items()]
    entries += [("prevents the MLE", PLAIN_FILL, RED, 2.0)] * has_responsible
    return [
        Line2D([], [], ls="", marker="o", ms=8, mfc=fill, mec=outline, mew=width, label=text)
        for text, fill, outline, width in entries
    ]
