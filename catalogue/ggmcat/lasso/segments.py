"""The pieces in which a path is handed over: dense for a small problem, sparse for a large one."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ggmcat.lasso.optimality import TOLERANCE
from ggmcat.linalg.sparse import SparseMatrix
from ggmcat.runtime.arrays import Bools, Floats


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
