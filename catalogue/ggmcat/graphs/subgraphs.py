"""Whether a graph holds a copy of a pattern, by backtracking.

The pattern's vertices are placed one at a time. The places open to the next one are the common
neighbours of the places of its earlier neighbours, which is a few operations on bitmasks.

Ullmann (1976), An algorithm for subgraph isomorphism.
"""

import numpy as np

from ggmcat.graphs.bits import lowest, popcount
from ggmcat.graphs.canonical import MAX_CANONICAL_VERTICES, orbits
from ggmcat.graphs.graph import Graph
from ggmcat.graphs.packed import MAX_PACKED_VERTICES
from ggmcat.graphs.relabel import fill_rows
from ggmcat.runtime.arrays import Ints
from ggmcat.runtime.errors import GgmcatError
from ggmcat.runtime.jit import jit

_STEPS = 2**24  # of work in one call of the kernel, which cannot hear Ctrl-C
_MOST_ROUNDS = 1000  # such calls, before a search gives up
# What a plan can require of the places of two vertices, and its last two columns. See `_plan`.
_JOINED = 1
_APART = -1
_DEGREE = -2
_AFTER = -1


class Pattern:
    """A graph to search for. An induced copy must also lack the edges that the pattern lacks."""

    def __init__(self, graph: Graph, induced: bool) -> None:
        self.order, self.size = graph.order, graph.size
        self._plan = _plan(graph, induced)

    def is_in(self, order: int, code: int) -> bool:
        """Whether the graph with this order and code has a copy of the pattern."""
        if order < self.order or code.bit_count() < self.size:
            return False
        if order <= MAX_PACKED_VERTICES:
            return _is_in_small(order, code, self._plan)
        words = (order + 63) // 64
        packed = b"".join(row.to_bytes(8 * words, "little") for row in Graph(order, code).rows)
        rows = np.frombuffer(packed, "<i8").reshape(order, words).copy()
        places, left = np.empty(self.order, np.int64), np.full((self.order, words), -1)
        depth, steps = 0, _STEPS // (words * self.order) + 1
        for _ in range(_MOST_ROUNDS):
            depth = _search(rows, self._plan, places, left, depth, steps)
            if not 0 <= depth < self.order:
                return depth > 0
        raise GgmcatError(
            f"The search for a subgraph on {self.order:,} vertices in a graph on {order:,} "
            "reached its limit. Try a smaller subgraph."
        )


def _plan(graph: Graph, induced: bool) -> Ints:
    """A row for each vertex of the pattern, in the order in which the search places them.

    The row says which vertices it must be joined to or apart from, its degree, and an earlier
    vertex whose place must be lower than its own, or −1.

    The next vertex has the most neighbours among those placed, so that dead ends show early.
    A symmetric pattern fits the same places in many ways, so the order of places rules out most
    of them: the first vertex takes a lower place than any that a symmetry maps it to, and so does
    the first of two vertices that have the same neighbours.
    """
    rows, adjacency, sequence = graph.rows, graph.adjacency(), []
    priority = adjacency.sum(axis=1, dtype=float)  # the degree breaks ties
    for _ in rows:
        sequence.append(vertex := int(priority.argmax()))
        priority += graph.order * adjacency[vertex]
        priority[vertex] = -np.inf
    orbit = orbits(graph) if graph.order <= MAX_CANONICAL_VERTICES else range(graph.order)
    after, last = [], dict[int, int]()
    for depth, vertex in enumerate(sequence):
        apart, joined = rows[vertex], ~(rows[vertex] | 1 << vertex)
        first = 0 if depth and orbit[vertex] == orbit[sequence[0]] else -1
        after.append(max(first, last.get(apart, -1), last.get(joined, -1)))
        last[apart] = last[joined] = depth
    adjacency = adjacency[np.ix_(sequence, sequence)]
    ties = np.where(adjacency, _JOINED, _APART if induced else 0)
    return np.column_stack([ties, adjacency.sum(axis=1), after]).astype(np.int16, order="C")


@jit(brief=True)
def _is_in_small(order: int, code: int, plan: Ints) -> bool:
    rows, left = np.empty((order, 1), np.int64), np.empty((len(plan), 1), np.int64)
    fill_rows(code, rows[:, 0])
    least, eligible = len(plan), 0
    for depth in range(len(plan)):
        least = min(least, plan[depth, _DEGREE])
    for vertex in range(order):
        eligible += popcount(rows[vertex, 0]) >= least
    if eligible < len(plan):
        return False
    left[0, 0] = -1
    return _search(rows, plan, np.empty(len(plan), np.int64), left, 0, -1) > 0


@jit(allocates=False)
def _search(rows: Ints, plan: Ints, places: Ints, left: Ints, depth: int, steps: int) -> int:
    """Continue the search for some steps, or to its end if `steps` is negative.

    It returns the number of vertices placed so far, or −1 if there is no copy.
    `left[depth]` holds the places not yet tried at that depth, in words of 64 vertices.
    """
    order, words = rows.shape
    while steps and 0 <= depth < len(plan):
        steps -= 1
        word = 0
        while word < words and not left[depth, word]:
            word += 1
        place = 64 * word + lowest(left[depth, word]) if word < words else order
        if place >= order:
            depth -= 1
            continue
        left[depth, word] &= left[depth, word] - 1
        degree, after = 0, plan[depth, _AFTER]
        for word in range(words):
            degree += popcount(rows[place, word])
        if degree >= plan[depth, _DEGREE] and (after < 0 or place > places[after]):
            places[depth] = place
            depth += 1
            if depth < len(plan):
                _open_places(rows, plan, places, left, depth)
    return depth


@jit(allocates=False, inline=True)
def _open_places(rows: Ints, plan: Ints, places: Ints, left: Ints, depth: int) -> None:
    for word in range(rows.shape[1]):
        allowed = -1
        for earlier in range(depth):
            if plan[depth, earlier] == _JOINED:
                allowed &= rows[places[earlier], word]
            elif plan[depth, earlier] == _APART:
                allowed &= ~rows[places[earlier], word]
        left[depth, word] = allowed
    for earlier in range(depth):
        left[depth, places[earlier] >> 6] &= ~(1 << (places[earlier] & 63))
