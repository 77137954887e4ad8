"""The lasso's path: the score, the edges and the MLT of the graph at each penalty."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator
from matplotlib.transforms import ScaledTranslation

from ggmcat.analyses.fit.result import FitResult
from ggmcat.report.plots.canvas import BLUE, GREEN, RED, PlotTarget, figure, plain_log_ticks
from ggmcat.runtime.arrays import Floats

_SCORES = {"bic": "BIC", "cv": "Held-out loss", "stepwise": "Score at the MLE"}


def plot_path(result: FitResult, path: PlotTarget) -> None:
    """The path alone, without the network."""
    with figure(path, 6, 4.6) as drawing:
        panels: Any = drawing.subplots(3, sharex=True)
        draw_path(result, *panels)


def draw_path(result: FitResult, scores: Axes, edges: Axes, thresholds: Axes) -> None:
    """Three panels against the penalty. A stepwise search leaves the path, and is shown apart."""
    alphas, counts, lower, upper, values = np.array(
        [(p.alpha, p.edges, p.mlt_lower, p.mlt_upper, p.score) for p in result.path], dtype=float
    ).T
    # The markers show which graphs were scored, and a score between two gaps needs one to be seen.
    scores.plot(alphas, values, ".-", color="black", markersize=min(7, 200 / len(alphas)), zorder=3)
    scores.set_ylabel(_SCORES.get(result.selection, "EBIC"))
    scores.set_title("The lasso's graph at each penalty")
    edges.step(alphas, counts, where="mid", color="black")
    edges.set_ylabel("Edges")
    _draw_thresholds(thresholds, alphas, lower, upper, result.effective_samples)

    is_search = result.selection == "stepwise"
    if is_search:
        edges.axhline(
            len(result.edges), color=BLUE, linestyle="-.", label="the graph that the search chose"
        )
    for axes in (scores, edges, thresholds):
        if result.alpha:
            name = "the search began at alpha" if is_search else "alpha"
            axes.axvline(result.alpha, color=BLUE, label=f"{name} = {result.alpha:.3g}")
        if nearest := result.nearest_fittable:
            axes.axvline(nearest.alpha, color=GREEN, ls=":", label="nearest that can be fitted")
    marks = {
        text: mark
        for axes in (scores, edges, thresholds)
        for mark, text in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    below = thresholds.transAxes + ScaledTranslation(0, -0.45, scores.figure.dpi_scale_trans)
    place: Any = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "bbox_transform": below}
    thresholds.legend(marks.values(), marks, fontsize=8, **place)
    for axes in (edges, thresholds):
        axes.locator_params(axis="y", integer=True, nbins=5)
        axes.set_ylim(0, max(1, axes.get_ylim()[1]))
    thresholds.set(xscale="log", xlabel="Penalty alpha")
    thresholds.invert_xaxis()
    if (ratio := alphas[0] / alphas[-1]) < 1000:  # powers of ten would be too few ticks
        thresholds.xaxis.set_major_locator(
            LogLocator(subs=(1, 2, 5)) if ratio > 8 else MaxNLocator(5)
        )
    plain_log_ticks(thresholds.xaxis)


def _draw_thresholds(
    axes: Axes, alphas: Floats, lower: Floats, upper: Floats, samples: int
) -> None:
    axes.step(alphas, np.where(lower == upper, lower, np.nan), where="mid", color="black")
    if (lower < upper).any():
        axes.fill_between(alphas, lower, upper, step="mid", color="#cccccc", label="MLT's bounds")
    axes.set_ylabel("MLT")
    if samples <= 2 * upper.max():  # a line far above the curve would flatten it
        axes.axhline(samples, color=RED, linestyle="--", label=f"samples: {samples:,}")
    else:
        axes.plot([], [], " ", label=f"MLT always below the {samples:,} samples")
    if (too_few := lower > samples).any():
        shade = axes.fill_between(alphas, 0, 1, where=too_few, transform=axes.get_xaxis_transform())
        shade.set(color=RED, alpha=0.12, linewidth=0, label="MLT above the samples")
