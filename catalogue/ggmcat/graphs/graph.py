"""The one graph type."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ggmcat.graphs import graph6
from ggmcat.graphs.codes import checked_order, code_of_edges, code_of_rows
from ggmcat.runtime.errors import GgmcatError

if TYPE_CHECKING:
    import networkx as nx

    from ggmcat.runtime.arrays import Bools

Labels = Iterable[Hashable] | None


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


@dataclass(frozen=True, init=False, repr=False)
class Graph:
    """An undirected graph with no loops, on the vertices 0 to order − 1.

    `Graph(source)` reads a name such as "C5", graph6, an edge list such as "a-b,b-c", a networkx
    graph, or an adjacency or precision matrix. `Graph(order, code)` takes the fields as they are.

    Parameters
    ----------
    order : The number of vertices.
    code : The edges, as a number with one bit for each of the pairs (0, 1), (0, 2), (1, 2),
        (0, 3), …. The first pair is the highest bit, as in the graph6 format.
    labels : A name for each vertex. By default they are those in the source, if it has any.

    >>> Graph("a-b,b-c")
    Graph('Bg', labels=('a', 'b', 'c'))
    """

    order: int
    code: int
    labels: tuple[Hashable, ...] | None

    def __init__(self, order: Any, code: int | None = None, labels: Labels = None) -> None:
        labels = None if labels is None else tuple(labels)
        if code is None:
            order, code, labels = _read(order, labels)
        fields = self.__dict__  # a frozen class refuses to set them as attributes
        fields["order"], fields["code"], fields["labels"] = order, code, labels

    @classmethod
    def from_edges(
        cls, order: int, edges: Iterable[tuple[int, int]], labels: Labels = None
    ) -> Graph:
        """The graph on `order` vertices with these `edges`, each a pair of vertex numbers."""
        return cls(order, code_of_edges(order, edges), labels)

    @classmethod
    def from_rows(cls, rows: Sequence[int], labels: Labels = None) -> Graph:
        """From each vertex's neighbours as a bitmask. Only its earlier neighbours are read."""
        return cls(checked_order(len(rows)), code_of_rows(rows), labels)

    @classmethod
    def from_adjacency(cls, adjacency: Bools, labels: Labels = None) -> Graph:
        """From a symmetric boolean matrix. Its diagonal is not read."""
        from ggmcat.graphs.packed import codes_of_adjacency

        return cls(checked_order(len(adjacency)), codes_of_adjacency(adjacency[None])[0], labels)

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


def _read(source: Any, labels: Any) -> tuple[int, int, Any]:
    """The order, the code and the labels of a graph in any form."""
    from ggmcat.graphs.forms.objects import read_object

    if not isinstance(source, Graph):
        reading = read_object(source)
        source = Graph(reading.order, reading.codes[0], reading.labels)
    if labels is not None and not len(labels) == len(set(labels)) == source.order:
        raise GgmcatError(f"Give {source.order:,} distinct labels, one for each vertex.")
    return source.order, source.code, labels or source.labels
