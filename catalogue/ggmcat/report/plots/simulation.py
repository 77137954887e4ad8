"""The curves of a simulation: a panel for each p, and a curve for each n."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import ceil
from typing import Any

import numpy as np
from matplotlib import colormaps

from ggmcat.analyses.simulate import Simulation
from ggmcat.io.files import PathLike
from ggmcat.io.rows import Rows
from ggmcat.report.plots.canvas import GREY, figure, plain_log_ticks
from ggmcat.runtime.arrays import Floats

_PANELS_A_ROW = 4
_MOST_IN_LEGEND = 12
_MOST_WITH_MARKERS = 20

Curve = tuple[Any, dict[str, Floats], dict[str, Any]]
"""The panel to draw in, the table's columns for one p and one n, and the line style of that n."""


def plot_simulation(result: Simulation, path: PathLike) -> None:
    """Draw q against alpha: a panel for each p and a curve for each n, with its interval."""
    plot_q(result.cells, path, centred=result.grid.center)


def plot_q(cells: Rows, path: PathLike, *, centred: bool = False) -> None:
    """Figure 1 of the paper on thresholds: q, the chance that the MLT is low enough, against α."""
    with _curves(cells, path, "q = P(MLT ≤ n − 1)" if centred else "q = P(MLT ≤ n)") as curves:
        for axes, curve, style in curves:
            alpha, low, high = curve["alpha"], curve["ci_low"], curve["ci_high"]
            axes.plot(alpha, curve["q"], **style)
            if len(alpha) > 1:
                axes.fill_between(alpha, low, high, color=style["color"], alpha=0.25, linewidth=0)
            else:
                axes.vlines(alpha, low, high, color=style["color"])
            axes.set_ylim(-0.03, 1.03)


def plot_mlt_gain(gains: Rows, path: PathLike) -> None:
    """How the expected MLT changes from n samples to n + 1."""
    with _curves(gains, path, "E[MLT | n + 1] − E[MLT | n]") as curves:
        for axes, curve, style in curves:
            if not axes.lines:
                for level in (0, 1):
                    axes.axhline(level, color=GREY, linewidth=0.6, linestyle=":")
            axes.plot(curve["alpha"], curve["gain"], **style)


@contextmanager
def _curves(rows: Rows, path: PathLike, label: str) -> Iterator[list[Curve]]:
    """Lay out the panels, let the caller draw each curve, then add the legend and save."""
    table = dict(zip(rows.columns, np.array(rows.records, float).T, strict=True))
    orders, sizes = np.unique(table["p"]), np.unique(table["n"])
    colours = colormaps["viridis"](np.linspace(0, 0.9, len(sizes)))
    if len(sizes) <= colormaps["tab10"].N:  # distinct colours are easier to tell apart than shades
        colours = colormaps["tab10"](np.arange(len(sizes)))
    across = min(len(orders), _PANELS_A_ROW)
    down = ceil(len(orders) / across)
    side = 2.5 if len(orders) > 2 else 3.8

    with figure(path, side * across + 1, side * down) as drawing:
        curves: list[Curve] = []
        first = None
        for index, p in enumerate(orders):
            axes = drawing.add_subplot(down, across, index + 1, sharex=first, sharey=first)
            first = first or axes
            axes.set(title=f"p = {p:.0f}", xlabel="α", ylabel="" if index % across else label)
            if table["alpha"].max() > 500 * table["alpha"].min():
                axes.set_xscale("log")
                plain_log_ticks(axes.xaxis)
            for n, colour in zip(sizes, colours, strict=True):
                chosen = (table["p"] == p) & (table["n"] == n)
                if chosen.any():
                    marker = "o" if chosen.sum() <= _MOST_WITH_MARKERS else None
                    style = {"color": colour, "label": f"{n:.0f}", "marker": marker}
                    columns = {name: column[chosen] for name, column in table.items()}
                    curves.append((axes, columns, style | {"linewidth": 1.2, "markersize": 3}))
        yield curves

        lines = {line.get_label(): line for axes in drawing.axes for line in axes.lines}
        in_legend = np.linspace(0, len(sizes) - 1, min(len(sizes), _MOST_IN_LEGEND)).round()
        handles = [lines[f"{n:.0f}"] for n in sizes[in_legend.astype(int)]]
        drawing.legend(handles=handles, title="n", loc="outside right center")
