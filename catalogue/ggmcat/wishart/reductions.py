"""Split a graph's constant into those of smaller graphs: its prime components, or a join's sides.

A prime component is a subgraph that no clique separates. A join is made of sides, with every edge
between different sides. docs/methods/wishart.md derives both products.
"""

import math
from collections.abc import Callable

import numpy as np

from ggmcat.graphs.decomposition import components, prime_components
from ggmcat.graphs.graph import Graph, mask_of, members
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
    edges = sum(prime.size for prime, _ in primes)
    factors = [method(g, delta, block, effort.part(g.size / edges)) for g, block in primes]
    return product([LogConstant(math.fsum(exact), noise, CLOSED_FORM), *factors])


def over_sides(
    graph: Graph, delta: float, scale: Floats, effort: WorkGoal, method: PrimeMethod
) -> LogConstant | None:
    """The constant from those of the sides; None if the graph and D do not split as a join.

    If D is zero between the sides, each side, on m of the n vertices, multiplies the complete
    graph's constant by C_side(δ + n − m, D)/C_complete(δ + n − m, D). A vertex that is joined to
    all others can be integrated out whatever D is, which leaves its Schur complement in D's place.
    """
    apart = graph.complement()
    everyone = (1 << graph.order) - 1
    if next(components(apart.rows, everyone)) == everyone:
        return None
    hubs = np.array([not row for row in apart.rows])
    rest = scale - scale[:, hubs] @ np.linalg.solve(scale[np.ix_(hubs, hubs)], scale[hubs])
    linked = Graph.from_adjacency(apart.adjacency() | (rest != 0))
    sides = [members(side) for side in components(linked.rows, mask_of(np.flatnonzero(~hubs)))]
    if len(sides[0]) == graph.order:
        return None
    factors = [LogConstant(float(log_complete(delta, scale)), 0.0, CLOSED_FORM)]
    for side in sides:
        shape, block = delta + graph.order - len(side), rest[np.ix_(side, side)]
        part = effort.part(len(side) / sum(map(len, sides)))
        noise = rounding(shape, correlation(block))
        factors.append(over_primes(graph.subgraph(side), shape, block, part, method))
        factors.append(LogConstant(-float(log_complete(shape, block)), noise, CLOSED_FORM))
    return product(factors)


def is_complete(graph: Graph) -> bool:
    return graph.size == math.comb(graph.order, 2)
