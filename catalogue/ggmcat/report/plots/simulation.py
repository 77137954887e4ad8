"""The curves of a simulation: against α with a curve for each n, or else against n."""

from collections.abc import Sequence
from math import ceil
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from ggmcat.analyses.simulate import Simulation
from ggmcat.io.rows import Rows
from ggmcat.report.plots.canvas import BLUE, GREY, PlotTarget, figure
from ggmcat.report.simulation import headline_columns, meaning

_PANELS_A_ROW = 4
_MOST_IN_LEGEND = 12
_MOST_WITH_MARKERS = 20
_TITLES = {
    "recall": "Recall",
    "false_discovery_rate": "False discovery rate",
    "exact": "Exact recovery",
}


def plot(result: Simulation, path: PlotTarget) -> None:
    """Draw q, and `q_exists` with it, in a panel for each p; and a panel for each other answer."""
    others = [name for name in headline_columns(result) if name in _TITLES]
    plot_curves(result.cells, path, ["q", *others], result.grid.center)


def plot_curves(
    cells: Rows, path: PlotTarget, names: Sequence[str] = ("q",), centred: bool = False
) -> None:
    """A panel for each p and each of the named columns: a simulation's answers, or `gain`."""
    table = cells.to_frame()
    x, sizes = "alpha" if table.alpha.nunique() > 1 else "n", np.unique(table.n)
    colours = colormaps["viridis"](np.linspace(0, 0.9, len(sizes)))
    if len(sizes) <= colormaps["tab10"].N:  # distinct colours are easier to tell apart than shades
        colours = colormaps["tab10"](np.arange(len(sizes)))
    label = "Chance" if "q_exists" in table else f"q = P(MLT ≤ {'n − 1' if centred else 'n'})"
    label = "E[MLT | n + 1] − E[MLT | n]" if "gain" in names else label
    panels = [(p, name) for p in np.unique(table.p) for name in names]
    across = min(len(panels), _PANELS_A_ROW)
    down, side = ceil(len(panels) / across), 2.5 if len(panels) > 2 else 3.8

    with figure(path, side * across + 1, side * down + 0.3) as drawing:
        axes = None
        for index, (p, name) in enumerate(panels):
            axes = drawing.add_subplot(down, across, index + 1, sharex=axes, sharey=axes)
            axes.set(title=_TITLES.get(name, f"p = {p}"), ylabel=label * (not index % across))
            axes.set_xlabel("α" if x == "alpha" else "n")
            if table[x].max() > (500 if x == "alpha" else 30) * table[x].min():
                axes.set_xscale("log")
            elif x == "n":
                axes.locator_params(axis="x", integer=True, min_n_ticks=1)
            if name == "gain":
                axes.axhline(0, color=GREY, linewidth=0.6, linestyle=":")
                axes.axhline(1, color=GREY, linewidth=0.6, linestyle=":")
            else:
                axes.set_ylim(-0.03, 1.03)
            if x == "n":
                _draw_curve(axes, table[table.p == p], x, name, color=BLUE)
                continue
            for n, curve in table[table.p == p].groupby("n"):
                colour = colours[sizes.searchsorted(n)]
                _draw_curve(axes, curve, x, name, color=colour, label=str(n))
        if "q_exists" in table:
            keys = [Line2D([], [], color="black", linewidth=1.2, ls=kind) for kind in ("-", "--")]
            texts = [f"{name}, {meaning(name, centred)}" for name in ("q", "q_exists")]
            drawing.legend(keys, texts, loc="outside lower center", ncols=min(across, 2))
        if x == "alpha":
            shown = np.linspace(0, len(sizes) - 1, min(len(sizes), _MOST_IN_LEGEND)).round()
            keys = [Line2D([], [], color=colours[k], label=str(sizes[k])) for k in map(int, shown)]
            drawing.legend(handles=keys, title="n", loc="outside right center")


def _draw_curve(axes: Axes, curve: pd.DataFrame, x: str, name: str, **style: Any) -> None:
    """One column as a line. The two chances have intervals, and `q_exists` goes with `q`."""
    marker = "o" if len(curve) <= _MOST_WITH_MARKERS else None
    axes.plot(curve[x], curve[name], marker=marker, markersize=3, linewidth=1.2, **style)
    if name in ("q", "q_exists"):
        prefix = "" if name == "q" else "q_exists_"
        ends = curve[x], curve[f"{prefix}ci_low"], curve[f"{prefix}ci_high"]
        # The band of a single point has no area, so it shows only by its outline.
        axes.fill_between(*ends, color=style["color"], alpha=0.25, lw=3 * (len(curve) == 1))
    if name == "q" and "q_exists" in curve:
        _draw_curve(axes, curve, x, "q_exists", color=style["color"], ls="--", fillstyle="none")
