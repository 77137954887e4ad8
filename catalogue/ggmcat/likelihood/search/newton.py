"""The MLE on a graph that differs a little from the last one, by Newton's method on K.

The other solver starts from a completion of S, which is hard to find when an edge has just been
added. Here any positive definite K is a start, so each fit begins where the last one ended. It
stops only on a proof that the MLE exists: the inverse of K, with its entries on the graph set to
those of S, must be positive definite.

The decrement of a step is twice the fall in the loss that Newton's quadratic model predicts.
"""

import math

import numpy as np

from ggmcat.likelihood.search.steps import LargeSteps, direct_step
from ggmcat.linalg.cholesky import log_det
from ggmcat.linalg.covariance import SINGULAR
from ggmcat.linalg.lapack import factorise, invert_factor
from ggmcat.linalg.sparse_factor import SparseFactor
from ggmcat.runtime.arrays import Bools, Floats, Ints
from ggmcat.runtime.jit import interpreted, jit

TO_ROUNDING = 1e-20
"""With this tolerance a fit goes on until rounding stops its progress."""

_MAX_TRIES = 150  # steps, and halvings of a step
_LARGEST_DENSE = 40  # variables; with more, sparse factors and iterative steps are faster
_LARGEST_PRECISION = 1e9  # on the correlation scale; past it K is taken to grow without bound
_SAFE_DECREMENT = 0.1  # below it a full step always lowers the loss

# Dropping edges can leave K indefinite. Raising its diagonal by a known amount mends that, but less
# usually does. So that amount is added in six parts, each twice the last, which sum to the whole.
_FIRST_PART = 1 / (2**6 - 1)

_kernel = jit(arithmetic="reordered")
_leaf = jit(allocates=False, arithmetic="reordered")


def largeness(order: int) -> bool | None:
    """True, or None for a small problem: numba then leaves out the code for large ones."""
    return order > _LARGEST_DENSE or None


def fit_precision(S: Floats, graph: Bools, K: Floats, tolerance: float) -> Floats | None:
    """`refit`, from Python: overwrite K with the MLE and return its inverse, or else None."""
    W, large = np.linalg.inv(K).astype(float), largeness(len(S))
    run = interpreted(refit, ()) if large else refit
    return W if run(S, graph, K, W, tolerance, large) < math.inf else None


@_kernel
def refit(
    S: Floats, graph: Bools, K: Floats, W: Floats, tolerance: float, large: bool | None
) -> float:
    """Turn K and W = K⁻¹ into the MLE on a graph and its inverse, and return the loss there.

    S is a correlation matrix, and the loss is tr(SK) − log det K. It is infinite if there is no
    MLE, or none that rounding lets us reach. The last step is the first whose decrement is
    within the tolerance. A `large` problem needs this function to be `interpreted`.
    """
    order, pairs = len(S), free_entries(graph)
    factor, step = np.empty((order, order)), np.empty(len(pairs))
    if large is not None:
        sparse, steps = SparseFactor(factor), LargeSteps(S, graph, pairs)
    _open_new_edges(S, pairs, K, W)
    _drop_other_entries(K, W, graph, pairs, step)
    before = math.inf  # the loss before the last step
    decrement, previous, length = math.inf, math.inf, 1.0
    part = _FIRST_PART
    for _ in range(_MAX_TRIES):
        determinant = _dense_log_det(K, factor) if large is None else sparse.log_det(K)
        loss = _trace(S, K, pairs) - determinant
        if math.isnan(loss) and before == math.inf and part < 1:
            _move(K, pairs, step, part)  # No step is taken yet, so `step` still holds that amount.
            part *= 2
            continue
        if _SAFE_DECREMENT < decrement < math.inf and not loss <= before - length * decrement / 10:
            length /= 2  # The step gained too little, so half of it is taken back.
            _move(K, pairs, step, -length)
            continue
        if not (loss < math.inf and _largest_entry(K) < _LARGEST_PRECISION):
            break

        if large is None:
            invert_factor(factor, W, order)
        else:
            sparse.invert(W)
        is_rounding = previous / 2 < decrement < 1e-9
        if (decrement <= tolerance or is_rounding) and _is_completion(S, W, pairs, factor):
            return loss
        previous = decrement
        decrement = direct_step(S, W, pairs, step) if large is None else steps.take(W, step)
        if not decrement < math.inf:
            break
        before, length = loss, min(1.0, 4 * length) if decrement > _SAFE_DECREMENT else 1.0
        _move(K, pairs, step, length)
    return math.inf


@_kernel
def free_entries(graph: Bools) -> Ints:
    """The entries (i, j) of K that a graph leaves free, with i ≥ j: its edges and the diagonal."""
    pairs, count = np.empty((len(graph) * (len(graph) + 1) // 2, 2), np.int64), 0
    for i in range(len(graph)):
        for j in range(i + 1):
            if i == j or graph[i, j]:
                pairs[count, 0], pairs[count, 1] = i, j
                count += 1
    return pairs[:count]


@_kernel
def _drop_other_entries(K: Floats, W: Floats, graph: Bools, pairs: Ints, repair: Floats) -> None:
    """Make K zero off the graph, and move its diagonal so as to disturb the fit least.

    K may then be indefinite. `repair` receives a step on the diagonal that is sure to mend that.
    """
    extra = np.empty(len(K))
    for i in range(len(K)):
        extra[i] = 0.0
        for j in range(i):
            if K[i, j] != 0.0 and not graph[i, j]:
                shift = 2 * K[i, j] * W[i, j] / (1 + W[i, j] ** 2)
                for v in (i, j):
                    K[v, v] += shift
                    extra[v] += abs(K[i, j]) - shift
                K[i, j] = K[j, i] = 0.0
    for a in range(len(pairs)):
        repair[a] = extra[pairs[a, 0]] / 2 if pairs[a, 0] == pairs[a, 1] else 0.0


@_kernel
def _open_new_edges(S: Floats, pairs: Ints, K: Floats, W: Floats) -> None:
    """Match S on each strong new edge in turn, by a step of iterative proportional scaling.

    That is exact for an edge that closes no cycle, where Newton's method would take many steps.
    """
    first, second = np.empty(len(S)), np.empty(len(S))
    for a in range(len(pairs)):
        i, j = pairs[a, 0], pairs[a, 1]
        s, p, q, w = S[i, j], W[i, i], W[j, j], W[i, j]
        fitted, observed = p * q - w * w, 1.0 - s * s  # the determinants of the two 2 × 2 blocks
        if K[i, j] != 0.0 or (s - w) ** 2 < 0.05 * fitted or observed < 1 / _LARGEST_PRECISION:
            continue
        K[i, i] += 1 / observed - q / fitted
        K[j, j] += 1 / observed - p / fitted
        K[i, j] = K[j, i] = w / fitted - s / observed
        for k in range(len(S)):  # each variable's regression on the pair stays as it is
            first[k] = (q * W[i, k] - w * W[j, k]) / fitted
            second[k] = (p * W[j, k] - w * W[i, k]) / fitted
        for k in range(len(S)):
            x = (1 - p) * first[k] + (s - w) * second[k]
            y = (s - w) * first[k] + (1 - q) * second[k]
            if x != 0.0 or y != 0.0:
                for m in range(len(S)):
                    W[k, m] += x * first[m] + y * second[m]


@_leaf
def _trace(S: Floats, K: Floats, pairs: Ints) -> float:
    """tr(SK), for a K that is zero off the pairs."""
    total = 0.0
    for a in range(len(pairs)):
        i, j = pairs[a, 0], pairs[a, 1]
        total += S[i, j] * K[i, j] * (1 if i == j else 2)
    return total


@_leaf
def _largest_entry(K: Floats) -> float:
    largest = 0.0
    for i in range(len(K)):
        largest = max(largest, K[i, i])
    return largest


@_leaf
def _dense_log_det(K: Floats, factor: Floats) -> float:
    """log det K, or NaN if K is not definite. Its Cholesky factor is left in `factor`."""
    for i in range(len(K)):
        for j in range(i + 1):
            factor[i, j] = K[i, j]
    return log_det(factor, len(K)) if factorise(factor, len(K)) else math.nan


@_leaf
def _move(K: Floats, pairs: Ints, step: Floats, length: float) -> None:
    """Add length·X to K. A step stands for X = T + Tᵀ, where T holds it at the pairs."""
    for a in range(len(pairs)):
        K[pairs[a, 0], pairs[a, 1]] += length * step[a]
        K[pairs[a, 1], pairs[a, 0]] += length * step[a]


@_leaf
def _is_completion(S: Floats, W: Floats, pairs: Ints, factor: Floats) -> bool:
    """Whether W is safely definite once its entries at the pairs are set to those of S."""
    for i in range(len(W)):
        for j in range(i + 1):
            factor[i, j] = W[i, j]
        factor[i, i] = S[i, i] - 10 * SINGULAR
    for a in range(len(pairs)):
        if pairs[a, 0] != pairs[a, 1]:
            factor[pairs[a, 0], pairs[a, 1]] = S[pairs[a, 0], pairs[a, 1]]
    return factorise(factor, len(W))
