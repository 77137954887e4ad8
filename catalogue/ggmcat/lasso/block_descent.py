"""Graphical lasso by columns: the method that works at any size and from any feasible start.

It maximises log det W over |W_ij − S_ij| ≤ α one column at a time, which is a lasso regression
of that variable on the rest.

Friedman, Hastie and Tibshirani (2008), Sparse inverse covariance estimation with the graphical
lasso.
"""

import math

import numpy as np

from ggmcat.lasso.optimality import ROUNDING, TOLERANCE, residual_of
from ggmcat.lasso.regression import Regressions, regress
from ggmcat.runtime.arrays import Floats
from ggmcat.runtime.jit import jit

_MAX_SWEEPS = 5000
_WORK_PER_CALL = 4 * 10**9  # of p³ × columns, so that Ctrl-C is heard

_kernel = jit(allocates=False, arithmetic="reordered")

Checkpoint = tuple[int, float, float, float]
"""Columns updated; this sweep's penalty and largest change; the change at which to check."""


def empty_graph_start(sample: Floats, slack: float = 0.1) -> Regressions:
    """The solution at a penalty so large that the graph is empty."""
    size, variances = len(sample), sample.diagonal()
    rows = _aligned_zeros(size + 1, size)
    np.fill_diagonal(rows[:size], variances)
    return Regressions(
        sample=sample,
        unit=variances**-0.5,
        # As correlations, the least eigenvalue of W may be as small as α/S_jj.
        slack=slack / variances.max(),
        covariance=rows[:size],
        precision=np.diag(1 / variances),
        weights=np.zeros((size, size)),
        fitted=rows[size],
        factor=np.empty((size, size)),
        step=np.empty(size),
        support=np.empty(size + 3, np.uint32),
    )


def _aligned_zeros(count: int, length: int) -> Floats:
    """Rows padded to whole cache lines of 8 numbers, which vector instructions read faster."""
    length += -length % 8
    memory = np.zeros(count * length + 8)
    return memory[-memory.ctypes.data % 64 // 8 :][: count * length].reshape(count, length)


def descend(state: Regressions, alpha: float) -> float:
    """Solve at a penalty no larger than the last. Returns the residual, infinite on a breakdown."""
    size = len(state.sample)
    columns = min(_MAX_SWEEPS * size, 1 + _WORK_PER_CALL // size**3)
    checkpoint = (0, alpha, 0.0, TOLERANCE)
    while checkpoint[0] < _MAX_SWEEPS * size:
        residual, checkpoint = _descend(state, alpha, checkpoint, columns)
        if not math.isnan(residual):
            return residual
    return _settle(state, alpha)[0]


@_kernel
def _descend(
    state: Regressions, alpha: float, checkpoint: Checkpoint, columns: int
) -> tuple[float, Checkpoint]:
    """Update some more columns. The residual is NaN if there is more to be gained."""
    done, stage, change, goal = checkpoint
    size = len(state.sample)
    for turn in range(done, done + columns):
        j = turn % size
        if j == 0:
            stage, change = _next_stage(state, alpha), 0.0
        change = max(change, _update_column(state, stage, j))
        if change == np.inf:
            return np.inf, checkpoint
        if j == size - 1 and stage == alpha and change <= goal:
            residual, largest = _settle(state, alpha)
            # An error in W is magnified in K, so aim lower while rounding allows it.
            wanted = min(TOLERANCE, max(TOLERANCE / largest, 8 * ROUNDING * largest))
            if residual <= wanted or change <= 4 * ROUNDING:
                return residual, checkpoint
            goal = max(change * wanted / residual, 4 * ROUNDING)
    return np.nan, (done + columns, stage, change, goal)


@jit(allocates=False)  # strict, since reordering the product could underflow
def _next_stage(state: Regressions, alpha: float) -> float:
    """The penalty for the next sweep. Halving it down to `alpha` keeps each support small."""
    S, W, distance = state.sample, state.covariance, 0.0
    for i in range(len(S)):
        for j in range(i):
            distance = max(distance, abs(W[i, j] - S[i, j]))
    stage = max(alpha, distance / 2)
    if stage < distance:  # Mixing W with S makes it feasible, and keeps it positive definite.
        for i in range(len(S)):
            for j in range(len(S)):
                W[i, j] = S[i, j] + stage / distance * (W[i, j] - S[i, j])
    return stage


@_kernel
def _update_column(state: Regressions, alpha: float, j: int) -> float:
    """Give a column of W its best value. Returns the change, infinite if W is not definite."""
    S, W, weights, fitted = state.sample, state.covariance, state.weights, state.fitted
    regress(state, alpha, j)
    unexplained = S[j, j]
    for i in range(len(S)):
        unexplained -= weights[j, i] * fitted[i]
    if not unexplained > 0.0:
        return np.inf
    fitted[j], change = S[j, j], 0.0
    for i in range(len(S)):
        # Where the bound is known to hold, it is better than the inexact regression.
        shift = min(max(fitted[i] - S[j, i], -alpha), alpha)
        entry = S[j, i] + (-math.copysign(alpha, weights[j, i]) if weights[j, i] else shift)
        change = max(change, (abs(entry - W[j, i]) + abs(entry - fitted[i])) * state.unit[i])
        W[i, j] = W[j, i] = entry
    return change * state.unit[j]


@_kernel
def _settle(state: Regressions, alpha: float) -> tuple[float, float]:
    """Form K, and put W exactly on its bounds. Returns the residual and the largest K_ii S_ii."""
    S, W, K, weights = state.sample, state.covariance, state.precision, state.weights
    largest = 0.0
    for j in range(len(S)):
        variance = W[j, j]
        for k in range(len(S)):
            variance -= weights[j, k] * W[j, k]
        K[j, j] = 1.0 / variance
        largest = max(largest, K[j, j] * S[j, j])
    for i in range(len(S)):
        for j in range(i):
            entry, shift = 0.0, min(max(W[i, j] - S[i, j], -alpha), alpha)
            if weights[i, j] * weights[j, i] > 0.0:
                entry = -(weights[i, j] * K[i, i] + weights[j, i] * K[j, j]) / 2
                shift = math.copysign(alpha, entry)
            K[i, j] = K[j, i] = entry
            W[i, j] = W[j, i] = S[i, j] + shift
    return residual_of(W, K, state.unit, state.fitted), largest
