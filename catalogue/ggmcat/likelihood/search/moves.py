"""Which edges the search should try to add or drop next."""

import numpy as np

from ggmcat.likelihood.search import gains
from ggmcat.likelihood.search.newton import free_entries
from ggmcat.likelihood.search.scores import FittedGraph, Scoring, size_and_weight
from ggmcat.likelihood.search.steps import degrees_of, factor_hessian
from ggmcat.runtime.arrays import Floats, Ints
from ggmcat.runtime.jit import jit

_MOST_CONDITIONED_ON = 300  # with more free entries, predictions use only the nearby ones
_PATIENCE = 8  # once so many new edges of a variable prove worthless, it is offered no more
_LARGE_CORRELATION = 0.3  # adding an edge that is misfitted by this much changes its neighbours
_LOCAL_ENTRIES = (gains.NEARBY + 2) * (gains.NEARBY + 3) // 2  # among a pair and those nearby

_kernel = jit(arithmetic="reordered")
_leaf = jit(allocates=False, arithmetic="reordered")


@_kernel
def benefits_of(scoring: Scoring, estimate: FittedGraph, doubts: Floats) -> Floats:
    """Above the diagonal, by how much changing each pair should lower the score; 0 if not at all.

    In a large graph a variable's pairs are examined, most urgent first, only until it has some good
    changes or several new edges have come to nothing.
    """
    (graph, K, W), order = estimate, len(scoring.S)
    edges, weight = size_and_weight(graph, scoring.weights)
    degrees, benefits = degrees_of(graph), np.empty((order, order))
    urgency = np.empty((order, order))
    for i in range(order):
        for j in range(i + 1):
            benefits[j, i] = urgency[i, j] = urgency[j, i] = 0.0
            if i == j or not (graph[i, j] or min(degrees[i], degrees[j]) < scoring.samples - 1):
                continue
            most = _benefit(scoring, estimate, edges, weight, i, j, gains.least_variance(K, i, j))
            if most > doubts[i, j]:
                sure = gains.worth(scoring.S, K, W, graph[i, j], i, j, gains.most_variance(W, i, j))
                urgency[i, j] = urgency[j, i] = 1 + (most if graph[i, j] else scoring.rows * sure)

    is_small = edges + order <= _MOST_CONDITIONED_ON
    pairs = free_entries(graph) if is_small else np.empty((_LOCAL_ENTRIES, 2), np.int64)
    count = len(pairs)
    factor, buffer = np.empty((count, count)), np.empty(count)
    is_factored = is_small and factor_hessian(W, pairs, count, factor)
    for v in range(order):
        wanted, patience = (order, order) if is_small else (2 + degrees[v] // 3, _PATIENCE)
        while wanted:
            partner = v
            for u in range(order):
                if urgency[v, u] > urgency[v, partner] and (patience > 0 or graph[v, u]):
                    partner = u
            if partner == v:
                break
            i, j = max(v, partner), min(v, partner)
            urgency[i, j] = urgency[j, i] = 0.0
            if not is_small:
                count = gains.nearby_entries(graph, K, W, i, j, pairs)
                is_factored = factor_hessian(W, pairs, count, factor)
            variance = gains.least_variance(K, i, j)
            if is_factored:
                given = gains.conditional_variance(W, pairs, count, factor, i, j, buffer)
                variance = max(variance, given)
            benefit = _benefit(scoring, estimate, edges, weight, i, j, variance)
            if benefit > doubts[i, j]:
                benefits[j, i] = benefit
                wanted -= 1
            elif not graph[i, j]:
                patience -= 1
    return benefits


@_leaf
def _benefit(
    scoring: Scoring,
    estimate: FittedGraph,
    edges: int,
    weight: float,
    i: int,
    j: int,
    variance: float,
) -> float:
    """The fall in the score from changing one pair, in a graph of this size and total weight."""
    graph, K, W = estimate
    sign = -1 if graph[i, j] else 1
    price = scoring.prices[edges + sign] * (weight + sign * scoring.weights[i, j])
    worth = scoring.rows * gains.worth(scoring.S, K, W, graph[i, j], i, j, variance)
    return sign * worth + scoring.prices[edges] * weight - price


@_kernel
def separate_moves(scoring: Scoring, fitted: FittedGraph, benefits: Floats) -> Ints:
    """Pairs to change, best first, that share few variables and so hardly affect each other."""
    S, graph, W = scoring.S, fitted.graph, fitted.covariance
    order, count, end = len(graph), 0, 0
    moves = np.empty((order**2 // 2, 2), np.int64)  # the chosen, and then the candidates
    for j in range(order):
        for i in range(j + 1, order):
            if benefits[j, i] > 0.0:
                moves[end, 0], moves[end, 1] = i, j
                end += 1
    allowance = degrees_of(graph)  # It becomes how many changes each variable may still have.
    for v in range(order):
        has_samples_to_spare = 2 * allowance[v] < scoring.samples
        allowance[v] = 1 + allowance[v] // 8 * has_samples_to_spare
    while count < end:
        top = count
        for k in range(count, end):
            if benefits[moves[k, 1], moves[k, 0]] > benefits[moves[top, 1], moves[top, 0]]:
                top = k
        i, j = moves[top, 0], moves[top, 1]
        moves[top, 0], moves[top, 1] = moves[count, 0], moves[count, 1]
        moves[count, 0], moves[count, 1] = i, j
        allowance[i] -= 1
        allowance[j] -= 1
        kept = count = count + 1
        for k in range(count, end):
            moves[kept, 0], moves[kept, 1] = a, b = moves[k, 0], moves[k, 1]
            # Between two groups of closely tied variables, one new edge may explain all the others.
            is_large = min(abs(S[i, j] - W[i, j]), abs(S[a, b] - W[a, b])) > _LARGE_CORRELATION
            overlap = abs(W[i, a] * W[j, b]) + abs(W[i, b] * W[j, a])
            is_explained = is_large and overlap > _LARGE_CORRELATION
            kept += allowance[a] > 0 and allowance[b] > 0 and not is_explained
        end = kept
    return moves[:count]
