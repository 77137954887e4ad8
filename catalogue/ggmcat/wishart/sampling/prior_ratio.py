"""The ratio of the prior constants C_G(δ, I) / C_{G+ij}(δ, I), which the odds of an edge need.

The ratio is the density of K_ij at 0 under the prior on G + ij. Given K without i and j, that
entry is a sum of products of independent standard normals: δ + 1 with weight 1, and one for each
canonical correlation ρ between the neighbours of i and those of j. Each of the d common neighbours
gives ρ = 1. If the other ρ were 0, the ratio would be the usual approximation

    Γ((δ + d)/2) / (2 √π Γ((δ + d + 1)/2)).

By Fourier inversion they multiply it by the *discount* h = E ∏ (1 + ρ² t²)^(−1/2), where t has a
density proportional to (1 + t²)^(−(δ + d + 1)/2). So the ratio is exactly the approximation times
the harmonic mean of h under the prior on G. At δ = 3, h varies by only about 4% from draw to draw,
so one draw can stand for the mean. It lies between 1 and its value when every ρ is 1.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from ggmcat.runtime.arrays import Floats, Ints
from ggmcat.runtime.jit import jit
from ggmcat.wishart.closed_forms import approximate_ratio

_NEGLIGIBLE_WEIGHT = 2e-4  # a node with less weight is not worth its determinant


class EdgePrior(NamedTuple):
    """All that the kernels know of the prior: an edge's odds are `odds` × `ratios` × `discount`."""

    odds: Floats
    """[k]: the prior odds of an edge when the graph has k others."""
    ratios: Floats
    """[d]: the approximate ratio of the constants, for a pair with d common neighbours."""
    quadrature: Floats
    """[d, node]: t² and its weight in the mean h. Unused nodes have weight 0."""

    @classmethod
    def of(cls, odds: Floats, delta: float, order: int) -> Self:
        """The quadrature is the trapezoid rule in x, where t = sinh x."""
        ratios = np.array([approximate_ratio(delta, common) for common in range(order)])
        degrees = delta + np.arange(order)[:, None]
        points = np.arange(16) * 1.2 / np.sqrt(degrees + 2)
        weights = np.cosh(points) ** -degrees
        weights[weights < _NEGLIGIBLE_WEIGHT] = 0
        weights[:, 0] /= 2
        weights /= weights.sum(axis=1, keepdims=True)
        return cls(odds, ratios, np.stack([np.sinh(points) ** 2, weights], axis=2))


class DiscountScratch(NamedTuple):
    """The working arrays of `discount`."""

    vertices: Ints
    """i and j, their common neighbours, the other neighbours of i, and then those of j."""
    block: Floats
    """The covariance of `vertices`, which is conditioned on more and more of them."""
    before: Floats
    """That of j's own neighbours, before conditioning on those of i."""
    mixed: Floats
    """before + t² (before − block), whose determinant gives ∏ (1 + ρ² t²)."""


@jit(allocates=False, arithmetic="fused")
def discount(
    prior: EdgePrior, covariance: Floats, adjacency: Ints, i: int, j: int, scratch: DiscountScratch
) -> float:
    """h for the pair ij, where `covariance` is the inverse of a draw from the prior."""
    vertices, block, before, mixed = scratch
    order, excess = len(adjacency), 0
    for k in range(order):
        excess += np.int64(adjacency[j, k]) - adjacency[i, k]
    if excess > 0:  # h is symmetric, and cheaper if j has the fewer neighbours
        i, j = j, i
    vertices[0], vertices[1] = i, j
    given = start = size = 2
    for kind in range(3, 0, -1):  # the neighbours of both, of i alone, and of j alone
        given, start = start, size
        for k in range(order):
            vertices[size] = k
            size += (2 * adjacency[i, k] + adjacency[j, k] == kind) & (k != i) & (k != j)

    # Now the own neighbours of i run from `given` to `start`, and those of j from there to `size`.
    rule = prior.quadrature[given - 2]
    for a in range(size):
        for b in range(a + 1):
            block[a, b] = covariance[vertices[a], vertices[b]]
    eliminate(block, 0, given, size)
    for a in range(start, size):
        for b in range(start, a + 1):
            before[a, b] = block[a, b]
    eliminate(block, given, start, size)

    mean, at_zero = 0.0, 1.0
    for node in range(len(rule)):
        if rule[node, 1] == 0:
            break
        for a in range(start, size):
            for b in range(start, a + 1):
                mixed[a, b] = before[a, b] + rule[node, 0] * (before[a, b] - block[a, b])
        eliminate(mixed, start, size, size)
        determinant = 1.0
        for a in range(start, size):
            determinant *= mixed[a, a] / before[a, a]
        at_zero = determinant if node == 0 else at_zero
        mean += rule[node, 1] * math.sqrt(at_zero / determinant)
    return mean


@jit(allocates=False, arithmetic="fused")
def eliminate(matrix: Floats, first: int, last: int, size: int) -> None:
    """Condition a covariance matrix, held in its lower triangle, on variables `first` to `last`."""
    # Unsigned indices spare numba a test for a negative one at each access.
    for pivot in range(np.uint64(first), np.uint64(last)):
        inverse, following = 1 / matrix[pivot, pivot], pivot + np.uint64(1)
        for a in range(following, np.uint64(size)):
            factor = matrix[a, pivot] * inverse
            for b in range(following, a + np.uint64(1)):
                matrix[a, b] -= factor * matrix[b, pivot]
