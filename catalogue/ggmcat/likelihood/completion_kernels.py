"""The kernels of positive definite completion.

The completion of a matrix on a graph keeps the diagonal and the edges, and gives the missing
entries the values that maximise the determinant. Its inverse is then zero on the missing entries.
`completion.pd_completion` is the checked entry point, for any size.
"""

import math

import numpy as np

from ggmcat.linalg.cholesky import cholesky, invert, solve
from ggmcat.runtime.arrays import Bools, Floats, Ints
from ggmcat.runtime.jit import jit

_MAX_STEPS = 300
FULL_STEP = 0.3
"""The Newton decrement below which full steps are safe, and converge quadratically."""


@jit
def complete(matrix: Floats, adjacency: Bools) -> bool:
    """Overwrite a positive definite matrix with its completion; False if that did not converge.

    Newton's method on the m missing entries costs m³ a step, so this is for small graphs. Far from
    the answer its steps must be short, so sweeps, which `regress` each vertex in turn, go first.
    """
    order = len(matrix)
    pairs, missing = np.empty((order * order // 2 + 1, 2), np.int64), 0
    for i in range(order):
        for j in range(i):
            pairs[missing, 0], pairs[missing, 1] = i, j
            missing += not adjacency[i, j]
    size = max(order, missing)
    factor, precision = np.empty((size, size)), np.empty((order, order))
    step, neighbours = np.empty(size), np.empty(order, np.int64)
    previous = math.inf
    for _ in range(_MAX_STEPS):
        if previous > FULL_STEP:
            for vertex in range(order):
                regress(matrix, adjacency, vertex, factor, step, neighbours)
        for i in range(order):
            for j in range(i + 1):
                factor[i, j] = matrix[i, j]
        if not cholesky(factor, order):
            return False
        invert(factor, precision, order)
        decrement = _newton_step(precision, pairs, missing, factor, step)
        if decrement < math.inf:
            length = 1.0 if decrement < FULL_STEP else 1.0 / (1.0 + decrement)
            for a in range(missing):
                i, j = pairs[a, 0], pairs[a, 1]
                matrix[i, j] = matrix[j, i] = matrix[i, j] + length * step[a]
        if settled(decrement, previous):
            return True
        previous = decrement
    return False


@jit(allocates=False)
def settled(decrement: float, previous: float) -> bool:
    """Whether Newton's method is done: the decrement is tiny, or small and no longer falls."""
    return decrement < 1e-7 or previous / 2 < decrement < 1e-3


@jit(allocates=False)
def regress(
    matrix: Floats, adjacency: Bools, vertex: int, factor: Floats, weights: Floats, neighbours: Ints
) -> float:
    """Maximise the determinant over one vertex's missing entries; the last three are buffers.

    The best values are those implied by regressing the vertex on its neighbours. Returns the
    residual variance, or 0 with no change if the neighbours' block is singular.
    """
    degree = 0
    for i in range(len(matrix)):
        neighbours[degree] = i
        degree += adjacency[vertex, i] and i != vertex
    for a in range(degree):
        weights[a] = matrix[vertex, neighbours[a]]
        for b in range(a + 1):
            factor[a, b] = matrix[neighbours[a], neighbours[b]]
    if not cholesky(factor, degree):
        return 0.0
    solve(factor, weights, degree)
    implied = factor[0]  # The factor is no longer needed. Summing whole rows is the fastest.
    for i in range(len(matrix)):
        implied[i] = 0.0
    for a in range(degree):
        row, weight = matrix[neighbours[a]], weights[a]
        for i in range(len(matrix)):
            implied[i] += row[i] * weight
    for i in range(len(matrix)):
        if i != vertex and not adjacency[vertex, i]:
            matrix[i, vertex] = matrix[vertex, i] = implied[i]
    return matrix[vertex, vertex] - implied[vertex]


@jit(allocates=False)
def fill_hessian(matrix: Floats, pairs: Ints, count: int, hessian: Floats) -> None:
    """The lower triangle of the map X ↦ matrix·X·matrix, on symmetric X free only at `pairs`."""
    for a in range(count):
        i, j = pairs[a, 0], pairs[a, 1]
        for b in range(a + 1):
            k, m = pairs[b, 0], pairs[b, 1]
            hessian[a, b] = matrix[i, k] * matrix[j, m] + matrix[i, m] * matrix[j, k]


@jit(allocates=False)
def _newton_step(
    precision: Floats, pairs: Ints, missing: int, hessian: Floats, step: Floats
) -> float:
    """Write the Newton step of log det, and return its decrement: infinite if there is none."""
    fill_hessian(precision, pairs, missing, hessian)
    if not cholesky(hessian, missing):
        return math.inf
    for a in range(missing):
        step[a] = precision[pairs[a, 0], pairs[a, 1]]
    solve(hessian, step, missing)
    gain = 0.0
    for a in range(missing):
        gain += step[a] * precision[pairs[a, 0], pairs[a, 1]]
    return math.sqrt(2.0 * abs(gain))
