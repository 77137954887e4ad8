"""Score graphs at their MLEs, and improve the best of them by adding and dropping edges.

A score is rows × (tr SK − log det K) plus the price of the edges. Predictions only choose which
changes to try: a change is kept if its refit converges and its score is lower. So the search ends,
and never stands on a graph that has no MLE.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ggmcat.likelihood.search import gains
from ggmcat.likelihood.search.newton import free_entries, refit
from ggmcat.runtime.arrays import Bools, Floats, Ints
from ggmcat.runtime.jit import interpreted, jit

_MOST_CONDITIONED_ON = 300  # with more free entries, predictions use only the nearby ones
_PATIENCE = 8  # missing edges of one variable that may come to nothing
_LARGE_CORRELATION = 0.3
_LOCAL_ENTRIES = (gains.NEARBY + 2) * (gains.NEARBY + 3) // 2


class Scoring(NamedTuple):
    S: Floats  # correlations
    rows: float
    samples: int  # no graph whose MLT might be larger is visited
    prices: Floats  # [k]: the mean price of an edge in a graph with k of them
    weights: Floats  # [i, j]: what that pair's price is multiplied by
    large: bool | None  # as `newton.largeness` gives it


class FittedGraph(NamedTuple):
    """A graph, whose diagonal is False, with its MLE."""

    graph: Bools
    precision: Floats
    covariance: Floats


def empty_estimate(order: int) -> FittedGraph:
    identity = np.eye(order)
    return FittedGraph(np.zeros((order, order), bool), identity, identity.copy())


def kernels(compiled: bool) -> tuple[Callable[..., Any], ...]:
    """`score_graphs` and `climb`, compiled whole or with their outer loops left to Python.

    Compiling them takes seconds, and saves a millisecond on each search.
    """
    outer = (score_graphs, climb)
    return outer if compiled else tuple(interpreted(kernel, (_score, refit)) for kernel in outer)


@jit
def score_graphs(
    scoring: Scoring,
    supports: Bools,
    scores: Floats,
    last: FittedGraph,
    best: FittedGraph,
    best_score: float,
    margin: float,
) -> int:
    """Score a stack of graphs in turn, each fitted from the `last`, and keep the best in `best`.

    It stops after a graph that scores worse than the best by the margin. Returns how many it
    scored.
    """
    for k in range(len(supports)):
        if not _adopt(supports[k], last.graph) and k > 0:
            scores[k] = scores[k - 1]
            continue
        scores[k] = _score(scoring, last) if _is_sparse_enough(scoring, last.graph) else math.inf
        if scores[k] < best_score:
            best_score = scores[k]
            _copy(last, best)
        if scores[k] >= best_score + margin:
            return k + 1
    return len(supports)


@jit
def climb(
    scoring: Scoring,
    best: FittedGraph,
    trial: FittedGraph,
    score: float,
    doubts: Floats,
    rounds: int,
) -> tuple[float, bool]:
    """Make some rounds of changes to `best`. Returns its score, and whether no change is left.

    `doubts` starts as zeros. Where a change has failed, it holds the benefit that must be
    predicted before that change is tried again; infinite if it led to no MLE.
    """
    moves = np.empty((len(scoring.S) ** 2 // 2, 2), np.int64)
    for _ in range(rounds):
        benefits = _benefits(scoring, best, doubts)
        count = _separate_moves(scoring, best, benefits, moves)
        if not count:
            return score, True
        while count:
            _copy(best, trial)
            for k in range(count):
                i, j = moves[k, 0], moves[k, 1]
                trial.graph[i, j] = trial.graph[j, i] = not best.graph[i, j]
            trial_score = _score(scoring, trial)
            if trial_score < score - 1e-3:  # by more than rounding
                score = trial_score
                _copy(trial, best)
                break
            if count == 1:
                i, j = moves[0, 0], moves[0, 1]
                doubts[i, j] = math.inf if trial_score == math.inf else 2 * benefits[j, i] + 1
            count //= 2
    return score, False


@jit
def _score(scoring: Scoring, estimate: FittedGraph) -> float:
    """Fit the estimate's graph, and score it."""
    edges, weight = _size_and_weight(scoring, estimate.graph)
    price = scoring.prices[edges] * weight
    if price == math.inf:
        return math.inf
    # Far less than this is left after the last step, and a large graph spreads it thinly.
    tolerance = min(2 / scoring.rows, 3e-3) * max(1.0, edges / 100)
    graph, K, W = estimate
    return scoring.rows * refit(scoring.S, graph, K, W, tolerance, scoring.large) + price


@jit
def _benefits(scoring: Scoring, estimate: FittedGraph, doubts: Floats) -> Floats:
    """Above the diagonal, by how much changing each pair should lower the score; 0 if not at all.

    In a large graph a variable's pairs are examined, most urgent first, only until it has some good
    changes or several new edges have come to nothing.
    """
    (graph, K, W), order = estimate, len(scoring.S)
    edges, weight = _size_and_weight(scoring, graph)
    degrees, benefits = _degrees(graph), np.empty((order, order))
    urgency = np.empty((order, order))
    for i in range(order):
        for j in range(i + 1):
            benefits[j, i] = urgency[i, j] = urgency[j, i] = 0.0
            if i == j or not (graph[i, j] or min(degrees[i], degrees[j]) < scoring.samples - 1):
                continue
            most = _benefit(scoring, estimate, edges, weight, i, j, gains.least_variance(K, i, j))
            if most > doubts[i, j]:
                sure = gains.worth(scoring.S, K, W, False, i, j, gains.most_variance(W, i, j))
                urgency[i, j] = urgency[j, i] = 1 + (most if graph[i, j] else scoring.rows * sure)

    is_small = edges + order <= _MOST_CONDITIONED_ON
    pairs = free_entries(graph) if is_small else np.empty((_LOCAL_ENTRIES, 2), np.int64)
    count = len(pairs)
    factor, buffer = np.empty((count, count)), np.empty(count)
    is_factored = is_small and gains.factor_covariance(W, pairs, count, factor)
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
                is_factored = gains.factor_covariance(W, pairs, count, factor)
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


@jit(allocates=False)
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


@jit
def _separate_moves(scoring: Scoring, fitted: FittedGraph, benefits: Floats, moves: Ints) -> int:
    """List good changes, best first, that share few variables and so hardly affect each other.

    Returns how many there are. The rest of `moves` holds the candidates while it works.
    """
    S, graph, W = scoring.S, fitted.graph, fitted.covariance
    order, count, end = len(graph), 0, 0
    for j in range(order):
        for i in range(j + 1, order):
            if benefits[j, i] > 0.0:
                moves[end, 0], moves[end, 1] = i, j
                end += 1
    allowance = _degrees(graph)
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
    return count


@jit(allocates=False)
def _adopt(support: Bools, graph: Bools) -> bool:
    """Make the graph that of a matrix with this support. Returns whether that changed it."""
    changed = False
    for i in range(len(graph)):
        for j in range(len(graph)):
            changed |= graph[i, j] != (support[i, j] and i != j)
            graph[i, j] = support[i, j] and i != j
    return changed


@jit
def _is_sparse_enough(scoring: Scoring, graph: Bools) -> bool:
    """Whether every edge has an end with fewer neighbours than there are samples."""
    degrees = _degrees(graph)
    for i in range(len(graph)):
        for j in range(i):
            if graph[i, j] and min(degrees[i], degrees[j]) >= scoring.samples:
                return False
    return True


@jit
def _degrees(graph: Bools) -> Ints:
    degrees = np.empty(len(graph), np.int64)
    for i in range(len(graph)):
        degrees[i] = 0
        for j in range(len(graph)):
            degrees[i] += graph[i, j]
    return degrees


@jit(allocates=False)
def _size_and_weight(scoring: Scoring, graph: Bools) -> tuple[int, float]:
    edges, weight = 0, 0.0
    for i in range(len(graph)):
        for j in range(i):
            if graph[i, j]:
                edges, weight = edges + 1, weight + scoring.weights[i, j]
    return edges, weight


@jit(allocates=False)
def _copy(source: FittedGraph, target: FittedGraph) -> None:
    for i in range(len(source.graph)):
        for j in range(len(source.graph)):
            target.graph[i, j] = source.graph[i, j]
            target.precision[i, j] = source.precision[i, j]
            target.covariance[i, j] = source.covariance[i, j]
