"""A graph's code: one number with a bit for each of the pairs (0, 1), (0, 2), (1, 2), (0, 3), ….

The first pair is the highest bit, as in graph6. A graph's order is its number of vertices.
"""

from collections.abc import Iterable, Sequence

from ggmcat.graphs.graph6 import pair_count
from ggmcat.runtime.errors import GgmcatError

MAX_VERTICES = 5000


def checked_order(order: int) -> int:
    """`order`, if a graph may have that many vertices. Call it before allocating for them."""
    if order < 1:
        raise GgmcatError("A graph needs at least one vertex.")
    if order > MAX_VERTICES:
        raise GgmcatError(f"The graph has {order:,} vertices; the limit is {MAX_VERTICES:,}.")
    return order


def code_of_edges(order: int, edges: Iterable[tuple[int, int]]) -> int:
    bits = bytearray(b"0") * pair_count(checked_order(order))
    for i, j in edges:
        if i > j:
            i, j = j, i
        if not 0 <= i < j < order:
            raise GgmcatError(f"({i}, {j}) is not a pair of vertices below {order}.")
        bits[j * (j - 1) // 2 + i] = 49  # "1"
    return int(bits or b"0", 2)


def without_vertex(order: int, code: int, vertex: int) -> int:
    """The code of the graph that is left when `vertex` is deleted."""
    below = pair_count(order) - pair_count(vertex + 1)  # the bits of the later vertices
    code = code >> below + vertex << below | code & (1 << below) - 1
    for later in range(vertex + 1, order):
        place = below - vertex - 1
        code = code >> place + 1 << place | code & (1 << place) - 1
        below -= later
    return code


def code_of_rows(rows: Sequence[int]) -> int:
    """From each vertex's neighbours as a bitmask. Only its earlier neighbours are read."""
    columns = (f"{row & (1 << j) - 1 | 1 << j:b}"[:0:-1] for j, row in enumerate(rows))
    return int("".join(columns) or "0", 2)
