"""The E step: what the complete table's sums are expected to be, given the cells that it has.

With the precision matrix K, a row's missing cells m have covariance K[m, m]⁻¹ given the others.
So a row costs little when few of its cells are missing, however wide the table is.
"""

import numpy as np

from ggmcat.linalg.cholesky import cholesky, invert, log_det
from ggmcat.runtime.arrays import Bools, Floats, Ints
from ggmcat.runtime.jit import jit

_WORK_AT_ONCE = 2e8  # multiplications in one call of the kernel, which is deaf to Ctrl-C


class IncompleteTable:
    """A table, arranged so that each E step reads only the rows that have missing cells."""

    def __init__(self, values: Floats, missing: Bools) -> None:
        self.rows, self.columns = values.shape
        self.seen_cells = missing.size - np.count_nonzero(missing)
        has_gaps = missing.any(axis=1)
        complete = values[~has_gaps]
        self._complete_sums, self._complete_products = complete.sum(axis=0), complete.T @ complete

        # Rows with the same gaps go together, and share one inverse.
        order = np.flatnonzero(has_gaps)
        order = order[np.lexsort(np.packbits(missing[order], axis=1).T)]
        self._filled, missing = values[order], missing[order]
        self._is_new = np.append(True, (missing[1:] != missing[:-1]).any(axis=1))
        gaps = missing.sum(axis=1)
        self._gaps, self._starts = (
            np.flatnonzero(missing) % self.columns,
            np.append(0, gaps.cumsum()),
        )
        most = int(gaps.max(initial=1))
        self._buffers = np.empty((most, most)), np.empty((most, most)), np.empty(most)
        self._batch = max(1, int(_WORK_AT_ONCE / (most**3 + most * self.columns)))

    def expect(self, mean: Floats, precision: Floats) -> tuple[Floats, Floats, float, float]:
        """The expected means of x and of xxᵀ, and two sums over the rows for the likelihood.

        The sums are of log det K[m, m], and of the squared Mahalanobis distance of the seen cells.
        """
        uncertainty, log_dets = np.zeros_like(precision), 0.0
        table = self._filled, self._gaps, self._starts, self._is_new
        for start in range(0, len(self._filled), self._batch):
            stop = min(start + self._batch, len(self._filled))
            log_dets += _fill(*table, start, stop, mean, precision, *self._buffers, uncertainty)
        sums = self._complete_sums + np.ones(len(self._filled)) @ self._filled
        products = self._complete_products + self._filled.T @ self._filled
        distances = np.vdot(precision, products) + mean @ precision @ (self.rows * mean - 2 * sums)
        return sums / self.rows, (products + uncertainty) / self.rows, log_dets, float(distances)


@jit(allocates=False, arithmetic="reordered")
def _fill(
    filled: Floats,
    gaps: Ints,
    starts: Ints,
    is_new: Bools,
    start: int,
    stop: int,
    mean: Floats,
    precision: Floats,
    factor: Floats,
    covariance: Floats,
    pull: Floats,
    uncertainty: Floats,
) -> float:
    """Put their expectations in the missing cells, and add their covariance to `uncertainty`.

    Row r lacks the columns gaps[starts[r]:starts[r + 1]]. Returns the sum of log det K[m, m].
    """
    total = row_log_det = 0.0
    for row in range(start, stop):
        first, size = starts[row], starts[row + 1] - starts[row]
        if is_new[row] or row == start:
            for a in range(size):
                for b in range(a + 1):
                    factor[a, b] = precision[gaps[first + a], gaps[first + b]]
            cholesky(factor, size)
            invert(factor, covariance, size)
            row_log_det = log_det(factor, size)
        total += row_log_det
        for a in range(size):
            filled[row, gaps[first + a]] = mean[gaps[first + a]]
        for a in range(size):
            gap, entry = gaps[first + a], 0.0
            for column in range(len(mean)):
                entry += precision[gap, column] * (filled[row, column] - mean[column])
            pull[a] = entry
        for a in range(size):
            gap, entry = gaps[first + a], 0.0
            for b in range(size):
                entry += covariance[a, b] * pull[b]
                uncertainty[gap, gaps[first + b]] += covariance[a, b]
            filled[row, gap] -= entry
    return total
