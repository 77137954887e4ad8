"""The order of each column's values, which is all that the estimators from ranks use.

Normal scores suit columns that would be Gaussian after some increasing transformation of each: Liu,
Lafferty and Wasserman (2009), "The nonparanormal: semiparametric estimation of high dimensional
undirected graphs". Klaassen and Wellner (1997), "Efficient estimation in the bivariate normal
copula model: normal margins are least favourable", show that in large samples they are as precise
as the Gaussian values would be.
"""

import numpy as np
from scipy.special import ndtri

from ggmcat.runtime.arrays import Floats, Ints

MISSING = -1


def levels_of(values: Floats) -> Ints:
    """Columns × rows: 0 for a column's least value, 1 for its next, and so on, or `MISSING`."""
    missing = np.isnan(values.T)
    columns = np.ascontiguousarray(np.where(missing, np.inf, values.T))  # NaN would sort slowly
    levels = np.zeros(columns.shape, np.int32)
    for column, column_levels in zip(columns, levels, strict=True):
        order = column.argsort()
        ordered = column[order]
        column_levels[order[1:]] = (ordered[1:] != ordered[:-1]).cumsum()
    levels[missing] = MISSING
    return levels


def level_counts(levels: Ints) -> Ints:
    """How many rows of one column are at each level."""
    return np.bincount(levels + 1)[1:]


def latent_intervals(levels: Ints) -> Floats:
    """Rows × 2: where a standard normal value lies, if it gives each answer as often as it occurs.

    A missing answer has the level −1, which picks the last interval: the whole line.
    """
    counts = level_counts(levels)
    cuts = ndtri(np.append(0, counts.cumsum()) / counts.sum())
    return np.column_stack([np.append(cuts[:-1], -np.inf), np.append(cuts[1:], np.inf)])[levels]


def midranks(levels: Ints) -> Floats:
    """Rows × columns: ranks from 1, with equal values at the mean of their ranks, or NaN."""
    ranks = np.empty(levels.shape)
    for column, column_ranks in zip(levels, ranks, strict=True):
        counts = level_counts(column)
        column_ranks[:] = np.append(counts.cumsum() - (counts - 1) / 2, np.nan)[column]
    return ranks.T


def normal_scores(values: Floats) -> Floats:
    """Φ⁻¹(rank / (n + 1)) within each column, where n counts its cells. Missing cells stay NaN."""
    return ndtri(midranks(levels_of(values)) / (np.sum(~np.isnan(values), axis=0) + 1))
