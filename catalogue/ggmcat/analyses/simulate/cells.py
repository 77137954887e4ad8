"""From selected graphs to counts, and from counts to the cells of a simulation."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ggmcat.analyses.simulate.grid import Grid, stored_graph
from ggmcat.analyses.simulate.trials import Piece, Selected
from ggmcat.io.rows import Rows
from ggmcat.runtime.arrays import Bools, Floats, Ints
from ggmcat.store.runs.counts import WHOLE_SHARE, ClassCounts, Counts

Totals = dict[tuple[int, int], Ints]
"""For each p and n, the rows of its `Counts`."""

_Z = 1.959963984540054  # the normal quantile for 95%


class Judged(NamedTuple):
    """Selected graphs, with bounds on each one's MLT and what is proved of its MLE."""

    selected: Selected
    lower: Ints
    upper: Ints
    has_mle: Bools
    has_no_mle: Bools

    @property
    def piece(self) -> Piece:
        return self.selected.piece

    @property
    def in_doubt(self) -> Bools:
        return ~(self.has_mle | self.has_no_mle)


def count(judged: Judged, penalties: int) -> Ints:
    """The rows of `Counts` at each of the run's penalties."""
    selected, lower, upper, has_mle, _ = judged
    piece, grid, edges, found = judged.piece, judged.piece.grid, selected.edges, selected.true_edges
    start, stop = selected.start.astype(np.intp), selected.stop.astype(np.intp)

    def total(values: Ints | Bools) -> Floats:
        """At each penalty, the sum of the values of the graphs that were selected there."""
        weights = values.astype(float)
        starting = np.bincount(start, weights, penalties + 1)
        return np.cumsum(starting - np.bincount(stop, weights, penalties + 1))[:-1]

    trials, mlt_is_known = np.zeros(penalties), lower == upper
    trials[piece.offset : piece.offset + grid.fits_per_trial] = len(piece.trials)
    counts = dict.fromkeys(Counts._fields, 0 * trials) | {
        "trials": trials,
        "successes": total(upper <= piece.samples),
        "failures": trials - total(np.ones_like(lower)),
        "undecided": total((lower <= piece.samples) & (piece.samples < upper)),
        "edge_total": total(edges),
        "exact": total(mlt_is_known),
        "mlt_total": total(lower * mlt_is_known),
    }
    if grid.existence:
        counts |= {"mle_exists": total(has_mle), "mle_undecided": total(judged.in_doubt)}
    if grid.truth is not None and found is not None:
        # In whole numbers, a sum of shares does not depend on how the trials were split up.
        false_shares = np.rint(WHOLE_SHARE * ((edges - found) / np.maximum(edges, 1)))
        counts["true_edge_total"], counts["false_share_total"] = total(found), total(false_shares)
        counts["recovered"] = total((found == edges) & (found == stored_graph(grid.truth).size))
    return np.array(Counts(**counts), np.int64)


def count_classes(selected: Selected) -> ClassCounts:
    """How often each catalogued graph was selected at each penalty."""
    assert selected.codes is not None and selected.which is not None
    lengths = selected.stop - selected.start
    # Each stretch, spelled out as its penalties.
    places = np.arange(lengths.sum()) + np.repeat(selected.stop - np.cumsum(lengths), lengths)
    pairs = places * len(selected.codes) + np.repeat(selected.which, lengths)
    distinct, times = np.unique(pairs, return_counts=True)
    place, which = np.divmod(distinct, len(selected.codes))
    return ClassCounts(place, selected.codes[which], times)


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
    mlt_known = counts.exact  # its name in stored runs; the column `exact` below is another thing
    columns["mean_mlt"] = _ratio(counts.mlt_total, mlt_known)
    columns["mlt_known"] = mlt_known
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
