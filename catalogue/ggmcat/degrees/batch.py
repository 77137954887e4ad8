"""The ML degrees of a batch of small graphs, multiplied out from those of their factors."""

import numpy as np

from ggmcat.degrees.product import Stored
from ggmcat.graphs.bits import lowest, popcount
from ggmcat.graphs.graph6 import encode
from ggmcat.graphs.packed import rows_of
from ggmcat.graphs.relabel import classes_of
from ggmcat.runtime.arrays import Ints
from ggmcat.runtime.jit import jit


def ml_degrees(rows: Ints, separators: Ints, stored: Stored) -> Ints:
    """Each graph's ML degree, or 0 if that of one of its factors is not stored.

    `separators` has a row for each set of vertices, with a bit for each graph, as `np.packbits`
    gives them: whether that set is a clique without which the graph is disconnected.
    """
    count, order = rows.shape
    largest = ord(max(stored, default="?")[0]) - ord("?")  # graph6 begins with the order
    factors, codes = np.zeros((2, count, order + 1), np.int64)
    factors[:, 0] = 2**order - 1
    _split_each(rows, separators, factors)
    _trim_each(rows, factors, largest, codes)
    orders = np.bitwise_count(factors)
    degrees = np.ones(count, np.int64)
    degrees[np.flatnonzero(orders > largest) // (order + 1)] = 0
    for size in range(4, largest + 1):
        found = np.flatnonzero(orders == size)
        classes, place = classes_of(rows_of(size, codes.flat[found]))
        values = np.array([stored.get(key) or 0 for key in encode(size, classes.tolist())], int)
        np.multiply.at(degrees, found // (order + 1), values[place])
    return degrees


@jit(allocates=False)
def _split_each(rows: Ints, separators: Ints, parts: Ints) -> None:
    """Split each graph's parts, which are followed by zeros, into prime components and cliques."""
    for clique in range(len(separators)):
        for byte in range(separators.shape[1]):
            bits = np.int64(separators[clique, byte])
            while bits:
                graph, bits = 8 * byte + 7 - lowest(bits), bits & bits - 1
                _split(rows[graph], clique, parts[graph])


@jit(allocates=False, inline=True)
def _split(neighbours: Ints, clique: int, parts: Ints) -> None:
    for index, part in enumerate(parts):
        if not part:
            return
        if clique & ~part:
            continue
        rest = part ^ clique
        side = frontier = rest & -rest
        while frontier and side != rest:
            fresh = neighbours[lowest(frontier)] & rest & ~side
            side, frontier = side | fresh, frontier & frontier - 1 | fresh
        if side != rest:
            free = index
            while parts[free]:
                free += 1
            parts[index], parts[free] = side | clique, part ^ side


@jit(allocates=False)
def _trim_each(rows: Ints, parts: Ints, largest: int, codes: Ints) -> None:
    """Drop a part's vertices that are joined to all its others. Write its code, if it is small."""
    for graph, neighbours in enumerate(rows):
        for index, part in enumerate(parts[graph]):
            if not part:
                break
            for vertex, row in enumerate(neighbours):
                part ^= (part & ~row == 1 << vertex) << vertex
            parts[graph, index], code = part, 0
            for j in range(len(neighbours) if popcount(part) <= largest else 0):
                for i in range(j if part >> j & 1 else 0):
                    if part >> i & 1:
                        code = code << 1 | neighbours[j] >> i & 1
            codes[graph, index] = code
