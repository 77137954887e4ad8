"""A Gibbs sampler for the G-Wishart(δ, D) distribution on a fixed graph, a column at a time.

Take a vertex j with neighbours γ, and let Σ′ be the inverse of K without row and column j. Given
the rest of K, the column K_γj is normal with precision A = D_jj Σ′_γγ and mean −A⁻¹ D_γj, and the
Schur complement of K_jj is an independent χ² on δ degrees of freedom, divided by D_jj.

The chain keeps Σ = K⁻¹ by one update of rank two for each column, so a sweep costs p³. Rounding
does not build up, because each update rebuilds one whole row of the matrix that Σ inverts.
"""

import math
from typing import NamedTuple, Self

import numpy as np
from numpy.random import Generator

from ggmcat.runtime.arrays import Bools, Floats, Ints
from ggmcat.runtime.jit import jit
from ggmcat.runtime.progress import progress

_OPERATIONS_A_CALL = 4e8  # keeps a call short, so that Ctrl-C is heard
_SMALLEST_CHI_SQUARE = 1e-10  # a smaller draw, seen only if δ < 2, would leave no digits of Σ′


class Draw(NamedTuple):
    """A draw K from a G-Wishart distribution, which `redraw_column` changes in place."""

    precision: Floats
    """K, which is only written: a sweep fills all of it."""
    covariance: Floats
    """Σ = K⁻¹."""
    scale: Floats
    """The distribution's D."""


class ColumnScratch(NamedTuple):
    """The working arrays of `redraw_column`."""

    neighbours: Ints
    """γ, which the caller lists here first."""
    factor: Floats
    """The Cholesky factor L of Σ′_γγ, with 1/L_aa on its diagonal."""
    old: Floats
    new: Floats
    """Σ′ = Σ − old oldᵀ, and the updated Σ is Σ′ + new newᵀ."""
    column: Floats
    """Lᵀ K_γj, whose entries are independent."""

    @classmethod
    def empty(cls, order: int) -> Self:
        return cls(np.zeros(order, np.int64), np.zeros((order, order)), *np.zeros((3, order)))


class GibbsChains:
    """One chain for each of a stack of `graphs`, which are symmetric matrices.

    Its K starts at the matrix given in `precisions`, and tends to the G-Wishart(`delta`, `scale`).
    """

    def __init__(
        self, graphs: Bools, precisions: Floats, delta: float, scale: Floats, rng: Generator
    ) -> None:
        self.graphs, self.covariances = graphs.astype(np.uint8, "C"), symmetric_inverse(precisions)
        self.delta, self.scale, self.rng = delta, np.ascontiguousarray(scale, float), rng
        order, degrees = len(scale), graphs.sum(axis=-1, dtype=float)
        self.sweep_work = len(graphs) * (order**3 + 2000 * order) + (degrees**3).sum()

    def draws(self, size: int, thin: int = 1) -> Floats:
        """[chain, draw]: run `size` times `thin` sweeps, and keep K after every `thin` of them."""
        count, order = self.graphs.shape[:2]
        draws, scratch = np.empty((count, size, order, order)), ColumnScratch.empty(order)
        stack = Draw(draws, self.covariances, self.scale)
        step = max(1, int(_OPERATIONS_A_CALL / self.sweep_work))
        for start in range(0, size * thin, step):
            if start:
                progress("Gibbs sweeps", start, size * thin)
            chi2 = self.rng.chisquare(self.delta, (count, min(step, size * thin - start), order))
            places = np.arange(start, start + chi2.shape[1]) // thin
            _sweeps(stack, self.graphs, places, chi2.clip(_SMALLEST_CHI_SQUARE), self.rng, scratch)
        return draws


def symmetric_inverse(matrices: Floats) -> Floats:
    """`redraw_column` reads rows of Σ in place of columns, so the two must not differ at all."""
    inverses = np.linalg.inv(matrices)
    return np.ascontiguousarray(inverses + inverses.mT) / 2


@jit
def _sweeps(
    stack: Draw, graphs: Ints, places: Ints, chi2: Floats, rng: Generator, scratch: ColumnScratch
) -> None:
    """Redraw a column for each of `chi2`, [chain, sweep, column]. K goes to its sweep's place."""
    for chain, graph in enumerate(graphs):
        for sweep, place in enumerate(places):
            draw = Draw(stack.precision[chain, place], stack.covariance[chain], stack.scale)
            for j in range(len(graph)):
                degree = list_neighbours(graph, j, scratch.neighbours)
                redraw_column(draw, j, degree, chi2[chain, sweep, j], rng, scratch)


@jit(allocates=False, inline=True)
def list_neighbours(adjacency: Ints, j: int, neighbours: Ints) -> int:
    """Write j's neighbours at the start of `neighbours`, and return their number."""
    degree = 0
    for i in range(len(adjacency)):
        neighbours[degree] = i
        degree += adjacency[j, i]
    return degree


@jit(allocates=False, arithmetic="fused")
def redraw_column(
    draw: Draw, j: int, degree: int, chi2: float, rng: Generator, scratch: ColumnScratch
) -> None:
    """Draw row and column j of K, given j's `degree` neighbours in `scratch`, and update Σ."""
    precision, covariance, scale = draw
    neighbours, factor, old, new, column = scratch
    order = len(covariance)
    root = 1 / math.sqrt(covariance[j, j])
    for i in range(order):
        old[i], new[i] = covariance[j, i] * root, 0.0

    # Factor Σ′_γγ, and solve for the mean on the way.
    spread = 1 / math.sqrt(scale[j, j])
    for a in range(degree):
        i = neighbours[a]
        mean = -scale[j, i] * spread * spread
        for b in range(a + 1):
            total = covariance[i, neighbours[b]] - old[i] * old[neighbours[b]]
            for c in range(b):
                total -= factor[a, c] * factor[b, c]
            if b < a:
                factor[a, b] = total * factor[b, b]
                mean -= factor[a, b] * column[b]
            else:
                factor[a, a] = 1 / math.sqrt(total)
        column[a] = mean * factor[a, a]
    schur = chi2 * spread * spread
    diagonal = schur
    for a in range(degree):
        column[a] += spread * rng.standard_normal()
        diagonal += column[a] * column[a]

    for i in range(order):
        precision[i, j] = precision[j, i] = 0.0
    precision[j, j] = diagonal
    root, overlap = 1 / math.sqrt(schur), 0.0
    for a in range(degree - 1, -1, -1):
        i, entry = neighbours[a], column[a] * factor[a, a]
        for b in range(a):
            column[b] -= factor[a, b] * entry
        precision[i, j] = precision[j, i] = entry
        overlap += entry * root * old[i]
        for k in range(order):
            new[k] += entry * root * covariance[i, k]
    for k in range(order):
        new[k] -= overlap * old[k]  # now new = Σ′ K_·j / √schur

    for i in range(order):
        gain, loss = new[i], old[i]
        for k in range(order):
            covariance[i, k] += gain * new[k] - loss * old[k]
    for i in range(order):
        covariance[i, j] = covariance[j, i] = -new[i] * root
    covariance[j, j] = root * root
