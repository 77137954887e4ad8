"""A plan's curve: what `fit` finds against the number of rows."""

from ggmcat.analyses.simulate.planning import Plan
from ggmcat.report.plots.canvas import BLUE, GREY, RED, PlotTarget, figure


def plot(result: Plan, path: PlotTarget) -> None:
    """Draw recall and false discoveries, and mark the rows needed and the bare minimum."""
    rows, recall, false_share, _ = zip(*result.curve, strict=True)
    with figure(path, 6, 4) as drawing:
        axes = drawing.add_subplot(xscale="log", xlabel="Rows", ylim=(-0.03, 1.03))
        axes.plot(rows, recall, "o-", color=BLUE, ms=4, label="True edges found")
        axes.plot(rows, false_share, "s-", color=RED, ms=3, label="Reported edges that are false")
        needed = f"{result.rows:,} rows find {100 * result.recall:.4g}%"
        axes.axvline(result.rows, color="black", linewidth=1, linestyle="--", label=needed)
        least = f"{result.minimum_rows} rows: the bare minimum, from the MLT"
        axes.axvline(result.minimum_rows, color=GREY, linewidth=1, linestyle=":", label=least)
        axes.axhline(result.recall, color=GREY, linewidth=0.5)
        axes.yaxis.set_major_formatter("{x:.0%}")
        if rows[-1] < 300 * rows[0]:
            axes.locator_params(axis="x", subs=(1, 2, 5))
        drawing.legend(loc="outside lower center", ncols=2)
