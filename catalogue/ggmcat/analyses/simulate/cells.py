"""From selected graphs to counts, and from counts to the cells of a simulation."""

import numpy as np
from numpy.typing import ArrayLike

from ggmcat.analyses.simulate.trials import Selected
from ggmcat.io.rows import Rows
from ggmcat.runtime.arrays import Bools, Floats, Ints
from ggmcat.store.runs import ClassCounts, Counts

COLUMNS = (
    *("p", "n", "alpha", "trials", "successes", "failures", "undecided"),
    *("q", "ci_low", "ci_high", "mean_edges", "mean_mlt"),
)

_Z = 1.959963984540054  # the normal quantile for 95%


def count(selected: Selected, bounds: Ints, penalties: int) -> Ints:
    """The rows of `Counts` at each of the run's penalties, given bounds on each graph's MLT."""
    piece, (lower, upper) = selected.piece, bounds

    def total(values: Ints | Bools) -> Floats:
        weights = values[selected.which].astype(float)
        starting = np.bincount(selected.start, weights, penalties + 1)
        return np.cumsum(starting - np.bincount(selected.stop, weights, penalties + 1))[:-1]

    trials = np.zeros(penalties)
    trials[piece.offset : piece.offset + len(piece.grid.alpha)] = len(piece.trials)
    samples = piece.n - piece.grid.center
    exact = lower == upper
    counts = Counts(
        trials=trials,
        successes=total(upper <= samples),
        failures=trials - total(np.ones_like(lower)),
        undecided=total((lower <= samples) & (samples < upper)),
        edge_total=total(selected.edges),
        exact=total(exact),
        mlt_total=total(lower * exact),
    )
    return np.array(counts, np.int64)


def count_classes(selected: Selected) -> ClassCounts:
    """How often each catalogued graph was selected at each penalty."""
    assert selected.codes is not None
    lengths = selected.stop - selected.start
    # Each stretch, spelled out as its penalties.
    places = np.arange(lengths.sum()) + np.repeat(selected.stop - np.cumsum(lengths), lengths)
    pairs = places * len(selected.codes) + np.repeat(selected.which, lengths)
    distinct, times = np.unique(pairs, return_counts=True)
    place, which = np.divmod(distinct, len(selected.codes))
    return ClassCounts(place, selected.codes[which], times)


def cells(totals: dict[tuple[int, int], Ints], alphas: list[float]) -> Rows:
    """A row for each p, n and penalty."""
    records: list[tuple[object, ...]] = []
    for (p, n), rows in sorted(totals.items()):
        counts = Counts(*rows)
        fitted = counts.trials - counts.failures
        unknown = counts.failures + counts.undecided
        columns = (
            alphas,
            *(column.tolist() for column in counts[:4]),
            _ratio(counts.successes, fitted - counts.undecided),
            wilson(counts.successes, counts.trials)[0].tolist(),
            wilson(counts.successes + unknown, counts.trials)[1].tolist(),
            _ratio(counts.edge_total, fitted),
            _ratio(counts.mlt_total, counts.exact),
        )
        records += ((p, n, *record) for record in zip(*columns, strict=True))
    return Rows(COLUMNS, records)


def wilson(successes: ArrayLike, trials: ArrayLike) -> tuple[Floats, Floats]:
    """Wilson's 95% interval for a proportion."""
    k, n = np.asarray(successes, float), np.asarray(trials, float)
    centre, spread = k + _Z**2 / 2, _Z * np.sqrt(k * (n - k) / n + _Z**2 / 4)
    low, high = (centre - spread) / (n + _Z**2), (centre + spread) / (n + _Z**2)
    return np.where(k == 0, 0.0, low), np.where(k == n, 1.0, high)


def _ratio(totals: Ints, counts: Ints) -> list[float | None]:
    pairs = zip(totals.tolist(), counts.tolist(), strict=True)
    return [total / count if count else None for total, count in pairs]
