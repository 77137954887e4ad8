"""Chordal covers with few added edges: the cost of a constant grows with their number."""

from collections import Counter
from dataclasses import dataclass

from ggmcat.graphs.graph import Graph, members
from ggmcat.runtime.errors import GgmcatError

MAX_EDGES, MAX_FILL = 10_000, 5000
"""The most edges in a graph that is to be covered, and the most that its cover may add."""


class CoverTooLarge(GgmcatError):
    """The graph is past the limits above."""


@dataclass(frozen=True)
class Cover:
    """A chordal graph that holds `graph`, as a perfect elimination order."""

    graph: Graph
    steps: tuple[tuple[int, int], ...]
    """Each vertex in turn, with the mask of its neighbours in the cover that come after it."""
    fill: tuple[tuple[int, int], ...]
    """The added edges, each with its smaller end first."""

    def blocks(self) -> dict[int, int]:
        """The masks of the maximal cliques, counted 1, and of the separators, counted −1 a use."""
        counts = Counter(later | 1 << vertex for vertex, later in self.steps)
        counts.subtract(later for _, later in self.steps)
        return {mask: count for mask, count in counts.items() if mask and count}


def chordal_cover(graph: Graph) -> Cover:
    """Eliminate, each time, a vertex that adds the fewest edges.

    This finds a cover with no added edge, or with one, whenever there is such a cover.
    """
    _check_size(graph, 0)
    rows = list(graph.rows)
    missing = {vertex: _missing_among(rows, row) for vertex, row in enumerate(rows)}
    steps, fill = [], []
    while missing:
        vertex = min(missing, key=missing.__getitem__)
        del missing[vertex]
        changed = later = rows[vertex]
        steps.append((vertex, later))
        for a in members(later):
            added = later & ~rows[a] & ~(1 << a)
            rows[a] = (rows[a] | added) & ~(1 << vertex)
            if added:
                fill += [(a, b) for b in members(added) if a < b]
                changed |= rows[a]
        _check_size(graph, len(fill))
        missing.update((a, _missing_among(rows, rows[a])) for a in members(changed))
    return Cover(graph, tuple(steps), tuple(fill))


def _check_size(graph: Graph, fill: int) -> None:
    if graph.size > MAX_EDGES or fill > MAX_FILL:
        raise CoverTooLarge(
            f"A prime component with {graph.order:,} vertices and {graph.size:,} edges is past the "
            f"limits: {MAX_EDGES:,} edges, and {MAX_FILL:,} more to make it chordal. Use a smaller "
            "or sparser graph."
        )


def _missing_among(rows: list[int], mask: int) -> int:
    """How many pairs of the vertices in `mask` are not joined."""
    return sum((mask & ~rows[a]).bit_count() - 1 for a in members(mask)) // 2
