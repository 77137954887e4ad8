"""The figures of the G-Wishart paper, and of the term that it leaves open."""

from collections.abc import Mapping

import numpy as np

from ggmcat.graphs.graph import Graph
from ggmcat.io.files import PathLike
from ggmcat.io.rows import Rows
from ggmcat.report.plots.canvas import BLUE, GREEN, GREY, RED, figure, plain_log_ticks
from ggmcat.report.plots.network.drawing import draw_network
from ggmcat.report.plots.network.placement import lay_out

_SQUARE = [(0, 1), (1, 1), (1, 0), (0, 0)]
_APPROXIMATIONS = [
    ("equation_1", "equation 1", "o-", RED),
    ("roverato", "Roverato's formula", "s--", BLUE),
]


def plot_ratios(ratios: Rows, path: PathLike) -> None:
    """Figure 1, from the columns delta, exact and approximate."""
    deltas = ratios.column("delta")
    with figure(path, 5.5, 3.8) as drawing:
        axes = drawing.subplots()
        axes.plot(deltas, ratios.column("exact"), "o-", color=BLUE, label="exact (equation 4)")
        axes.plot(
            deltas, ratios.column("approximate"), "x--", color=RED, label="approximate (equation 5)"
        )
        axes.set(xlabel="δ", ylabel="C(path) / C(cycle)", xticks=deltas)
        axes.set_title("Removing an edge from the 4-cycle, at D = I")
        axes.legend()


def plot_iris(graphs: Mapping[str, Graph], table: Rows, estimates: Rows, path: PathLike) -> None:
    """Figure 2, from Table 1 and the Monte Carlo's columns graph and log_constant."""
    with figure(path, 9, 5.6) as drawing:
        columns = drawing.subplots(2, len(graphs), height_ratios=[1, 2]).T
        for (above, below), row in zip(columns, table.dicts(), strict=True):
            graph = graphs[row["graph"]]
            draw_network(above, graph, lay_out(graph, positions=_SQUARE), colours="black")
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
    kinds = ["exact", "conjectured"]
    with figure(path, 5.5, 1.2) as drawing:
        axes = drawing.subplots()
        cells = [[kind, *(f"{value:.4f}" for value in table.column(kind))] for kind in kinds]
        heads = ["log C(53, U + I)", *table.column("graph")]
        axes.table(cells, colLabels=heads, loc="center", cellLoc="center").scale(1, 1.7)
        axes.set_axis_off()


def plot_errors(errors: Rows, path: PathLike) -> None:
    """The errors as δ grows, from the columns graph, delta, roverato and corrected."""
    names = np.array(errors.column("graph"))
    deltas = np.array(errors.column("delta"))
    with figure(path, 6, 4) as drawing:
        axes = drawing.subplots()
        # G3's errors are nearly G2's, so its lines are thin enough to let those show.
        pens = (BLUE, 1.5), (RED, 3.5), (GREEN, 1.2)
        for name, (colour, width) in zip(dict.fromkeys(names), pens, strict=True):
            for method, style in ("roverato", "--"), ("corrected", "-"):
                sizes = np.abs(errors.column(method))[names == name]
                label = f"{name} {method}"
                axes.loglog(deltas[names == name], sizes, style, c=colour, lw=width, label=label)
        plain_log_ticks(axes.xaxis)
        plain_log_ticks(axes.yaxis)
        axes.set(xlabel="δ", ylabel="absolute error in log C")
        axes.set_title("The Iris cycles, at D = U + I")
        axes.legend(handlelength=3)


def plot_posterior_shifts(shifts: Rows, path: PathLike) -> None:
    """From the columns rows, equation_1 and roverato."""
    with figure(path, 6, 4) as drawing:
        axes = drawing.subplots()
        for column, label, style, colour in _APPROXIMATIONS:
            axes.loglog(shifts.column("rows"), shifts.column(column), style, c=colour, label=label)
        plain_log_ticks(axes.xaxis)
        plain_log_ticks(axes.yaxis)
        axes.set(xlabel="rows", ylabel="largest change in an edge's probability")
        axes.set_xticks(shifts.column("rows"))
        axes.set_title("Five variables, whose true graph is a cycle")
        axes.legend(handlelength=3)


def plot_edge_odds(odds: Rows, path: PathLike) -> None:
    """From the columns mean_degree, equation_1 and roverato, and the errors of those two."""
    with figure(path, 6, 4) as drawing:
        axes = drawing.subplots()
        for column, label, style, colour in _APPROXIMATIONS:
            degrees, factors, errors = map(odds.column, ["mean_degree", column, f"{column}_error"])
            axes.errorbar(degrees, factors, errors, fmt=style, color=colour, label=label)
        axes.axhline(1, color=GREY, zorder=0)
        axes.legend(handlelength=3)
        axes.set(xlabel="mean degree", ylabel="approximate odds of an edge / true odds")
        axes.set_title("A random graph on 30 variables, as it grows")
