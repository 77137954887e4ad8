"""Invariants read off tables over all subsets of the vertices.

A table has a row for each subset, numbered by its bitmask, and a column for each graph of a batch,
so that each step is one vectorised operation. Reversing the rows takes each set to its complement.
`edges` is always the table of the number of edges inside each subset.
"""

from functools import cache
from typing import Any

import numpy as np

from ggmcat.graphs.graph import members
from ggmcat.runtime.arrays import Bools, Ints


def edge_table(neighbours: Ints) -> Ints:
    """The number of edges inside each subset."""
    order, count = neighbours.shape
    edges = np.zeros((1 << order, count), np.uint8)
    for vertex, row in enumerate(neighbours):
        with_vertex = edges[1 << vertex : 2 << vertex]
        for other in range(vertex):  # first the edges at the vertex itself
            joined = (row >> other & 1).astype(np.uint8)
            np.add(with_vertex[: 1 << other], joined, out=with_vertex[1 << other : 2 << other])
        with_vertex += edges[: 1 << vertex]
    return edges


def complement_table(edges: Ints) -> Ints:
    size = _sizes(edges)
    return size * (size - 1) // 2 - edges


def connected_table(edges: Ints) -> Bools:
    """A set is connected if it is a connected set and one more vertex with an edge to that."""
    connected = np.ones(edges.shape, bool)
    edges_if_connected = edges.copy()  # A disconnected set gets 255, so it is never the least.
    for sets, one_fewer in _layers(len(edges))[2:]:
        connected[sets] = _least(edges_if_connected, one_fewer) < edges[sets]
        edges_if_connected[sets] |= connected[sets].view(np.uint8) - np.uint8(1)
    return connected


def independence_numbers(edges: Ints) -> Ints:
    return _largest(edges == 0)


def triangle_counts(edges: Ints) -> Ints:
    return (edges[_sizes(edges).ravel() == 3] == 3).sum(axis=0)


def girths(edges: Ints) -> Ints:
    """The smallest set with as many edges as vertices. Meaningless for a forest."""
    return _order(edges) - _largest(_is_cyclic(edges)[::-1])


def are_bipartite(edges: Ints) -> Bools:
    return (edges | edges[::-1]).min(axis=0) == 0


def matching_numbers(edges: Ints) -> Ints:
    """A set is perfectly matched if it is so without its last vertex and one of its neighbours."""
    is_matched = np.zeros(edges.shape, bool)
    is_matched[0] = True
    for vertex in range(_order(edges)):
        for other in range(vertex):
            by_other = 2, -1, 2, 1 << other, edges.shape[1]  # the axes of size 2 are their bits
            sets = is_matched[: 2 << vertex].reshape(by_other)
            sets[1, :, 1] |= sets[0, :, 0] & edges[1 << vertex | 1 << other].view(bool)
    return _largest(is_matched) // 2


def cut_vertex_counts(connected: Bools, component_of: Ints) -> Ints:
    """The number of vertices without which the rest of their component is disconnected."""
    rests = component_of ^ 1 << np.arange(len(component_of))[:, None]
    return (~np.take_along_axis(connected, rests, axis=0)).sum(axis=0)


def have_odd_holes(edges: Ints) -> Bools:
    """A hole is a minimal set with a cycle, on four or more vertices."""
    is_forest = ~_is_cyclic(edges)
    found = np.zeros(edges.shape[1], bool)
    for size, (sets, one_fewer) in list(enumerate(_layers(len(edges))))[4:]:
        only_forests_inside = _least(is_forest, one_fewer)
        if size % 2:
            found |= (only_forests_inside & ~is_forest[sets]).any(axis=0)
        is_forest[sets] &= only_forests_inside
    return found


def edge_connectivities(edges: Ints) -> Ints:
    """The fewest edges between a set and the rest; 0 for one vertex."""
    cuts = edges[-1] - edges - edges[::-1]
    return (cuts[1:-1] if len(edges) > 2 else cuts).min(axis=0)


def vertex_connectivities(connected: Bools) -> Ints:
    """The number of vertices outside the largest disconnected set; order − 1 if there is none."""
    return _order(connected) - np.maximum(_largest(~connected), 1)


def are_prime(connected: Bools, missing_edges: Ints) -> Bools:
    """Whether the graph stays connected whichever clique, even the empty one, is removed."""
    return ~((missing_edges == 0) & ~connected[::-1]).any(axis=0)


def _is_cyclic(edges: Ints) -> Bools:
    """The sets with too many edges for a forest."""
    return edges >= np.maximum(_sizes(edges), 1)


def _least(table: Any, one_fewer: Ints) -> Any:
    """For each set, the table's least value on its subsets of one vertex fewer."""
    least = table[one_fewer[0]]
    for subsets in one_fewer[1:]:
        np.minimum(least, table[subsets], out=least)
    return least


def _largest(table: Bools) -> Ints:
    """The size of the largest true set; 0 if there is none."""
    return (table.view(np.uint8) * _sizes(table)).max(axis=0)


def _sizes(table: Any) -> Ints:
    return np.bitwise_count(np.arange(len(table)))[:, None]


def _order(table: Any) -> int:
    return len(table).bit_length() - 1


@cache
def _layers(subsets: int) -> list[tuple[Ints, Ints]]:
    """For each size, the sets of that size, and in columns each one's subsets of one fewer."""
    layers = []
    for size in range(subsets.bit_length()):
        sets = [mask for mask in range(subsets) if mask.bit_count() == size]
        one_fewer = [[mask ^ 1 << vertex for vertex in members(mask)] for mask in sets]
        layers.append((np.array(sets), np.array(one_fewer, int).T))
    return layers
