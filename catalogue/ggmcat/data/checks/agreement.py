"""Whether a row agrees with a sum or a mean more closely than an ordinary row would by chance.

Each column gives the chance that an ordinary cell lies as near to the target. The product over
the columns that agree is multiplied by the number of ways to choose so many columns.
"""

import math
from typing import NamedTuple

import numpy as np

from ggmcat.data.checks.profile import has_remainder, resolution, spaced_rows
from ggmcat.runtime.arrays import Floats

_TELLING = 0.15
"""A column counts as evidence only if it would agree less often than this."""


class Match(NamedTuple):
    chance: float
    """About how often an ordinary row would agree as well."""
    is_exact: bool


_NO_MATCH = Match(1.0, False)


def match_of(row: Floats, target: Floats, others: Floats, terms: int) -> Match:
    """How well a row agrees with a target, which is a sum of so many terms, or a mean if of 0."""
    miss, others = np.abs(row - target), spaced_rows(others, 1000)
    is_equal = miss <= 1e-6 * np.abs(target)
    # The unit to which each cell may have been rounded, up to ten thousand.
    unit = np.minimum(resolution(row[None], coarsest=4), np.where(is_equal, 1, np.inf))
    # A total may have been taken before its terms were rounded.
    leeway = 0.501 * unit + resolution(others) * (math.sqrt(terms) if terms else 0.1)
    agree = (is_equal | (miss <= leeway)) & np.isfinite(others).any(axis=0)
    if agree.sum() < 2:
        return _NO_MATCH
    cells, is_equal, others = row[agree], is_equal[agree], others[:, agree]
    freedom = np.where(is_equal & (terms > 0), 1, _freedom(others))
    chances = _chances(cells, target[agree], unit[agree], freedom, others)
    is_largest = (others >= cells).sum(axis=0) == 0
    chances[is_equal & is_largest] /= 4  # which tells even in a column of small counts
    telling = chances < _TELLING
    if telling.sum() < 2:
        return _NO_MATCH
    chance = chances[telling].prod() * math.comb(int(np.isfinite(row).sum()), int(telling.sum()))
    if is_largest[telling].all():  # as only one row can be
        chance /= len(others)
    return Match(chance, bool(is_equal[telling].mean() > 0.5))


def _chances(
    cells: Floats, target: Floats, unit: Floats, freedom: Floats, others: Floats
) -> Floats:
    """For each column, about how often an ordinary cell would be as near to the target."""
    counts = (~np.isnan(others)).sum(axis=0)
    places = np.outer([0.25, 0.5, 0.75], counts - 1).round().astype(int)
    lower, median, upper = np.take_along_axis(np.sort(others, axis=0), places, axis=0)
    # The window around the target just holds the cell. An ordinary cell falls in it with the
    # window's share of the column's spread, or as often as the other cells do, if that is more.
    window = np.maximum(2 * np.abs(cells - target), unit) + 1e-9 * (upper - lower)
    narrowness = window / np.maximum(2 * (upper - lower), np.abs(target - median))
    share_inside = (np.abs(others - target) <= window).sum(axis=0) / counts
    chances = np.clip(narrowness / freedom, share_inside, 1)
    # It also tells if the cell is rounder than the others. Zero is round without being rounded.
    as_round = (~has_remainder(others, unit) & ~np.isnan(others)).sum(axis=0)
    is_rounded = (cells != 0) & (narrowness < 2)
    return chances * np.where(is_rounded, (as_round + 0.5) / (counts + 0.5), 1)


def _freedom(values: Floats) -> Floats:
    """The part of each column's spread that the columns before it leave free.

    A row that is near the mean in one column is near it in those that go with that column too.
    """
    scores = np.nan_to_num((values - np.nanmean(values, axis=0)) / np.nanstd(values, axis=0))
    products = scores.T @ scores / len(scores) + 1e-3 * np.eye(values.shape[1])
    return np.linalg.cholesky(products).diagonal()
