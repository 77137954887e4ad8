"""Hamiltonian cycles, by dynamic programming over the subsets of the vertices.

Held and Karp (1962), A dynamic programming approach to sequencing problems.
"""

import numpy as np

from ggmcat.runtime.arrays import Bools, Ints
from ggmcat.runtime.jit import jit

_SLICE = 256  # graphs at a time, so that their table stays in the processor's cache


def are_hamiltonian(neighbours: Ints) -> Bools:
    """From the neighbour bitmasks, with a row for each vertex and a column for each graph."""
    order, count = neighbours.shape
    found = np.zeros(count, bool)
    for start in range(0, count, _SLICE):
        rows = neighbours[:, start : start + _SLICE].astype(np.int32, order="C")
        ends = np.zeros((1 << order - 1, rows.shape[1]), np.int32)
        ends[0] = 1 << order - 1
        _extend_paths(rows, ends)
        found[start : start + _SLICE] = ends[-1] & rows[-1]
    return found & (order > 2)


@jit(allocates=False)
def _extend_paths(neighbours: Ints, ends: Ints) -> None:
    """Fill `ends[visited]`: where a path from the last vertex through just those can end."""
    for visited in range(1, len(ends)):
        for vertex in range(len(neighbours) - 1):
            if visited >> vertex & 1:
                earlier, later = ends[visited ^ 1 << vertex], ends[visited]
                row, bit = neighbours[vertex], np.int32(1 << vertex)
                for graph in range(ends.shape[1]):
                    onward = np.int32(earlier[graph] & row[graph])
                    later[graph] |= bit if onward else np.int32(0)
