"""Components and clique separators, for graphs of any size. A set of vertices is a bitmask.

Tarjan (1985), Decomposition by clique separators. Berry, Blair, Heggernes and Peyton (2004),
Maximum cardinality search for computing minimal triangulations of graphs.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ggmcat.graphs.graph import Graph, mask_of, members


class Part(NamedTuple):
    """A prime component, and the clique, perhaps empty, that it shares with the earlier ones."""

    vertices: list[int]
    separator: list[int]


def components(rows: Sequence[int], vertices: int) -> Iterator[int]:
    """The connected components of the subgraph on a bitmask of vertices, each as a bitmask."""
    while vertices:
        component = reachable(rows, vertices & -vertices, vertices)
        vertices ^= component
        yield component


def prime_components(graph: Graph) -> list[Part]:
    """The maximal subgraphs with no clique separator, in a perfect sequence.

    Every minimal clique separator is a separator of any minimal chordal cover (Tarjan 1985).

    >>> prime_components(Graph.from_edges(3, [(0, 1), (1, 2)]))
    [Part(vertices=[0, 1], separator=[]), Part(vertices=[1, 2], separator=[1])]
    """
    rows, left = graph.rows, (1 << graph.order) - 1
    parts = []
    for vertex, separator in reversed(list(_cover_separators(rows))):
        if is_clique(rows, separator):
            beyond = reachable(rows, 1 << vertex, left & ~separator)
            parts.append(Part(members(beyond | separator), members(separator)))
            left ^= beyond
    return [Part(members(left), []), *reversed(parts)]


def is_chordal(graph: Graph) -> bool:
    """Whether every cycle of four or more vertices has a chord."""
    # Each edge that a minimal cover adds lies in one of its separators.
    return all(is_clique(graph.rows, separator) for _, separator in _cover_separators(graph.rows))


def is_clique(rows: Sequence[int], vertices: int) -> bool:
    return all(vertices & ~rows[vertex] == 1 << vertex for vertex in members(vertices))


def reachable(rows: Sequence[int], start: int, within: int) -> int:
    """The vertices of `start`, and those that a path inside `within` joins to them."""
    reached = frontier = start
    while frontier:
        frontier = neighbourhood(rows, frontier) & within & ~reached
        reached |= frontier
    return reached


def neighbourhood(rows: Sequence[int], vertices: int) -> int:
    """The vertices that are adjacent to one of `vertices`."""
    found = 0
    for vertex in members(vertices):
        found |= rows[vertex]
    return found


def _cover_separators(rows: Sequence[int]) -> Iterator[tuple[int, int]]:
    """The minimal separators of a minimal chordal cover, each with a vertex beyond it.

    This is the search MCS-M. It always visits a vertex of the greatest weight, which is its number
    of visited neighbours in the cover. If the weight has not risen, those neighbours separate.
    """
    by_weight = {0: (1 << len(rows)) - 1}
    visited: list[tuple[int, int]] = []  # each with its later neighbours in the cover
    last_weight = -1
    while by_weight:
        weight = max(by_weight)
        chosen = by_weight[weight] & -by_weight[weight]
        vertex = chosen.bit_length() - 1
        by_weight[weight] ^= chosen
        if weight <= last_weight:
            yield vertex, mask_of(earlier for earlier, later in visited if later & chosen)
        last_weight = weight
        raised = _joined_in_cover(rows, vertex, by_weight)
        visited.append((vertex, raised))
        levels = {level: group & ~raised for level, group in by_weight.items()}
        for level, group in by_weight.items():
            levels[level + 1] = levels.get(level + 1, 0) | group & raised
        by_weight = {level: group for level, group in levels.items() if group}


def _joined_in_cover(rows: Sequence[int], vertex: int, by_weight: dict[int, int]) -> int:
    """The unvisited vertices that `vertex` reaches by a path through lighter ones."""
    reached, lighter, crossed, joined = rows[vertex], 0, 0, 0
    for _, group in sorted(by_weight.items()):
        while group & ~reached and (frontier := reached & lighter & ~crossed):
            crossed |= frontier
            reached |= neighbourhood(rows, frontier)
        joined |= group & reached
        lighter |= group
    return joined
