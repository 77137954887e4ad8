"""What each estimator returns: the correlations, and how much evidence stands behind them."""

from dataclasses import dataclass

import numpy as np

from ggmcat.runtime.arrays import Floats


@dataclass(frozen=True)
class Correlations:
    matrix: Floats
    """It may be indefinite where each pair is estimated alone."""
    effective_rows: Floats
    """[i, j]: the number of complete Gaussian rows whose Pearson correlation would be as precise.
    It is 0 for a pair of which the data say nothing. [i, i]: the rows that have column i."""
    noise: Floats
    """For each column, the variance of an independent error that would cost as much precision as
    its missing cells and its coarse scale do. The column's own variance is the unit."""
    converged: bool

    @property
    def unknown_pairs(self) -> list[tuple[int, int]]:
        """The pairs i < j that are never seen together, or only where one of them is constant."""
        return [(i, j) for i, j in np.argwhere(np.triu(self.effective_rows == 0, 1)).tolist()]

    def rows_for_partials(self, precision: Floats) -> Floats:
        """`effective_rows` for the partial correlations, given the inverse K of the correlations.

        Holding the other variables fixed takes away much of a column's variance but none of its
        noise D. The variance of K[i, j] therefore grows by (K + KDK)[i, i] / K[i, i] on account of
        column i, where that of a correlation grows only by 1 + D[i, i].
        """
        growth = (1 + precision**2 @ self.noise / np.diag(precision)) / (1 + self.noise)
        return self.effective_rows / np.outer(growth, growth)


def standardized(values: Floats, center: bool = True) -> tuple[Floats, Floats, Floats]:
    """The columns with a mean square of 1 and with 0 in missing cells; their origins and units."""
    seen = ~np.isnan(values)
    rows = seen.sum(axis=0)
    scores = np.where(seen, values, 0.0)
    origins = scores.sum(axis=0) / rows * center
    scores -= origins
    scores *= seen
    units = np.sqrt(np.einsum("ij,ij->j", scores, scores) / rows)
    scores /= units
    return scores, origins, units


def shared_rows(values: Floats) -> Floats:
    """[i, j]: the number of rows that have both columns."""
    seen = (~np.isnan(values)).astype(float)
    return seen.T @ seen
