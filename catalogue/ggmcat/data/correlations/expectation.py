"""The E step: what the complete table's sums are expected to be, given the cells that it has.

With the precision matrix K, a row's missing cells m have covariance K[m, m]⁻¹ given the others.
So a row costs little when few of its cells are missing, however wide the table is.
"""

import numpy as np

from ggmcat.linalg.cholesky import cholesky, invert, log_det
from ggmcat.runtime.arrays import Bools, Floats
from ggmcat.runtime.jit import jit

_WORK_AT_ONCE = 2e8  # multiplications in one call of the kernel, which is deaf to Ctrl-C


class IncompleteTable:
    """A table, arranged so that each E step reads only the rows that have missing cells."""

    def __init__(self, values: Floats, missing: Bools) -> None:
        self.rows, self.columns = values.shape
        has_gaps = missing.any(axis=1)
        complete = values[~has_gaps]
        self._complete_sums, self._complete_products = complete.sum(axis=0), complete.T @ complete

        # Rows with the same gaps go together, and share one inverse.
        order = np.flatnonzero(has_gaps)
        order = order[np.lexsort(np.packbits(missing[order], axis=1).T)]
        self._filled, self._missing = values[order], missing[order]
        self._most_gaps = most = int(missing.sum(axis=1).max(initial=1))
        self._batch = max(1, int(_WORK_AT_ONCE / (most**3 + most * self.columns)))

    def expect(self, mean: Floats, precision: Floats) -> tuple[Floats, Floats, float]:
        """The expected mean of x and sum of xxᵀ, and the rows' part of −2 log-likelihood.

        Each row adds log det K[m, m] to that, and the squared Mahalanobis distance of its cells.
        """
        uncertainty, log_dets = np.zeros_like(precision), 0.0
        for start in range(0, len(self._filled), self._batch):
            rows = slice(start, start + self._batch)
            filled, missing = self._filled[rows], self._missing[rows]
            log_dets += _fill(filled, missing, self._most_gaps, mean, precision, uncertainty)
        sums = self._complete_sums + np.ones(len(self._filled)) @ self._filled
        products = self._filled.T @ self._filled
        products += self._complete_products
        distances = np.vdot(precision, products) + mean @ precision @ (self.rows * mean - 2 * sums)
        products += uncertainty
        return sums / self.rows, products, log_dets + distances


@jit(arithmetic="reordered")
def _fill(
    filled: Floats, missing: Bools, most: int, mean: Floats, precision: Floats, uncertainty: Floats
) -> float:
    """Put their expectations in the missing cells, and add their covariance to `uncertainty`.

    A row lacks at `most` so many cells. Returns the sum of log det K[m, m].
    """
    factor, covariance = np.empty((most, most)), np.empty((most, most))
    gaps, pull, total = np.empty(most, np.int64), np.empty(most), 0.0
    for row in range(len(filled)):
        size, is_new = 0, row == 0
        for column in range(len(mean)):
            is_new |= missing[row, column] != missing[row - 1, column]
            if missing[row, column]:
                gaps[size], filled[row, column] = column, mean[column]
                size += 1
        for a in range(size):
            gap, entry = gaps[a], 0.0
            for column in range(len(mean)):
                entry += precision[gap, column] * (filled[row, column] - mean[column])
            pull[a] = entry
        if is_new:
            for a in range(size):
                for b in range(a + 1):
                    factor[a, b] = precision[gaps[a], gaps[b]]
            cholesky(factor, size)
            invert(factor, covariance, size)
            row_log_det = log_det(factor, size)
        total += row_log_det
        for a in range(size):
            gap, entry = gaps[a], 0.0
            for b in range(size):
                entry += covariance[a, b] * pull[b]
                uncertainty[gap, gaps[b]] += covariance[a, b]
            filled[row, gap] -= entry
    return total
