"""A graph's score: rows × (tr SK − log det K) at its MLE, plus the price of its edges."""

import math
from typing import NamedTuple

from ggmcat.likelihood.search.newton import refit
from ggmcat.runtime.arrays import Bools, Floats
from ggmcat.runtime.jit import jit


class Scoring(NamedTuple):
    S: Floats  # correlations
    rows: float
    samples: int  # the search avoids graphs that might need more samples than this
    prices: Floats  # [k]: the mean price of an edge in a graph with k of them
    weights: Floats  # [i, j]: what that pair's price is multiplied by
    tolerance: float  # of a refit, for each hundred edges
    large: bool | None  # as `newton.largeness` gives it


class FittedGraph(NamedTuple):
    """A graph, whose diagonal is False, with its MLE."""

    graph: Bools
    precision: Floats
    covariance: Floats


@jit(arithmetic="reordered")
def score_of(scoring: Scoring, estimate: FittedGraph) -> float:
    """Fit the estimate's graph, starting from its K, and score it."""
    graph, K, W = estimate
    edges, weight = size_and_weight(graph, scoring.weights)
    price = scoring.prices[edges] * weight
    if price == math.inf:
        return math.inf
    tolerance = scoring.tolerance * max(1.0, edges / 100)
    return scoring.rows * refit(scoring.S, graph, K, W, tolerance, scoring.large) + price


@jit(allocates=False, arithmetic="reordered")
def size_and_weight(graph: Bools, weights: Floats) -> tuple[int, float]:
    edges, weight = 0, 0.0
    for i in range(len(graph)):
        for j in range(i):
            if graph[i, j]:
                edges, weight = edges + 1, weight + weights[i, j]
    return edges, weight
