"""The one graph type."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from ggmcat.graphs import graph6
from ggmcat.runtime.errors import GgmcatError

if TYPE_CHECKING:
    import networkx as nx

    from ggmcat.runtime.arrays import Bools

MAX_VERTICES = 5000

Labels = Iterable[Hashable] | None


def checked_order(order: int) -> int:
    """`order`, if a graph may have that many vertices. Call it before allocating for them."""
    if order < 1:
        raise GgmcatError("A graph needs at least one vertex.")
    if order > MAX_VERTICES:
        raise GgmcatError(f"The graph has {order:,} vertices; the limit is {MAX_VERTICES:,}.")
    return order


def members(mask: int) -> list[int]:
    """The vertices in a bitmask, in order."""
    vertices = []
    while mask:
        lowest = mask & -mask
        vertices.append(lowest.bit_length() - 1)
        mask ^= lowest
    return vertices


def mask_of(vertices: Iterable[int]) -> int:
    """The bitmask of some distinct vertices."""
    return sum(1 << int(vertex) for vertex in vertices)


@dataclass(frozen=True, repr=False)
class Graph:
    """An undirected graph with no loops, on the vertices 0 to order − 1.

    Parameters
    ----------
    order : The number of vertices.
    code : The edges, as a number with one bit for each of the pairs (0, 1), (0, 2), (1, 2),
        (0, 3), …. The first pair is the highest bit, as in the graph6 format.
    labels : A name for each vertex, or None to call the vertices by their numbers.

    >>> Graph.from_edges(3, [(0, 1), (1, 2)], labels="abc")
    Graph('Bg', labels=('a', 'b', 'c'))
    """

    order: int
    code: int
    labels: tuple[Hashable, ...] | None = None

    @classmethod
    def from_edges(
        cls, order: int, edges: Iterable[tuple[int, int]], labels: Labels = None
    ) -> Graph:
        """The graph on `order` vertices with these `edges`, each a pair of vertex numbers."""
        bits = bytearray(b"0") * graph6.pair_count(checked_order(order))
        for i, j in edges:
            if i > j:
                i, j = j, i
            if not 0 <= i < j < order:
                raise GgmcatError(f"({i}, {j}) is not a pair of vertices below {order}.")
            bits[j * (j - 1) // 2 + i] = 49  # "1"
        return cls(order, int(bits or b"0", 2), _frozen(labels))

    @classmethod
    def from_rows(cls, rows: Sequence[int], labels: Labels = None) -> Graph:
        """From each vertex's neighbours as a bitmask. Only its earlier neighbours are read."""
        columns = (f"{row & (1 << j) - 1 | 1 << j:b}"[:0:-1] for j, row in enumerate(rows))
        return cls(checked_order(len(rows)), int("".join(columns) or "0", 2), _frozen(labels))

    @classmethod
    def from_adjacency(cls, adjacency: Bools, labels: Labels = None) -> Graph:
        """From a symmetric boolean matrix. Its diagonal is not read."""
        from ggmcat.graphs.packed import codes_of_adjacency

        order = checked_order(len(adjacency))
        return cls(order, codes_of_adjacency(adjacency[None])[0], _frozen(labels))

    @property
    def size(self) -> int:
        """The number of edges."""
        return self.code.bit_count()

    @property
    def names(self) -> Sequence[Hashable]:
        """The labels or, without them, the vertices' numbers."""
        return range(self.order) if self.labels is None else self.labels

    @property
    def graph6(self) -> str:
        """The graph as one word in nauty's graph6 format, with its vertices in their order."""
        return graph6.encode(self.order, [self.code])[0]

    @property
    def edge_list(self) -> str:
        """The edges by name and then the isolated vertices, such as `a-b,b-c,d`."""
        names = self.names
        isolated = [str(name) for name, row in zip(names, self.rows, strict=True) if not row]
        return ",".join([f"{names[i]}-{names[j]}" for i, j in self.edges] + isolated)

    @cached_property
    def rows(self) -> tuple[int, ...]:
        """Each vertex's neighbours, as a bitmask."""
        # The code holds one triangle of the matrix. As text, its columns are cheap to slice.
        order, pairs = self.order, graph6.pair_count
        bits = f"{self.code:0{pairs(order)}b}"
        lower = "".join(bits[pairs(j) : pairs(j + 1)].ljust(order, "0") for j in range(order))
        return tuple(
            int((lower[j * order : j * order + j] + lower[j * order + j :: order])[::-1], 2)
            for j in range(order)
        )

    @property
    def edges(self) -> list[tuple[int, int]]:
        """The pairs of adjacent vertices i < j, in order."""
        return [(i, j) for i, row in enumerate(self.rows) for j in members(row >> i << i)]

    def subgraph(self, vertices: Iterable[int]) -> Graph:
        """The graph induced on `vertices`, in their order and under their present names."""
        place = {int(vertex): index for index, vertex in enumerate(vertices)}
        kept, rows, names = mask_of(place), self.rows, self.names
        edges = ((i, place[u]) for v, i in place.items() for u in members(rows[v] >> v << v & kept))
        return Graph.from_edges(len(place), edges, (names[vertex] for vertex in place))

    def complement(self) -> Graph:
        """The graph that has just the edges that this one lacks."""
        return Graph(self.order, self.code ^ (1 << graph6.pair_count(self.order)) - 1, self.labels)

    def adjacency(self) -> Bools:
        """The symmetric boolean matrix that is true where there is an edge."""
        import numpy as np

        width = (self.order + 7) // 8
        packed = np.frombuffer(b"".join(row.to_bytes(width, "little") for row in self.rows), "u1")
        matrix = np.unpackbits(packed.reshape(-1, width), 1, self.order, bitorder="little")
        return matrix.view(np.bool_)

    def to_networkx(self) -> nx.Graph:
        """The same graph in networkx, with `names` as its nodes."""
        import networkx as nx

        graph, names = nx.empty_graph(self.names), self.names
        graph.add_edges_from((names[i], names[j]) for i, j in self.edges)
        return graph

    def __repr__(self) -> str:
        labels = "" if self.labels is None else f", labels={self.labels!r}"
        return f"Graph({self.graph6!r}{labels})"


def _frozen(labels: Labels) -> tuple[Hashable, ...] | None:
    return None if labels is None else tuple(labels)
