"""Treewidth and minimum fill-in, by dynamic programming over elimination orders.

Eliminating a vertex makes its remaining neighbours a clique. The graph that is left depends only on
the set eliminated, not on the order.

Bodlaender, Fomin, Koster, Kratsch and Thilikos (2012), On exact algorithms for treewidth.
"""

import numpy as np

from ggmcat.graphs.bits import lowest, popcount
from ggmcat.runtime.arrays import Ints
from ggmcat.runtime.jit import jit

_LANES = 64  # graphs in the innermost loops, which the compiler turns into vector instructions


def best_covers(neighbours: Ints) -> tuple[Ints, Ints]:
    """Each graph's treewidth, and the fewest edges that a chordal cover of it has."""
    order, count = neighbours.shape
    padded = np.pad(neighbours, [(0, 0), (0, -count % _LANES)]).astype(np.uint16)
    blocks = np.ascontiguousarray(padded.reshape(order, -1, _LANES).swapaxes(0, 1))
    widths, sizes = np.empty((2, len(blocks), _LANES), np.uint16)
    left = np.empty((1 << order, order, _LANES), np.uint16)
    width, size = np.zeros((2, 1 << order, _LANES), np.uint16)
    for block, graphs in enumerate(blocks):
        left[0] = graphs
        _eliminate_each_set(left)
        _best_orders(left, width, size)
        widths[block], sizes[block] = width[-1], size[-1]
    return widths.ravel()[:count], sizes.ravel()[:count]


@jit(allocates=False)
def _eliminate_each_set(left: Ints) -> None:
    """Fill `left[gone, v]`: the neighbours of v once the set `gone` is eliminated."""
    for gone in range(1, len(left) - 1):
        last = lowest(gone)
        before = left[gone & gone - 1]
        for vertex in range(left.shape[1]):
            if not gone >> vertex & 1:
                others, bit = np.uint16(~(gone | 1 << vertex)), np.uint16(1 << last)
                own, inherited, after = before[vertex], before[last], left[gone, vertex]
                for lane in range(_LANES):
                    joined = own[lane] | inherited[lane]
                    after[lane] = (joined if own[lane] & bit else own[lane]) & others


@jit(allocates=False)
def _best_orders(left: Ints, width: Ints, size: Ints) -> None:
    """For each set, the least largest degree and the least sum of degrees that eliminate it."""
    for gone in range(1, len(left)):
        best_width, best_size = width[gone], size[gone]
        for lane in range(_LANES):
            best_width[lane] = best_size[lane] = 255  # more than any order of elimination gives
        for last in range(left.shape[1]):
            if gone >> last & 1:
                before = gone ^ 1 << last
                row, width_before, size_before = left[before, last], width[before], size[before]
                for lane in range(_LANES):
                    degree = np.uint16(popcount(row[lane]))
                    best_width[lane] = min(best_width[lane], max(width_before[lane], degree))
                    best_size[lane] = min(best_size[lane], np.uint16(size_before[lane] + degree))
