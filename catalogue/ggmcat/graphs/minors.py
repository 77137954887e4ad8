"""Whether a graph has a minor: a subgraph of what is left after contracting some edges.

The search contracts one edge at a time, and remembers the answer for each isomorphism class that it
meets. So a query over many small graphs does the work for each class once.
"""

import networkx as nx

from ggmcat.graphs.canonical import MAX_CANONICAL_VERTICES, canonical
from ggmcat.graphs.graph import Graph, members
from ggmcat.graphs.packed import MAX_PACKED_VERTICES
from ggmcat.graphs.subgraphs import Pattern
from ggmcat.runtime.errors import GgmcatError

_MOST_VERTICES = 300  # each contraction is a level of recursion
_MOST_WORK = 2_000_000  # vertices in all the graphs that one search meets: some seconds
_MOST_REMEMBERED = 2**20  # classes


class Minor:
    """A graph to search for as a minor."""

    def __init__(self, graph: Graph) -> None:
        self._pattern = Pattern(graph, induced=False)
        self._is_planar = _is_planar(graph)
        self._least_degree = min(row.bit_count() for row in graph.rows)
        self._answers: dict[Graph, bool] = {}

    def is_in(self, graph: Graph) -> bool:
        if len(self._answers) > _MOST_REMEMBERED:
            self._answers = {}
        if graph.order > MAX_PACKED_VERTICES and not self._is_planar and _is_planar(graph):
            return False  # minors of a planar graph are planar, and the search would be long
        return self._search(list(graph.rows), [0])

    def _search(self, rows: list[int], work: list[int]) -> bool:
        graph = Graph.from_rows(rows := self._reduced(rows))
        if graph.order < self._pattern.order or graph.size < self._pattern.size:
            return False
        work[0] += graph.order
        if graph.order > _MOST_VERTICES or work[0] > _MOST_WORK:
            raise GgmcatError(
                f"The search for a minor on {self._pattern.order:,} vertices reached its limit. "
                "Try a smaller graph."
            )
        key = canonical(graph) if graph.order <= MAX_CANONICAL_VERTICES else graph
        if (answer := self._answers.get(key)) is None:
            # Edges on few triangles go first, since contracting them loses few others.
            edges = sorted(graph.edges, key=lambda e: (rows[e[0]] & rows[e[1]]).bit_count())
            answer = self._answers[key] = self._pattern.is_in(graph.order, graph.code) or (
                graph.order > self._pattern.order
                and any(self._search(_contracted(rows, *edge), work) for edge in edges)
            )
        return answer

    def _reduced(self, rows: list[int]) -> list[int]:
        """A vertex of degree under 3 that is too poor to stand for one of the minor's is merged."""
        too_few = min(self._least_degree, 3)
        while len(rows) > 1:
            vertex = next((v for v, row in enumerate(rows) if row.bit_count() < too_few), None)
            if vertex is None:
                break
            rows = _contracted(
                rows, vertex, rows[vertex].bit_length() - 1 if rows[vertex] else vertex
            )
        return rows


def _is_planar(graph: Graph) -> bool:
    return nx.is_planar(graph.to_networkx())


def _contracted(rows: list[int], gone: int, kept: int) -> list[int]:
    """Give the edges at `gone` to `kept`, and delete `gone`."""
    rows, below = rows.copy(), (1 << gone) - 1
    for neighbour in members(rows[gone] & ~(1 << kept)):
        rows[neighbour] |= 1 << kept
        rows[kept] |= 1 << neighbour
    del rows[gone]
    return [row & below | row >> 1 & ~below for row in rows]
