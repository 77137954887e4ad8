"""The optimality conditions of the graphical lasso, by which both of its methods are judged."""

import numpy as np

from ggmcat.runtime.arrays import Floats, Ints
from ggmcat.runtime.jit import jit
from ggmcat.runtime.lanes import LANES, largest, load, store, zeros

TOLERANCE = 1e-9
"""The largest residual of a fit that counts as converged; its K must also be definite."""

ROUNDING = 2e-16  # the relative error of one operation in floating point

_kernel = jit(allocates=False, arithmetic="fused")


@_kernel
def column_residual(
    W: Floats, j: int, K_jj: float, rows: Ints, entries: Floats, span: tuple[int, int], out: Floats
) -> float:
    """The largest |WK − I|_ij / K_jj in column j, on the scale of correlations.

    With W within its bounds, and on them along the edges, WK = I is the one condition left. The
    rest of that column of K is `entries`, in `rows`. The other arguments are as in `combine_rows`.
    """
    if not 0.0 < K_jj < np.inf:
        return np.inf
    combine_rows(W, rows, entries, span, out)
    out[0, j] -= 1.0
    error = zeros()
    for i in range(span[0] & -LANES, span[1], LANES):
        error = max(error, abs(load(out, 0, i) + K_jj * load(W, j, i)))
    return largest(error) / K_jj


@_kernel
def combine_rows(
    W: Floats, rows: Ints, weights: Floats, span: tuple[int, int], out: Floats
) -> None:
    """Put Σ weights[a] W[rows[a]] in `out[0]`, over a span of columns widened to whole lanes."""
    columns, whole = range(span[0] & -LANES, span[1], LANES), len(rows) & -4
    for i in columns:
        store(out, 0, i, zeros())
    for first in range(0, whole, 4):  # Four rows share one pass over `out`.
        a, b, c, d = rows[first], rows[first + 1], rows[first + 2], rows[first + 3]
        x, y, z, t = weights[first], weights[first + 1], weights[first + 2], weights[first + 3]
        for i in columns:
            half = load(out, 0, i) + x * load(W, a, i) + y * load(W, b, i)
            store(out, 0, i, half + z * load(W, c, i) + t * load(W, d, i))
    for last in range(whole, len(rows)):
        a, x = rows[last], weights[last]
        for i in columns:
            store(out, 0, i, load(out, 0, i) + x * load(W, a, i))
