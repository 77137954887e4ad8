"""Largest cliques and independent sets, as bitmasks. It is quick on up to 50 vertices.

networkx's search does not split into components, and takes minutes on ten disjoint pentagons.
"""

from collections.abc import Sequence

from ggmcat.graphs.decomposition import components
from ggmcat.graphs.graph import Graph, members


def largest_clique(graph: Graph) -> int:
    return largest_independent_set(graph.complement())


def find_clique(rows: Sequence[int], vertices: int, size: int) -> int:
    """A clique of this size among `vertices`, or 0. It suits small sizes in any graph."""
    while vertices.bit_count() >= size:
        vertex = vertices.bit_length() - 1
        vertices ^= 1 << vertex
        if size == 1:
            return 1 << vertex
        if rest := find_clique(rows, vertices & rows[vertex], size - 1):
            return rest | 1 << vertex
    return 0


def largest_independent_set(graph: Graph) -> int:
    return _among(graph.rows, (1 << graph.order) - 1)


def _among(rows: Sequence[int], vertices: int) -> int:
    """In each component, try with and without a vertex of the largest degree."""
    found = 0
    for part in components(rows, vertices):
        degrees = [((rows[vertex] & part).bit_count(), vertex) for vertex in members(part)]
        (least, loosest), (most, busiest) = min(degrees), max(degrees)
        is_safe = least <= 1 or most == 2  # some largest set holds a leaf, or any vertex of a cycle
        vertex = loosest if is_safe else busiest
        others = part ^ 1 << vertex
        taken = 1 << vertex | _among(rows, others & ~rows[vertex])
        found |= taken if is_safe else max(taken, _among(rows, others), key=int.bit_count)
    return found
