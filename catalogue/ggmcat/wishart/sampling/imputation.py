"""Missing cells as unknowns of the chain, which is valid when they are missing at random.

With the mean integrated out, a row is normal about the mean of the n − 1 others, with precision
K (n − 1)/n. Each cell is drawn given the rest of its row, and D = I + U follows it.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from ggmcat.runtime.arrays import Floats
from ggmcat.runtime.jit import jit


class Incomplete(NamedTuple):
    """A centred table with missing cells."""

    rows: Floats
    """Only those that have a missing cell, which is NaN."""
    length: int
    """The number of all its rows."""
    scatter: Floats
    """XᵀX with 0 in the missing cells."""
    cells: int
    """How many are missing."""

    @classmethod
    def of(cls, centred: Floats) -> Self:
        absent, filled = np.isnan(centred), np.nan_to_num(centred)
        rows = np.ascontiguousarray(centred[absent.any(axis=1)])
        return cls(rows, len(centred), filled.T @ filled, int(absent.sum()))


@jit(allocates=False, arithmetic="reordered")
def impute(
    rows: Floats,
    count: int,
    precision: Floats,
    normals: Floats,
    cells: Floats,
    mean: Floats,
    scale: Floats,
    row: Floats,
) -> None:
    """Redraw the `cells` that `rows` lack, and update the table's `mean` and the `scale` D.

    The table has `count` rows in all. `normals` has a standard normal number for each cell, and
    `row` is room for one centred row.
    """
    order, share, cell = len(scale), 1 - 1 / count, 0
    for r in range(len(rows)):
        first = cell
        for j in range(order):
            if math.isnan(rows[r, j]):
                row[j], cell = cells[cell] - mean[j], cell + 1
            else:
                row[j] = rows[r, j] - mean[j]
        cell = first
        for j in range(order):
            if not math.isnan(rows[r, j]):
                continue
            pull, variance = 0.0, 1 / (share * precision[j, j])
            for k in range(order):
                pull += precision[j, k] * row[k]
            step = normals[cell] * math.sqrt(variance) - pull * variance
            diagonal = scale[j, j] + step * (2 * row[j] + share * step)
            for k in range(order):
                scale[k, j] = scale[j, k] = scale[j, k] + step * row[k]
            scale[j, j] = diagonal
            row[j], mean[j] = row[j] + share * step, mean[j] + step / count
            cells[cell], cell = cells[cell] + step, cell + 1
