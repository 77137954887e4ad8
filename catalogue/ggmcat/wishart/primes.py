"""Split a graph's constant over its prime components, the subgraphs that no clique separates."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ggmcat.graphs.decomposition import prime_components
from ggmcat.graphs.graph import Graph
from ggmcat.linalg.covariance import correlation
from ggmcat.runtime.arrays import Floats
from ggmcat.wishart.closed_forms import log_complete
from ggmcat.wishart.estimate import CLOSED_FORM, LogConstant, WorkGoal, product, rounding

PrimeMethod = Callable[[Graph, float, Floats, WorkGoal], LogConstant]
"""From a prime graph that is not complete, δ and a correlation matrix, to their constant."""


def over_primes(
    graph: Graph, delta: float, scale: Floats, effort: WorkGoal, method: PrimeMethod
) -> LogConstant:
    """The product over the prime components, divided by that over their separators."""
    # Dividing variable i by s divides D's row and column by s, and multiplies C by s^(δ + degree).
    degrees = np.array([row.bit_count() for row in graph.rows])
    units = -(delta + degrees) * np.log(scale.diagonal()) / 2
    scale = correlation(scale)
    noise = rounding(delta, scale, abs(units).sum())
    exact, primes = [units.sum()], []
    for part in prime_components(graph):
        prime, block = graph.subgraph(part.vertices), scale[np.ix_(part.vertices, part.vertices)]
        if is_complete(prime):
            exact.append(log_complete(delta, block))
        else:
            primes.append((prime, block))
        if part.separator:
            exact.append(-log_complete(delta, scale[np.ix_(part.separator, part.separator)]))
    share = effort.share / max(sum(prime.size for prime, _ in primes), 1)
    factors = [
        method(g, delta, block, replace(effort, share=share * g.size)) for g, block in primes
    ]
    return product([LogConstant(math.fsum(exact), noise, CLOSED_FORM), *factors])


def is_complete(graph: Graph) -> bool:
    return graph.size == math.comb(graph.order, 2)
