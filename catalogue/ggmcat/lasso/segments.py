"""The pieces in which a path is handed over: dense for a small problem, sparse for a large one."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ggmcat.lasso.optimality import TOLERANCE
from ggmcat.linalg.sparse import SparseMatrix
from ggmcat.runtime.arrays import Bools, Floats


@dataclass(frozen=True)
class PathSegment:
    """The estimates at some consecutive penalties, which run along the first axis."""

    places: slice  # among the penalties of the whole path
    precisions: Floats | SparseMatrix  # a sparse segment has just one penalty
    residuals: Floats
    log_dets: Floats  # NaN where K is not positive definite
    last_covariance: Callable[[], Floats]  # W as the solver holds it, if the path ends here

    @property
    def converged(self) -> Bools:
        return (self.residuals <= TOLERANCE) & np.isfinite(self.log_dets)

    def supports(self) -> Bools:
        """Where each K is not zero, which includes its diagonal."""
        K = self.precisions
        return K.support()[None] if isinstance(K, SparseMatrix) else K != 0

    def losses(self, S: Floats) -> Floats:
        """tr(SK) − log det K for each K; infinite where the solver did not converge."""
        if isinstance(K := self.precisions, SparseMatrix):
            traces = K.values @ S.take(K.positions)
        else:
            traces = K.reshape(-1, S.size) @ S.ravel()
        return np.where(self.converged, traces - self.log_dets, np.inf)

    def sparse_precisions(self) -> list[SparseMatrix]:
        if isinstance(self.precisions, SparseMatrix):
            return [self.precisions]
        pairs = zip(self.precisions, map(np.flatnonzero, self.supports()), strict=True)
        return [SparseMatrix(len(K), positions, K.take(positions)) for K, positions in pairs]
