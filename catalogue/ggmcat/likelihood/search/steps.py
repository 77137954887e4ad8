"""Newton's step on K: solved directly, or on a large graph by preconditioned conjugate gradients.

The step X is zero off the graph and solves WXW = W − S on it. On a chordal graph, taken in
a perfect order, there is a closed form in each variable's regression on its later neighbours (Dahl,
Vandenberghe and Roychowdhury 2008, "Covariance selection for nonchordal graphs via chordal
embedding"). That formula, in order of least degree, is the preconditioner on any graph.
"""

import math
from functools import cached_property

import numpy as np

from ggmcat.likelihood.equations import conjugate_gradients, fill_hessian
from ggmcat.linalg.cholesky import cholesky, solve
from ggmcat.linalg.lapack import factorise
from ggmcat.runtime.arrays import Bools, Floats, Ints
from ggmcat.runtime.jit import jit
from ggmcat.runtime.lanes import LANES, load, load_down, padded_zeros, store, zeros

_MAX_ITERATIONS = 300  # of conjugate gradients, for one step
_MOST_FAILURES = 2  # of the iteration, before a fit keeps to direct steps
_ALWAYS_DIRECT = 500  # free entries of K; with so few, iterating gains nothing
_MOST_FOR_A_DIRECT_STEP = 6000  # free entries; their Hessian takes 290 MB
_CRAWLING_DECREMENT = 0.02  # below it, a true Newton step cuts the decrement by far over half
_STRIP = 5 * LANES  # columns of a product at a time, so that they stay in the processor's cache

_kernel = jit(arithmetic="reordered")


@jit(allocates=False, arithmetic="reordered")
def factor_hessian(W: Floats, pairs: Ints, count: int, factor: Floats) -> bool:
    """Factorise the Hessian, which is also the covariance of the sample's entries at the pairs."""
    fill_hessian(W, pairs, count, factor)
    return factorise(factor, count)


@_kernel
def direct_step(S: Floats, W: Floats, pairs: Ints, step: Floats) -> float:
    """Solve WXW = W − S on the free entries. Returns the decrement, infinite on failure."""
    count, decrement = len(pairs), 0.0
    hessian = np.empty((count, count))
    if not factor_hessian(W, pairs, count, hessian):
        return math.inf
    for a in range(count):
        step[a] = W[pairs[a, 0], pairs[a, 1]] - S[pairs[a, 0], pairs[a, 1]]
    solve(hessian, step, count)
    for a in range(count):
        decrement += 2 * step[a] * (W[pairs[a, 0], pairs[a, 1]] - S[pairs[a, 0], pairs[a, 1]])
    return abs(decrement)


class LargeSteps:
    """The Newton steps of one fit, which share their buffers and the preconditioner's layout."""

    def __init__(self, S: Floats, graph: Bools, pairs: Ints) -> None:
        self.S, self.graph, self.pairs = S, graph, pairs
        self.failures, self.decrement = 0, math.inf
        self.is_direct = len(pairs) <= _ALWAYS_DIRECT or len(S) < _STRIP

    def take(self, W: Floats, step: Floats) -> float:
        """As `direct_step`, though only to a digit or two."""
        if self.is_direct:
            return direct_step(self.S, W, self.pairs, step)
        if len(self.pairs) > _MOST_FOR_A_DIRECT_STEP:
            return self._iterate(W, step, _MAX_ITERATIONS)
        # The iteration is given up once it has cost as much as a direct solution would.
        most = min(5 + len(self.pairs) ** 2 // (100 * len(W)), _MAX_ITERATIONS)
        previous, self.decrement = self.decrement, self._iterate(W, step, most)
        # On a long, tight cycle the iteration can end early, and then the steps crawl.
        crawls = previous / 2 < self.decrement < _CRAWLING_DECREMENT
        if crawls or self.decrement == math.inf:
            self.failures += 1
            self.is_direct = crawls or self.failures == _MOST_FAILURES
            self.decrement = direct_step(self.S, W, self.pairs, step)
        return self.decrement

    @cached_property
    def _buffers(self) -> tuple[Ints, Ints, Floats, Floats, Floats]:
        families, sizes = _families(self.graph)
        factors = np.empty((len(sizes), sizes.max(), sizes.max()))
        return families, sizes, factors, np.zeros(self.S.shape), np.zeros(self.S.shape)

    def _iterate(self, W: Floats, step: Floats, most: int) -> float:
        """Returns the decrement, or infinity if so many iterations do not settle it."""
        families, sizes, factors, right_side, solution = self._buffers
        if not _factorise_families(W, families, sizes, factors):
            return math.inf
        i, j = self.pairs.T
        halves, gradient = np.where(i == j, 0.5, 1.0), W[i, j] - self.S[i, j]
        buffers = padded_zeros(len(W) + LANES, _STRIP), padded_zeros(1, len(W))

        def precondition(residual: Floats) -> Floats:
            right_side[i, j] = right_side[j, i] = residual
            solution[i, j] = solution[j, i] = 0.0
            _solve_as_if_chordal(families, sizes, factors, right_side, solution)
            return (solution[i, j] + solution[j, i]) * halves

        def image_of(direction: Floats) -> Floats:
            image = np.empty(len(direction))
            _sandwich(W, self.pairs, direction, image, *buffers)
            return image

        step[:], is_solved = conjugate_gradients(image_of, gradient, most, 0.15, precondition)
        return float(2 * step @ gradient) if is_solved else math.inf


@_kernel
def degrees_of(graph: Bools) -> Ints:
    degrees = np.empty(len(graph), np.int64)
    for i in range(len(graph)):
        degrees[i] = 0
        for j in range(len(graph)):
            degrees[i] += graph[i, j]
    return degrees


@_kernel
def _families(graph: Bools) -> tuple[Ints, Ints]:
    """Remove vertices, least degree first. The family of v is its remaining neighbours, then v."""
    order = len(graph)
    families, sizes = np.empty((order, order), np.int64), np.empty(order, np.int64)
    degrees = degrees_of(graph)
    for v in range(order):
        sizes[v] = 0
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


@jit(allocates=False, arithmetic="reordered")
def _sandwich(
    W: Floats, pairs: Ints, step: Floats, image: Floats, strip: Floats, row: Floats
) -> None:
    """Write WXW at the pairs, which are sorted by row. W is at least a strip wide."""
    order, a = len(W), 0
    while a < len(pairs):
        first = min(pairs[a, 0], order - _STRIP)
        for k in range(order):
            for c in range(0, _STRIP, LANES):
                store(strip, k, c, zeros())
        for b in range(len(pairs)):  # The strip becomes those columns of XW.
            i, j, x = pairs[b, 0], pairs[b, 1], step[b]
            for c in range(0, _STRIP, LANES):
                store(strip, i, c, load(strip, i, c) + x * load(W, j, first + c))
                store(strip, j, c, load(strip, j, c) + x * load(W, i, first + c))
        for c in range(_STRIP):
            for k in range(0, order, LANES):
                store(row, 0, k, load_down(strip, k, c))
            while a < len(pairs) and pairs[a, 0] == first + c:
                total, j = 0.0, pairs[a, 1]
                for k in range(order):
                    total += row[0, k] * W[j, k]
                image[a] = total
                a += 1
