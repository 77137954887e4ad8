"""Rows that may be mistakes: those that lie far out, and copies of other rows."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ggmcat.data.correlations.result import standardized
from ggmcat.data.sample.tails import tail_factor
from ggmcat.linalg.covariance import correlation
from ggmcat.runtime.arrays import Floats, Ints

_LARGE_SHARE = 0.1  # of a column's variance
_STRAY = 15  # standard deviations of the other rows, which t(5) rows hardly ever reach
_FEWEST_ROWS = 15  # fewer leave the deviation so unsure that a wide table has such cells by chance
_TAME_KURTOSIS = 4  # of a column that is neither skewed nor heavy-tailed without that row
_RUINOUS_TAILS = 2.0  # a tail factor that costs half of the rows
_TAME_TAILS = 1.15  # one that is left without a stray row, but seldom where the tails are heavy
_FEWEST_COPIED = 10  # more than the ways to tick the same box for every item
_COPIED_SHARE = 0.05  # of the distinct rows; fewer copies add hardly any false edges
_CHANCE_OF_A_TWIN = 1e-3


class Extreme(NamedTuple):
    """A cell that lies far out, and the share of its column's variance that it makes."""

    share: float
    row: int
    column: int


def extremes_in(values: Floats, variances: Floats) -> list[Extreme]:
    """The cells that lie far out and make much of their column's variance, the worst first."""
    rows = len(values)
    # Far out is 5 standard deviations of the other rows, and more where few rows leave them unsure.
    distance = 5 + 60 / rows
    least_share = max(_LARGE_SHARE, distance**2 / (distance**2 + rows))
    spans = np.fmax.reduce(values, axis=0) - np.fmin.reduce(values, axis=0)
    columns = np.flatnonzero(spans**2 > least_share * rows * variances / 2)
    squares = standardized(values[:, columns])[0] ** 2
    shares = squares.max(axis=0) / squares.sum(axis=0) * rows / max(rows - 1, 1)
    found = map(Extreme, shares.tolist(), squares.argmax(axis=0).tolist(), columns.tolist())
    # At 1, it is the only row with some trait.
    return sorted((cell for cell in found if least_share < cell.share < 1 - 1e-12), reverse=True)


def stray_row(scores: Floats, extremes: Sequence[Extreme], tails: float) -> int | None:
    """A row that alone swamps a column, or makes the `tails` so heavy that they cost most rows."""
    if len(scores) < _FEWEST_ROWS:
        return None
    for share, row, column in extremes if tails < _TAME_TAILS else ():
        distances = _distances(scores[:, [column]], row)
        kurtosis = np.nanmean(np.delete(distances, row) ** 4)
        if share > 0.5 and distances[row] > _STRAY and kurtosis < _TAME_KURTOSIS:
            return row
    if tails < _RUINOUS_TAILS:
        return None
    row = int(np.sort(standardized(scores)[0] ** 2)[:, -2].argmax())  # far out in two columns
    others = np.delete(scores, row, axis=0)
    varies = np.fmin.reduce(others) < np.fmax.reduce(others)
    if (_distances(scores[:, varies], row)[row] > _STRAY).sum() < 2:
        return None
    rest = standardized(others := others[:, varies])[0]
    factor = tail_factor(others, correlation(rest.T @ rest), len(others) - 1, center=True)
    return row if factor < _TAME_TAILS else None


def _distances(values: Floats, row: int) -> Floats:
    """How far out each cell is, in standard deviations of all the rows but this one."""
    _, origins, units = standardized(np.delete(values, row, axis=0))
    return np.abs(values - origins) / units


def count_repeats(values: Floats) -> int:
    """How many rows are the same as an earlier one."""
    # Equal rows have equal keys. Few others do, so few rows need comparing in full.
    keys = np.zeros(len(values))
    for weight, column in enumerate(values.T, 2):
        keys += math.log(weight + math.pi) * np.nan_to_num(column, nan=math.e)
    ordered = np.sort(keys)
    shared = ordered[1:][ordered[1:] == ordered[:-1]]
    if not len(shared):
        return 0
    return int(pd.DataFrame(values[pd.Series(keys).isin(shared)]).duplicated().sum())


def copied_rows(values: Floats, distinct: int, correlations: Floats) -> Ints:
    """The rows that repeat an earlier one, if far too many do for chance. Otherwise none.

    People who rate a few items often agree on all of them, and are separate samples all the same.
    """
    least = max(_FEWEST_COPIED, _COPIED_SHARE * distinct)
    if len(values) - distinct < least:
        return np.empty(0, int)
    frame = pd.DataFrame(values)
    repeats = np.flatnonzero(frame.duplicated())
    # The log of the chance that another row has the same cells. Correlations raise that chance.
    shares = (cells[repeats].map(cells.value_counts(normalize=True)) for _, cells in frame.items())
    chances = sum(np.log(share.fillna(1).to_numpy()) for share in shares) + math.log(len(values))
    chances -= np.log(np.linalg.eigvalsh(correlations).clip(0.05)).sum() / 2
    copies = repeats[chances < math.log(_CHANCE_OF_A_TWIN)]
    return copies if len(frame.iloc[copies].drop_duplicates()) >= least else copies[:0]
