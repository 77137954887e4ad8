"""Cells that are extreme, but may well have been measured."""

from typing import NamedTuple

import numpy as np

from ggmcat.data.checks.profile import Profile, spaced_rows
from ggmcat.runtime.arrays import Floats

_LARGE_SHARE = 0.1  # of a column's variance
_FEWEST_ROWS = 8  # among fewer, no row can be called extreme


class Outlier(NamedTuple):
    row: int
    column: int
    share: float
    """The part of the column's variance that this cell makes."""


def outliers(values: Floats, profile: Profile) -> list[Outlier]:
    """The cells that lie far out and make much of their column's variance, the worst first."""
    means, rows = profile.sums / profile.counts, profile.counts
    farthest = np.maximum(profile.high - means, means - profile.low)
    least = 5 + 60 / rows  # standard deviations of the other rows, which few rows leave uncertain
    share = np.maximum(_LARGE_SHARE, least**2 / (least**2 + rows))
    # A sample of the rows rules out most columns, with a wide margin for its error.
    sample = spaced_rows(values, 4000)
    rough_squares = np.nansum((sample - means) ** 2, axis=0) * len(values) / len(sample)
    margin = 1 if len(sample) == len(values) else 0.2
    is_suspect = (farthest**2 > margin * share * rough_squares) & (rows >= _FEWEST_ROWS)
    found = []
    for column in np.flatnonzero(is_suspect):
        squares = (values[:, column] - means[column]) ** 2
        row = int(np.nanargmax(squares))
        part = squares[row] / np.nansum(squares) * rows[column] / (rows[column] - 1)
        if share[column] < part < 1 - 1e-12:  # at 1, it is the only row with some trait
            found.append(Outlier(row, int(column), float(part)))
    return sorted(found, key=lambda outlier: -outlier.share)
