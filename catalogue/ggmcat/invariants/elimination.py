"""Treewidth and minimum fill-in, by dynamic programming over elimination orders.

Eliminating a vertex makes its remaining neighbours a clique. The graph that is left depends only on
the set eliminated, not on the order: it joins the ends of each path through that set.

Bodlaender, Fomin, Koster, Kratsch and Thilikos (2012), On exact algorithms for treewidth.
"""

from typing import NamedTuple

import numpy as np

from ggmcat.graphs.bits import lowest, popcount
from ggmcat.runtime.arrays import Bools, Ints
from ggmcat.runtime.jit import jit

_LANES = 256  # graphs in the innermost loops, which the compiler turns into vector instructions


class Eliminations(NamedTuple):
    treewidth: Ints
    cover_edges: Ints
    """The fewest edges that a chordal cover has."""
    connected: Bools
    """Whether each set of vertices is connected: a row for each set, as in `subsets`."""


def eliminations(neighbours: Ints) -> Eliminations:
    """From the neighbour bitmasks, with a row for each vertex and a column for each graph."""
    order, count = neighbours.shape
    padded = np.pad(neighbours, [(0, 0), (0, -count % _LANES)])
    best = np.empty((2, padded.shape[1]), np.uint8)
    connected = np.ones((1 << order, padded.shape[1]), bool)
    reach = np.empty((order + 1, order, _LANES), np.uint16)
    costs = np.empty((2, 1 << order, _LANES), np.uint8)
    for start in range(0, count, _LANES):
        reach[0] = padded[:, start : start + _LANES]
        costs[:, 0], costs[:, 1:] = 0, 255  # more than any order of elimination gives
        _eliminate_each_set(reach, costs[0], costs[1], connected, start)
        best[:, start : start + _LANES] = costs[:, -1]
    return Eliminations(best[0, :count], best[1, :count], connected[:, :count])


@jit(allocates=False)
def _eliminate_each_set(reach: Ints, width: Ints, size: Ints, connected: Bools, start: int) -> None:
    """For each set, the least largest degree and the least sum of degrees that eliminate it.

    `reach[k + 1, v]` is what v reaches by paths through the latest set of k vertices. As the sets
    are taken in order, the one before that is the same set without its first vertex.
    """
    order = reach.shape[1]
    for gone in range(len(width) - 1):
        before, after = reach[popcount(gone)], reach[popcount(gone) + 1]
        first, inherited = np.uint16(gone & -gone), before[lowest(gone or 1)]
        old_width, old_size, all_gone = width[gone], size[gone], np.uint16(gone)
        for vertex in range(order):
            grown = gone | 1 << vertex
            if grown == gone:
                continue
            own, reached, left = before[vertex], after[vertex], np.uint16(~grown)
            for lane in range(_LANES):
                joined = own[lane] | inherited[lane]
                reached[lane] = joined if np.uint16(own[lane] & first) else own[lane]
            new_width, new_size = width[grown], size[grown]
            for lane in range(_LANES):
                degree = np.uint8(popcount(reached[lane] & left))
                new_width[lane] = min(new_width[lane], max(old_width[lane], degree))
                new_size[lane] = min(new_size[lane], np.uint8(old_size[lane] + degree))
            is_connected = connected[grown, start:]
            for lane in range(_LANES if 1 << vertex > gone else 0):  # once for each set
                is_connected[lane] = np.uint16(reached[lane] & all_gone) == all_gone
