"""The optimality conditions of the graphical lasso, by which both of its methods are judged."""

import numpy as np

from ggmcat.likelihood.cholesky import cholesky, log_det
from ggmcat.runtime.arrays import Floats
from ggmcat.runtime.jit import jit

TOLERANCE = 1e-9
"""The largest residual of a fit that counts as converged."""

_kernel = jit(allocates=False, arithmetic="reordered")


@_kernel
def residual_of(W: Floats, K: Floats, unit: Floats, product: Floats) -> float:
    """The largest |WK − I|_ij / K_jj, in units of √(S_ii S_jj); `unit` holds 1/√S_ii.

    With W within its bounds, and on them along the edges, WK = I is the one condition left.
    """
    residual = 0.0
    for j in range(len(K)):
        if not 0.0 < K[j, j] < np.inf:
            return np.inf
        for i in range(len(K)):
            product[i] = -1.0 if i == j else 0.0
        for k in range(len(K)):
            entry = K[j, k]
            if entry != 0.0:
                for i in range(len(K)):
                    product[i] += entry * W[k, i]
        scale = unit[j] / K[j, j]
        for i in range(len(K)):
            residual = max(residual, abs(product[i]) * unit[i] * scale)
    return residual


@_kernel
def definite_log_det(K: Floats, factor: Floats) -> float:
    """log det K, or NaN if K is not positive definite."""
    for i in range(len(K)):
        for j in range(i + 1):
            factor[i, j] = K[i, j]
    return log_det(factor, len(K)) if cholesky(factor, len(K)) else np.nan
