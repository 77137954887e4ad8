"""C_G(δ, I) for every isomorphism class, with each prime graph integrated once."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from ggmcat.graphs.canonical import canonical
from ggmcat.graphs.decomposition import prime_components
from ggmcat.graphs.enumeration import graph_classes
from ggmcat.graphs.graph import Graph
from ggmcat.runtime.arrays import Ints
from ggmcat.runtime.workers import Progress, Workers
from ggmcat.wishart.estimate import LogConstant, rounding
from ggmcat.wishart.primes import PrimeMethod, best_estimate, over_primes

Priors = dict[Graph, LogConstant]
"""By canonical graph."""

_SLACK = {8: 3.0, 9: 1000.0}  # by order: each has many times the prime graphs of the last
_CLASSES_A_PIECE = 24


def prior_constants(
    order: int,
    delta: float,
    smaller: Mapping[Graph, LogConstant],
    workers: Workers,
    progress: Progress,
) -> Priors:
    """The constants of the classes on `order` vertices, by rising code, given all smaller ones."""
    codes, constant = (
        graph_classes(order),
        partial(_constant, delta, rounding(delta, np.eye(order))),
    )
    pieces = np.array_split(codes, -(-len(codes) // _CLASSES_A_PIECE))
    found: Priors = {}
    for results in workers.map(partial(_primes_among, order, constant), pieces):
        for graph, result in results:
            found[graph] = result or constant(graph, lambda prime, *_: smaller[canonical(prime)])
        progress(f"G-Wishart constants on {order} vertices", len(found), len(codes))
    return found


def _primes_among(
    order: int, constant: partial[LogConstant], codes: Ints
) -> list[tuple[Graph, LogConstant | None]]:
    """Each graph, with its constant if it is prime."""
    method = partial(best_estimate, seed=0, slack=_SLACK.get(order, 1.0))
    graphs = [Graph(order, code) for code in codes.tolist()]
    return [(g, constant(g, method) if len(prime_components(g)) == 1 else None) for g in graphs]


def _constant(delta: float, noise: float, graph: Graph, method: PrimeMethod) -> LogConstant:
    return over_primes(graph, delta, np.eye(graph.order), method, noise)
