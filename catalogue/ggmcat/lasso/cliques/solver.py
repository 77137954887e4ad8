"""A path by cliques, with each of its fits checked."""

import numpy as np

from ggmcat.lasso.cliques.active_set import Cliques, copy_precision, solve_at, start_path, workspace
from ggmcat.lasso.optimality import TOLERANCE, column_residual
from ggmcat.lasso.segments import PathSegment
from ggmcat.linalg.cholesky import cholesky, log_det
from ggmcat.linalg.covariance import unit_products
from ggmcat.runtime.arrays import Floats, Ints
from ggmcat.runtime.jit import jit
from ggmcat.runtime.lanes import LANES


def segment_by_cliques(S: Floats, alphas: Floats) -> PathSegment:
    """The start of a path, for as long as this method converges. It may be empty."""
    count, size = len(alphas), len(S)
    K, residuals, log_dets = np.empty((count, size, size)), np.empty(count), np.empty(count)
    buffers, everyone = np.zeros((3, size, size + LANES)), np.arange(size, dtype=np.uint32)
    solved = _checked_path(workspace(), S, alphas, K, residuals, log_dets, buffers, everyone)
    found = K[:solved], residuals[:solved], log_dets[:solved]
    return PathSegment(slice(0, solved), *found, lambda: buffers[0, :, :size] * unit_products(S))


@jit(allocates=False)
def _checked_path(
    records: Cliques,
    S: Floats,
    alphas: Floats,
    K: Floats,
    residuals: Floats,
    log_dets: Floats,
    buffers: Floats,
    everyone: Ints,
) -> int:
    """Write each K, with its residual and log det. Returns how many fits converged."""
    state, size, W, scaled, work = records[0], len(S), buffers[0], buffers[1], buffers[2]
    start_path(state, S, alphas[0])
    units = 0.0
    for j in range(size):
        units += np.log(S[j, j])
    for k in range(len(alphas)):
        if not solve_at(state, alphas[k]):
            return k
        copy_precision(state, K[k])
        for i in range(size):
            for j in range(size):
                W[i, j] = state.W[i, j] * (state.unit[i] * state.unit[j])
                scaled[i, j] = K[k, i, j] / (state.unit[i] * state.unit[j])
        residual = 0.0
        for j in range(size):
            K_jj, scaled[j, j] = scaled[j, j], 0.0
            error = column_residual(W, j, K_jj, everyone, scaled[j], (0, size), work)
            residual, scaled[j, j] = max(residual, error), K_jj
        if not (residual <= TOLERANCE and cholesky(scaled, size)):
            return k
        residuals[k], log_dets[k] = residual, log_det(scaled, size) - units
    return len(alphas)
