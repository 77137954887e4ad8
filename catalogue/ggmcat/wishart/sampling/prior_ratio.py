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

import numpy as np

from ggmcat.runtime.arrays import Floats, Ints
from ggmcat.runtime.jit import jit

_NEGLIGIBLE_WEIGHT = 2e-4


def quadrature(delta: float, order: int) -> Floats:
    """[common neighbours, node]: t² and its weight in the mean h. Unused nodes have weight 0.

    This is the trapezoid rule in x, where t = sinh x.
    """
    degrees = delta + np.arange(order)[:, None]
    points = np.arange(16) * 1.2 / np.sqrt(degrees + 2)
    weights = np.cosh(points) ** -degrees
    weights[weights < _NEGLIGIBLE_WEIGHT] = 0
    weights[:, 0] /= 2
    return np.stack([np.sinh(points) ** 2, weights / weights.sum(axis=1, keepdims=True)], axis=2)


@jit(allocates=False, inline=True)
def common_neighbours(adjacency: Ints, i: int, j: int) -> int:
    common = 0
    for k in range(len(adjacency)):
        common += adjacency[i, k] & adjacency[j, k]
    return common


@jit(allocates=False, arithmetic="fused")
def discount(
    prior_draw: Floats, adjacency: Ints, i: int, j: int, rules: Floats, vertices: Ints, work: Floats
) -> float:
    """h for the pair ij, where `prior_draw` is the inverse of a draw from the prior.

    `rules` is from `quadrature`, and `work` holds three square matrices.
    """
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

    block, before, mixed, rule = work[0], work[1], work[2], rules[given - 2]
    for a in range(size):
        for b in range(a + 1):
            block[a, b] = prior_draw[vertices[a], vertices[b]]
    # The covariance of j's own neighbours, before and after conditioning on those of i.
    _eliminate(block, 0, given, size)
    for a in range(start, size):
        for b in range(start, a + 1):
            before[a, b] = block[a, b]
    _eliminate(block, given, start, size)

    mean, at_zero = 0.0, 1.0
    for node in range(len(rule)):
        if rule[node, 1] == 0:
            break
        for a in range(start, size):
            for b in range(start, a + 1):
                mixed[a, b] = before[a, b] + rule[node, 0] * (before[a, b] - block[a, b])
        _eliminate(mixed, start, size, size)
        determinant = 1.0
        for a in range(start, size):
            determinant *= mixed[a, a] / before[a, a]
        at_zero = determinant if node == 0 else at_zero
        mean += rule[node, 1] * math.sqrt(at_zero / determinant)
    return mean


@jit(allocates=False, arithmetic="fused")
def _eliminate(matrix: Floats, first: int, last: int, size: int) -> None:
    """Condition a covariance matrix, held in its lower triangle, on variables `first` to `last`."""
    for pivot in range(np.uint64(first), np.uint64(last)):
        inverse, following = 1 / matrix[pivot, pivot], pivot + np.uint64(1)
        for a in range(following, np.uint64(size)):
            factor = matrix[a, pivot] * inverse
            for b in range(following, a + np.uint64(1)):
                matrix[a, b] -= factor * matrix[b, pivot]
