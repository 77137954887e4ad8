"""The optimality conditions of the graphical lasso, by which both of its methods are judged."""

import numpy as np

from ggmcat.runtime.arrays import Floats
from ggmcat.runtime.jit import jit

TOLERANCE = 1e-9
"""The largest residual of a fit that counts as converged; its K must also be definite."""

ROUNDING = 2e-16


@jit(allocates=False, arithmetic="reordered")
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


def definite_log_det(K: Floats) -> float:
    """log det K, or NaN if K is not positive definite."""
    try:
        return 2 * float(np.log(np.linalg.cholesky(K).diagonal()).sum())
    except np.linalg.LinAlgError:
        return np.nan
