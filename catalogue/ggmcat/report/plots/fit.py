"""The plots of a fit: its network, the path of penalties, and its variables' centrality."""

from typing import Any

import numpy as np
from matplotlib.figure import FigureBase
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, MaxNLocator

from ggmcat.analyses.fit.result import FitResult
from ggmcat.data.given.groups import GroupsLike
from ggmcat.report.plots.canvas import BLUE, GREEN, GREY, RED, PlotTarget, figure, labels
from ggmcat.report.plots.network.drawing import OUTLINE, QUESTION_MARK, draw_network, make_page
from ggmcat.report.plots.network.keys import Pens, colours_by_group, dot
from ggmcat.report.plots.network.placement import lay_out
from ggmcat.runtime.wording import counted, span

_VERDICTS = {True: "the MLE exists", False: "no MLE", None: "too close to call"}
_SCORES = {"bic": "BIC", "cv": "Held-out loss", "stepwise": "Score at the MLE"}
_MEASURES = ("strength", "expected_influence", "predictability")
_PATH_INCHES = 4.4 + 5.4j
_RARE = 0.7  # of the resamples
_MOST_NODES = 30


def plot(
    result: FitResult, to: PlotTarget, network_only: bool = False, groups: GroupsLike | None = None
) -> None:
    """Draw the network and, unless it is `network_only`, its title and the path of penalties."""
    graph, strengths = result.graph, [edge.partial_correlation or 0.0 for edge in result.edges]
    fills, key = colours_by_group(result.variables, groups, result.settings.get("groups", {}))
    responsible = result.certificate.variables if result.certificate else ()
    if responsible:
        key.append(dot("prevents the MLE", outline=RED, rim=2))
    doubtful = [
        bool(edge["doubtful"]) or (edge.get("frequency") is not None and edge["frequency"] < _RARE)
        for edge in result.edge_rows().dicts()
    ]
    if any(doubtful):
        doubt = "doubtful" + f", or in under\n{_RARE:.0%} of resamples" * bool(result.bootstrap)
        key.insert(0, Line2D([], [], ms=8, color=OUTLINE, label=doubt, **QUESTION_MARK))
    beside = _PATH_INCHES if result.path and not network_only else 0

    with figure(to, dpi=200) as drawing:
        layout = lay_out(graph, strengths if any(strengths) else np.ones(len(strengths)))
        pens, headroom = Pens(strengths, layout.font), 0 if network_only else 0.5
        key = pens.key() + key
        (axes,), side = make_page(drawing, [layout], key, headroom, beside)
        strokes, marked = list(map(pens.stroke, strengths)), map(graph.names.index, responsible)
        draw_network(axes, graph, layout, strokes, fills=fills, marked=marked, doubtful=doubtful)
        if not network_only:
            edges, mlt = counted(len(strengths), "edge"), span(result.mlt_lower, result.mlt_upper)
            caution = "\nToo few rows to rely on these edges" if result.too_few_rows else ""
            axes.set_title(f"{edges}, MLT {mlt}: {_VERDICTS[result.mle_exists]}{caution}")
        if beside:
            _draw_path(result, side)


def plot_path(result: FitResult, path: PlotTarget) -> None:
    with figure(path, 6, 4.6) as drawing:
        _draw_path(result, drawing)


def _draw_path(result: FitResult, drawing: FigureBase) -> None:
    """Three panels against the penalty. A stepwise search leaves the path, and is shown apart."""
    alphas, counts, lower, upper, values = np.array(
        [(p.alpha, p.edges, p.mlt_lower, p.mlt_upper, p.score) for p in result.path], dtype=float
    ).T
    scores, edges, mlts = panels = drawing.subplots(3, sharex=True)
    # The markers show which graphs were scored, and a score between two gaps needs one to be seen.
    scores.plot(alphas, values, ".-", color="black", markersize=min(7, 200 / len(alphas)), zorder=3)
    scores.set_title("The lasso's graph at each penalty")
    scores.set_ylabel(_SCORES.get(result.selection, "EBIC"))
    edges.step(alphas, counts, where="mid", color="black")
    mlts.step(alphas, np.where(lower == upper, lower, np.nan), where="mid", color="black")
    if (lower < upper).any():
        mlts.fill_between(alphas, lower, upper, step="mid", color="#cccccc", label="MLT's bounds")
    if (samples := result.effective_samples) <= 2 * upper.max():
        mlts.axhline(samples, color=RED, linestyle="--", label=f"samples: {samples:,}")
    else:  # a line far above the curve would flatten it
        mlts.plot([], [], " ", label=f"MLT always below the {samples:,} samples")
    if (too_few := lower > samples).any():
        shade = mlts.fill_between(alphas, 0, 1, where=too_few, transform=mlts.get_xaxis_transform())
        shade.set(color=RED, alpha=0.12, linewidth=0, label="MLT above the samples")

    chosen = "the search began at alpha" if result.selection == "stepwise" else "alpha"
    for axes in panels:
        named = "" if axes is edges else "_"  # the key leaves out a label that begins so
        if result.alpha:
            axes.axvline(result.alpha, c=BLUE, label=f"{named}{chosen} = {result.alpha:.3g}")
        if nearest := result.nearest_fittable:
            axes.axvline(nearest.alpha, c=GREEN, ls=":", label=f"{named}nearest that can be fitted")
    if result.selection == "stepwise":
        edges.axhline(len(result.edges), c=BLUE, ls="-.", label="the graph that the search chose")
    drawing.legend(loc="outside lower center", fontsize=8)
    for axes, name in (edges, "Edges"), (mlts, "MLT"):
        axes.locator_params(axis="y", integer=True, nbins=5)
        axes.set(ylabel=name, ylim=(0, max(1, axes.get_ylim()[1])))
    mlts.set(xscale="log", xlabel="Penalty alpha")
    mlts.invert_xaxis()
    if (ratio := alphas[0] / alphas[-1]) < 1000:  # powers of ten would be too few ticks
        mlts.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)) if ratio > 8 else MaxNLocator(5))


def plot_centrality(result: FitResult, path: PlotTarget) -> None:
    """The strongest variables first, with the bootstrap's intervals if there are any."""
    nodes = sorted(result.nodes, key=lambda node: -node.strength)[:_MOST_NODES]
    places = -np.arange(len(nodes))
    with figure(path, 7, 0.8 + 0.2 * len(nodes)) as drawing:
        panels: Any = drawing.subplots(1, len(_MEASURES), sharey=True)
        for axes, measure in zip(panels, _MEASURES, strict=True):
            fields = measure, f"{measure}_low", f"{measure}_high"
            values, low, high = np.array([[getattr(n, f) for n in nodes] for f in fields], float)
            axes.axvline(0, color=GREY, lw=0.6)
            axes.hlines(places, low, high, color=BLUE, alpha=0.45, lw=2)
            axes.plot(values, places, "o", color=BLUE, ms=4)
            axes.set_xlabel(measure.replace("_", " ").capitalize())
        panels[0].set_yticks(places, labels([node.name for node in nodes]))
        panels[0].set_ylim(0.4 - len(nodes), 0.6)
