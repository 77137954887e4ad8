"""The ML degrees of a batch of small graphs, multiplied out from those of their factors."""

import numpy as np

from ggmcat.degrees.product import Stored
from ggmcat.graphs.bits import lowest, popcount
from ggmcat.graphs.canonical import canonical_codes
from ggmcat.graphs.graph6 import encode
from ggmcat.runtime.arrays import Bools, Ints
from ggmcat.runtime.jit import jit


def ml_degrees(rows: Ints, is_chordal: Bools, is_prime: Bools, stored: Stored) -> Ints:
    """Each graph's ML degree, or 0 if that of one of its factors is not stored."""
    count, order = rows.shape
    found = np.zeros((count * order, 3), np.int64)
    scratch = np.zeros(2**order, np.int64), np.zeros(2 * order, np.int64)
    length = _list_factors(rows, is_chordal, is_prime, *scratch, found)
    graphs, orders, codes = found[:length].T
    largest = ord(max(stored, default="?")[0]) - ord("?")  # graph6 begins with the order
    degrees = np.ones(count, np.int64)
    degrees[graphs[orders > largest]] = 0
    for size in range(4, largest + 1):
        labelled, which = np.unique(codes[orders == size], return_inverse=True)
        classes, kind = np.unique(canonical_codes(size, labelled), return_inverse=True)
        values = np.array([stored.get(key) or 0 for key in encode(size, classes.tolist())], int)
        np.multiply.at(degrees, graphs[orders == size], values[kind][which])
    return degrees


@jit(allocates=False)
def _list_factors(
    rows: Ints, is_chordal: Bools, is_prime: Bools, cliques: Ints, parts: Ints, found: Ints
) -> int:
    """Write each factor's graph, order and code as a row of `found`, and say how many there are."""
    length = 0
    for graph in range(len(rows)):
        if is_chordal[graph]:
            continue
        neighbours = rows[graph]
        clique_count = 0 if is_prime[graph] else _list_cliques(neighbours, cliques)
        parts[0], waiting = (1 << len(neighbours)) - 1, 1
        while waiting:
            waiting -= 1
            part = _trimmed(neighbours, parts[waiting])
            for index in range(clique_count):
                clique = cliques[index]
                if clique & ~part == 0:
                    side = _first_component(neighbours, part ^ clique)
                    if side | clique != part:
                        parts[waiting], parts[waiting + 1] = side | clique, part ^ side
                        waiting, part = waiting + 2, 0
                        break
            if part:
                found[length, 0], found[length, 1] = graph, popcount(part)
                found[length, 2] = _code(neighbours, part)
                length += 1
    return length


@jit(allocates=False)
def _list_cliques(neighbours: Ints, cliques: Ints) -> int:
    """The empty one comes first."""
    count = 1
    for vertex in range(len(neighbours)):
        for index in range(count):
            if cliques[index] & ~neighbours[vertex] == 0:
                cliques[count] = cliques[index] | 1 << vertex
                count += 1
    return count


@jit(allocates=False)
def _trimmed(neighbours: Ints, part: int) -> int:
    """Without the vertices that are joined to all its others."""
    for vertex in range(len(neighbours)):
        if part & ~neighbours[vertex] == 1 << vertex:
            part ^= 1 << vertex
    return part


@jit(allocates=False)
def _first_component(neighbours: Ints, vertices: int) -> int:
    reached = frontier = vertices & -vertices
    while frontier and reached != vertices:
        fresh = neighbours[lowest(frontier)] & vertices & ~reached
        reached, frontier = reached | fresh, frontier & frontier - 1 | fresh
    return reached


@jit(allocates=False)
def _code(neighbours: Ints, part: int) -> int:
    code = 0
    for j in range(len(neighbours)):
        for i in range(j if part >> j & 1 else 0):
            if part >> i & 1:
                code = code << 1 | neighbours[j] >> i & 1
    return code
