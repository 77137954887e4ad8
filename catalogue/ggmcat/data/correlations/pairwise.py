"""Each correlation from just the rows that have both columns, as pandas and R's `cor` take it.

Bonett and Wright (2000), "Sample size requirements for estimating Pearson, Kendall and Spearman
correlations", give the variance of Spearman's.
"""

import math

import numpy as np

from ggmcat.data.correlations.ranks import MISSING, levels_of, midranks
from ggmcat.data.correlations.result import Correlations, shared_rows, standardized
from ggmcat.runtime.arrays import Floats, Ints
from ggmcat.runtime.jit import jit
from ggmcat.runtime.progress import progress

_ROUNDING = 1e-13


def pairwise_pearson(values: Floats, center: bool = True) -> Correlations:
    """Pearson's correlations, each about the means of its own rows, or about zero."""
    scores = standardized(values, center)[0]
    seen = (~np.isnan(values)).astype(float)
    # Each [i, j] is a sum over the rows that have both columns.
    rows, products, sums = seen.T @ seen, scores.T @ scores, scores.T @ seen * center
    squares = np.square(scores, out=scores).T @ seen
    means = sums / np.maximum(rows, 1)
    spreads = squares - sums * means
    spreads[spreads <= _ROUNDING * squares] = np.nan
    matrix = (products - sums * means.T) / np.sqrt(spreads * spreads.T)
    return _estimate(np.clip((matrix + matrix.T) / 2, -1, 1), rows, len(values))


def pairwise_spearman(values: Floats) -> Correlations:
    """Spearman's correlations, with the ranks taken afresh among each pair's rows."""
    levels, rows = levels_of(values), shared_rows(values)
    matrix = pairwise_pearson(midranks(levels)).matrix
    # The columns' own ranks serve only a pair whose cells are missing in the same rows.
    to_rank_again = np.triu((rows < np.diag(rows)) | (rows < np.diag(rows)[:, None]))
    ranks = np.empty((2, levels.max() + 1))
    for i in np.flatnonzero(to_rank_again.any(axis=1)).tolist():
        if len(rows) > 200:
            progress("Ranking each pair's rows", i, len(rows))
        _rank_again(levels, i, np.flatnonzero(to_rank_again[i]), ranks, matrix)
    return _estimate(matrix, rows / (1 + (matrix - np.eye(len(matrix))) ** 2 / 2), len(values))


def _estimate(matrix: Floats, effective_rows: Floats, rows: int) -> Correlations:
    np.fill_diagonal(matrix, 1)
    effective_rows[np.isnan(matrix)] = 0
    return Correlations(matrix, effective_rows, rows / np.diag(effective_rows) - 1, converged=True)


@jit(allocates=False)
def _rank_again(levels: Ints, i: int, partners: Ints, ranks: Floats, matrix: Floats) -> None:
    """Write Spearman's correlation of column i with each partner. `ranks` is working space."""
    for j in partners:
        for level in range(ranks.shape[1]):
            ranks[0, level] = ranks[1, level] = 0.0
        shared = 0
        for row in range(levels.shape[1]):
            if levels[i, row] != MISSING and levels[j, row] != MISSING:
                ranks[0, levels[i, row]] += 1.0
                ranks[1, levels[j, row]] += 1.0
                shared += 1
        squares = _center_ranks(ranks[0], shared) * _center_ranks(ranks[1], shared)
        products = 0.0
        for row in range(levels.shape[1]):
            if levels[i, row] != MISSING and levels[j, row] != MISSING:
                products += ranks[0, levels[i, row]] * ranks[1, levels[j, row]]
        matrix[i, j] = matrix[j, i] = products / math.sqrt(squares)


@jit(allocates=False)
def _center_ranks(counts: Floats, rows: int) -> float:
    """Replace each level's count by its rank less the mean rank; return the sum of squares."""
    below = squares = 0.0
    for level in range(len(counts)):
        count = counts[level]
        counts[level] = below + (count - rows) / 2
        squares += count * counts[level] * counts[level]
        below += count
    return squares
