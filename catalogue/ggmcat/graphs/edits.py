"""The graphs that one small change makes of a graph. Graphs are given by their order and code."""

from collections.abc import Callable

from ggmcat.graphs.codes import checked_order, code_of_rows, without_vertex
from ggmcat.graphs.graph import Graph
from ggmcat.graphs.graph6 import pair_count

Edited = tuple[int, list[int]]
"""The order and the codes of the changed graphs."""
Edit = Callable[[int, int], Edited]


def edge_deletions(order: int, code: int) -> Edited:
    return order, _with_each_flipped(code, code)


def edge_additions(order: int, code: int) -> Edited:
    return order, _with_each_flipped(code, code ^ (1 << pair_count(order)) - 1)


def vertex_deletions(order: int, code: int) -> Edited:
    """A graph needs a vertex, so nothing is left of K1."""
    return order - 1, [without_vertex(order, code, vertex) for vertex in range(order) if order > 1]


def cone(order: int, code: int) -> Edited:
    """A new vertex, joined to all the others."""
    return checked_order(order + 1), [code << order | (1 << order) - 1]


def complement(order: int, code: int) -> Edited:
    return order, [code ^ (1 << pair_count(order)) - 1]


def join(first: Graph, second: Graph) -> Edited:
    """The two graphs side by side, with every edge between them."""
    order, all_of_first = checked_order(first.order + second.order), (1 << first.order) - 1
    rows = [*first.rows, *(row << first.order | all_of_first for row in second.rows)]
    return order, [code_of_rows(rows)]


def _with_each_flipped(code: int, pairs: int) -> list[int]:
    codes = []
    while pairs:
        codes.append(code ^ pairs & -pairs)
        pairs &= pairs - 1
    return codes
