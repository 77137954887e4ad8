"""From a simulation's counts to its cells."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ggmcat.analyses.simulate.grid import Grid, stored_graph
from ggmcat.io.rows import Rows
from ggmcat.runtime.arrays import Floats, Ints
from ggmcat.store.runs.counts import WHOLE_SHARE, Counts

Totals = dict[tuple[int, int], Ints]
"""For each p and n, the rows of its `Counts`."""

_Z = 1.959963984540054  # the normal quantile for 95%


def cells(totals: Totals, grid: Grid) -> Rows:
    """A row for each p, n and penalty. docs/commands/simulate.md defines the columns."""
    sizes = sorted(totals)
    counts = Counts(*np.concatenate([totals[size] for size in sizes], axis=1))
    p, n = np.repeat(sizes, grid.fits_per_trial, axis=0).T
    fitted = counts.trials - counts.failures
    columns: dict[str, Any] = {"p": p, "n": n, "alpha": grid.alpha * len(sizes) or [None] * len(p)}
    columns |= {name: getattr(counts, name) for name in Counts._fields[:4]}
    chance = _chance(counts.successes, counts.undecided, counts)
    columns |= zip(("q", "ci_low", "ci_high"), chance, strict=True)
    columns["mean_edges"] = _ratio(counts.edge_total, fitted)
    columns["mean_mlt"] = _ratio(counts.mlt_total, counts.exact)
    columns["mlt_known"] = counts.exact  # its name in stored runs; the column `exact` is another
    if grid.existence:
        columns |= {"mle_exists": counts.mle_exists, "mle_undecided": counts.mle_undecided}
        chance = _chance(counts.mle_exists, counts.mle_undecided, counts)
        columns |= zip(("q_exists", "q_exists_ci_low", "q_exists_ci_high"), chance, strict=True)
    if grid.truth is not None:
        columns["recall"] = _ratio(counts.true_edge_total, fitted * stored_graph(grid.truth).size)
        columns["false_discovery_rate"] = _ratio(counts.false_share_total, fitted * WHOLE_SHARE)
        columns["exact"] = _ratio(counts.recovered, fitted)
    values = (column if type(column) is list else column.tolist() for column in columns.values())
    return Rows(tuple(columns), list(zip(*values, strict=True)))


def wilson(successes: ArrayLike, trials: ArrayLike) -> tuple[Floats, Floats]:
    """Wilson's 95% interval for a proportion."""
    k, n = np.asarray(successes, float), np.asarray(trials, float)
    centre, spread = k + _Z**2 / 2, _Z * np.sqrt(k * (n - k) / n + _Z**2 / 4)
    low, high = (centre - spread) / (n + _Z**2), (centre + spread) / (n + _Z**2)
    return np.where(k == 0, 0.0, low), np.where(k == n, 1.0, high)


def _chance(
    successes: Ints, undecided: Ints, counts: Counts
) -> tuple[list[float | None], Floats, Floats]:
    """The share of the decided trials, and an interval that allows the others to go either way."""
    unknown = counts.failures + undecided
    low, high = wilson(successes, counts.trials)[0], wilson(successes + unknown, counts.trials)[1]
    return _ratio(successes, counts.trials - unknown), low, high


def _ratio(totals: Ints, counts: Ints) -> list[float | None]:
    pairs = zip(totals.tolist(), counts.tolist(), strict=True)
    return [total / count if count else None for total, count in pairs]
