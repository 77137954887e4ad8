"""The numbers behind the figures and the table of the paper that `ggmcat.wishart.paper` cites."""

import math

import numpy as np

from ggmcat.data import iris
from ggmcat.io.rows import Rows
from ggmcat.runtime.arrays import Floats
from ggmcat.wishart import (
    atay_kayis_massam,
    chordal,
    log_constant,
    one_missing_chord,
    ratio_approximation,
    roverato,
)

DRAWS = 1000  # in each Monte Carlo estimate of the paper's Figure 2
SEEDS = 200  # the estimates for each graph


def cycle_ratios() -> Rows:
    """Figure 1: C(path) / C(4-cycle) at D = I, exactly and by the paper's equation 1."""
    return Rows.from_dicts(
        {
            "delta": delta,
            "exact": math.exp(chordal("P4", delta) - one_missing_chord("C4", delta)),
            "approximate": ratio_approximation(delta, 0),
        }
        for delta in range(1, 11)
    )


def monte_carlo_runs(delta: float, scale: Floats, seed: int) -> Rows:
    """Figure 2: many independent Monte Carlo estimates for each Iris cycle."""
    records = [
        (name, run, atay_kayis_massam(graph, delta, scale, DRAWS, run))
        for name, graph in iris.CYCLES.items()
        for run in range(seed * SEEDS, (seed + 1) * SEEDS)
    ]
    return Rows(("graph", "seed", "log_constant"), records)


def exact_and_conjectured(delta: float, scale: Floats) -> Rows:
    """Table 1: each Iris cycle's constant, exactly and by Roverato's formula."""
    records = [
        (name, one_missing_chord(graph, delta, scale), roverato(graph, delta, scale))
        for name, graph in iris.CYCLES.items()
    ]
    return Rows(("graph", "exact", "conjectured"), records)


def errors_by_delta(scale: Floats) -> Rows:
    """Beyond the paper: each formula less the exact value, as δ grows."""
    methods, records = ("roverato", "corrected"), []
    for name, graph in iris.CYCLES.items():
        for delta in np.geomspace(3, 3000, 19).tolist():
            exact = one_missing_chord(graph, delta, scale)
            values = (log_constant(graph, delta, scale, m).log_constant for m in methods)
            records.append((name, delta, *(value - exact for value in values)))
    return Rows(("graph", "delta", *methods), records)
