"""The constant of a join: a graph made of sides, with every edge between different sides.

Write the block of K between two sides as A^½ X B^½, where A and B are the sides' own blocks. If D
is zero between the sides, the integrals over A, B and X separate, and the last is the same as in a
complete graph. So each side, on m of the n vertices, multiplies the complete graph's constant by
C_side(δ + n − m, D)/C_complete(δ + n − m, D). A vertex that is joined to all others can be
integrated out whatever D is, which leaves its Schur complement in D's place.
"""

from dataclasses import replace

import numpy as np

from ggmcat.graphs.decomposition import components
from ggmcat.graphs.graph import Graph, mask_of, members
from ggmcat.linalg.covariance import correlation
from ggmcat.runtime.arrays import Floats
from ggmcat.wishart.closed_forms import log_complete
from ggmcat.wishart.estimate import CLOSED_FORM, LogConstant, WorkGoal, product, rounding
from ggmcat.wishart.primes import PrimeMethod, over_primes


def over_sides(
    graph: Graph, delta: float, scale: Floats, effort: WorkGoal, method: PrimeMethod
) -> LogConstant | None:
    """The constant from those of the sides; None if the graph and D do not split as a join."""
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
        share = effort.share * len(side) / sum(map(len, sides))
        noise = rounding(shape, correlation(block))
        factors += [
            over_primes(graph.subgraph(side), shape, block, replace(effort, share=share), method),
            LogConstant(-float(log_complete(shape, block)), noise, CLOSED_FORM),
        ]
    return product(factors)
