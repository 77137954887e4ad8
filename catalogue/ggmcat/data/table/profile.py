"""The few figures for each column that the checks start from, so that a long table is read once."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ggmcat.runtime.arrays import Floats


class Profile(NamedTuple):
    """Each figure leaves out the missing cells."""

    sums: Floats
    counts: Floats
    low: Floats
    high: Floats


def profile_of(values: Floats) -> Profile:
    sums, counts = values.sum(axis=0), np.full(values.shape[1], float(len(values)))
    for column in np.flatnonzero(np.isnan(sums)):
        seen = ~np.isnan(values[:, column])
        sums[column], counts[column] = values[seen, column].sum(), seen.sum()
    low, high = (end.reduce(values, axis=0, initial=np.nan) for end in (np.fmin, np.fmax))
    return Profile(sums, counts, low, high)


def spaced_rows(values: NDArray[Any], count: int) -> NDArray[Any]:
    """At most this many rows, from all over the table."""
    return values[:: 1 + len(values) // count]


def resolution(values: Floats, coarsest: int = 0) -> Floats:
    """For each column, the unit of its last decimal place, or 0 if it does not seem rounded.

    No unit above 10 to the power `coarsest` is tried.

    >>> resolution(np.array([[1.5, 20, 1 / 3], [2.25, 30, 1]])).tolist()
    [0.01, 1.0, 0.0]
    """
    units = np.array([10.0**power for power in range(coarsest, -13, -1)])
    multiples = np.abs(spaced_rows(values, 50)[..., None] / units)
    has_fraction = (np.abs(multiples - multiples.round()) > 1e-15 * multiples).any(axis=0)
    return np.where(has_fraction, 0, units).max(axis=-1)
