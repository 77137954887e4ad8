"""Graphs that are maximal for their clique number: any further edge would raise it.

Deleting an edge keeps a completion, so samples for these graphs serve all others.
"""

import numpy as np

from ggmcat.runtime.arrays import Bools, Ints


def are_maximal(rows: Ints, clique_number: Ints) -> Bools:
    """Whether the ends of each non-edge share a clique that is one short of the largest.

    `rows` has a row of neighbour bitmasks for each graph.
    """
    count, order = rows.shape
    neighbours, everything = rows.T.astype(np.int16), 2**order - 1
    # For each set of vertices: those that are joined to all of it, if it is a clique.
    common = np.full((2**order, count), everything, np.int16)
    for vertex in range(order):
        earlier = common[: 2**vertex]
        common[2**vertex : 2 ** (vertex + 1)] = earlier & neighbours[vertex] * (
            earlier >> vertex & 1
        )
    common *= np.bitwise_count(np.arange(2**order))[:, None] == clique_number - 1
    is_maximal = np.ones(count, bool)
    for vertex in range(order):
        blocked = np.bitwise_or.reduce(common * (common >> vertex & 1), axis=0)
        is_maximal &= blocked | neighbours[vertex] | 1 << vertex == everything
    return is_maximal
