"""Each variable's strength, expected influence and predictability."""

from typing import Any

import numpy as np

from ggmcat.analyses.fit.result import FitResult
from ggmcat.report.plots.canvas import BLUE, GREY, PlotTarget, figure, labels

MOST_NODES = 30
_MEASURES = ("strength", "expected_influence", "predictability")


def plot_centrality(result: FitResult, path: PlotTarget) -> None:
    """The strongest variables first, with the bootstrap's intervals if there are any."""
    nodes = sorted(result.nodes, key=lambda node: -node.strength)[:MOST_NODES]
    places = -np.arange(len(nodes))
    with figure(path, 7, 0.8 + 0.2 * len(nodes)) as drawing:
        panels: Any = drawing.subplots(1, len(_MEASURES), sharey=True)
        for axes, measure in zip(panels, _MEASURES, strict=True):
            values, low, high = np.array(
                [[getattr(node, measure + end) for node in nodes] for end in ("", "_low", "_high")],
                float,
            )
            axes.axvline(0, color=GREY, lw=0.6)
            axes.hlines(places, low, high, color=BLUE, alpha=0.45, lw=2)
            axes.plot(values, places, "o", color=BLUE, ms=4)
            axes.set_xlabel(measure.replace("_", " ").capitalize())
        panels[0].set_yticks(places, labels([node.name for node in nodes]))
        panels[0].set_ylim(0.4 - len(nodes), 0.6)
