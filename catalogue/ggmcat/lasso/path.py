"""The graphical lasso: minimise tr(SK) − log det K + α Σ|K_ij|, the sum over i ≠ j.

A small problem starts by cliques (`active_set`). Any other, and whatever that method leaves, is
solved by columns (`block_descent`).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ggmcat.graphs.graph import Graph
from ggmcat.lasso import active_set
from ggmcat.lasso.block_descent import descend, empty_graph_start
from ggmcat.lasso.optimality import TOLERANCE, definite_log_det, residual_of
from ggmcat.likelihood.cholesky import cholesky, log_det
from ggmcat.likelihood.covariance import checked_covariance
from ggmcat.runtime.arguments import positive_number
from ggmcat.runtime.arrays import Bools, Floats
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.jit import jit

MAX_VARIABLES = 2000

# Inexact regressions are fast, but can leave W indefinite. Then we start again with stricter ones.
_SLACKS = (1e-1, 1e-3, 1e-6, 1e-12)


@dataclass(frozen=True)
class LassoFit:
    """The estimate at one penalty."""

    precision: Floats
    """K, exactly zero off the graph."""
    covariance: Floats
    """W, the inverse of K to within `residual`. It is feasible: |W_ij − S_ij| ≤ α."""
    graph: Graph
    residual: float
    """The error in the optimality conditions, relative to the scale of S."""
    converged: bool
    """Whether K is positive definite and the residual at most 1e-9."""


class PathSegment(NamedTuple):
    """The estimates at some consecutive penalties, which run along the first axis."""

    places: slice  # among the penalties of the whole path
    precisions: Floats
    last_covariance: Floats  # W at the last penalty, if that ends the path
    log_dets: Floats
    residuals: Floats

    @property
    def converged(self) -> Bools:
        return (self.residuals <= TOLERANCE) & np.isfinite(self.log_dets)

    def supports(self) -> Bools:
        """Where each K is not zero, which includes its diagonal."""
        return np.not_equal(self.precisions, 0)

    def losses(self, S: Floats) -> Floats:
        """tr(SK) − log det K for each K; infinite where the solver did not converge."""
        traces = self.precisions.reshape(-1, S.size) @ S.ravel()
        return np.where(self.converged, traces - self.log_dets, np.inf)


def graphical_lasso(S: ArrayLike, alpha: float) -> LassoFit:
    """The sparse precision matrix K that minimises tr(SK) − log det K + α Σ|K_ij|, over i ≠ j.

    Parameters
    ----------
    S : a covariance or correlation matrix, of any rank. A DataFrame's columns name the vertices.
    alpha : the penalty α, above 0.

    Returns
    -------
    LassoFit : K, its inverse, its graph, and whether the solver converged.

    >>> graphical_lasso([[2, 1, 0], [1, 2, 0.1], [0, 0.1, 2]], alpha=0.5).graph.edges
    [(0, 1)]
    """
    alpha = positive_number(alpha, "alpha")
    if max(getattr(S, "shape", ()), default=0) > MAX_VARIABLES:
        raise GgmcatError(f"The graphical lasso takes at most {MAX_VARIABLES:,} variables.")
    sample = checked_covariance(S, definite=False)

    # Rounding decides an edge that is just entering. In an order that depends on the entries
    # alone, it decides the same way however the variables came.
    order = np.lexsort((np.sort(np.abs(sample)).sum(axis=1), sample.diagonal()))
    [path] = path_segments(sample[np.ix_(order, order)], [alpha])
    back = np.ix_(*2 * [np.argsort(order)])
    precision = path.precisions[0][back]
    return LassoFit(
        precision=precision,
        covariance=path.last_covariance[back],
        graph=Graph.from_adjacency(precision != 0, getattr(S, "columns", None)),
        residual=float(path.residuals[0]),
        converged=bool(path.converged[0]),
    )


def path_segments(S: Floats, alphas: ArrayLike) -> Iterator[PathSegment]:
    """The estimates at positive penalties in descending order. The caller may stop at any point.

    S is trusted to be symmetric and semidefinite, with a positive diagonal. A small path comes in
    one segment, and a large one a penalty at a time. Each segment may overwrite the one before.
    """
    S, alphas = np.array(S, float, order="C"), np.array(alphas, float)
    count, size, solved = len(alphas), len(S), 0
    if count and active_set.cliques_are_faster(size, count):
        K, W, checks = np.empty((count, size, size)), np.empty((size, size)), np.empty((2, count))
        if solved := _path_by_cliques(active_set.workspace(), S, alphas, K, W, checks):
            yield PathSegment(slice(0, solved), K[:solved], W, *checks[:, :solved])
    if solved < count:
        slacks = iter(_SLACKS)
        state = empty_graph_start(S, next(slacks))
        for k, alpha in enumerate(alphas[solved:], solved):
            while (residual := descend(state, alpha)) == np.inf and (slack := next(slacks, None)):
                state = empty_graph_start(S, slack)
            K, W = state.precision, state.covariance[:, :size]
            checks = np.array([[definite_log_det(K)], [residual]])
            yield PathSegment(slice(k, k + 1), K[None], W, *checks)


@jit
def _path_by_cliques(
    workspace: active_set.Cliques, S: Floats, alphas: Floats, K: Floats, W: Floats, checks: Floats
) -> int:
    """Write each K, and its log det and residual in `checks`. Returns how many fits converged."""
    state, factor, product = workspace[0], np.empty(S.shape), np.empty(len(S))
    active_set.start_path(state, S, alphas[0])
    for k in range(len(alphas)):
        if not active_set.solve_at(state, alphas[k]):
            return k
        active_set.copy_estimate(state, W, K[k])
        for i, j in np.ndindex(S.shape):
            factor[i, j] = K[k, i, j]
        checks[1, k] = residual_of(W, K[k], state.unit, product)
        if not (checks[1, k] <= TOLERANCE and cholesky(factor, len(S))):
            return k
        checks[0, k] = log_det(factor, len(S))
    return len(alphas)
