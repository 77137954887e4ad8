"""What one edge is worth to the likelihood, predicted from the current fit without a refit.

Both tests of an edge need V, the variance of the sample's entry S_ij given its entries on the
diagonal and on the other edges. Rao's score test of a missing edge is (S_ij − W_ij)² / V, and
Wald's test of a present one is K_ij² V. Each is turned into the likelihood ratio that it would
equal if the graph were chordal with and without the edge.
"""

import math

import numpy as np

from ggmcat.runtime.arrays import Bools, Floats, Ints
from ggmcat.runtime.jit import jit

NEARBY = 14
"""In a large graph V is conditioned only on the entries among this many variables near the pair.
That overstates V a little, so it errs towards leaving the graph as it is."""

_leaf = jit(allocates=False, arithmetic="reordered")


@_leaf
def least_variance(K: Floats, i: int, j: int) -> float:
    """V given every other entry of S, which is a lower bound on V in any graph."""
    return 1.0 / (K[i, i] * K[j, j] + K[i, j] ** 2)


@_leaf
def most_variance(W: Floats, i: int, j: int) -> float:
    """V given only the two variances, which is an upper bound on V in any graph."""
    return (1.0 - W[i, j] ** 2) ** 2 / (1.0 + W[i, j] ** 2)


@_leaf
def worth(S: Floats, K: Floats, W: Floats, is_edge: bool, i: int, j: int, variance: float) -> float:
    """How much lower the loss is with the edge than without it, if V is this variance."""
    if is_edge:
        wald = K[i, j] ** 2 * variance
        squared_correlation = wald / max(1.0 - wald, wald)
    else:
        squared_correlation = (S[i, j] - W[i, j]) ** 2 / variance
    if squared_correlation < 1.0:
        return -math.log(1.0 - squared_correlation)
    return 30.0 + math.log(squared_correlation)  # more than any value above, and still in order


@_leaf
def conditional_variance(
    W: Floats, pairs: Ints, count: int, factor: Floats, i: int, j: int, solved: Floats
) -> float:
    """V for i > j, given the other entries among `pairs`. `factor` is that of their covariance."""
    first = 0  # the place of (i, j) among the pairs, or `count` if it is not an edge
    while first < count and not (pairs[first, 0] == i and pairs[first, 1] == j):
        first += 1
    is_edge = first < count
    explained = 0.0
    for a in range(count):
        k, m = pairs[a, 0], pairs[a, 1]
        solved[a] = 1.0 * (a == first) if is_edge else W[i, k] * W[j, m] + W[i, m] * W[j, k]
        if a >= first or not is_edge:
            entry = solved[a]
            for b in range(a):
                entry -= factor[a, b] * solved[b]
            solved[a] = entry / factor[a, a]
            explained += solved[a] ** 2
    return 1.0 / explained if is_edge else W[i, i] * W[j, j] + W[i, j] ** 2 - explained


@jit(arithmetic="reordered")
def nearby_entries(graph: Bools, K: Floats, W: Floats, i: int, j: int, pairs: Ints) -> int:
    """List the free entries among i, j and the neighbours that do most to connect the two."""
    members, relevance, size = np.empty(NEARBY + 3, np.int64), np.empty(NEARBY + 3), 2
    members[0], members[1], relevance[1] = i, j, math.inf
    for v in range(len(graph)):
        if (graph[i, v] or graph[j, v]) and v != i and v != j:
            through_i = K[i, v] * W[j, v] / math.sqrt(K[i, i])
            through_j = K[j, v] * W[i, v] / math.sqrt(K[j, j])
            weight, place = (abs(through_i) + abs(through_j)) / math.sqrt(K[v, v]), size
            while weight > relevance[place - 1]:
                members[place], relevance[place] = members[place - 1], relevance[place - 1]
                place -= 1
            members[place], relevance[place] = v, weight
            size = min(size + 1, NEARBY + 2)
    count = 0
    for a in range(size):
        for b in range(a + 1):
            u, v = members[a], members[b]
            if u == v or graph[u, v]:
                pairs[count, 0], pairs[count, 1] = max(u, v), min(u, v)
                count += 1
    return count
