"""The MLE on a graph that differs a little from the last one, by Newton's method on K.

`likelihood.mle` starts from a completion of S, which is hard to find when an edge has just been
added. Here any positive definite K is a start, so each fit begins where the last one ended.
It stops only on a proof that the MLE exists: the inverse of K, with its entries on the graph set to
those of S, must be positive definite.
"""

import math

import numpy as np

from ggmcat.likelihood.cholesky import log_det, solve
from ggmcat.likelihood.completion import fill_hessian
from ggmcat.likelihood.covariance import SINGULAR
from ggmcat.likelihood.lapack import factorise, invert_factor
from ggmcat.runtime.arrays import Bools, Floats, Ints
from ggmcat.runtime.jit import interpreted, jit

_MAX_STEPS = 60
_MAX_GRADIENT_STEPS = 200
_MOST_SOLVED_DIRECTLY = 1000  # entries of K; more are left to conjugate gradients
_LARGEST_PRECISION = 1e9  # on the correlation scale; past it K is taken to grow without bound
_SAFE_DECREMENT = 0.1  # squared; below it a full step always lowers the loss

_kernel = jit(arithmetic="reordered")
_leaf = jit(allocates=False, arithmetic="reordered")


def fit_graph(
    S: Floats, graph: Bools, K: Floats, tolerance: float = 1e-6, *, repeated: bool = False
) -> Floats | None:
    """`refit`, from Python: overwrite K with the MLE and return its inverse, or else None."""
    W = np.empty_like(K)
    run = refit if repeated else interpreted(refit, ())
    return W if run(S, graph, K, W, tolerance) < math.inf else None


@jit
def refit(S: Floats, graph: Bools, K: Floats, W: Floats, tolerance: float) -> float:
    """Overwrite K with the MLE on a graph and W with its inverse, and return the loss there.

    S is a correlation matrix. The last step is the first whose squared decrement is within the
    tolerance. The loss is infinite if there is no MLE, or none that rounding lets us reach.
    """
    order = len(S)
    pairs = free_entries(graph)
    factor, step = np.empty((order, order)), np.empty(len(pairs))
    _drop_other_entries(K, graph)
    loss, decrement, previous = _loss(S, K, factor), math.inf, math.inf
    for _ in range(_MAX_STEPS):
        if loss == math.inf:
            break
        invert_factor(factor, W, order)
        is_rounding = previous / 2 < decrement < 1e-9
        if (decrement <= tolerance or is_rounding) and _is_completion(S, W, pairs, factor):
            return loss
        previous = decrement
        if len(pairs) <= _MOST_SOLVED_DIRECTLY:
            decrement = _direct_step(S, W, pairs, step)
        else:
            decrement = _iterative_step(S, K, W, pairs, step)
        if not decrement < math.inf:
            break
        length, before = 1.0, loss
        _move(K, pairs, step, length)
        loss = _loss(S, K, factor)
        while decrement > _SAFE_DECREMENT and loss > before - 0.1 * length * decrement:
            length /= 2
            if length < 1e-9:
                return math.inf
            _move(K, pairs, step, -length)
            loss = _loss(S, K, factor)
    return math.inf


@_kernel
def free_entries(graph: Bools) -> Ints:
    """The entries (i, j) of K that a graph leaves free, with i ≥ j: its edges and the diagonal."""
    count = len(graph)
    for i in range(len(graph)):
        for j in range(i):
            count += graph[i, j]
    pairs = np.empty((count, 2), np.int64)
    count = 0
    for i in range(len(graph)):
        for j in range(i + 1):
            if i == j or graph[i, j]:
                pairs[count, 0], pairs[count, 1] = i, j
                count += 1
    return pairs


@_leaf
def _drop_other_entries(K: Floats, graph: Bools) -> None:
    """Make K zero off the graph. Each change is semidefinite, so K stays definite."""
    for i in range(len(K)):
        for j in range(i):
            if K[i, j] != 0.0 and not graph[i, j]:
                balance = math.sqrt(K[i, i] / K[j, j])
                K[i, i] += abs(K[i, j]) * balance
                K[j, j] += abs(K[i, j]) / balance
                K[i, j] = K[j, i] = 0.0


@_leaf
def _loss(S: Floats, K: Floats, factor: Floats) -> float:
    """tr(SK) − log det K, with K's Cholesky factor left in `factor`; infinite if K is unfit."""
    trace = 0.0
    for i in range(len(K)):
        if not K[i, i] < _LARGEST_PRECISION:
            return math.inf
        for j in range(len(K)):
            trace += S[i, j] * K[i, j]
            factor[i, j] = K[i, j]
    return trace - log_det(factor, len(K)) if factorise(factor, len(K)) else math.inf


@_leaf
def _move(K: Floats, pairs: Ints, step: Floats, length: float) -> None:
    """Add length·X to K. A step stands for X = T + Tᵀ, where T holds it at the pairs."""
    for a in range(len(pairs)):
        K[pairs[a, 0], pairs[a, 1]] += length * step[a]
        K[pairs[a, 1], pairs[a, 0]] += length * step[a]


@_leaf
def _is_completion(S: Floats, W: Floats, pairs: Ints, factor: Floats) -> bool:
    for i in range(len(W)):
        for j in range(i + 1):
            factor[i, j] = W[i, j]
        factor[i, i] = S[i, i] - 10 * SINGULAR
    for a in range(len(pairs)):
        if pairs[a, 0] != pairs[a, 1]:
            factor[pairs[a, 0], pairs[a, 1]] = S[pairs[a, 0], pairs[a, 1]]
    return factorise(factor, len(W))


@_kernel
def _direct_step(S: Floats, W: Floats, pairs: Ints, step: Floats) -> float:
    """Solve WXW = W − S on the free entries. Returns the squared decrement, infinite on failure."""
    count, decrement = len(pairs), 0.0
    hessian = np.empty((count, count))
    fill_hessian(W, pairs, count, hessian)
    if not factorise(hessian, count):
        return math.inf
    for a in range(count):
        step[a] = W[pairs[a, 0], pairs[a, 1]] - S[pairs[a, 0], pairs[a, 1]]
    solve(hessian, step, count)
    for a in range(count):
        decrement += 2 * step[a] * (W[pairs[a, 0], pairs[a, 1]] - S[pairs[a, 0], pairs[a, 1]])
    return abs(decrement)


@_kernel
def _iterative_step(S: Floats, K: Floats, W: Floats, pairs: Ints, step: Floats) -> float:
    """The same step to a digit or two, by conjugate gradients.

    On the complete graph the solution of WXW = R would be KRK, which is the preconditioner.
    """
    count = len(pairs)
    residual, direction, image = np.empty(count), np.empty(count), np.empty(count)
    product = np.empty((len(K), len(K)))
    for a in range(count):
        residual[a] = W[pairs[a, 0], pairs[a, 1]] - S[pairs[a, 0], pairs[a, 1]]
        step[a] = direction[a] = 0.0
    decrement, previous = 0.0, math.inf
    for done in range(1, _MAX_GRADIENT_STEPS):
        _sandwich(K, pairs, residual, 0.5, product, image)
        size, curvature = 0.0, 0.0
        for a in range(count):
            size += residual[a] * image[a]
        for a in range(count):
            direction[a] = image[a] + size / previous * direction[a]
        _sandwich(W, pairs, direction, 1.0, product, image)
        for a in range(count):
            curvature += direction[a] * image[a]
        if not curvature > 0.0:
            break
        for a in range(count):
            step[a] += size / curvature * direction[a]
            residual[a] -= size / curvature * image[a]
        gain, previous = 2 * size * size / curvature, size
        decrement += gain
        if done * gain <= 0.1 * decrement:  # as many steps again would add a tenth at most
            break
    return decrement


@_leaf
def _sandwich(
    M: Floats, pairs: Ints, step: Floats, diagonal_weight: float, product: Floats, out: Floats
) -> None:
    """MXM at the pairs, for a step X. The diagonal is weighted on the way in and on the way out."""
    order = len(M)
    for i in range(order):
        for k in range(order):
            product[i, k] = 0.0
    for a in range(len(pairs)):
        i, j = pairs[a, 0], pairs[a, 1]
        x = step[a] * (diagonal_weight if i == j else 1.0)
        for k in range(order):
            product[i, k] += x * M[j, k]
        for k in range(order):
            product[j, k] += x * M[i, k]
    for i in range(order):
        for k in range(i):
            product[i, k], product[k, i] = product[k, i], product[i, k]
    for a in range(len(pairs)):
        i, j = pairs[a, 0], pairs[a, 1]
        total = 0.0
        for k in range(order):
            total += product[i, k] * M[j, k]
        out[a] = total * (diagonal_weight if i == j else 1.0)
