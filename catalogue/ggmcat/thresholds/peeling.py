"""The cheap facts that bound the MLT: cores, cliques and bipartitions.

A graph is its neighbour bitmasks `rows`, of any length, and a set of vertices is a bitmask.
`rigidity.columns` compiles `k_core` and `large_clique` for batches, so they keep to what numba
takes.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ggmcat.graphs.cliques import find_clique, largest_clique
from ggmcat.graphs.decomposition import neighbourhood
from ggmcat.graphs.graph import Graph, members
from ggmcat.thresholds.bounds import full_rank

# numba's integers lack these methods. As functions, they can be swapped for compiled ones.
popcount = int.bit_count
bit_length = int.bit_length

# The search for a largest clique can take exponential time, so it needs a small or a sparse graph.
_SMALL_ORDER = 50
_SPARSE_KCORE_BOUND = 16
_SPARSE_EDGES = 100_000


class Core(NamedTuple):
    vertices: int
    edges: int

    def has_too_many_edges(self, dimension: int) -> bool:
        """Whether it has more edges than can be independent in the rigidity matroid."""
        return self.edges > max(0, full_rank(self.vertices.bit_count(), dimension))


class Peeling(NamedTuple):
    cores: list[Core]
    """The k-core for each k from 0 up to the k-core bound, at which it is empty."""
    order: list[int]
    """An order in which each vertex has fewer later neighbours than the k-core bound."""

    @property
    def kcore_bound(self) -> int:
        return len(self.cores) - 1


def k_core(rows: Any, vertices: int, k: int, pending: int, removed: Any) -> int:
    """What is left of `vertices` when those with fewer than k neighbours are removed one by one.

    Only those in `pending` may have too few at first. `removed[i]` becomes the vertex whose
    removal left i vertices.
    """
    while pending:
        vertex = bit_length(pending) - 1
        pending ^= 1 << vertex
        neighbours = rows[vertex] & vertices
        if popcount(neighbours) < k:
            vertices ^= 1 << vertex
            removed[popcount(vertices)] = vertex
            pending |= neighbours
    return vertices


def peel(rows: Sequence[int], vertices: int) -> Peeling:
    """Remove vertices of least degree from the subgraph on `vertices` until none is left."""
    cores: list[Core] = []
    left = members(vertices)
    removed = left.copy()
    while left:
        degrees = [(rows[vertex] & vertices).bit_count() for vertex in left]
        k = min(degrees) + 1
        cores += [Core(vertices, sum(degrees) // 2)] * (k - len(cores))
        pending = sum(1 << v for v, degree in zip(left, degrees, strict=True) if degree < k)
        vertices = k_core(rows, vertices, k, pending, removed)
        left = [vertex for vertex in left if vertices >> vertex & 1]
    return Peeling([*cores, Core(0, 0)], removed[::-1])


def least_gcr(cores: Sequence[Core], lower: int) -> int:
    """The least gcr, from `lower` up, at which no core has too many edges to be independent."""
    while any(core.has_too_many_edges(lower - 1) for core in cores[lower:]):
        lower += 1
    return lower


def large_clique(rows: Any, cores: Any) -> int:
    """The largest of the cliques grown greedily from each vertex, inside that vertex's core.

    `cores[k]` is the k-core. The result is a maximum clique of a chordal graph, whose last core
    has a simplicial vertex.
    """
    best = covered = 0
    for k in range(len(cores) - 1, -1, -1):
        while k >= popcount(best) and cores[k] & ~covered != 0:
            clique, vertex, candidates = 0, bit_length(cores[k] & ~covered) - 1, cores[k]
            while vertex >= 0:
                clique |= 1 << vertex
                candidates &= rows[vertex]
                vertex = bit_length(candidates) - 1
            covered |= clique
            if popcount(clique) > popcount(best):
                best = clique
    return best


def best_clique(graph: Graph) -> tuple[int, bool]:
    """A large clique, and whether it is surely a largest."""
    peeling = peel(graph.rows, (1 << graph.order) - 1)
    clique = large_clique(graph.rows, [core.vertices for core in peeling.cores])
    if peeling.kcore_bound <= _SPARSE_KCORE_BOUND and graph.size <= _SPARSE_EDGES:
        while larger := find_clique(
            graph.rows, peeling.cores[clique.bit_count()].vertices, clique.bit_count() + 1
        ):
            clique = larger
        return clique, True
    if graph.order <= _SMALL_ORDER:
        return largest_clique(graph), True
    return clique, clique.bit_count() == peeling.kcore_bound


def bipartition(rows: Sequence[int], vertices: int) -> tuple[int, int] | None:
    """Two sides with no edge inside either, or None if `vertices` holds an odd cycle."""
    side = other = layer = 0
    while unseen := vertices & ~(side | other):
        layer = layer & unseen or unseen & -unseen
        side, beyond = side | layer, neighbourhood(rows, layer)
        if beyond & layer:
            return None
        side, other, layer = other, side, beyond
    return side, other
