"""A symmetric matrix held as a list of its entries, and its log determinant."""

from dataclasses import dataclass

import numpy as np

from ggmcat.linalg.dense import factor_in_panels
from ggmcat.runtime.arrays import Bools, Floats, Ints

_LARGEST_DENSE = 500  # rows; up to here a dense factor is the faster
_DENSEST_SPARSE = 6  # entries in a row beside its diagonal, on average; likewise past this


@dataclass(frozen=True)
class SparseMatrix:
    """The entries of a square matrix that are not zero."""

    size: int
    positions: Ints  # row · size + column
    values: Floats

    def dense(self) -> Floats:
        matrix = np.zeros((self.size, self.size))
        matrix.reshape(-1)[self.positions] = self.values
        return matrix

    def support(self) -> Bools:
        support = np.zeros((self.size, self.size), bool)
        support.reshape(-1)[self.positions] = True
        return support


def sparse_log_det(matrix: SparseMatrix) -> float:
    """log det of a symmetric matrix that holds its diagonal; NaN if it is not positive definite."""
    rows, columns = np.divmod(matrix.positions, matrix.size)
    # A row with only its diagonal entry is its own pivot, so only the others are factorised.
    is_joined = np.bincount(rows) > 1
    size, inside, place = int(is_joined.sum()), is_joined[rows], np.cumsum(is_joined) - 1
    values, rows, columns = matrix.values[inside], place[rows[inside]], place[columns[inside]]
    try:
        if size > _LARGEST_DENSE and len(values) <= (_DENSEST_SPARSE + 1) * size:
            pivots = _sparse_pivots(values, rows, columns)
        else:
            block = SparseMatrix(size, rows * size + columns, values).dense()
            pivots = factor_in_panels(block).diagonal() ** 2
    except (np.linalg.LinAlgError, RuntimeError):
        return np.nan
    pivots = np.concatenate([pivots, matrix.values[~inside]])
    return float(np.log(pivots).sum()) if (pivots > 0).all() else np.nan


def _sparse_pivots(values: Floats, rows: Ints, columns: Ints) -> Floats:
    """The pivots of SuperLU, kept to the diagonal. All are positive if the matrix is definite."""
    from scipy.sparse import csc_array
    from scipy.sparse.linalg import splu

    matrix = csc_array((values, (rows, columns)))
    factors = splu(matrix, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    if not np.array_equal(factors.perm_r, factors.perm_c):
        raise np.linalg.LinAlgError("A pivot is zero.")
    return np.asarray(factors.U.diagonal())
