"""Planarity, by the left-right criterion of de Fraysseix and Rosenstiehl.

Take a depth-first forest. The graph is planar exactly when each back edge can be given a side, left
or right, as follows. For any two branches out of a vertex, those back edges of one that return
above the lowest of the other all lie on one side, and the corresponding edges of the other lie on
the opposite side. Sets of back edges are bitmasks here.
"""

import numpy as np

from ggmcat.graphs.bits import lowest
from ggmcat.runtime.arrays import Bools, Ints
from ggmcat.runtime.jit import jit


def are_planar(rows: Ints, edges: Ints) -> Bools:
    """For a batch with a row of neighbour bitmasks for each graph."""
    order = rows.shape[1]
    planar = edges <= max(3 * order - 6, 1)  # Euler's bound, which also keeps the back edges few
    _test_each(rows, planar, np.zeros((4, 64), np.int64), np.zeros((2, 64), np.int64))
    return planar


@jit(allocates=False)
def _test_each(rows: Ints, planar: Bools, scratch: Ints, groups: Ints) -> None:
    for graph in range(len(rows)):
        planar[graph] = planar[graph] and _is_planar(rows[graph], scratch, groups)


@jit(allocates=False)
def _is_planar(rows: Ints, scratch: Ints, groups: Ints) -> bool:
    # For each depth: the vertex there, the back edges that return below it, and its first branch.
    path, below, first_branch = scratch[0], scratch[1], scratch[2]
    # A stack with, for each edge out of a vertex on the path, the back edges from it.
    branches = scratch[3]
    unvisited = (1 << len(rows)) - 1
    depth = back_edges = top = group_count = 0
    while unvisited or depth:
        if onward := (rows[path[depth - 1]] & unvisited if depth else unvisited):
            vertex = path[depth] = lowest(onward)
            unvisited ^= 1 << vertex
            first_branch[depth] = top
            for ancestor in range(depth - 1):
                if rows[vertex] >> path[ancestor] & 1:
                    branches[top] = 1 << back_edges
                    for higher in range(ancestor + 1, depth):
                        below[higher] |= branches[top]
                    top, back_edges = top + 1, back_edges + 1
            below[depth] = (1 << back_edges) - 1
            depth += 1
            continue
        depth -= 1
        returning = 0
        for a in range(first_branch[depth], top):
            returning |= branches[a]
            for b in range(first_branch[depth], a):
                one_side = _above_lowest(branches[a], branches[b], below)
                other_side = _above_lowest(branches[b], branches[a], below)
                group_count = _oppose(one_side, other_side, groups, group_count)
                if group_count < 0:
                    return False
        top = first_branch[depth]
        if depth and returning & below[depth - 1]:
            branches[top] = returning & below[depth - 1]
            top += 1
    return True


@jit(allocates=False)
def _above_lowest(edges: int, others: int, below: Ints) -> int:
    """Those of `edges` that return strictly higher than the lowest of `others`."""
    depth = 1
    while not others & below[depth]:
        depth += 1
    return edges & ~below[depth]


@jit(allocates=False)
def _oppose(left: int, right: int, groups: Ints, count: int) -> int:
    """Add a pair of opposite sets to the disjoint `groups`. Give their count; −1 on a clash."""
    if not left | right:
        return count
    kept = 0
    for group in range(count):
        one, other = groups[0, group], groups[1, group]
        if one & left or other & right:
            left, right = left | one, right | other
        elif one & right or other & left:
            left, right = left | other, right | one
        else:
            groups[0, kept], groups[1, kept] = one, other
            kept += 1
    groups[0, kept], groups[1, kept] = left, right
    return -1 if left & right else kept + 1
