"""Correlations that were estimated a pair at a time need not be those of any distribution."""

from typing import NamedTuple

import numpy as np

from ggmcat.linalg.covariance import correlation
from ggmcat.runtime.arrays import Floats

_ROUNDING = 1e-13
_HIGHEST_FLOOR = 0.05


class Repair(NamedTuple):
    matrix: Floats
    largest_change: float
    """Among the correlations. It is 0 if the matrix needed no repair."""
    smallest_eigenvalue: float
    """Before the repair."""


def repair(matrix: Floats) -> Repair:
    """Make an indefinite correlation matrix positive definite, and leave any other as it is.

    An eigenvalue of −e shows that the eigenvalues have errors of at least e. So all are raised to
    at least e (or 0.05 if that is less), and the diagonal is scaled back to 1. The nearest
    semidefinite matrix would be singular, which a likelihood reads as an exact dependence.
    """
    eigenvalues, vectors = np.linalg.eigh(matrix)
    smallest = float(eigenvalues[0])
    if smallest >= -_ROUNDING * len(matrix):
        return Repair(matrix, 0.0, smallest)
    factor = vectors * np.sqrt(np.maximum(eigenvalues, min(-smallest, _HIGHEST_FLOOR)))
    repaired = correlation(factor @ factor.T)
    return Repair(repaired, float(np.abs(repaired - matrix).max()), smallest)
