"""The determinant and the inverse of a large, sparse precision matrix.

Variables with few neighbours are eliminated one at a time, fewest first, which costs little.
LAPACK takes the dense core that remains.
"""

import math

import numpy as np

from ggmcat.linalg.cholesky import log_det
from ggmcat.linalg.lapack import factorise, invert_factor
from ggmcat.runtime.arrays import Floats, Ints
from ggmcat.runtime.jit import jit

_MOST_NEIGHBOURS = 40  # of a variable that is eliminated alone


class SparseFactor:
    """The factor of one K after another. `core` is a buffer as large as they are."""

    def __init__(self, core: Floats) -> None:
        self._parts, self._done = (np.empty_like(core), core, np.empty(len(core), np.int64)), 0

    def log_det(self, K: Floats) -> float:
        """Factorise K, and return log det K, or NaN if K is not definite."""
        value, self._done = _eliminate(K, *self._parts)
        return value

    def invert(self, W: Floats) -> None:
        """Write the inverse of the last K, which uses up its factor."""
        _invert(*self._parts, self._done, W)


@jit(arithmetic="reordered")
def _eliminate(K: Floats, rows: Floats, core: Floats, sequence: Ints) -> tuple[float, int]:
    """log det K (NaN if K is not definite), and how many variables were eliminated alone.

    `sequence` lists those first. Each one's row of `rows` is its row of the Schur complement at
    its turn. `core` receives the Cholesky factor of the Schur complement on the others.
    """
    order, total = len(K), 0.0
    degrees, near = np.empty(order, np.int64), np.empty(order, np.int64)
    for i in range(order):
        sequence[i], degree = i, -1
        for j in range(order):
            rows[i, j] = K[i, j]
            degree += K[i, j] != 0.0
        degrees[i] = degree
    done = 0
    while done < order:
        place = done
        for k in range(done, order):
            if degrees[sequence[k]] < degrees[sequence[place]]:
                place = k
        v = sequence[place]
        if degrees[v] > _MOST_NEIGHBOURS:
            break
        if not rows[v, v] > 0.0:
            return math.nan, 0
        sequence[place], sequence[done] = sequence[done], v
        done, total, count = done + 1, total + math.log(rows[v, v]), 0
        for u in range(order):
            near[count] = u
            count += rows[v, u] != 0.0 and u != v
        for a in range(count):
            u, share = near[a], rows[v, near[a]] / rows[v, v]
            rows[u, v] = 0.0
            degrees[u] -= 1
            for b in range(count):
                degrees[u] += rows[u, near[b]] == 0.0
                rows[u, near[b]] -= share * rows[v, near[b]]
    for a in range(order - done):
        for b in range(a + 1):
            core[a, b] = rows[sequence[done + a], sequence[done + b]]
    if not factorise(core, order - done):
        return math.nan, 0
    return total + log_det(core, order - done), done


@jit(allocates=False, arithmetic="reordered")
def _invert(rows: Floats, core: Floats, sequence: Ints, done: int, W: Floats) -> None:
    """Write K⁻¹ from what `_eliminate` left, and use up `core`."""
    order = len(W)
    invert_factor(core, W, order - done)
    for a in range(order - done):
        for b in range(order - done):
            core[a, b] = W[a, b]
    for a in range(order - done):
        for b in range(order - done):
            W[sequence[done + a], sequence[done + b]] = core[a, b]
    # Each variable is a regression on later ones. Its covariances with earlier ones come with them.
    for place in range(done - 1, -1, -1):
        v = sequence[place]
        for k in range(order):
            core[0, k] = 0.0
        for u in range(order):
            if rows[v, u] != 0.0 and u != v:
                share = rows[v, u] / rows[v, v]
                for k in range(order):
                    core[0, k] -= share * W[u, k]
        variance = 1.0
        for later in range(place + 1, order):
            u = sequence[later]
            W[v, u] = W[u, v] = core[0, u]
            variance -= rows[v, u] * core[0, u]
        W[v, v] = variance / rows[v, v]
