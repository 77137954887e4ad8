"""A proof that two samples never give an MLE, by trying every orientation of the edges.

With two samples each variable is a line in the plane. Direct each edge towards the line with the
larger angle. No cycle is then directed. If one has a single edge against the direction of the
others, that edge's angle is the sum of theirs, and every completion is singular.

Bernstein, Dewar, Gortler, Nixon, Sitharam and Theran (2021), Maximum likelihood thresholds via
graph rigidity.
"""

from collections.abc import Sequence
from typing import NamedTuple

from ggmcat.graphs.decomposition import neighbourhood
from ggmcat.graphs.graph import members

_MOST_TESTS = 300_000  # of an edge's direction, which take about a second


class _Order(NamedTuple):
    """For each vertex, itself and those that a directed path leads from, and leads to."""

    below: list[int]
    above: list[int]

    def allows(self, rows: Sequence[int], tail: int, head: int) -> bool:
        """Whether no other edge joins the two ends of a directed path through this one."""
        below, above = self.below[tail], self.above[head]
        others = neighbourhood(rows, below ^ 1 << tail) | rows[tail] ^ 1 << head
        return not (below | others) & above

    def with_edge(self, tail: int, head: int) -> "_Order":
        below, above = self.below[tail], self.above[head]
        return _Order(
            [each | below if above >> v & 1 else each for v, each in enumerate(self.below)],
            [each | above if below >> v & 1 else each for v, each in enumerate(self.above)],
        )


def has_no_orientation(rows: Sequence[int]) -> bool:
    """Whether it is proved that every orientation has a cycle with under two edges one way."""
    edges = [(i, j) for i, row in enumerate(rows) for j in members(row >> i << i)]
    # Angles can be measured from any one line, so the edges at one vertex may all point away.
    source = max(range(len(rows)), key=lambda vertex: rows[vertex].bit_count())
    order = _Order(*([1 << vertex for vertex in range(len(rows))] for _ in range(2)))
    for head in members(rows[source]):
        order = order.with_edge(source, head)
    pending, tests = [(order, [edge for edge in edges if source not in edge])], 0
    while pending:
        order, left = pending.pop()
        if not left or (tests := tests + 2 * len(left)) > _MOST_TESTS:
            return False
        # Branch on an edge with the fewest directions left, and then with the most paths at it.
        ways = {e: [way for way in (e, e[::-1]) if order.allows(rows, *way)] for e in left}
        reach = [(a | b).bit_count() for a, b in zip(*order, strict=True)]
        edge = min(left, key=lambda e: (len(ways[e]), -reach[e[0]] * reach[e[1]]))
        rest = [other for other in left if other != edge]
        pending += [(order.with_edge(*way), rest) for way in ways[edge]]
    return True
