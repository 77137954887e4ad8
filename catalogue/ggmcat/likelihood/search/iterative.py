"""Newton's step on a large graph, by preconditioned conjugate gradients.

The step X is zero off the graph and solves WXW = W − S on it. On a chordal graph, taken in
a perfect order, there is a closed form in each variable's regression on its later neighbours (Dahl,
Vandenberghe and Roychowdhury 2008, "Covariance selection for nonchordal graphs via chordal
embedding"). That formula, in order of least degree, is the preconditioner on any graph.
"""

import math

import numpy as np

from ggmcat.likelihood.cholesky import cholesky, solve
from ggmcat.runtime.arrays import Bools, Floats, Ints
from ggmcat.runtime.jit import jit

_MAX_STEPS = 300
MOST_FOR_A_DIRECT_STEP = 6000  # entries, whose Hessian takes 290 MB
_COLUMNS = 64  # of a product at a time, so that it stays in the processor's cache

_kernel = jit(arithmetic="reordered")


def iterative_step(S: Floats, W: Floats, graph: Bools, pairs: Ints, step: Floats) -> float:
    """Write the step, to a digit or two, as `newton` holds it. Returns the squared decrement.

    If the iteration is unfinished once it has cost as much as a direct solution would, that is NaN.
    If the graph is too large for a direct solution, it is infinite.
    """
    has_alternative = len(pairs) <= MOST_FOR_A_DIRECT_STEP
    steps = (
        min(5 + len(pairs) ** 2 // (100 * len(W)), _MAX_STEPS) if has_alternative else _MAX_STEPS
    )
    families, sizes = _families(graph)
    factors = np.empty((len(W), sizes.max(), sizes.max()))
    if not _factorise_families(W, families, sizes, factors):
        return math.inf
    i, j = pairs.T
    halves, residual = np.where(i == j, 0.5, 1.0), W[i, j] - S[i, j]
    right_side, solution = np.zeros_like(W), np.zeros_like(W)
    step[:], direction, decrement, previous = 0.0, np.zeros(len(pairs)), 0.0, math.inf
    for _ in range(steps):
        right_side[i, j] = right_side[j, i] = residual
        solution[i, j] = solution[j, i] = 0.0
        _solve_as_if_chordal(families, sizes, factors, right_side, solution)
        guess = (solution[i, j] + solution[j, i]) * halves
        size = residual @ guess
        if 2 * size <= 0.15 * decrement:  # the left side is about the most that remains to gain
            return decrement
        direction = guess + size / previous * direction
        image = _sandwich(W, pairs, direction)
        if not (curvature := direction @ image) > 0:
            break
        step += size / curvature * direction
        residual -= size / curvature * image
        decrement, previous = decrement + 2 * size**2 / curvature, size
    return math.nan if has_alternative else math.inf


@_kernel
def _families(graph: Bools) -> tuple[Ints, Ints]:
    """Remove vertices, least degree first. Row v lists v's remaining neighbours, and then v."""
    order = len(graph)
    families, sizes = np.empty((order, order), np.int64), np.empty(order, np.int64)
    degrees = np.empty(order, np.int64)
    for v in range(order):
        degrees[v], sizes[v] = 0, 0
        for u in range(order):
            degrees[v] += graph[v, u]
    for _ in range(order):
        v = 0
        for u in range(order):
            v = u if degrees[u] < degrees[v] else v
        for u in range(order):
            if graph[v, u] and not sizes[u]:
                families[v, sizes[v]] = u
                sizes[v] += 1
                degrees[u] -= 1
        families[v, sizes[v]], degrees[v] = v, order
        sizes[v] += 1
    return families, sizes


@_kernel
def _factorise_families(W: Floats, families: Ints, sizes: Ints, factors: Floats) -> bool:
    for v in range(len(W)):
        for a in range(sizes[v]):
            for b in range(a + 1):
                factors[v, a, b] = W[families[v, a], families[v, b]]
        if not cholesky(factors[v], sizes[v]):
            return False
    return True


@_kernel
def _solve_as_if_chordal(
    families: Ints, sizes: Ints, factors: Floats, R: Floats, half: Floats
) -> None:
    """Add to `half` the T for which X = T + Tᵀ solves WXW = R on a chordal graph.

    With A the inverse of W on a family and a its last column, that family adds
    (A R a − a (aᵀRa) / 2a_v) aᵀ / a_v to T.
    """
    last, moved = np.empty(len(R)), np.empty(len(R))
    for v in range(len(R)):
        size, members, factor = sizes[v], families[v], factors[v]
        for a in range(size):
            last[a] = a == size - 1
        solve(factor, last, size)
        quadratic = 0.0
        for a in range(size):
            moved[a] = 0.0
            for b in range(size):
                moved[a] += R[members[a], members[b]] * last[b]
            quadratic += last[a] * moved[a]
        solve(factor, moved, size)
        for a in range(size):
            weight = (moved[a] - last[a] * quadratic / (2 * last[size - 1])) / last[size - 1]
            for b in range(size):
                half[members[a], members[b]] += weight * last[b]


@_kernel
def _sandwich(W: Floats, pairs: Ints, step: Floats) -> Floats:
    """WXW at the pairs, which are sorted by row."""
    order, image, a = len(W), np.empty(len(pairs)), 0
    columns, product = np.empty((order, _COLUMNS)), np.empty((order, _COLUMNS))
    row = np.empty(order)
    for first in range(0, order, _COLUMNS):
        width = min(_COLUMNS, order - first)
        for k in range(order):
            for c in range(width):  # numba vectorises only what it knows not to count from the end
                columns[k, c], product[k, c] = W[k, np.uint64(first + c)], 0.0
        for b in range(len(pairs)):
            i, j, x = pairs[b, 0], pairs[b, 1], step[b]
            for c in range(width):
                product[i, c] += x * columns[j, c]
            for c in range(width):
                product[j, c] += x * columns[i, c]
        for c in range(width):
            for k in range(order):
                row[k] = product[k, c]
            while a < len(pairs) and pairs[a, 0] == first + c:
                total, j = 0.0, pairs[a, 1]
                for k in range(order):
                    total += row[k] * W[j, k]
                image[a] = total
                a += 1
    return image
