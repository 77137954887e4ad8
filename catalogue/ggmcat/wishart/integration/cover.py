"""Chordal covers with few added edges: the cost of a constant grows with their number."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from ggmcat.graphs.decomposition import reachable
from ggmcat.graphs.graph import Graph, mask_of, members
from ggmcat.runtime.errors import GgmcatError

MAX_EDGES = 10_000  # in a graph that is to be covered
MAX_FILL = 5000  # the most edges that its cover may add

_SWEEP_ALLOWANCE = 1.4  # a sweep is preferred until it adds so many times the greedy order's edges


class CoverTooLarge(GgmcatError):
    """The graph is past the limits above."""


class Cover(NamedTuple):
    """A chordal graph that holds `graph`, as a perfect elimination order."""

    graph: Graph
    steps: tuple[tuple[int, int], ...]
    """Each vertex in turn, with the mask of its neighbours in the cover that come after it."""
    fill: tuple[tuple[int, int], ...]
    """The added edges, each with its smaller end first."""


def chordal_cover(graph: Graph) -> Cover:
    """Eliminate, each time, a vertex that adds the fewest edges.

    This finds a cover with no added edge, or with one, whenever there is such a cover.
    """
    return _eliminate(graph, lambda missing: min(missing, key=missing.__getitem__))


def connected_cover(graph: Graph) -> Cover:
    """A cover of a connected graph, in whose order each vertex has an edge to a later one.

    It adds more edges, but annealing on it has a fraction of the variance: a row of the Cholesky
    factor with no free entry off the diagonal is tightly tied to the earlier rows. A sweep across
    the graph is best if it adds few more edges than the greedy order, as on a grid.
    """
    import networkx as nx

    cover = None
    sweep = iter(nx.utils.reverse_cuthill_mckee_ordering(nx.Graph(graph.edges)))
    with suppress(CoverTooLarge):
        cover = _eliminate(graph, partial(_best_that_leaves_it_connected, graph.rows, set()))
        swept = _eliminate(graph, lambda _: next(sweep))
        if len(swept.fill) < _SWEEP_ALLOWANCE * len(cover.fill):
            return swept
    return cover or chordal_cover(graph)


def _best_that_leaves_it_connected(
    rows: Sequence[int], cut_vertices: set[int], missing: dict[int, int]
) -> int:
    """`cut_vertices` holds those found so far. Each stays one until it loses a neighbour."""
    while True:
        vertex = min(missing.keys() - cut_vertices, key=missing.__getitem__)
        rest = mask_of(missing) ^ 1 << vertex
        if reachable(rows, rest & -rest, rest) == rest:
            cut_vertices.difference_update(members(rows[vertex]))
            return vertex
        cut_vertices.add(vertex)


def _eliminate(graph: Graph, choose: Callable[[dict[int, int]], int]) -> Cover:
    """`choose` picks the next vertex, given how many edges each one that is left would add."""
    rows = list(graph.rows)
    missing = {vertex: _missing_among(rows, row) for vertex, row in enumerate(rows)}
    steps, fill = [], []
    while missing:
        vertex = choose(missing)
        del missing[vertex]
        changed = later = rows[vertex]
        steps.append((vertex, later))
        for a in members(later):
            added = later & ~rows[a] & ~(1 << a)
            rows[a] = (rows[a] | added) & ~(1 << vertex)
            if added:
                fill += [(a, b) for b in members(added) if a < b]
                changed |= rows[a]
        if graph.size > MAX_EDGES or len(fill) > MAX_FILL:
            raise CoverTooLarge(
                f"A prime component with {graph.order:,} vertices and {graph.size:,} edges is past "
                f"the limits: {MAX_EDGES:,} edges, and {MAX_FILL:,} more to make it chordal. Use a "
                "smaller or sparser graph."
            )
        missing.update((a, _missing_among(rows, rows[a])) for a in members(changed))
    return Cover(graph, tuple(steps), tuple(fill))


def _missing_among(rows: list[int], mask: int) -> int:
    """How many pairs of the vertices in `mask` are not joined."""
    return sum((mask & ~rows[a]).bit_count() - 1 for a in members(mask)) // 2
