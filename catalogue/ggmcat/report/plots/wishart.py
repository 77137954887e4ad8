"""The figures of the G-Wishart paper, and of the term that it leaves open."""

from collections.abc import Iterator
from contextlib import contextmanager

from matplotlib.axes import Axes

from ggmcat.data.iris import CYCLES
from ggmcat.io.files import PathLike
from ggmcat.io.rows import Rows
from ggmcat.report.plots.canvas import BLUE, GREEN, GREY, RED, figure
from ggmcat.report.plots.network.drawing import draw_network
from ggmcat.report.plots.network.placement import lay_out

_APPROXIMATIONS = [
    ("equation_1", "equation 1", "o-", RED),
    ("roverato", "Roverato's formula", "s--", BLUE),
]


@contextmanager
def _chart(path: PathLike, title: str, x: str, y: str) -> Iterator[Axes]:
    with figure(path, 6, 4) as drawing:
        yield (axes := drawing.add_subplot(title=title, xlabel=x, ylabel=y))
        axes.legend()


def plot_ratios(ratios: Rows, path: PathLike) -> None:
    """Figure 1."""
    deltas, exact, approximate = map(ratios.column, ["delta", "exact", "approximate"])
    title = "Removing an edge from the 4-cycle, at D = I"
    with _chart(path, title, "δ", "C(path) / C(cycle)") as axes:
        axes.plot(deltas, exact, "o-", color=BLUE, label="exact (equation 4)")
        axes.plot(deltas, approximate, "x--", color=RED, label="approximate (equation 5)")
        axes.set_xticks(deltas)


def plot_iris(table: Rows, estimates: Rows, path: PathLike) -> None:
    """Figure 2, from Table 1 and the Monte Carlo's estimates."""
    with figure(path, 9, 6.8) as drawing:
        columns = drawing.subplots(2, len(CYCLES), height_ratios=[1, 2]).T
        square = lay_out(CYCLES["G1"])._replace(font=7.5)
        for (above, below), row in zip(columns, table.dicts(), strict=True):
            draw_network(above, CYCLES[row["graph"]], square)
            above.set_title(row["graph"])
            values = [e["log_constant"] for e in estimates.dicts() if e["graph"] == row["graph"]]
            (violin,) = below.violinplot(values, showextrema=False)["bodies"]
            violin.set(facecolor=GREY, alpha=0.45, label="Monte Carlo")
            below.axhline(row["exact"], color=BLUE, label="exact")
            below.axhline(row["conjectured"], color=RED, linestyle="--", label="conjectured")
            below.set_xticks([])
            below.ticklabel_format(axis="y", useOffset=False)
        columns[0, 1].set_ylabel("log C(53, U + I)")
        drawing.legend(*below.get_legend_handles_labels(), loc="outside lower center", ncols=3)


def plot_table(table: Rows, path: PathLike) -> None:
    """Table 1, laid out as in the paper."""
    kinds, heads = ["exact", "conjectured"], ["log C(53, U + I)", *table.column("graph")]
    cells = [[kind, *(f"{value:.4f}" for value in table.column(kind))] for kind in kinds]
    with figure(path, 5.5, 1.2) as drawing:
        axes = drawing.subplots()
        axes.table(cells, colLabels=heads, loc="center", cellLoc="center").scale(1, 1.7)
        axes.set_axis_off()


def plot_errors(errors: Rows, path: PathLike) -> None:
    """The errors of the two formulas as δ grows."""
    # G3's errors are nearly G2's, so its lines are thin enough to let those show.
    pens = {"G1": (BLUE, 1.5), "G2": (RED, 3.5), "G3": (GREEN, 1.2)}
    with _chart(path, "The Iris cycles, at D = U + I", "δ", "absolute error in log C") as axes:
        for name, own in errors.to_frame().groupby("graph"):
            colour, width = pens[name]
            for method, style in ("roverato", "--"), ("corrected", "-"):
                label = f"{name} {method}"
                axes.loglog(own.delta, own[method].abs(), style, c=colour, lw=width, label=label)


def plot_posterior_shifts(shifts: Rows, path: PathLike) -> None:
    title = "Five variables, whose true graph is a cycle"
    with _chart(path, title, "rows", "largest change in an edge's probability") as axes:
        for column, label, style, colour in _APPROXIMATIONS:
            axes.loglog(shifts.column("rows"), shifts.column(column), style, c=colour, label=label)
        axes.set_xticks(shifts.column("rows"))


def plot_edge_odds(odds: Rows, path: PathLike) -> None:
    title = "A random graph on 30 variables, as it grows"
    with _chart(path, title, "mean degree", "approximate odds of an edge / true odds") as axes:
        for column, label, style, colour in _APPROXIMATIONS:
            degrees, factors, errors = map(odds.column, ["mean_degree", column, f"{column}_error"])
            axes.errorbar(degrees, factors, errors, fmt=style, color=colour, label=label)
        axes.axhline(1, color=GREY, zorder=0)
