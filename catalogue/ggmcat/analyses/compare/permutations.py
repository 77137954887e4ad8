"""The permutation test. It needs one fit, and not one for each permutation.

With the pooled precision matrix K, let e = ZK. A row's influence on the partial correlation of i
and j is then e_i e_j − r (e_i² + e_j²)/2, and the groups' means of these are compared. The largest
statistic of each permutation adjusts the p-values (Westfall and Young 1993, "Resampling-based
multiple testing").
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ggmcat.runtime.arrays import Floats, Ints
from ggmcat.runtime.workers import Progress

_SHARE_FOR_LARGEST = 0.8  # of the test's level; the rest goes to many small differences together
_NUMBERS_AT_ONCE = 4_000_000


class Units(NamedTuple):
    """What is permuted: rows, or all of a person's rows in one group."""

    of_rows: Ints
    groups: Ints
    strata: Ints
    """Groups are exchanged only within each of these."""


class Outcome(NamedTuple):
    p_value: float
    statistics: Floats
    adjusted: Floats
    """These two have a value for each pair, in the order of `numpy.triu_indices`."""
    critical: float
    """The least statistic that is shown to differ."""


def permutation_test(
    residuals: Floats, units: Units, count: int, level: float, seed: int, progress: Progress
) -> Outcome:
    """`residuals` is draws × rows × variables. The draws differ only where a value is hidden."""
    residuals = residuals / np.sqrt(np.mean(residuals**2, axis=(0, 1)))
    pairs = np.transpose(np.triu_indices(residuals.shape[2], 1))
    step = max(1, _NUMBERS_AT_ONCE // residuals.shape[1])
    largest, total, observed = np.zeros(count + 1), np.zeros(count + 1), []
    for first in range(0, len(pairs), step):
        influences = _influences(residuals, pairs[first : first + step], units.of_rows)
        rng = np.random.default_rng([seed, 3])  # so that all the pairs get the same permutations
        for start in range(0, count + 1, step):
            progress("Permuting", first * count + start * influences.shape[1], len(pairs) * count)
            labels = _permuted(units, min(step, count + 1 - start), rng)
            labels[0] = labels[0] if start else units.groups
            statistics, places = _welch(influences, labels), slice(start, start + step)
            largest[places] = np.maximum(largest[places], statistics.max(axis=1))
            total[places] += statistics.sum(axis=1)
            observed += [] if start else [statistics[0]]

    # Each permutation gets the better of its two ranks, and the real groups are ranked among those.
    ranks = _ranks(largest, largest), _ranks(total, total)
    both = np.minimum(ranks[0] / _SHARE_FOR_LARGEST, ranks[1] / (1 - _SHARE_FOR_LARGEST))
    best = np.sort(both)

    def p_values(found: Floats) -> Floats:
        return np.searchsorted(best, _ranks(found, largest) / _SHARE_FOR_LARGEST, "right") / len(
            best
        )

    statistics = np.concatenate(observed)
    critical = largest[p_values(largest) <= level].min(initial=np.inf)
    return Outcome(float(np.mean(best <= both[0])), statistics, p_values(statistics), critical)


def _ranks(found: Floats, among: Floats) -> Ints:
    """How many are at least as large, or differ only by rounding."""
    return len(among) - np.searchsorted(np.sort(among), found * (1 - 1e-9))


def _influences(residuals: Floats, pairs: Ints, units: Ints) -> Floats:
    """Units × pairs: each unit's mean influence on each partial correlation, centred."""
    products, squares = np.zeros((residuals.shape[1], len(pairs))), (residuals**2).mean(axis=0)
    for draw in residuals:
        products += draw[:, pairs[:, 0]] * draw[:, pairs[:, 1]] / len(residuals)
    influences = (
        products - products.mean(axis=0) * (squares[:, pairs[:, 0]] + squares[:, pairs[:, 1]]) / 2
    )
    means = csr_array((1 / np.bincount(units)[units], (units, np.arange(len(units))))) @ influences
    return means - means.mean(axis=0)


def _permuted(units: Units, count: int, rng: np.random.Generator) -> Ints:
    shuffled = (units.strata + rng.random((count, len(units.strata)))).argsort(axis=1)
    labels = np.empty(shuffled.shape, np.int8)
    labels[:, units.strata.argsort()] = units.groups[shuffled]
    return labels


def _welch(influences: Floats, labels: Ints) -> Floats:
    """Permutations × pairs: the spread of the groups' means, each weighted by its own precision."""
    both = np.hstack([influences, influences**2])
    weights, weighted, squared = np.zeros((3, len(labels), influences.shape[1]))
    left = both.sum(axis=0)
    for group, size in enumerate(sizes := np.bincount(labels[0])):
        sums = left if group == len(sizes) - 1 else 1.0 * (labels == group) @ both
        left = left - sums
        means, squares = np.hsplit(sums / size, 2)
        weight = (size - 1) / np.maximum(squares - means**2, 1e-12)
        weights, weighted = weights + weight, weighted + weight * means
        squared = squared + weight * means**2
    return squared - weighted**2 / weights
