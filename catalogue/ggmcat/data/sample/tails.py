"""How much less the rows say when they have heavy tails, and when skew makes them mislead.

If some rows are larger than others in all their cells, the variance of every correlation grows by
one factor (Browne 1984, "Asymptotically distribution-free methods for the analysis of covariance
structures"). It is 1 for Gaussian rows, and for skewed columns that are independent.
"""

import math

import numpy as np

from ggmcat.data.correlations.result import standardized
from ggmcat.data.table.profile import spaced_rows
from ggmcat.runtime.arrays import Floats

_CLEAR_OF_CHANCE = 3.25  # standard errors, which Gaussian tables pass a few times in a thousand
_LEAST_FACTOR = 1.03  # a smaller one changes nothing that matters
_ROWS_AT_ONCE = 2048  # so that a long table is not copied whole
_FEWEST_ROWS = 15  # to judge skew
_MOST_SKEW = 0.3  # of a chance correlation; past it, ranks find clearly more of the true edges


def tail_factor(values: Floats, correlations: Floats, samples: float, center: bool) -> float:
    """Σ mean(z_i² z_j²) / Σ (1 + 2 r_ij²) over the pairs, or 1 if chance could explain it."""
    size, squares = len(correlations), correlations**2
    origins = values.mean(axis=0)
    has_gaps = np.isnan(origins).any()
    origins = (np.nanmean(values, axis=0) if has_gaps else origins) * center
    products, counts = np.zeros((size, size)), np.zeros((size, size))
    sums = np.zeros(size)
    for start in range(0, len(values), _ROWS_AT_ONCE):
        block = np.square(values[start : start + _ROWS_AT_ONCE] - origins)
        if has_gaps:
            seen = 1.0 * ~np.isnan(block)
            block = np.nan_to_num(block)
        counts += seen.T @ seen if has_gaps else len(block)
        products += block.T @ block
        sums += block.sum(axis=0)
    variances = sums / counts.diagonal()
    np.fill_diagonal(counts, 0)
    if not counts.any():
        return 1.0
    observed = (products / np.outer(variances, variances))[counts > 0].sum()
    # Chance adds 1/samples to each r², which the last term takes out again.
    factor = observed / (counts * (1 + 2 * squares)).sum() * (1 + 2 / samples)

    # Its variance for Gaussian rows, by Isserlis' theorem.
    totals, paths = squares.sum(axis=0), correlations @ correlations
    variance = 8 * totals.sum() ** 2 + 16 * (paths**2).sum() + 24 * (squares**2).sum()
    variance -= 48 * totals @ totals
    pairs = size * (size - 1)
    rows = samples * counts.sum() / pairs / len(values)
    error = math.sqrt(max(variance, 0) / rows) / (pairs + 2 * (totals.sum() - size))
    is_clear = factor > _LEAST_FACTOR and math.log(factor) > _CLEAR_OF_CHANCE * error
    return float(factor) if is_clear else 1.0


@np.errstate(all="ignore")
def is_too_skewed(values: Floats) -> bool:
    """Whether most columns are so skewed that the chance meeting of two large cells makes an edge.

    The correlation of independent columns with skewness g has skewness g² / √rows. The farthest
    row is left out, since a stray one would make every column seem skewed.
    """
    if len(values) < _FEWEST_ROWS:
        return False
    rows = spaced_rows(values, _ROWS_AT_ONCE)
    farthest = np.nansum(standardized(rows)[0] ** 2, axis=1).argmax()
    scores = standardized(np.delete(rows, farthest, axis=0))[0]
    skewness = np.nan_to_num((scores**2 * scores).sum(axis=0) / (scores**2).sum(axis=0))
    return bool(np.median(np.abs(skewness)) ** 2 > _MOST_SKEW * math.sqrt(len(values)))
