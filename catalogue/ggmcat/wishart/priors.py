"""C_G(δ, I) for every isomorphism class, with each prime graph integrated once."""

import math
from functools import partial

import numpy as np

from ggmcat.graphs.canonical import canonical
from ggmcat.graphs.decomposition import prime_components
from ggmcat.graphs.enumeration import graph_classes
from ggmcat.graphs.graph import Graph
from ggmcat.runtime.arrays import Ints
from ggmcat.runtime.progress import progress
from ggmcat.runtime.workers import Workers
from ggmcat.wishart.constant import best_estimate
from ggmcat.wishart.estimate import LogConstant, WorkGoal
from ggmcat.wishart.reductions import PrimeMethod, over_primes

Priors = dict[Graph, LogConstant]
"""The constant of each canonical graph."""

# By order, a factor on the tolerance: these have so many prime graphs that each gets less work.
_SLACK = {8: 3.0, 9: 1000.0}
_CLASSES_A_PIECE = 24


def prior_constants(order: int, delta: float, smaller: Priors, workers: Workers) -> Priors:
    """The constants of the classes on `order` vertices, by rising code, given all smaller ones."""
    codes, found = graph_classes(order), Priors()
    pieces = np.array_split(codes, math.ceil(len(codes) / _CLASSES_A_PIECE))
    for results in workers.map(partial(_integrate_primes, order, delta), pieces):
        for g, result in results.items():
            found[g] = result or _constant(g, delta, lambda prime, *_: smaller[canonical(prime)])
        progress(f"G-Wishart constants on {order} vertices", len(found), len(codes))
    return found


def _integrate_primes(order: int, delta: float, codes: Ints) -> dict[Graph, LogConstant | None]:
    """The constant of each of these graphs that is prime, and None for the others."""
    graphs = [Graph(order, code) for code in codes.tolist()]
    return {g: None if prime_components(g)[1:] else _constant(g, delta) for g in graphs}


def _constant(graph: Graph, delta: float, method: PrimeMethod = best_estimate) -> LogConstant:
    effort = WorkGoal(slack=_SLACK.get(graph.order, 1.0))
    return over_primes(graph, delta, np.eye(graph.order), effort, method)
