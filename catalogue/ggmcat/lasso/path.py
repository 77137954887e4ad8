"""The graphical lasso: minimise tr(SK) − log det K + α Σ|K_ij|, the sum over i ≠ j.

A path starts by cliques if the problem is small, and goes on by columns from wherever that stops.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ggmcat.graphs.graph import Graph
from ggmcat.lasso.active_set import Cliques, advance, begin, export, suits, workspace
from ggmcat.lasso.block_descent import columns_for, descend
from ggmcat.lasso.optimality import TOLERANCE, definite_log_det, residual_of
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


@dataclass(frozen=True)
class LassoPath:
    """The estimates at several penalties, which run along the first axis."""

    precisions: Floats
    log_dets: Floats
    residuals: Floats
    last_covariance: Floats

    @property
    def converged(self) -> Bools:
        return (self.residuals <= TOLERANCE) & np.isfinite(self.log_dets)


def graphical_lasso(S: ArrayLike, alpha: float) -> LassoFit:
    """The graphical lasso of a semidefinite matrix S. The diagonal is not penalised.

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
    path = lasso_path(sample[np.ix_(order, order)], [alpha])
    back = np.ix_(*2 * [np.argsort(order)])
    precision = path.precisions[0][back]
    return LassoFit(
        precision=precision,
        covariance=path.last_covariance[back],
        graph=Graph.from_adjacency(precision != 0, getattr(S, "columns", None)),
        residual=float(path.residuals[0]),
        converged=bool(path.converged[0]),
    )


def lasso_path(S: Floats, alphas: ArrayLike) -> LassoPath:
    """The estimates at positive penalties in descending order, each starting from the last.

    For inner loops: S is trusted to be symmetric and semidefinite, with a positive diagonal.
    """
    S, alphas = np.array(S, float, order="C"), np.array(alphas, float)
    count, size = len(alphas), len(S)
    K, W = np.empty((count, size, size)), np.empty((size, size))
    log_dets, residuals = np.empty(count), np.empty(count)

    solved = 0
    if count and suits(size, count):
        solved = _path_by_cliques(workspace(), S, alphas, K, W, log_dets, residuals)
    if solved < count:
        for k, fit in enumerate(fits_by_columns(S, alphas[solved:]), solved):
            K[k], log_dets[k], residuals[k] = fit.precisions[0], fit.log_dets[0], fit.residuals[0]
        W = fit.last_covariance
    return LassoPath(K, log_dets, residuals, W)


def fits_by_columns(S: Floats, alphas: Floats) -> Iterator[LassoPath]:
    """`lasso_path`, one penalty at a time. Each estimate is overwritten by the next."""
    S, slacks = np.array(S, float, order="C"), iter(_SLACKS)
    state = columns_for(S, next(slacks))
    for alpha in alphas:
        while (residual := descend(state, alpha)) == np.inf and (slack := next(slacks, None)):
            state = columns_for(S, slack)
        log_det = definite_log_det(state.precision, state.factor)
        W = state.covariance[:, : len(S)]
        yield LassoPath(state.precision[None], np.array([log_det]), np.array([residual]), W)


@jit
def _path_by_cliques(
    room: Cliques,
    S: Floats,
    alphas: Floats,
    K: Floats,
    W: Floats,
    log_dets: Floats,
    residuals: Floats,
) -> int:
    """Fill in the path for as long as this method converges. Returns how far that is."""
    state = room[0]
    begin(state, S, alphas[0])
    for k in range(len(alphas)):
        if not advance(state, alphas[k]):
            return k
        export(state, W, K[k])
        residuals[k] = residual_of(W, K[k], state.unit, state.step)
        log_dets[k] = definite_log_det(K[k], state.hessian)
        if not (residuals[k] <= TOLERANCE and math.isfinite(log_dets[k])):
            return k
    return len(alphas)
