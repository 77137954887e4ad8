"""The curves of a simulation: against α with a curve for each n, or else against n."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from math import ceil
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.lines import Line2D

from ggmcat.analyses.simulate import Simulation
from ggmcat.io.rows import Rows
from ggmcat.report.plots.canvas import BLUE, GREY, PlotTarget, figure, plain_log_ticks
from ggmcat.report.simulation import headline_columns, meaning
from ggmcat.runtime.arrays import Floats

_PANELS_A_ROW = 4
_MOST_IN_LEGEND = 12
_MOST_WITH_MARKERS = 20
_TITLES = {
    "recall": "Recall",
    "false_discovery_rate": "False discovery rate",
    "exact": "Exact recovery",
}

Curve = tuple[Any, str, dict[str, Floats], dict[str, Any]]
"""A panel, the column that it shows, the table's rows for one curve, and that curve's style."""


def plot_simulation(result: Simulation, path: PlotTarget) -> None:
    """Draw q, and `q_exists` with it, in a panel for each p; and a panel for each other answer."""
    others = [name for name in headline_columns(result) if name in _TITLES]
    plot_cells(result.cells, path, others, centred=result.grid.center)


def plot_cells(
    cells: Rows, path: PlotTarget, others: Sequence[str] = (), *, centred: bool = False
) -> None:
    """On the paper's grid this is Figure 1 of the paper on thresholds."""
    has_both = "q_exists" in cells.columns
    label = "Chance" if has_both else f"q = P(MLT ≤ {'n − 1' if centred else 'n'})"
    with _curves(cells, path, label, ["q", *others]) as (drawing, curves):
        for axes, name, curve, style in curves:
            axes.plot(curve["x"], curve[name], **style)
            axes.set_ylim(-0.03, 1.03)
            if name == "q":
                _interval(axes, curve["x"], curve["ci_low"], curve["ci_high"], style["color"])
            if name == "q" and has_both:
                dashed = style | {"linestyle": "--", "label": "_exists", "fillstyle": "none"}
                axes.plot(curve["x"], curve["q_exists"], **dashed)
                ends = curve["q_exists_ci_low"], curve["q_exists_ci_high"]
                _interval(axes, curve["x"], *ends, style["color"])
        if has_both:
            keys = [Line2D([], [], color="black", linewidth=1.2, ls=kind) for kind in ("-", "--")]
            labels = [f"{name}, {meaning(name, centred)}" for name in ("q", "q_exists")]
            columns = 1 + (len(drawing.axes) > 1)
            drawing.legend(keys, labels, loc="outside lower center", ncols=columns)


def plot_mlt_gain(gains: Rows, path: PlotTarget) -> None:
    """How the expected MLT changes from n samples to n + 1."""
    with _curves(gains, path, "E[MLT | n + 1] − E[MLT | n]", ["gain"]) as (_, curves):
        for axes, name, curve, style in curves:
            if not axes.lines:
                for level in (0, 1):
                    axes.axhline(level, color=GREY, linewidth=0.6, linestyle=":")
            axes.plot(curve["x"], curve[name], **style)


def _interval(axes: Any, x: Floats, low: Floats, high: Floats, colour: Any) -> None:
    if len(x) > 1:
        axes.fill_between(x, low, high, color=colour, alpha=0.25, linewidth=0)
    else:
        axes.vlines(x, low, high, color=colour)


@contextmanager
def _curves(
    rows: Rows, path: PlotTarget, label: str, names: Sequence[str]
) -> Iterator[tuple[Any, list[Curve]]]:
    """Lay out a panel for each p and name, let the caller draw each curve, then save."""
    table = dict(zip(rows.columns, np.array(rows.records, float).T, strict=True))
    panels = [(p, name) for p in np.unique(table["p"]) for name in names]
    sizes, is_along_alpha = np.unique(table["n"]), len(np.unique(table["alpha"])) > 1
    table["x"] = table["alpha" if is_along_alpha else "n"]
    groups = [(table["n"] == n, {"label": f"{n:.0f}"}) for n in sizes if is_along_alpha]
    for (_, style), colour in zip(groups, _colours(len(groups)), strict=True):
        style["color"] = colour
    across = min(len(panels), _PANELS_A_ROW)
    down = ceil(len(panels) / across)
    side = 2.5 if len(panels) > 2 else 3.8

    with figure(path, side * across + 1, side * down + 0.3) as drawing:
        curves: list[Curve] = []
        first = None
        for index, (p, name) in enumerate(panels):
            axes = drawing.add_subplot(down, across, index + 1, sharex=first, sharey=first)
            first = first or axes
            axes.set(title=_TITLES.get(name, f"p = {p:.0f}"), ylabel=label * (not index % across))
            _label_x(axes, table["x"], is_along_alpha)
            for members, style in groups or [(table["n"] > 0, {"color": BLUE})]:
                if (chosen := members & (table["p"] == p)).any():
                    marker = "o" if chosen.sum() <= _MOST_WITH_MARKERS else None
                    look = style | {"marker": marker, "linewidth": 1.2, "markersize": 3}
                    curves.append((axes, name, {k: v[chosen] for k, v in table.items()}, look))
        yield drawing, curves

        if groups:
            lines = {line.get_label(): line for axes in drawing.axes for line in axes.lines}
            in_legend = np.linspace(0, len(sizes) - 1, min(len(sizes), _MOST_IN_LEGEND)).round()
            handles = [lines[f"{n:.0f}"] for n in sizes[in_legend.astype(int)]]
            drawing.legend(handles=handles, title="n", loc="outside right center")


def _label_x(axes: Any, values: Floats, is_alpha: bool) -> None:
    axes.set_xlabel("α" if is_alpha else "n")
    if values.max() > (500 if is_alpha else 30) * values.min():
        axes.set_xscale("log")
        plain_log_ticks(axes.xaxis)
    elif not is_alpha:
        axes.locator_params(axis="x", integer=True, min_n_ticks=1)


def _colours(count: int) -> Any:
    if count <= colormaps["tab10"].N:  # distinct colours are easier to tell apart than shades
        return colormaps["tab10"](np.arange(count))
    return colormaps["viridis"](np.linspace(0, 0.9, count))
