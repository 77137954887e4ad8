"""The fitted network, beside the path of penalties that led to it."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator

from ggmcat.analyses.fit.result import FitResult
from ggmcat.io.files import PathLike
from ggmcat.report.plots.canvas import BLUE, GREEN, GREY, RED, draw_network, figure, plain_log_ticks
from ggmcat.runtime.wording import span

_VERDICTS = {True: "the MLE exists", False: "no MLE", None: "too close to call"}
_SCORES = {"bic": "BIC", "cv": "Held-out loss"}


def plot_fit(result: FitResult, path: PathLike) -> None:
    """Draw a result to a .png, .svg or .pdf file. A given graph has no path to draw."""
    with figure(path, 10.5 if result.path else 5.5, 5) as drawing:
        if not result.path:
            _draw_graph(drawing.subplots(), result)
            return
        left, right = drawing.subfigures(1, 2, width_ratios=(1.1, 1), squeeze=False)[0]
        _draw_graph(left.subplots(), result)
        _draw_path(result, *right.subplots(3, sharex=True, height_ratios=(1, 1, 1.3)))


def _draw_graph(axes: Axes, result: FitResult) -> None:
    strengths = [edge.partial_correlation or 0.0 for edge in result.edges]
    thickest = 8 * min(1, 25 / len(result.variables))
    responsible = result.certificate.variables if result.certificate else ()
    draw_network(
        axes,
        result.graph,
        colours=[BLUE if value > 0 else RED if value < 0 else GREY for value in strengths],
        widths=[thickest * (0.05 + abs(value)) if value else 1.5 for value in strengths],
        marked=[result.variables.index(name) for name in responsible],
        font_size=9 if len(result.variables) <= 15 else 6,
    )
    mlt = span(result.mlt_lower, result.mlt_upper)
    axes.set_title(f"Edges: {len(result.edges):,}, MLT {mlt}: {_VERDICTS[result.mle_exists]}")
    if any(strengths):
        axes.plot([], [], color=BLUE, linewidth=3, label="positive partial correlation")
        axes.plot([], [], color=RED, linewidth=3, label="negative")
    if responsible:
        axes.plot([], [], "s", color=RED, fillstyle="none", label="prevents the MLE")
    if any(strengths) or responsible:
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=3)


def _draw_path(result: FitResult, scores: Axes, edges: Axes, thresholds: Axes) -> None:
    alphas, counts, lower, upper, values = np.array(
        [(p.alpha, p.edges, p.mlt_lower, p.mlt_upper, p.score) for p in result.path], dtype=float
    ).T
    scores.plot(alphas, values, color="black")
    scores.set_ylabel(_SCORES.get(result.selection, "EBIC"))
    edges.step(alphas, counts, where="mid", color="black")
    edges.set_ylabel("Edges")
    thresholds.step(alphas, np.where(lower == upper, lower, np.nan), where="mid", color="black")
    if (lower < upper).any():
        thresholds.fill_between(alphas, lower, upper, step="mid", color="#cccccc", label="bounds")
    thresholds.set_ylabel("MLT")

    samples = result.effective_samples
    if samples <= 2 * upper.max():  # a line far above the curve would flatten it
        thresholds.axhline(samples, color=RED, linestyle="--", label=f"samples: {samples:,}")
    else:
        thresholds.plot([], [], " ", label=f"always below the {samples:,} samples")
    if (too_few := lower > samples).any():
        full_height = thresholds.get_xaxis_transform()
        shade = thresholds.fill_between(alphas, 0, 1, where=too_few, transform=full_height)
        shade.set(color=RED, alpha=0.12, linewidth=0, label="MLT above the samples")
    for axes in (scores, edges, thresholds):
        chosen = axes.axvline(result.alpha or 0, color=BLUE)
        marks = {f"alpha = {result.alpha:.3g}": chosen}
        if result.nearest_fittable:
            nearest = axes.axvline(result.nearest_fittable.alpha, color=GREEN, linestyle=":")
            marks["nearest that can be fitted"] = nearest
    scores.legend(marks.values(), marks, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
    thresholds.legend(loc="upper center", bbox_to_anchor=(0.5, -0.35), ncols=3)
    for axes in (edges, thresholds):
        axes.locator_params(axis="y", integer=True, nbins=5)
        axes.set_ylim(bottom=0)
    thresholds.set(xscale="log", xlabel="Penalty alpha")
    thresholds.invert_xaxis()
    if alphas[0] < 1000 * alphas[-1] and len(alphas) > 1:  # powers of ten would be too few ticks
        thresholds.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    plain_log_ticks(thresholds.xaxis)
