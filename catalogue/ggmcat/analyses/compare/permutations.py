"""The permutation test. It needs one fit, and not one for each permutation.

Each row has an influence on each partial correlation of the pooled model, and the groups' means
of these are compared. The largest statistic of each permutation adjusts the p-values (Westfall and
Young 1993, "Resampling-based multiple testing").
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ggmcat.analyses.compare.result import LEVEL
from ggmcat.analyses.fit.selectors.choice import Choice
from ggmcat.likelihood.inference import edge_gradients
from ggmcat.runtime.arrays import Floats, Ints
from ggmcat.runtime.progress import progress

# How the test's level is shared out: to the largest difference among the pooled graph's edges, to
# the largest among the other pairs, and to the sum of all, which finds many small ones.
_SHARES = np.array([0.55, 0.3, 0.15])
_ROWS_FOR_SUM = 5  # in each group, for each variable
_NUMBERS_AT_ONCE = 4_000_000
_MOST_PRODUCTS = 10**8  # rows × the model's parameters, which are held in memory together


class Units(NamedTuple):
    """What is permuted: rows, or all of a person's rows in one group."""

    of_rows: Ints
    groups: Ints
    strata: Ints
    """Groups are exchanged only within each of these."""
    inflation: float
    """Each real group has had its own regression, so its means vary this much more than others."""


class Outcome(NamedTuple):
    p_value: float
    statistics: Floats
    adjusted: Floats
    """These two have a value for each pair, above the diagonal."""
    critical: float
    """The least statistic with which an edge is shown to differ."""


def permutation_test(scores: Floats, model: Choice, units: Units, count: int, seed: int) -> Outcome:
    """`scores` is draws × rows × variables. The draws differ only where a value is hidden."""
    order, step = scores.shape[2], max(1, _NUMBERS_AT_ONCE // scores.shape[1])
    statistics, family_of = np.zeros((order, order)), np.zeros((order, order), int)
    extremes = np.zeros((len(_SHARES), count + 1))  # The first column is for the real groups.
    shares = 1 / np.bincount(units.of_rows)[units.of_rows]
    # This matrix averages over each unit's rows.
    averaging = csr_array((shares, (units.of_rows, np.arange(len(shares)))))
    done, work = 0, order * (order - 1) // 2 * (count + 1)
    for family, (i, j), influences in _influences(scores, model, step):
        means = averaging @ influences
        rng = np.random.default_rng([seed, 3])  # so that all the pairs get the same permutations
        for start in range(0, count + 1, step):
            progress("Permuting", done, work)
            labels = _permuted(units, min(step, count + 1 - start), rng)
            labels[0] = labels[0] if start else units.groups
            found, own = _welch(means, labels), extremes[:, start : start + step]
            found[0] /= 1 if start else units.inflation
            own[family] = np.maximum(own[family], found.max(axis=1))
            own[-1] += found.sum(axis=1)
            done += found.size
            if not start:
                statistics[i, j], family_of[i, j] = found[0], family

    # A sum over many pairs would add up the small errors that few rows leave in each.
    extremes[-1] *= np.bincount(units.groups[units.of_rows]).min() >= _ROWS_FOR_SUM * order
    # Each permutation gets the best of its ranks, and the real groups are ranked among those.
    ranks = np.min(
        [_ranks(row, row) / share for row, share in zip(extremes, _SHARES, strict=True)], 0
    )

    def p_values(found: Floats, family: int) -> Floats:
        rank = _ranks(found, extremes[family]) / _SHARES[family]
        return np.searchsorted(np.sort(ranks), rank, "right") / len(ranks)

    adjusted = np.choose(family_of, [p_values(statistics, family) for family in (0, 1)])
    usual = 0 if extremes[0].any() else 1
    critical = extremes[usual][p_values(extremes[usual], usual) <= LEVEL].min(initial=np.inf)
    return Outcome(float(np.mean(ranks <= ranks[0])), statistics, adjusted, critical)


def _ranks(found: Floats, among: Floats) -> Ints:
    """How many are at least as large, or differ only by rounding."""
    return len(among) - np.searchsorted(np.sort(among), found * (1 - 1e-4))


def _influences(scores: Floats, model: Choice, step: int) -> Iterator[tuple[int, Ints, Floats]]:
    """Some pairs at a time: 0 for edges or 1 for others, their two ends, and rows × pairs."""
    adjacency, K = model.adjacency, model.precision
    assert adjacency is not None and K is not None
    # An edge is estimated on the graph, which is more precise than with every variable held fixed.
    is_small = scores.shape[1] * (adjacency.sum() / 2 + len(K)) <= _MOST_PRODUCTS
    entries, weights = edge_gradients(K, adjacency) if is_small else (None, None)
    if entries is not None and weights is not None:
        products = _mean_products(scores, *entries.T)
        for first in range(0, weights.shape[1], step):
            part = weights[:, first : first + step]
            yield 0, entries[first : first + part.shape[1], ::-1].T, products @ part
    # For any other pair it is e_i e_j − r (e_i² + e_j²)/2, where e = ZK is standardised.
    residuals = scores @ K
    residuals /= np.sqrt(np.mean(residuals**2, axis=(0, 1)))
    squares = np.mean(residuals**2, axis=0)
    others = np.argwhere(np.triu(~adjacency | (weights is None), 1))
    for first in range(0, len(others), step):
        i, j = pairs = others[first : first + step].T
        products = _mean_products(residuals, i, j)
        yield 1, pairs, products - products.mean(axis=0) * (squares[:, i] + squares[:, j]) / 2


def _mean_products(draws: Floats, first: Ints, second: Ints) -> Floats:
    products = draws[0][:, first] * draws[0][:, second]
    varies = np.flatnonzero((draws[0] != draws[-1]).any(axis=1))
    total = sum(draw[:, first] * draw[:, second] for draw in draws[:, varies])
    products[varies] = total / len(draws)
    return products


def _permuted(units: Units, count: int, rng: np.random.Generator) -> Ints:
    labels = np.tile(units.groups.astype(np.int8), (count, 1))
    if np.ptp(units.strata):
        shuffled = (units.strata + rng.random(labels.shape)).argsort(axis=1)
        labels[:, units.strata.argsort()] = units.groups[shuffled]
        return labels
    return rng.permuted(labels, axis=1)


def _welch(influences: Floats, labels: Ints) -> Floats:
    """Permutations × pairs: the spread of the groups' means, each weighted by its own precision."""
    centred = influences - influences.mean(axis=0)
    both = np.hstack([centred, centred**2], dtype=np.float32)  # which halves the product's time
    weights, weighted, squared = np.zeros((3, len(labels), influences.shape[1]))
    left = both.sum(axis=0)
    for group, size in enumerate(sizes := np.bincount(labels[0])):
        sums = left if group == len(sizes) - 1 else (labels == group).astype(np.float32) @ both
        left = left - sums
        means, squares = np.hsplit(sums / size, 2)
        weight = (size - 1) / np.maximum(squares - means**2, 1e-12)
        weights, weighted = weights + weight, weighted + weight * means
        squared = squared + weight * means**2
    return squared - weighted**2 / weights
