"""The lasso regression of one variable on the rest, from which a column of W follows.

It starts from its last weights, and turns from coordinate steps to a direct solve if they are slow.
"""

import math
from typing import NamedTuple

from ggmcat.lasso.optimality import ROUNDING
from ggmcat.likelihood.cholesky import cholesky, solve
from ggmcat.runtime.arrays import Floats, Ints
from ggmcat.runtime.jit import jit

_MAX_PASSES = 1000
_INNER_GAIN = 0.3  # a regression stops once its error has shrunk by this factor

_kernel = jit(allocates=False, arithmetic="reordered")
_inlined = jit(allocates=False, arithmetic="fused", assume_no_nan=True, inline=True)


class Regressions(NamedTuple):
    """The problem, the estimate so far and the buffers of one regression."""

    sample: Floats  # S
    unit: Floats  # 1/√S_ii, which makes errors relative to the scale of S
    slack: float  # the error allowed in a regression, per unit of penalty
    covariance: Floats  # W, with zeros to the right of it
    precision: Floats  # K
    weights: Floats  # row j holds β, the regression of variable j on the others
    fitted: Floats  # Wβ
    factor: Floats
    step: Floats
    support: Ints


@_kernel
def regress(state: Regressions, alpha: float, j: int) -> None:
    """Minimise βᵀWβ/2 − S_jᵀβ + α|β|₁, leaving Wβ in `fitted`."""
    count = _fit(state, j)
    error = _coordinate_pass(state, alpha, j)
    goal = max(_INNER_GAIN * min(error, state.slack * alpha), ROUNDING)
    patience = 2 + count**2 // (5 * len(state.sample))  # these passes cost as much as a solve
    for passes in range(1, _MAX_PASSES):
        if error <= goal or (passes >= patience and _solve_on_support(state, alpha, j, goal)):
            return
        error = _coordinate_pass(state, alpha, j)


@_kernel
def _fit(state: Regressions, j: int) -> int:
    """Put Wβ in `fitted` and list the weights that are not zero. Returns their number."""
    weights, support = state.weights, state.support
    for i in range(len(state.fitted)):
        state.fitted[i] = 0.0
    count = 0
    for k in range(len(weights)):
        support[count] = k
        count += weights[j, k] != 0.0
    support[count] = support[count + 1] = support[count + 2] = j  # whose weight is zero
    for first in range(0, count, 4):
        a, b, c, d = _four(support, first)
        _add_rows(state, first, weights[j, a], weights[j, b], weights[j, c], weights[j, d])
    return count


@_inlined
def _coordinate_pass(state: Regressions, alpha: float, j: int) -> float:
    """Minimise over each weight in turn. Returns how far the weights moved in all."""
    S, W, fitted, support = state.sample, state.covariance, state.fitted, state.support
    count = 0
    for k in range(len(S)):
        support[count] = k
        count += (k != j) & ((state.weights[j, k] != 0.0) | (abs(S[j, k] - fitted[k]) > alpha))
    support[count] = support[count + 1] = support[count + 2] = support[0]
    error = 0.0
    # Four steps share one update of Wβ, which halves the time of a pass.
    for first in range(0, count, 4):
        a, b, c, d = _four(support, first)
        x = _step(state, alpha, j, a, fitted[a])
        y = _step(state, alpha, j, b, fitted[b] + x * W[a, b])
        z = _step(state, alpha, j, c, fitted[c] + x * W[a, c] + y * W[b, c])
        t = _step(state, alpha, j, d, fitted[d] + x * W[a, d] + y * W[b, d] + z * W[c, d])
        _add_rows(state, first, x, y, z, t)
        error += x * x * W[a, a] + y * y * W[b, b] + z * z * W[c, c] + t * t * W[d, d]
    return math.sqrt(error) * state.unit[j]


@_inlined
def _step(state: Regressions, alpha: float, j: int, k: int, fitted: float) -> float:
    """Soft-threshold weight k: it goes to zero if the penalty allows. Returns how far it moved."""
    pull, per_variance = state.sample[j, k] - fitted, state.unit[k] ** 2
    least, most = (pull - alpha) * per_variance, (pull + alpha) * per_variance
    step = min(max(-state.weights[j, k], least), most)
    state.weights[j, k] += step
    return step


@_inlined
def _add_rows(state: Regressions, first: int, x: float, y: float, z: float, t: float) -> None:
    """Add to `fitted` multiples of the four rows of W that `support` names from `first` on."""
    W, fitted = state.covariance, state.fitted
    a, b, c, d = _four(state.support, first)
    for i in range(len(fitted)):
        fitted[i] = fitted[i] + x * W[a, i] + y * W[b, i] + z * W[c, i] + t * W[d, i]


@_inlined
def _four(support: Ints, first: int) -> tuple[int, int, int, int]:
    return support[first], support[first + 1], support[first + 2], support[first + 3]


@_kernel
def _solve_on_support(state: Regressions, alpha: float, j: int, goal: float) -> bool:
    """Solve exactly for the weights that are not zero, dropping each one that changes sign.

    True if no other weight wants to move.
    """
    S, W, weights = state.sample, state.covariance, state.weights
    support, step = state.support, state.step
    count = _fit(state, j)
    for a in range(count):
        for b in range(a + 1):
            state.factor[a, b] = W[support[a], support[b]]
    if not cholesky(state.factor, count):
        return True
    while True:
        for a in range(count):
            k = support[a]
            step[a] = S[j, k] - state.fitted[k] - math.copysign(alpha, weights[j, k])
        solve(state.factor, step, count)
        length, dropped = 1.0, -1
        for a in range(count):
            crossing = -weights[j, support[a]] / step[a]
            if 0.0 < crossing < length:
                length, dropped = crossing, a
        for a in range(count):
            k = support[a]
            weights[j, k] = 0.0 if a == dropped else weights[j, k] + length * step[a]
        if _fit(state, j) != count - 1 or dropped < 0:
            break
        _remove_variable(state.factor, count, dropped)
        count -= 1
    for k in range(len(S)):
        excess = (abs(S[j, k] - state.fitted[k]) - alpha) * state.unit[j] * state.unit[k]
        if k != j and weights[j, k] == 0.0 and excess > goal:
            return False
    return dropped < 0


@_kernel
def _remove_variable(factor: Floats, size: int, gone: int) -> None:
    """Turn a Cholesky factor into that of the matrix without one row and column, by rotations."""
    for i in range(gone, size - 1):
        for k in range(i + 2):
            factor[i, k] = factor[i + 1, k]
    for k in range(gone, size - 1):
        radius = math.hypot(factor[k, k], factor[k, k + 1])
        cosine, sine = factor[k, k] / radius, factor[k, k + 1] / radius
        for i in range(k, size - 1):
            x, y = factor[i, k], factor[i, k + 1]
            factor[i, k], factor[i, k + 1] = cosine * x + sine * y, cosine * y - sine * x
