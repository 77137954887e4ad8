"""The pieces in which a path is handed over: dense for a small problem, sparse for a large one."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ggmcat.lasso.optimality import TOLERANCE
from ggmcat.linalg.dense import factor_in_panels
from ggmcat.runtime.arrays import Bools, Floats, Ints

# Past this size and within this mean degree, a sparse factorisation is the faster.
_LARGEST_DENSE, _DENSEST_SPARSE = 500, 6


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


@dataclass(frozen=True)
class _Segment:
    places: slice  # among the penalties of the whole path
    residuals: Floats
    log_dets: Floats  # NaN where K is not positive definite
    last_covariance: Callable[[], Floats]  # W as the solver holds it, if the path ends here

    @property
    def converged(self) -> Bools:
        return (self.residuals <= TOLERANCE) & np.isfinite(self.log_dets)

    def losses(self, S: Floats) -> Floats:
        """tr(SK) − log det K for each K; infinite where the solver did not converge."""
        return np.where(self.converged, self.traces(S) - self.log_dets, np.inf)

    def traces(self, S: Floats) -> Floats:
        """tr(SK) for each K."""
        raise NotImplementedError


@dataclass(frozen=True)
class DenseSegment(_Segment):
    """The estimates at some consecutive penalties, which run along the first axis."""

    precisions: Floats

    def supports(self) -> Bools:
        """Where each K is not zero, which includes its diagonal."""
        return np.not_equal(self.precisions, 0)

    def traces(self, S: Floats) -> Floats:
        return self.precisions.reshape(-1, S.size) @ S.ravel()

    def sparse_precisions(self) -> list[SparseMatrix]:
        pairs = zip(self.precisions, map(np.flatnonzero, self.supports()), strict=True)
        return [SparseMatrix(len(K), positions, K.take(positions)) for K, positions in pairs]


@dataclass(frozen=True)
class SparseSegment(_Segment):
    """The estimate at one penalty, with the interface of a `DenseSegment`."""

    precision: SparseMatrix

    @property
    def precisions(self) -> Floats:
        return self.precision.dense()[None]

    def supports(self) -> Bools:
        return self.precision.support()[None]

    def traces(self, S: Floats) -> Floats:
        return self.precision.values[None] @ S.take(self.precision.positions)

    def sparse_precisions(self) -> list[SparseMatrix]:
        return [self.precision]


PathSegment = DenseSegment | SparseSegment


def sparse_log_det(matrix: SparseMatrix) -> float:
    """log det of a symmetric matrix that holds its diagonal; NaN if it is not positive definite."""
    rows, columns = np.divmod(matrix.positions, matrix.size)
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
    """Those of an elimination along the diagonal: all are positive if the matrix is definite."""
    from scipy.sparse import csc_array
    from scipy.sparse.linalg import splu

    matrix = csc_array((values, (rows, columns)))
    factors = splu(matrix, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    if not np.array_equal(factors.perm_r, factors.perm_c):
        raise np.linalg.LinAlgError("A pivot is zero.")
    return np.asarray(factors.U.diagonal())
